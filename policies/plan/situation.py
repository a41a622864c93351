"""What the plan is worked out from: the prior state, and what the earlier calls of this run found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.chart import Rendered, RenderRequest
from ..model.engine import Engine
from ..model.loss import DoubtCause, Loss, Plan
from ..model.path import Path
from ..model.prior import Deployed, PriorState
from ..model.resource import Resource
from .causes import Cause
from .reach.effects import Effect, EffectKey, Fate, effects_of
from .reach.graph import Graph, Link, LinkKind


class Outcome(NamedTuple):
    """What one call adds to the plan, and to the progress."""

    plan: Plan
    to_render: tuple[RenderRequest, ...]
    """With any of these, the outcome is provisional: put their renders in the progress, and ask again."""
    declared: tuple[Deployed, Resource] | None
    effects: Sequence[Effect]
    lost_by: Mapping[Deployed, Loss]
    open_doubts: Sequence[Cause]
    awaits_outputs: bool
    """The state may be out of date, so only the stack pass can tell whether the change is real."""


class Previewed(NamedTuple):
    """What the pack's own preview of this update showed. Its resources are not this state's, so they go by name."""

    lost: frozenset[tuple[str, str]] = frozenset()
    """(URN, id)"""
    doubted: frozenset[tuple[str, DoubtCause]] = frozenset()
    erased: frozenset[tuple[str, tuple[Path, ...]]] = frozenset()
    refused: frozenset[str] = frozenset()
    updated: frozenset[str] = frozenset()


@dataclass(eq=False, repr=False)
class Progress:
    """Only resources that can reach a guarded one are here. The plan reads this, and never writes to it."""

    gone: set[Deployed]
    """Deleted already, by an earlier run or ahead of a replacement in this one."""
    declared: dict[Deployed, Resource] = field(default_factory=dict)
    position: dict[Deployed, int] = field(default_factory=dict)
    followed: set[EffectKey] = field(default_factory=set)
    lost_by: dict[Deployed, Loss] = field(default_factory=dict)
    open_doubts: list[Cause] = field(default_factory=list)
    awaiting_outputs: list[Deployed] = field(default_factory=list)
    too_late: set[Deployed] = field(default_factory=set)
    """Replaced with no finding, because they had been deleted by the time that the replacement was found."""
    rendered: dict[Deployed, Rendered] = field(default_factory=dict)
    previewed: Previewed = field(default_factory=Previewed)

    def may_be_deleted_first(self, resource: Deployed) -> bool:
        return any((resource, Fate.DELETED_FIRST, certain) in self.followed for certain in (True, False))

    def is_due_to_be_replaced(self, resource: Deployed) -> bool:
        return (resource, Fate.REPLACED, True) in self.followed or (resource, Fate.RENEWED, True) in self.followed


class Situation(NamedTuple):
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


def situation_at_start(prior: PriorState, engine: Engine) -> Situation:
    graph = Graph(prior, engine.version)
    effects = effects_of(graph, [Effect(entry, Fate.DELETED) for entry in prior.entries if entry.is_gone])
    return Situation(prior, engine, graph, Progress({effect.resource for effect in effects if effect.certain}))
