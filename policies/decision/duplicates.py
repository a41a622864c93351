"""One cause is one finding. A finding is left out only for one that is shown, and that stops as much as it would."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

from ..model.change_set import ChangeSet
from ..model.decision import Entry
from ..model.doubt import SettledBy
from ..model.finding import Finding
from ..model.loss import Loss, LossKind
from ..model.path import Path, covers
from ..model.settings import Settings
from .history import History


def deduplicate(entries: Sequence[Entry], history: History, settings: Mapping[str, Settings]) -> list[Entry]:
    """Return the entries without the duplicates, whether of each other or of earlier calls' entries.

    A duplicate is a warning of a loss that is already reported, or a further finding with the same shared cause. The
    entry that stays lists the losses that it stands for, and may take a warning's better fix. An entry that is waived,
    or whose rule's level is not known, always stays. Of those with a shared cause, the first of the strictest stays.
    """

    def is_shown(entry: Entry) -> bool:
        """Say whether the entry is sure to be shown: it is not waived, and its rule's level is known."""
        return not entry.verdict.waivers and settings[entry.rule.name].knows_level

    now = History()
    now.add(filter(is_shown, entries))
    fixes = {}  # By the id of a loss's entry: a warning's better fix.
    merged = defaultdict(list)  # By shared cause: the losses that are left out.
    kept, causes = [], set()
    for entry in entries:
        finding, cause = entry.finding, entry.finding.shared_cause
        loss = _find_foreseen_loss(entry, history) or _find_foreseen_loss(entry, now)
        if loss and _has_a_better_fix(finding, loss.finding):  # Even if it is waived.
            fixes[id(loss)] = finding.fix
        if not is_shown(entry) or not (loss or cause):
            kept.append(entry)
        elif not loss and cause not in causes and _is_the_strictest(entry, history, now):
            causes.add(cause)
            kept.append(entry)
        elif finding.loss:
            merged[cause].append(entry)

    def complete_entry(entry: Entry) -> Entry:
        """Return the entry with any better fix, and with the left-out losses that it stands for."""
        if id(entry) in fixes:
            entry = entry._replace(finding=entry.finding._replace(fix=fixes[id(entry)]))
        return entry._replace(stands_for=tuple(merged.get(entry.finding.shared_cause, ())))

    return list(map(complete_entry, kept)) if fixes or merged else kept


def _is_the_strictest(entry: Entry, earlier: History, now: History) -> bool:
    """Say whether the entry is the strictest of the findings that share its cause.

    It has to be stricter than any in an earlier call, and as strict as any in this call, `now`.
    """
    cause = entry.finding.shared_cause
    if entry.blocks:
        return not earlier.causes.get(cause)
    return cause not in earlier.causes and not now.causes[cause]


def _find_foreseen_loss(warning: Entry, history: History) -> Entry | None:
    """Return the entry in the history that reports the loss which this warning foresees, or None.

    Only a rule with `foresees_a_loss` has such warnings. The first loss under one of the warning's sources matches or,
    if it has no sources, the first under its own URN whose paths overlap its own. An entry that does not block never
    counts for a warning that does.
    """
    if not warning.rule.foresees_a_loss:
        return None
    finding = warning.finding
    for urn in finding.sources or (finding.urn,):
        for entry in history.losses.get(urn, ()):
            is_the_same = finding.sources or any(
                _is_overlapping(path, finding) for path in entry.finding.waivable_paths
            )
            if is_the_same and (entry.blocks or not warning.blocks):
                return entry
    return None


def _has_a_better_fix(warning: Finding, of_a_loss: Finding) -> bool:
    """Say whether the warning's fix should take the place of the guard's, as it explains all of the loss.

    That is so where the warning has `replaces_by_itself`, and the loss has no triggers and comes only of drift in the
    warning's fields. A rule that knows why a field drifts has a better fix than the guard's.
    """
    changes = of_a_loss.loss.changes if of_a_loss.loss and not of_a_loss.loss.triggers else ()
    is_all_its_drift = all(change.drifted and _is_overlapping(change.path, warning) for change in changes)
    return warning.replaces_by_itself and bool(changes) and is_all_its_drift


def _is_overlapping(path: Path, finding: Finding) -> bool:
    """Say whether the path is, contains or lies within any of the finding's waivable paths."""
    return any(covers(path, other) or covers(other, path) for other in finding.waivable_paths)


def list_reported(preview: ChangeSet) -> frozenset[Hashable]:
    """Return a key for each loss, doubt and refusal that a preview reports, for `drop_reported` to match.

    A doubt that the update will settle gets no key. The preview's resources are not the objects of the update's state,
    so they go by URN and id.
    """
    return frozenset(
        (
            *((old.urn, old.id) for loss in preview.losses for old in loss.destroyed),
            *((loss.cause.urn, loss.paths) for loss in preview.losses),
            *((doubt.urn, doubt.why) for doubt in preview.doubts if doubt.settled_by is not SettledBy.UPDATE),
            *(refusal.installed.urn for refusal in preview.refusals),
        )
    )


def drop_reported(changes: ChangeSet, reported: frozenset[Hashable]) -> ChangeSet:
    """Return the ChangeSet without the losses, doubts and refusals that a preview has reported already.

    `reported` has the keys from `list_reported`.
    """
    return changes._replace(
        losses=tuple(loss for loss in changes.losses if not _is_reported(loss, reported)),
        doubts=tuple(doubt for doubt in changes.doubts if (doubt.urn, doubt.why) not in reported),
        refusals=tuple(refusal for refusal in changes.refusals if refusal.installed.urn not in reported),
    )


def _is_reported(loss: Loss, reported: frozenset[Hashable]) -> bool:
    """Say whether a preview has reported this loss already, going by the keys from `list_reported`.

    An erasure or the removal of a default pool goes by its cause and fields. For any other loss, every resource that it
    destroys has to be there, by URN and id. The cause may also be there under its new URN.
    """
    if loss.how in (LossKind.ERASED, LossKind.DEFAULT_POOL_REMOVED):
        return (loss.cause.urn, loss.paths) in reported
    # An alias may have given the cause its new URN by the time that the preview shows it.
    urns = {loss.cause: loss.urn}
    return all((old.urn, old.id) in reported or (urns.get(old), old.id) in reported for old in loss.destroyed)
