"""What an observer shows of the whole stack: which resources have left it, and which are created anew."""

from collections import defaultdict
from collections.abc import Iterator

from ...model.advice import Explanation
from ...model.approvable import Approvable
from ...model.doubt import Doubt, DoubtCause
from ...model.loss import Loss, LossKind
from ...model.path import Path
from ...model.prior import Deployed
from ...model.stack import Member
from ..context import PlanContext
from ..merge import Evidence, evidence_of_a_doubt, evidence_of_a_loss
from ..reach.effects import Effect, Fate
from .charts import Charts
from .prediction import find_unfinished_replacement
from .witness import StackWitness


def find_departures(context: PlanContext, observer: StackWitness) -> tuple[list[Evidence], ...]:
    """Return the evidence that resources which could take something guarded with them are gone after the run.

    It comes in three lists: losses for what is created anew, losses for what is deleted, and doubts for what only seems
    to be deleted. Retained resources are left out. Only an unrendered chart or a possible state migration makes a
    deletion doubtful.
    """
    watched = _list_watched_resources(context)
    missing = [old for old in watched if observer.has_left(old) and not old.retained]
    doubtful = _find_doubtful_deletions(observer, missing)
    excused = {effect.resource for doubt in doubtful for effect in doubt.effects}
    deleted = [_describe_deletion(context, old) for old in missing if old not in excused]
    return list(_find_created_anew(context, observer, watched)), deleted, doubtful


def _list_watched_resources(context: PlanContext) -> list[Deployed]:
    """Return the state's resources whose deletion could lose something guarded, outermost first.

    They are the guarded resources, and the holders and Releases that can reach one. What an earlier run has already
    deleted is left out.
    """

    def rank(old: Deployed) -> tuple[bool, bool, bool, int]:
        """Return a sort key that puts holders first, from the outside in, then Releases, then the rest."""
        kind, family = old.kind, old.kind.family
        return (
            not kind.holds_others,
            not family.installs_objects,
            kind.holds_others and family.has_uid,
            kind.depth if kind.holds_others else 0,
        )

    members = context.graph.members
    managed = (old for old in context.prior.entries if old.owner is old)
    found = (
        old
        for old in managed
        if old.guarded or (old in members and (old.kind.holds_others or old.kind.family.installs_objects))
    )
    return sorted((old for old in found if not context.was_gone_before(old)), key=rank)


def _describe_deletion(context: PlanContext, old: Deployed) -> Evidence:
    """Return the evidence that the run deletes this resource.

    The deletion of a leftover, which is the old copy from an unfinished replacement, is a LEFTOVER_DELETED loss that
    names that replacement.
    """
    loss = Loss(old, old.urn, LossKind.DELETED)
    if old.is_leftover:
        loss = loss._replace(how=LossKind.LEFTOVER_DELETED, follows_from=(find_unfinished_replacement(context, old),))
    return evidence_of_a_loss(loss, [Effect(old, Fate.DELETED)])


def _find_created_anew(context: PlanContext, observer: StackWitness, watched: list[Deployed]) -> Iterator[Evidence]:
    """Yield a loss for each watched resource that the run creates anew, except leftovers and retained resources.

    Either the observer shows that, or the resource had been deleted by the time that its replacement was found. A loss
    that an earlier finding has reported is marked as a repeat, unless its cause was itself found too late. In an update
    with a refresh, the observer's word does not count.
    """
    engine, progress = context.engine, context.progress
    # After a refresh, an update may have made again what someone had deleted by hand.
    is_telling = engine.preview or not engine.refreshes
    unknown = {doubt.cause: doubt.paths for doubt in progress.doubts if doubt.why is DoubtCause.UNKNOWN_VALUE}
    for old in watched:
        is_anew = old in progress.too_late or (is_telling and observer.is_kept(old) is False)
        if is_anew and not (old.is_leftover or old.retained):
            successor, earlier = observer.successor(old.urn), progress.lost_by.get(old)
            reported = (Approvable(earlier.urn),) if earlier and earlier.cause not in progress.too_late else ()
            sources = _list_replaced_sources(context, successor, unknown.get(old, ())) if successor else ()
            loss = Loss(
                old,
                successor.urn if successor else old.urn,
                LossKind.CREATED_ANEW,
                follows_from=reported,
                is_repeat=bool(reported),
                explanation=Explanation(fed_by=sources),
            )
            yield evidence_of_a_loss(loss, [Effect(old, Fate.DELETED)])


def _list_replaced_sources(context: PlanContext, member: Member, unknown: tuple[Path, ...]) -> tuple[Approvable, ...]:
    """Return the replaced resources that make the member's `unknown` fields unknown, each with its changed fields.

    These are the state's resources that feed such a field's top-level property, and that the run has been found to
    lose. An example is a random suffix with a new keeper.
    """
    urns = sorted({urn for path in unknown for urn in member.uses(str(path[0]))})
    sources = (context.prior.resources[urn] for urn in urns if urn in context.prior.resources)
    losses = filter(None, map(context.progress.lost_by.get, sources))
    return tuple(Approvable(loss.urn, tuple(change.public_path for change in loss.changes)) for loss in losses)


def _find_doubtful_deletions(observer: StackWitness, missing: list[Deployed]) -> list[Evidence]:
    """Return doubts for those of the missing resources that may not be deleted after all.

    There is one doubt for each chart that the preview could not render, and one for each new resource to which a state
    migration may have moved a missing one. Leftovers are never in doubt, and the chart takes precedence if both apply.
    """
    charts = Charts(observer)
    groups: dict[tuple[str, DoubtCause], list[Effect]] = defaultdict(list)
    for old in missing:
        if old.is_leftover:
            continue
        if chart := charts.find_unrendered_parent(old):
            groups[chart, DoubtCause.UNRENDERED].append(Effect(old, Fate.DELETED, certain=False))
        elif successor := observer.moved_to(old):
            groups[successor.urn, DoubtCause.MOVED].append(Effect(old, Fate.DELETED, certain=False))
    return [
        evidence_of_a_doubt(Doubt(effects[0].resource, urn, why), effects) for (urn, why), effects in groups.items()
    ]
