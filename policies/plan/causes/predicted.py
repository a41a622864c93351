"""What one resource's new inputs do to the guarded resources, told before the engine takes its step."""

from ...facts.kinds import CLUSTER, KUBERNETES_PROVIDER
from ...model.change import Change
from ...model.loss import Approvable, Doubt, DoubtCause, Loss, LossKind, Plan
from ...model.prior import Deployed
from ...model.resource import Resource
from ..diff import replacing_changes
from ..reach.effects import Effect, Fate, effects_of, lost
from ..reach.graph import Link
from ..situation import OpenDoubt, ResourceOutcome, Situation
from .default_pool import plan_default_pool
from .replacement import PROVIDER, Possibility, Replacement, judge

_MOVES = (("cluster",), ("clusterId",), PROVIDER, ("metadata", "namespace"), ("namespace",))


def plan_resource(situation: Situation, resource: Resource, is_confirmed: bool = False) -> ResourceOutcome | None:
    """None for a resource that can reach nothing guarded. `is_confirmed`: its outputs show that it is replaced."""
    old, engine = situation.prior.before(resource), situation.engine
    if old is None or old not in situation.graph.members:
        return None
    step = ResourceOutcome(Plan(engine), old, resource)
    if old in situation.progress.gone or engine.skips(resource.urn):
        return step
    replacement, possibility = judge(situation, old, resource)
    # A refresh may have found that GCP has what the program says, and a preview's outputs show whether it did.
    may_be_stale = engine.refreshes and bool(old.kind.table) and bool(replacement and not replacement.triggers)
    if may_be_stale and engine.preview and not is_confirmed:
        step, possibility = step._replace(awaits_outputs=True), None
    elif replacement:
        step = _replaced(situation, step, replacement)
        if may_be_stale and engine.had_preview:
            step = step._replace(plan=Plan(engine))
    if old.kind is CLUSTER and not step.loss and old not in situation.progress.lost_by:
        step = step._replace(plan=plan_default_pool(situation, old, resource))
    return _doubted(situation, step, possibility) if possibility else step


def _effects(situation: Situation, cause: Effect) -> list[Effect]:
    def spares(link: Link, _: Fate) -> bool:
        if situation.has_passed(link, cause.resource) or situation.was_gone_before(link.dependant):
            return True
        # A preview names a victim under each of its causes. In an update the first has deleted it.
        return not situation.engine.preview and link.dependant in situation.progress.gone

    return effects_of(situation.graph, cause, situation.progress.followed, spares)


def _replaced(situation: Situation, step: ResourceOutcome, replacement: Replacement) -> ResourceOutcome:
    old, earlier = step.old, situation.progress.lost_by.get(step.old)
    effects = _effects(situation, Effect(old, replacement.fate))
    victims = lost(situation.graph, effects[1:], certain=True)
    if earlier:  # It has been told already, and so has whatever went with it.
        victims = {one: effect for one, effect in victims.items() if one not in situation.progress.lost_by}
    loss = Loss(
        old,
        step.resource.urn,
        LossKind.DELETED_FIRST if replacement.fate.is_at_once else LossKind.REPLACED,
        tuple(effect.as_victim() for effect in victims.values()),
        replacement.changes,
        replacement.triggers,
        step.resource,
        (Approvable(earlier.urn),) if earlier else _left_behind(situation, old, replacement.changes),
    )
    is_news = bool(victims) or (old in situation.graph.guarded and not earlier)
    step = step._replace(
        plan=step.plan._replace(losses=(loss,) if is_news else ()),
        effects=tuple(effect for effect in effects if effect.certain),
        loss=loss,
    )
    if all(effect.certain for effect in effects):
        return step
    paths = tuple(change.public_path for change in replacement.changes)
    return _suspected(situation, step, Doubt(old, loss.urn, DoubtCause.UNCERTAIN_CHAIN, paths), effects)


def _left_behind(situation: Situation, old: Deployed, changes: tuple[Change, ...]) -> tuple[Approvable, ...]:
    """The clusters and Namespaces that the resource is moving off. To block it would leave their successors empty."""
    if old.kind is not KUBERNETES_PROVIDER and not any(change.path in _MOVES for change in changes):
        return ()
    holders = situation.graph.holders_of(old)
    leftovers = (one for holder in holders for one in situation.prior.leftovers.get(holder.urn, ()))
    return (
        *(Approvable(holder.owner.urn) for holder in holders),
        *(replacement_of(situation, one) for one in leftovers),
    )


def replacement_of(situation: Situation, leftover: Deployed) -> Approvable:
    """The replacement that left this behind, so that its approval lets a second attempt finish it."""
    live = situation.prior.resources.get(leftover.urn)
    successor = situation.progress.declared.get(live) if live else None
    changes = replacing_changes(successor, leftover.inputs, leftover.outputs) if successor else []
    # A generated name differs because of the replacement, and is not its cause.
    generated = successor.physical_name.path if successor and successor.has_generated_name else None
    return Approvable(leftover.urn, tuple(change.path for change in changes if change.path != generated))


def _doubted(situation: Situation, step: ResourceOutcome, possibility: Possibility) -> ResourceOutcome:
    doubt = Doubt(step.old, step.resource.urn, possibility.why, possibility.paths)
    cause = Effect(step.old, possibility.fate, certain=False)
    return _suspected(situation, step, doubt, [cause] if situation.engine.preview else _effects(situation, cause))


def _suspected(situation: Situation, step: ResourceOutcome, doubt: Doubt, effects: list[Effect]) -> ResourceOutcome:
    """A preview leaves a doubt to its stack pass. An update tells it now, unless its own preview dealt with it."""
    step = step._replace(open_doubts=(*step.open_doubts, OpenDoubt(doubt, effects[0])))
    if situation.engine.preview:
        return step
    told = {effect.resource for effect in step.effects if effect.certain}
    at_risk = tuple(
        one
        for one in lost(situation.graph, effects, certain=False)
        if one not in told and one not in situation.progress.lost_by
    )
    doubts = (doubt._replace(at_risk=at_risk),) if at_risk and not situation.engine.had_preview else ()
    return step._replace(
        plan=step.plan._replace(doubts=step.plan.doubts + doubts),
        effects=(*step.effects, *(effect for effect in effects if not effect.certain)),
    )
