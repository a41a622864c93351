"""What the whole stack shows: what has left it, what is created anew, and which doubts its outputs leave."""

from collections import defaultdict
from collections.abc import Iterator

from ...model.loss import Approvable, DoubtCause, LossKind
from ...model.path import Path
from ...model.prior import Deployed
from ...model.stack import Member, StackSnapshot
from ..helm.installed import dropped_in_the_update
from ..reach.effects import Effect, Fate
from ..situation import Situation
from . import Cause
from .charts import Charts
from .outputs import Outputs
from .predicted import replacement_of


def observe(situation: Situation, stack: StackSnapshot, outputs: Outputs) -> Iterator[list[Cause]]:
    """The causes, in groups. The open doubts come first, as they may explain why something is created anew."""
    engine, watched = situation.engine, destructible(situation)
    missing = [old for old in watched if old.is_leftover or not outputs.successor(old.urn)]
    missing = [old for old in missing if not engine.skips(old.urn)]
    doubtful = _may_not_be_deleted(Charts(situation, stack, outputs), outputs, missing)
    excused = {start.resource for cause in doubtful for start in cause.starts}
    yield list(_unsettled(situation, outputs)) if engine.preview else []
    yield list(_replaced(situation, outputs, watched))
    yield [deletion(situation, old) for old in missing if old not in excused]
    yield doubtful
    yield list(_without_uid(situation, outputs) if engine.preview else dropped_in_the_update(situation, outputs))


def destructible(situation: Situation) -> list[Deployed]:
    """The state's resources whose deletion would lose something guarded, outermost first."""

    def rank(old: Deployed) -> tuple[bool, bool, bool, int]:
        kind, family = old.kind, old.kind.family
        return (
            not kind.holds_others,
            not family.installs_objects,
            kind.holds_others and family.has_uid,
            kind.depth * kind.holds_others,
        )

    members = situation.graph.members
    managed = (old for old in situation.prior.entries if not old.release)
    found = (
        old
        for old in managed
        if old.guarded or (old in members and (old.kind.holds_others or old.kind.family.installs_objects))
    )
    return sorted((old for old in found if not situation.was_gone_before(old) and not old.retained), key=rank)


def deletion(situation: Situation, old: Deployed) -> Cause:
    cause = Cause(old, old.urn, LossKind.DELETED, (Effect(old, Fate.DELETED),))
    if old.is_leftover:
        return cause._replace(how=LossKind.LEFTOVER_DELETED, follows_from=(replacement_of(situation, old),))
    return cause


def created_anew(situation: Situation, old: Deployed, urn: str) -> Cause:
    earlier = situation.progress.lost_by.get(old)
    told = (Approvable(earlier.urn),) if earlier and earlier.cause not in situation.progress.too_late else ()
    starts = (Effect(old, Fate.DELETED),)
    return Cause(old, urn, LossKind.CREATED_ANEW, starts, follows_from=told, was_predicted=bool(told))


def _replaced(situation: Situation, outputs: Outputs, watched: list[Deployed]) -> Iterator[Cause]:
    engine, progress = situation.engine, situation.progress
    # After a refresh, an update may have made again what someone had deleted by hand.
    is_telling = engine.preview or not engine.refreshes
    unknown = {doubt.old: doubt.paths for doubt in progress.open_doubts if doubt.how is DoubtCause.UNKNOWN_VALUE}
    for old in watched:
        if not old.is_leftover and (old in progress.too_late or (is_telling and outputs.is_kept(old) is False)):
            successor = outputs.successor(old.urn)
            cause = created_anew(situation, old, successor.urn if successor else old.urn)
            yield cause._replace(fed_by=_fed_by(situation, successor, unknown.get(old, ()))) if successor else cause


def _fed_by(situation: Situation, member: Member, unknown: tuple[Path, ...]) -> tuple[Approvable, ...]:
    """The replaced resources that make these fields unknown, such as a random suffix with a new keeper."""
    urns = sorted({urn for path in unknown for urn in member.uses(str(path[0]))})
    sources = (situation.prior.resources[urn] for urn in urns if urn in situation.prior.resources)
    losses = filter(None, map(situation.progress.lost_by.get, sources))
    return tuple(Approvable(loss.urn, tuple(change.public_path for change in loss.changes)) for loss in losses)


def _may_not_be_deleted(charts: Charts, outputs: Outputs, missing: list[Deployed]) -> list[Cause]:
    groups: dict[tuple[str, DoubtCause], list[Effect]] = defaultdict(list)
    for old in (old for old in missing if not old.is_leftover):
        if chart := charts.unrendered_parent(old):
            groups[chart, DoubtCause.UNRENDERED].append(Effect(old, Fate.DELETED, certain=False))
        elif successor := outputs.moved_to(old):
            groups[successor.urn, DoubtCause.MOVED].append(Effect(old, Fate.DELETED, certain=False))
    return [Cause(starts[0].resource, urn, why, tuple(starts)) for (urn, why), starts in groups.items()]


def _unsettled(situation: Situation, outputs: Outputs) -> Iterator[Cause]:
    for doubt in situation.progress.open_doubts:
        # An update that refreshes cannot check a value again, and GCP's planner does not look inside an unknown block.
        is_last_chance = situation.engine.refreshes and doubt.how is DoubtCause.UNKNOWN_VALUE and doubt.old.kind.table
        if is_last_chance or not outputs.is_kept(doubt.old):
            yield doubt._replace(outputs_can_settle=False)


def _without_uid(situation: Situation, outputs: Outputs) -> Iterator[Cause]:
    for old, declared in situation.progress.declared.items():
        if old.guarded and old not in situation.progress.gone and outputs.hides_an_option(old):
            yield Cause(old, declared.urn, DoubtCause.NO_UID, (Effect(old, Fate.DELETED, certain=False),))
