"""What one resource's new inputs do to the guarded resources, told before the engine takes its step."""

from ..facts.kinds import CLUSTER, KUBERNETES_PROVIDER
from ..model.change import Change
from ..model.loss import Claim, Doubt, How, Loss, Plan, Victim, Why
from ..model.prior import Deployed
from ..model.resource import Resource
from .changes import replacing_changes
from .fallout import Fall, fallout, lost
from .graph import Via
from .replacement import PROVIDER, Possibility, Replacement, judge
from .situation import Situation, Step, Suspicion

_MOVES = (("cluster",), PROVIDER, ("metadata", "namespace"), ("namespace",))
_DEFAULT_POOL = "default-pool"


def plan_resource(situation: Situation, resource: Resource, is_confirmed: bool = False) -> Step | None:
    """None for a resource that can reach nothing guarded. `is_confirmed`: its outputs show that it is replaced."""
    old, engine = situation.prior.before(resource), situation.engine
    if old is None or old not in situation.graph.members:
        return None
    step = Step(Plan(engine), old, resource)
    if old in situation.progress.gone or engine.skips(resource.urn):
        return step
    replacement, possibility = judge(situation, old, resource)
    # A refresh may have found that GCP has what the program says, and a preview's outputs show whether it did.
    may_be_stale = engine.refreshes and bool(old.kind.table) and bool(replacement and not replacement.triggers)
    if may_be_stale and engine.preview and not is_confirmed:
        return step._replace(awaits_outputs=True)
    if replacement:
        step = _replaced(situation, step, replacement)
        if may_be_stale and engine.had_preview:
            step = step._replace(plan=Plan(engine))
    elif old.kind is CLUSTER and old not in situation.progress.lost_by:
        step, possibility = _with_default_pool(situation, step, possibility)
    return _doubted(situation, step, possibility) if possibility else step


def _falls(situation: Situation, cause: Fall) -> list[Fall]:
    progress = situation.progress
    return fallout(
        situation.graph,
        cause,
        progress.followed,
        # A preview names a victim under each of its causes. In an update the first has deleted it.
        lambda link, _: (
            situation.has_passed(link, cause.resource)
            or link.dependant.is_gone
            or (
                link.dependant in progress.gone
                and not (situation.engine.preview and link.dependant in progress.lost_by)
            )
        ),
    )


def _replaced(situation: Situation, step: Step, replacement: Replacement) -> Step:
    old, earlier = step.old, situation.progress.lost_by.get(step.old)
    falls = _falls(situation, Fall(old, replacement.fate))
    victims = lost(situation.graph, falls[1:], certain=True)
    if earlier:  # It has been told already, and so has whatever went with it.
        victims = {one: fall for one, fall in victims.items() if one not in situation.progress.lost_by}
    loss = Loss(
        old,
        step.resource.urn,
        How.DELETED_FIRST if replacement.fate.is_at_once else How.REPLACED,
        tuple(fall.as_victim() for fall in victims.values()),
        replacement.changes,
        replacement.triggers,
        step.resource,
        (Claim(earlier.urn),) if earlier else _left_behind(situation, old, replacement.changes),
    )
    is_news = bool(victims) or (old in situation.graph.guarded and not earlier)
    step = step._replace(
        plan=step.plan._replace(losses=(loss,) if is_news else ()),
        falls=tuple(fall for fall in falls if fall.certain),
        loss=loss,
    )
    if all(fall.certain for fall in falls):
        return step
    paths = tuple(change.public_path for change in replacement.changes)
    return _suspected(situation, step, Doubt(old, loss.urn, Why.UNCERTAIN_CHAIN, paths), falls)


def _left_behind(situation: Situation, old: Deployed, changes: tuple[Change, ...]) -> tuple[Claim, ...]:
    """The clusters and Namespaces that the resource is moving off. To block it would leave their successors empty."""
    if old.kind is not KUBERNETES_PROVIDER and not any(change.path in _MOVES for change in changes):
        return ()
    holders = situation.graph.holders_of(old)
    leftovers = (one for holder in holders for one in situation.prior.leftovers.get(holder.urn, ()))
    return (*(Claim(holder.urn) for holder in holders), *(replacement_of(situation, one) for one in leftovers))


def replacement_of(situation: Situation, leftover: Deployed) -> Claim:
    """The replacement that left this behind, so that its approval lets a second attempt finish it."""
    live = situation.prior.resources.get(leftover.urn)
    successor = situation.progress.declared.get(live) if live else None
    changes = replacing_changes(successor, leftover.inputs, leftover.outputs) if successor else []
    # A generated name differs because of the replacement, and is not its cause.
    generated = successor.physical_name.path if successor and successor.has_generated_name else None
    return Claim(leftover.urn, tuple(change.path for change in changes if change.path != generated))


def _with_default_pool(
    situation: Situation, step: Step, possibility: Possibility | None
) -> tuple[Step, Possibility | None]:
    """Turning on removeDefaultNodePool is an update, in which the provider deletes whichever pool has that name."""
    old, new = step.old, step.resource.inputs["removeDefaultNodePool"]
    if new.off or (was := old.stored("removeDefaultNodePool")).flag:
        return step, possibility
    contents = (link.dependant for link in situation.graph.below.get(old, ()) if link.via is Via.INSIDE)
    managed = [one for one in contents if one.id.endswith(f"/nodePools/{_DEFAULT_POOL}") and not one.is_gone]
    names = [pool["name"] for pool in old.outputs["nodePools"].elements()] or [old.outputs["nodePools"]]
    has_pool = bool(managed) or any(name.text == _DEFAULT_POOL for name in names)
    if has_pool and new.flag and was.off:
        victims, changes = tuple(map(Victim, managed)), (Change(was, new),)
        loss = Loss(old, step.resource.urn, How.DEFAULT_POOL_REMOVED, victims, changes, declared=step.resource)
        return step._replace(plan=step.plan._replace(losses=(loss,))), possibility
    if new.flag and (has_pool or any(name.unknown for name in names)) and not situation.engine.had_preview:
        doubt = Doubt(old, step.resource.urn, Why.ENCRYPTED, (("nodePools",), new.path), (old,))
        return step._replace(plan=step.plan._replace(doubts=(doubt,))), possibility
    return step, possibility


def _doubted(situation: Situation, step: Step, possibility: Possibility) -> Step:
    doubt = Doubt(step.old, step.resource.urn, possibility.why, possibility.paths)
    cause = Fall(step.old, possibility.fate, certain=False)
    return _suspected(situation, step, doubt, [cause] if situation.engine.preview else _falls(situation, cause))


def _suspected(situation: Situation, step: Step, doubt: Doubt, falls: list[Fall]) -> Step:
    """A preview leaves a doubt to its stack pass. An update tells it now, unless its own preview dealt with it."""
    step = step._replace(suspicions=(*step.suspicions, Suspicion(doubt, falls[0])))
    if situation.engine.preview:
        return step
    told = {fall.resource for fall in step.falls if fall.certain}
    at_risk = tuple(
        one
        for one in lost(situation.graph, falls, certain=False)
        if one not in told and one not in situation.progress.lost_by
    )
    doubts = (doubt._replace(at_risk=at_risk),) if at_risk and not situation.engine.had_preview else ()
    return step._replace(
        plan=step.plan._replace(doubts=step.plan.doubts + doubts),
        falls=(*step.falls, *(fall for fall in falls if not fall.certain)),
    )
