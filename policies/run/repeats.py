"""One cause is one finding. A finding is left out only for one that is shown, and that stops as much as it would."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from ..model.finding import Finding, Recorded
from ..model.path import Path, covers
from ..model.rule import Rule
from .report import Entry

Shown = Callable[[Recorded], Entry | None]
"""Gives None for a finding that is waived, or that its rule's level may hide.

It is the run's method, so keeping it would make a cycle, and `audit` would hold every stack that it has read.
"""


class Repeats:
    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self._rules = rules
        self._losses: dict[str, list[Entry]] = defaultdict(list)
        """the URN of a cause -> the losses that have been shown"""
        self._shared_causes: dict[str, bool] = {}
        """-> whether what was shown of it blocks"""

    def left_out_of(self, found: list[Recorded], shown: Shown) -> list[Recorded]:
        """These findings without the repeats, whether of each other or of earlier ones."""
        for recorded in found:
            if (loss := recorded.finding.loss) and (entry := shown(recorded)):
                for urn in {loss.urn, (loss.doubt or loss).urn}:
                    self._losses[urn].append(entry)
        kept, fixes = [], {}
        for recorded in found:
            if loss_entry := next(self._come_true(recorded, shown), None):
                if _explains(recorded.finding, loss_entry.finding):
                    fixes[id(loss_entry.finding)] = recorded.finding.fix
            elif not self._shares_its_cause(recorded, shown):
                kept.append(recorded)
        return [
            Recorded(rule, finding._replace(fix=fixes[id(finding)]) if id(finding) in fixes else finding)
            for rule, finding in kept
        ]

    def _come_true(self, recorded: Recorded, shown: Shown) -> Iterator[Entry]:
        """The losses that it only warns of."""
        finding = recorded.finding
        if not (self._losses and self._rules[recorded.rule].foresees_a_loss and (own := shown(recorded))):
            return
        for urn in finding.sources or (finding.urn,):
            for entry in self._losses.get(urn, ()):
                is_the_same = finding.sources or any(_overlaps(path, finding) for path in entry.finding.waivable_paths)
                if is_the_same and (entry.blocks or not own.blocks):
                    yield entry

    def _shares_its_cause(self, recorded: Recorded, shown: Shown) -> bool:
        cause = recorded.finding.shared_cause
        if not cause or (entry := shown(recorded)) is None:
            return False
        if cause in self._shared_causes and (self._shared_causes[cause] or not entry.blocks):
            return True
        self._shared_causes[cause] = entry.blocks
        return False


def _explains(warning: Finding, of_a_loss: Finding) -> bool:
    """A rule that knows why a field drifts has a better fix than the guard's."""
    changes = of_a_loss.loss.changes if of_a_loss.loss and not of_a_loss.loss.triggers else ()
    is_all_its_drift = all(change.drifted and _overlaps(change.path, warning) for change in changes)
    return warning.replaces_by_itself and bool(changes) and is_all_its_drift


def _overlaps(path: Path, finding: Finding) -> bool:
    return any(covers(path, other) or covers(other, path) for other in finding.waivable_paths)
