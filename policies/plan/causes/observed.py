"""What the whole stack shows: what has left it, what is created anew, and which doubts its outputs settle."""

from collections.abc import Container, Iterator

from ...facts.kinds import CLUSTERS, RELEASE
from ...model.loss import Approvable, Doubt, Fault, Loss, LossKind, Plan, StateFault, Victim
from ...model.prior import Deployed
from ...model.stack import StackSnapshot
from ..helm.installed import dropped_in_the_update
from ..reach.effects import EffectKey, Fate, lost
from ..situation import Situation
from .charts import Charts
from .doubts import doubtful_departures, not_ruled_out, unsettled
from .outputs import Outputs, is_deployed
from .predicted import replacement_of


def plan_stack(situation: Situation, stack: StackSnapshot, outputs: Outputs, state_is_trusted: bool) -> Plan:
    """A state is trusted when the engine's own executable exported it, from the engine's own folder."""
    engine = situation.engine
    candidates = _candidates(situation)
    missing = [
        one for one in candidates if (one.is_leftover or not outputs.successor(one.urn)) and not engine.skips(one.urn)
    ]
    doubtful, doubts = doubtful_departures(situation, Charts(situation, stack, outputs), outputs, missing)
    open_doubts = list(not_ruled_out(situation, outputs)) if engine.preview else []

    anew = list(_created_anew(situation, outputs, [one for one in candidates if not one.is_leftover], open_doubts))
    deleted = list(_deleted(situation, [one for one in missing if one not in doubtful], anew))
    if not engine.preview:
        deleted += dropped_in_the_update(situation, outputs)
    else:
        told = {loss.cause for loss in (*anew, *deleted)}
        told |= {victim.resource for loss in (*anew, *deleted) for victim in loss.victims}
        doubts += unsettled(situation, outputs, open_doubts, told)

    faults: list[StateFault] = []
    if engine.preview and not state_is_trusted:
        moved = {member.urn for one in doubtful if (member := outputs.moved_to(one))}
        contradicting = (one for one in outputs.newcomers if one.urn not in moved and is_deployed(one))
        faults += (StateFault(member.urn, Fault.CONTRADICTED) for member in contradicting)
    return Plan(engine, (*anew, *deleted), () if engine.had_preview else tuple(doubts), tuple(faults), stack.urn)


def deletions(situation: Situation, deleted: Container[Deployed]) -> Iterator[Loss]:
    """The losses, where it is known what the engine deletes."""
    return _deleted(situation, [one for one in _candidates(situation) if one in deleted], [])


def _candidates(situation: Situation) -> list[Deployed]:
    """The state's resources that are guarded or hold one that is, outermost first."""
    members = situation.graph.members
    found = (
        one
        for one in situation.prior.entries
        if not one.release and (one.guarded or (one in members and (one.kind.holds_others or one.kind is RELEASE)))
    )
    still_there = (one for one in found if not situation.was_gone_before(one))
    return sorted(
        still_there, key=lambda one: (one.kind not in CLUSTERS, not one.kind.holds_others, one.kind is not RELEASE)
    )


def _outermost(situation: Situation, resources: list[Deployed]) -> Iterator[tuple[Deployed, tuple[Victim, ...]]]:
    """Each of these that is really destroyed, with the guarded resources in it that an earlier one does not hold."""
    followed: set[EffectKey] = set()
    told: set[Deployed] = set()
    for resource in (one for one in resources if not one.retained):
        is_inside_another = (resource, Fate.VANISHES, True) in followed
        if is_inside_another and resource.kind is not RELEASE:  # A Release's objects can be in other Namespaces.
            continue
        effects = situation.contents(resource, followed)
        followed.update(effect.key for effect in effects)
        inside = lost(situation.graph, effects[1:], certain=True)
        victims = tuple(effect.as_victim() for one, effect in inside.items() if one not in told)
        told.update(inside)
        if victims or (resource.guarded and not is_inside_another):
            yield resource, victims


def _created_anew(
    situation: Situation, outputs: Outputs, candidates: list[Deployed], open_doubts: list[Doubt]
) -> Iterator[Loss]:
    engine, progress = situation.engine, situation.progress
    too_late = {loss.cause for loss in progress.too_late}
    # After a refresh, an update may have made again what someone had deleted by hand.
    is_telling = engine.preview or not engine.refreshes
    replaced = [one for one in candidates if one in too_late or (is_telling and outputs.is_kept(one) is False)]
    doubts = {one: doubt for doubt in reversed(open_doubts) for one in (doubt.cause, *doubt.at_risk)}
    for old, victims in _outermost(situation, replaced):
        earlier = progress.lost_by.get(old)
        earlier = None if earlier is None or earlier.cause in too_late else earlier
        successor = outputs.successor(old.urn)
        yield Loss(
            old,
            successor.urn if successor else old.urn,
            LossKind.CREATED_ANEW,
            victims,
            follows_from=(Approvable(earlier.urn),) if earlier else (),
            was_predicted=earlier is not None,
            doubt=doubts.get(old),
        )


def _deleted(situation: Situation, missing: list[Deployed], anew: list[Loss]) -> Iterator[Loss]:
    progress = situation.progress
    renewed = {loss.cause: loss for loss in anew}
    for old, victims in _outermost(situation, missing):
        others = [progress.lost_by.get(old), *map(renewed.get, situation.graph.holders_of(old))]
        claims = [Approvable(loss.urn) for loss in others if loss]
        if old.is_leftover:
            claims.append(replacement_of(situation, old))
        # A Namespace may go once everything in it has been replaced by something elsewhere.
        has_been_emptied = not old.guarded and all(
            victim.resource in progress.lost_by and not victim.resource.retained for victim in victims
        )
        how = LossKind.LEFTOVER_DELETED if old.is_leftover else LossKind.DELETED
        yield Loss(old, old.urn, how, victims, follows_from=tuple(claims), was_predicted=has_been_emptied)
