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
    """The plan runs no program. Put the answers to these requests in the progress, and ask it again."""

    def __init__(self, *requests: RenderRequest | ClusterRequest) -> None:
        self.requests = requests


class PlanStepResult(NamedTuple):
    """What one call adds to the ChangeSet, and to the progress."""

    changes: ChangeSet | None = None
    answer: Answer | None = None
    """The merge's, for the resource that the call is about."""
    effects: Sequence[Effect] = ()
    lost_by: Mapping[Deployed, Loss] = {}
    open_doubts: Sequence[Evidence] = ()
    waiting: Sequence[Evidence] | None = None
    """Set if the resource has to wait for the end of the preview: what has been said of it so far."""


@dataclass(eq=False, repr=False)
class Progress:
    """Only resources that can reach a guarded one are here. The plan reads this, and the session writes to it."""

    gone: set[Deployed]
    """Deleted already, by an earlier run or ahead of a replacement in this one."""
    declared: dict[Deployed, Resource] = field(default_factory=dict)
    position: dict[Deployed, int] = field(default_factory=dict)
    followed: set[EffectKey] = field(default_factory=set)
    lost_by: dict[Deployed, Loss] = field(default_factory=dict)
    waiting: dict[Deployed, Sequence[Evidence]] = field(default_factory=dict)
    open_doubts: list[Evidence] = field(default_factory=list)
    """The predictions' doubts that no witness has settled."""
    too_late: set[Deployed] = field(default_factory=set)
    """Replaced with no finding, because they had been deleted by the time that the replacement was found."""
    rendered: dict[Hashable, Rendered] = field(default_factory=dict)
    """By the key of its request."""
    cluster_views: dict[ClusterRequest, ClusterView] = field(default_factory=dict)
    providers: dict[str, Resource] = field(default_factory=dict)
    """The program's Kubernetes providers so far, by URN and by alias."""
    new_pools: list[Resource] = field(default_factory=list)
    """The NodePools that the run creates, so far."""
    edited: set[Deployed] = field(default_factory=set)
    answers: dict[Deployed, Answer] = field(default_factory=dict)
    """The merge's, for each declared resource."""
    reported: list[Loss | Doubt] = field(default_factory=list)
    has_asked_the_engine: bool = False
    """The run has the engine's steps, or all that it will get of them. No preview is left to settle a doubt."""
    changed_since_the_preview: dict[Deployed, Collection[str]] = field(default_factory=dict)
    """The top-level inputs that differ from those on the receipt."""

    @property
    def doubts(self) -> list[Doubt]:
        return [doubt.loss_or_doubt for doubt in self.open_doubts if isinstance(doubt.loss_or_doubt, Doubt)]

    def may_be_deleted_first(self, resource: Deployed) -> bool:
        return any((resource, Fate.DELETED_FIRST, certain) in self.followed for certain in (True, False))

    def is_due_to_be_replaced(self, resource: Deployed) -> bool:
        return (resource, Fate.REPLACED, True) in self.followed or (resource, Fate.RENEWED, True) in self.followed


class PlanContext(NamedTuple):
    prior: PriorState
    engine: Engine
    graph: Graph
    progress: Progress

    def has_passed(self, link: Link, cause: Deployed) -> bool:
        """The engine takes a resource that the program declared before the cause to depend on it no longer."""
        position = self.progress.position
        is_earlier = position.get(link.dependant, len(position)) < position.get(cause, len(position))
        return is_earlier and link.via is not LinkKind.INSIDE and link.via is not LinkKind.PROVIDER

    def was_gone_before(self, resource: Deployed) -> bool:
        """An earlier run deleted it, and did not get as far as creating it again."""
        return resource.is_gone or (resource in self.progress.gone and resource not in self.progress.lost_by)


def create_context(prior: PriorState, engine: Engine) -> PlanContext:
    graph = Graph(prior, engine.version)
    effects = follow_effects(graph, [Effect(entry, Fate.DELETED) for entry in prior.entries if entry.is_gone])
    return PlanContext(prior, engine, graph, Progress({effect.resource for effect in effects if effect.certain}))
