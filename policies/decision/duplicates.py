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
    """These entries without the duplicates, whether of each other or of earlier ones."""

    def is_shown(entry: Entry) -> bool:
        return not entry.verdict.waivers and settings[entry.rule.name].knows_level

    now, fixes = History(), {}
    now.add(filter(is_shown, entries))
    kept, causes, merged = [], set(), defaultdict(list)
    for entry in entries:
        finding, cause = entry.finding, entry.finding.shared_cause
        loss = _loss_that_it_warns_of(entry, history) or _loss_that_it_warns_of(entry, now)
        if loss and _explains(finding, loss.finding):  # Even if it is waived.
            fixes[id(loss)] = finding.fix
        if not is_shown(entry) or not (loss or cause):
            kept.append(entry)
        elif not loss and cause not in causes and _is_the_strictest(entry, history, now):
            causes.add(cause)
            kept.append(entry)
        elif finding.loss:
            merged[cause].append(entry)

    def completed(entry: Entry) -> Entry:
        if id(entry) in fixes:
            entry = entry._replace(finding=entry.finding._replace(fix=fixes[id(entry)]))
        return entry._replace(stands_for=tuple(merged.get(entry.finding.shared_cause, ())))

    return list(map(completed, kept)) if fixes or merged else kept


def _is_the_strictest(entry: Entry, earlier: History, now: History) -> bool:
    """Of the findings that share its cause: stricter than any earlier one, and as strict as any in this call."""
    cause = entry.finding.shared_cause
    if entry.blocks:
        return not earlier.causes.get(cause)
    return cause not in earlier.causes and not now.causes[cause]


def _loss_that_it_warns_of(warning: Entry, history: History) -> Entry | None:
    finding = warning.finding
    for urn in (finding.sources or (finding.urn,)) if warning.rule.foresees_a_loss else ():
        for entry in history.losses.get(urn, ()):
            is_the_same = finding.sources or any(_overlaps(path, finding) for path in entry.finding.waivable_paths)
            if is_the_same and (entry.blocks or not warning.blocks):
                return entry
    return None


def _explains(warning: Finding, of_a_loss: Finding) -> bool:
    """A rule that knows why a field drifts has a better fix than the guard's."""
    changes = of_a_loss.loss.changes if of_a_loss.loss and not of_a_loss.loss.triggers else ()
    is_all_its_drift = all(change.drifted and _overlaps(change.path, warning) for change in changes)
    return warning.replaces_by_itself and bool(changes) and is_all_its_drift


def _overlaps(path: Path, finding: Finding) -> bool:
    return any(covers(path, other) or covers(other, path) for other in finding.waivable_paths)


def list_reported(preview: ChangeSet) -> frozenset[Hashable]:
    """The preview's resources are not the objects of the update's state, so they go by URN and id."""
    return frozenset(
        (
            *((old.urn, old.id) for loss in preview.losses for old in loss.destroyed),
            *((loss.cause.urn, loss.paths) for loss in preview.losses),
            *((doubt.urn, doubt.why) for doubt in preview.doubts if doubt.settled_by is not SettledBy.UPDATE),
            *(refusal.installed.urn for refusal in preview.refusals),
        )
    )


def drop_reported(changes: ChangeSet, reported: frozenset[Hashable]) -> ChangeSet:
    """An update's changes, less what its preview has reported."""
    return changes._replace(
        losses=tuple(loss for loss in changes.losses if not _is_reported(loss, reported)),
        doubts=tuple(doubt for doubt in changes.doubts if (doubt.urn, doubt.why) not in reported),
        refusals=tuple(refusal for refusal in changes.refusals if refusal.installed.urn not in reported),
    )


def _is_reported(loss: Loss, reported: frozenset[Hashable]) -> bool:
    if loss.how in (LossKind.ERASED, LossKind.DEFAULT_POOL_REMOVED):
        return (loss.cause.urn, loss.paths) in reported
    # An alias may have given the cause its new URN by the time that the preview shows it.
    urns = {loss.cause: loss.urn}
    return all((old.urn, old.id) in reported or (urns.get(old), old.id) in reported for old in loss.destroyed)
