"""What the plan is worked out from: the prior state, and what the earlier calls of this run found."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.engine import Engine
from ..model.loss import Doubt, DoubtCause, Loss, Plan
from ..model.prior import Deployed, PriorState
from ..model.resource import Resource
from .reach.effects import Effect, EffectKey, Fate, effects_of
from .reach.graph import Graph, Link, LinkKind


class OpenDoubt(NamedTuple):
    """A doubt that a preview's outputs may settle, with the effect that would follow if it proved true."""

    doubt: Doubt
    effect: Effect


class ResourceOutcome(NamedTuple):
    """What one resource adds to the plan, and to the progress."""

    plan: Plan
    old: Deployed
    resource: Resource
    effects: tuple[Effect, ...] = ()
    loss: Loss | None = None
    """The replacement that starts the certain effects. It is in the plan only if it is worth telling."""
    open_doubts: tuple[OpenDoubt, ...] = ()
    awaits_outputs: bool = False
    """The state may be out of date, so only the stack pass can tell whether the replacement is real."""


@dataclass
class Progress:
    """Only resources that can reach a guarded one are here. The plan reads this, and never writes to it."""

    gone: set[Deployed]
    """Deleted already, by an earlier run or ahead of a replacement in this one."""
    declared: dict[Deployed, Resource] = field(default_factory=dict)
    position: dict[Deployed, int] = field(default_factory=dict)
    followed: set[EffectKey] = field(default_factory=set)
    lost_by: dict[Deployed, Loss] = field(default_factory=dict)
    open_doubts: list[OpenDoubt] = field(default_factory=list)
    edited_with_doubt: set[Deployed] = field(default_factory=set)
    """Their inputs have changed for certain, but what the engine makes of that is in doubt."""
    awaiting_outputs: list[Deployed] = field(default_factory=list)
    too_late: list[Loss] = field(default_factory=list)
    """Replacements that were let through because the resource had been deleted by the time they were found."""

    def record(self, step: ResourceOutcome) -> None:
        self.declared[step.old] = step.resource
        self.position.setdefault(step.old, len(self.position))
        self.open_doubts += step.open_doubts
        if any(doubt.why in (DoubtCause.UNLISTED_TYPE, DoubtCause.UNCERTAIN_CHAIN) for doubt, _ in step.open_doubts):
            self.edited_with_doubt.add(step.old)
        if step.awaits_outputs:
            self.awaiting_outputs.append(step.old)
        self.record_loss(step.loss, step.effects)

    def record_loss(self, loss: Loss | None, effects: Iterable[Effect]) -> None:
        for effect in effects:
            self.followed.add(effect.key)
            if effect.certain and loss:
                self.lost_by.setdefault(effect.resource, loss)
                if effect.fate.is_at_once:
                    self.gone.add(effect.resource)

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

    def contents(self, holder: Deployed, followed: set[EffectKey]) -> list[Effect]:
        """The effects of deleting a resource, on itself and on what is in it."""
        cause = Effect(holder, Fate.DELETED)
        return effects_of(self.graph, cause, followed, lambda link, _: self.was_gone_before(link.dependant))


def situation_at_start(prior: PriorState, engine: Engine) -> Situation:
    graph = Graph(prior, engine.version)
    followed: set[EffectKey] = set()
    for deleted in (one for one in prior.entries if one.is_gone):
        followed.update(
            effect.key for effect in effects_of(graph, Effect(deleted, Fate.DELETED), followed, lambda *_: False)
        )
    return Situation(prior, engine, graph, Progress({resource for resource, _, certain in followed if certain}))
