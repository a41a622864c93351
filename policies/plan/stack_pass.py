"""What the whole stack shows: what has left it, what is created anew, and which doubts its outputs settle."""

from collections import defaultdict
from collections.abc import Iterator

from ..facts.kinds import CLUSTER
from ..model.loss import Claim, Doubt, Fault, How, Loss, Plan, StateFault, Victim, Why
from ..model.prior import Deployed
from ..model.stack import StackSnapshot
from .charts import Charts
from .fallout import Fall, FallKey, Fate, fallout, lost
from .graph import Link
from .outputs import Outputs, is_deployed
from .resource_pass import replacement_of
from .situation import Situation


def plan_stack(situation: Situation, stack: StackSnapshot, outputs: Outputs, state_is_trusted: bool) -> Plan:
    """A state is trusted when the engine's own executable exported it, from the engine's own folder."""
    graph, engine = situation.graph, situation.engine
    candidates = [
        one
        for one in situation.prior.entries
        if (one.guarded if one.is_leftover else one in graph.guarded)
        or (one.kind.holds_others and one in graph.members)
        if not _is_gone_before(situation, one) and not engine.skips(one.urn)
    ]
    candidates.sort(key=lambda one: (one.kind is not CLUSTER, not one.kind.holds_others))  # Outermost first.
    missing = [one for one in candidates if one.is_leftover or not outputs.successor(one.urn)]
    doubtful, doubts = _doubtful_departures(situation, Charts(situation, stack, outputs), outputs, missing)

    anew = list(_created_anew(situation, outputs, [one for one in candidates if not one.is_leftover]))
    deleted = list(_deleted(situation, [one for one in missing if one not in doubtful], anew))
    told = {one for loss in (*anew, *deleted) for one in (loss.cause, *(victim.resource for victim in loss.victims))}
    if engine.preview:
        doubts += _unsettled(situation, outputs, told)

    faults: list[StateFault] = []
    if engine.preview and not state_is_trusted:
        moved = {member.urn for one in doubtful if (member := outputs.moved_to(one))}
        contradicting = (one for one in outputs.newcomers if one.urn not in moved and is_deployed(one))
        faults += (StateFault(member.urn, Fault.CONTRADICTED) for member in contradicting)
    return Plan(engine, (*anew, *deleted), () if engine.had_preview else tuple(doubts), tuple(faults), stack.urn)


def _is_gone_before(situation: Situation, resource: Deployed) -> bool:
    return resource in situation.progress.gone and resource not in situation.progress.lost_by


def _contents(situation: Situation, holder: Deployed, followed: set[FallKey]) -> list[Fall]:
    """The holder's own fall, and those of what is in it."""
    cause = Fall(holder, Fate.DELETED)
    return fallout(situation.graph, cause, followed, lambda link, _: _is_gone_before(situation, link.dependant))


def _outermost(situation: Situation, resources: list[Deployed]) -> Iterator[tuple[Deployed, tuple[Victim, ...]]]:
    """Each of these that is really destroyed and is not inside an earlier one, with the guarded resources in it."""
    followed: set[FallKey] = set()
    for resource in resources:
        if resource.retained or (resource, Fate.VANISHES, True) in followed:
            continue
        falls = _contents(situation, resource, followed)
        followed.update(fall.key for fall in falls)
        victims = tuple(fall.as_victim() for fall in lost(situation.graph, falls[1:], certain=True).values())
        if victims or resource.guarded:
            yield resource, victims


def _doubtful_departures(
    situation: Situation, charts: Charts, outputs: Outputs, missing: list[Deployed]
) -> tuple[set[Deployed], list[Doubt]]:
    """The missing resources that may not be deleted after all, and the doubts that the missing ones leave."""
    doubtful, followed = set(), set[FallKey]()
    at_risk: dict[tuple[str, Why], list[Deployed]] = defaultdict(list)
    causes: dict[tuple[str, Why], Deployed] = {}
    for old in (one for one in missing if not one.retained):
        falls = _contents(situation, old, followed)
        followed.update(fall.key for fall in falls)
        chart = None if old.is_leftover else charts.unrendered_parent(old)
        successor = None if old.is_leftover or chart else outputs.moved_to(old)
        if chart:
            key = chart, Why.UNRENDERED
        else:
            key = (successor.urn, Why.MOVED) if successor else (old.urn, Why.UNCERTAIN_CHAIN)
        if chart or successor:
            doubtful.add(old)
            at_risk[key] += lost(situation.graph, falls, certain=True)
        at_risk[key] += lost(situation.graph, falls, certain=False)
        causes.setdefault(key, old)
    doubts = [Doubt(causes[key], *key, at_risk=tuple(dict.fromkeys(found))) for key, found in at_risk.items() if found]
    return doubtful, doubts


