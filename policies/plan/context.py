"""What the plan is worked out from: the prior state, and what the earlier calls of this run found."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.change_set import Answer, ChangeSet
from ..model.chart import Rendered, RenderRequest
from ..model.cluster import ClusterRequest, ClusterView
from ..model.doubt import Doubt
from ..model.engine import Engine
from ..model.loss import Loss
from ..model.prior import Deployed, PriorState
from ..model.resource import Resource
from .merge import Evidence
from .reach.effects import Effect, EffectKey, Fate, follow_effects
from .reach.graph import Graph, Link, LinkKind


class InputNeededError(Exception):
    """Raised when the plan needs a chart rendered or a cluster read, since the plan itself runs no program.

    Put the answers to `requests` in the progress, and ask the plan again.
    """

    def __init__(self, *requests: RenderRequest | ClusterRequest) -> None:
        self.requests = requests


class PlanStepResult(NamedTuple):
    """What one call adds to the ChangeSet, and to the progress."""

    changes: ChangeSet | None = None
    """What the call has to report, or None if there is nothing."""
    answer: Answer | None = None
    """The merged answer for the resource that the call is about, or None if the call gives none."""
    effects: Sequence[Effect] = ()
    """The effects that the call has followed."""
    lost_by: Mapping[Deployed, Loss] = {}
    """For each resource that the call finds lost, the loss that takes it."""
    open_doubts: Sequence[Evidence] = ()
    """The evidence of the doubts that no witness has settled."""
    waiting: Sequence[Evidence] | None = None
    """The evidence so far, if the resource has to wait for the end of the preview, and otherwise None."""


@dataclass(eq=False, repr=False)
class Progress:
    """What the calls of a run have found so far. The plan reads this, and the session writes to it.

    Only resources that can reach a guarded one are here.
    """

    gone: set[Deployed]
    """The resources that are deleted already, by an earlier run or ahead of a replacement in this one."""
    declared: dict[Deployed, Resource] = field(default_factory=dict)
    """For each deployed resource that the program has registered, its new declaration."""
    position: dict[Deployed, int] = field(default_factory=dict)
    """The place of each declared resource in the order of registration."""
    followed: set[EffectKey] = field(default_factory=set)
    """The effects that have been followed, as resource, fate and certainty."""
    lost_by: dict[Deployed, Loss] = field(default_factory=dict)
    """For each resource that is lost for certain, the first loss that takes it."""
    waiting: dict[Deployed, Sequence[Evidence]] = field(default_factory=dict)
    """For each resource that waits for the end of the preview, the evidence so far."""
    open_doubts: list[Evidence] = field(default_factory=list)
    """The predictions' doubts that no witness has settled."""
    too_late: set[Deployed] = field(default_factory=set)
    """The resources that were replaced with no finding, as they were deleted before that was found."""
    rendered: dict[Hashable, Rendered] = field(default_factory=dict)
    """The rendered charts, each by the key of its request."""
    cluster_views: dict[ClusterRequest, ClusterView] = field(default_factory=dict)
    """What the clusters have answered, by request."""
    providers: dict[str, Resource] = field(default_factory=dict)
    """The program's Kubernetes providers so far, by URN and by alias."""
    new_pools: list[Resource] = field(default_factory=list)
    """The NodePools that the run creates, so far."""
    edited: set[Deployed] = field(default_factory=set)
    """The deployed resources whose inputs the run edits."""
    answers: dict[Deployed, Answer] = field(default_factory=dict)
    """The merged answer for each declared resource."""
    reported: list[Loss | Doubt] = field(default_factory=list)
    """The losses and doubts that the run's ChangeSets have held so far."""
    has_asked_the_engine: bool = False
    """Whether the run has all the engine's steps that it will get, so that no preview can settle a doubt."""
    changed_since_the_preview: dict[Deployed, Collection[str]] = field(default_factory=dict)
    """For each resource, the top-level inputs that differ from those on the receipt."""

    @property
    def doubts(self) -> list[Doubt]:
        """The Doubt in each piece of evidence in `open_doubts` that has one."""
        return [doubt.loss_or_doubt for doubt in self.open_doubts if isinstance(doubt.loss_or_doubt, Doubt)]

    def may_be_deleted_first(self, resource: Deployed) -> bool:
        """Say whether an effect so far, certain or not, deletes the resource ahead of its replacement."""
        return any((resource, Fate.DELETED_FIRST, certain) in self.followed for certain in (True, False))

    def is_due_to_be_replaced(self, resource: Deployed) -> bool:
        """Say whether an effect so far is certain to replace the resource without deleting it first.

        A provider that is replaced by one for the same place counts.
        """
        return (resource, Fate.REPLACED, True) in self.followed or (resource, Fate.RENEWED, True) in self.followed


class PlanContext(NamedTuple):
    """All that a step of the plan reads: the prior state, the engine, the dependency graph and the progress."""

    prior: PriorState
    engine: Engine
    graph: Graph
    progress: Progress

    def has_passed(self, link: Link, cause: Deployed) -> bool:
        """Say whether the link no longer holds, because the program declared its dependant before `cause`.

        The dependant has to be declared already, but the cause need not be. The engine then takes it to depend on the
        cause no longer. A link to a holder or a provider always holds.
        """
        position = self.progress.position
        is_earlier = position.get(link.dependant, len(position)) < position.get(cause, len(position))
        return is_earlier and link.via is not LinkKind.INSIDE and link.via is not LinkKind.PROVIDER

    def was_gone_before(self, resource: Deployed) -> bool:
        """Say whether an earlier run deleted the resource, and did not get as far as creating it again.

        What certainly went with such a resource counts too, unless this run has found it lost.
        """
        return resource.is_gone or (resource in self.progress.gone and resource not in self.progress.lost_by)


def create_context(prior: PriorState, engine: Engine) -> PlanContext:
    """Return the context for the start of a run, with the graph of the prior state and a fresh progress.

    The progress starts with what earlier runs have deleted, and whatever certainly went with that.
    """
    graph = Graph(prior, engine.version)
    effects = follow_effects(graph, [Effect(entry, Fate.DELETED) for entry in prior.entries if entry.is_gone])
    return PlanContext(prior, engine, graph, Progress({effect.resource for effect in effects if effect.certain}))
