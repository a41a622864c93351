"""What a command found, as plain rows that hold nothing of the files that they came from."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from ..model.decision import Entry
from ..model.path import format_path
from ..model.rule import Guard, Rule, WaiverRule
from ..model.text import listing
from ..model.waiver import Waiver
from .offers import notes, offer
from .text import problem_and_fix

SEVERITIES = ("critical", "high", "medium", "low")


class Row(NamedTuple):
    rule: Rule
    stack: str
    urn: str
    problem: str
    fix: str
    paths: tuple[str, ...] = ()
    blocks: bool = False
    source: tuple[str, int] | None = None
    """(file, line)"""
    waiver: Waiver | None = None
    is_loss: bool = False
    is_doubt: bool = False
    is_open_doubt: bool = False
    """Nothing later settles it, and it has no approval."""
    offer: str = ""
    """The waiver to paste."""

    @property
    def rank(self) -> int:
        return SEVERITIES.index(self.rule.severity)

    def is_as_severe_as(self, severity: str) -> bool:
        """An open doubt counts as the loss that it may be, whichever rule reports it."""
        return self.is_open_doubt or self.rank <= SEVERITIES.index(severity)

    @property
    def is_of_a_guard(self) -> bool:
        return isinstance(self.rule, Guard)

    @property
    def is_record(self) -> bool:
        return isinstance(self.rule, WaiverRule) and self.rule.is_record


def row_of(entry: Entry, stack: str) -> Row:
    finding, (problem, fix) = entry.finding, problem_and_fix(entry)
    return Row(
        entry.rule,
        stack,
        finding.subject,
        " ".join([problem, *notes(entry)]),
        fix,
        tuple(map(format_path, finding.public_paths)),
        blocks=entry.blocks,
        waiver=next(iter(entry.verdict.waivers), None),
        is_loss=finding.loss is not None,
        is_doubt=finding.doubt is not None,
        is_open_doubt=entry.is_open_doubt,
        offer="\n".join(offer(entry)),
    )


class Destroyed(NamedTuple):
    """A resource that a preview deletes or replaces, and that no finding names."""

    stack: str
    urn: str
    op: str


@dataclass
class Summary:
    command: str
    rows: list[Row] = field(default_factory=list)
    stacks: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the reader has to know of how far the findings go."""
    errors: list[str] = field(default_factory=list)
    """The input that was bad or incomplete. With any, the report is not clean."""
    explained_errors: int = 0
    """How many of those are of a preview that a serious finding may have stopped."""
    also_destroyed: list[Destroyed] = field(default_factory=list)
    source_root: PurePosixPath = field(default_factory=PurePosixPath)
    """The project's folder within the repository."""

    @property
    def is_review(self) -> bool:
        return self.command == "review"

    @property
    def has_totals(self) -> bool:
        return bool(self.open_rows()) and (not self.is_review or len(self.stacks) > 1)

    def approved_losses(self) -> list[Row]:
        """With the doubts that a guard would have blocked."""
        return [row for row in self.worst_first() if (row.is_loss or row.is_doubt) and row.waiver and row.is_of_a_guard]

    def in_reading_order(self) -> list[Row]:
        """A review has its losses first, and then the approved ones, which take the place of their records."""
        rows = self.open_rows()
        if not self.is_review:
            return rows
        rest = (row for row in rows if not (row.is_loss or row.is_record))
        return [*(row for row in rows if row.is_loss), *self.approved_losses(), *rest]

    def worst_first(self) -> list[Row]:
        order = {stack: position for position, (stack, _) in enumerate(self.by_stack())}
        return sorted(self.rows, key=lambda row: (row.rank, order[row.stack], row.rule.name, row.urn))

    def open_rows(self) -> list[Row]:
        return [row for row in self.worst_first() if row.waiver is None]

    def fails_on(self, severity: str) -> bool:
        return any(row.is_as_severe_as(severity) and not row.waiver and not row.is_record for row in self.rows)

    def by_stack(self) -> list[tuple[str, list[int]]]:
        """Each stack, worst first, with its open findings of each severity and then the number that block."""
        counts = {stack: [0] * (len(SEVERITIES) + 1) for stack in sorted(self.stacks)}
        for row in (row for row in self.rows if row.waiver is None):
            counts[row.stack][row.rank] += 1
            counts[row.stack][-1] += row.blocks
        return sorted(counts.items(), key=lambda item: item[1], reverse=True)

    def tables(self) -> list[list[list[str]]]:
        """The totals by rule and by stack, each with its heading first."""
        rows = [row for row in self.rows if row.waiver is None]
        findings = Counter(row.rule for row in rows)
        stacks = Counter(rule for rule, _ in {(row.rule, row.stack) for row in rows})
        rules = sorted(findings, key=lambda rule: (SEVERITIES.index(rule.severity), -findings[rule], rule.name))
        by_rule = [[rule.name, rule.severity, str(findings[rule]), str(stacks[rule])] for rule in rules]
        by_stack = [[stack, *map(str, counts)] for stack, counts in self.by_stack()]
        return [
            [["Rule", "Severity", "Findings", "Stacks"], *by_rule],
            [["Stack", *map(str.capitalize, SEVERITIES), "Blocking"], *by_stack],
        ]

    def verdict(self) -> str:
        waived = sum(row.waiver is not None for row in self.rows)
        count = sum(row.waiver is None and not (self.is_review and row.is_record) for row in self.rows)
        if self.is_review and self.errors and not count:
            return "Incomplete: there is no verdict, as the input could not be reviewed."
        found = f"{_counted(count, 'finding')} in {_counted(len(self.stacks), 'stack')}"
        found += f", and {waived} waived." if waived else "."
        return f"{'Incomplete: ' * bool(self.errors)}{self._on_the_losses() if self.is_review else ''}{found}"

    def _on_the_losses(self) -> str:
        """A sentence to go in front."""
        # Two guards of different levels can tell of one loss.
        unapproved = {(row.stack, row.urn) for row in self.rows if row.is_loss and not row.waiver}
        counts = {
            "unapproved loss": len(unapproved),
            "approved loss": len({(row.stack, row.urn) for row in self.approved_losses()} - unapproved),
            "unchecked change": sum(row.is_doubt for row in self.open_rows()),
        }
        said = listing(_counted(count, noun) for noun, count in counts.items() if count)
        return f"{said}. " if said else "No loss was found. "


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"