def _created_anew(situation: Situation, outputs: Outputs, candidates: list[Deployed]) -> Iterator[Loss]:
    engine, progress = situation.engine, situation.progress
    too_late = {loss.cause for loss in progress.too_late}
    # After a refresh, an update may have made again what someone had deleted by hand.
    is_telling = engine.preview or not engine.refreshes
    replaced = [one for one in candidates if one in too_late or (is_telling and outputs.is_kept(one) is False)]
    doubts = {suspicion.doubt.cause: suspicion.doubt for suspicion in progress.suspicions}
    for old, victims in _outermost(situation, replaced):
        earlier = progress.lost_by.get(old)
        earlier = None if earlier is None or earlier.cause in too_late else earlier
        successor = outputs.successor(old.urn)
        yield Loss(
            old,
            successor.urn if successor else old.urn,
            How.CREATED_ANEW,
            victims,
            follows_from=(Claim(earlier.urn),) if earlier else (),
            was_predicted=earlier is not None,
            doubt=doubts.get(old),
        )


def _deleted(situation: Situation, missing: list[Deployed], anew: list[Loss]) -> Iterator[Loss]:
    progress = situation.progress
    renewed = {loss.cause: loss for loss in anew}
    for old, victims in _outermost(situation, missing):
        others = [progress.lost_by.get(old), *map(renewed.get, situation.graph.holders_of(old))]
        claims = [Claim(loss.urn) for loss in others if loss]
        if old.is_leftover:
            claims.append(replacement_of(situation, old))
        # A Namespace may go once everything in it has been replaced by something elsewhere.
        has_been_emptied = not old.guarded and all(
            victim.resource in progress.lost_by and not victim.resource.retained for victim in victims
        )
        how = How.LEFTOVER_DELETED if old.is_leftover else How.DELETED
        yield Loss(old, old.urn, how, victims, follows_from=tuple(claims), was_predicted=has_been_emptied)


def _unsettled(situation: Situation, outputs: Outputs, told: set[Deployed]) -> Iterator[Doubt]:
    """The preview's doubts, each with the guarded resources that its outputs show to be neither safe nor lost."""
    graph, progress = situation.graph, situation.progress
    followed: set[FallKey] = set()
    doubted = set()
    for doubt, cause in progress.suspicions:
        # An update that refreshes cannot check a value again, and GCP's planner does not look inside an unknown block.
        is_last_chance = situation.engine.refreshes and doubt.why is Why.UNKNOWN_VALUE and cause.resource.kind.table
        if outputs.is_kept(cause.resource) and not is_last_chance:
            continue

        def spares(link: Link, fate: Fate, cause: Deployed = cause.resource) -> bool:
            if situation.has_passed(link, cause) or _is_gone_before(situation, link.dependant):
                return True
            return fate.is_by_engine and outputs.is_kept(link.dependant) is True

        falls = fallout(graph, cause, followed, spares)
        followed.update(fall.key for fall in falls)
        at_risk = [one for one in lost(graph, falls, certain=False) if one not in told and one not in progress.lost_by]
        if at_risk:
            doubted.update(at_risk)
            yield doubt._replace(at_risk=tuple(at_risk))
    accounted_for = told | doubted | progress.gone | progress.lost_by.keys()
    for old, declared in progress.declared.items():
        if old in graph.guarded and old not in accounted_for and outputs.hides_an_option(old) and not old.retained:
            yield Doubt(old, declared.urn, Why.NO_UID, at_risk=(old,))
