"""`gke-drift-guard baseline`: the waivers that accept the findings of stored stacks, and no others."""

import glob
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from ..model.decision import Entry
from ..model.prior import StateError
from ..model.rule import self_service_days
from ..model.settings import Settings
from ..model.text import as_line, inert, listing
from ..model.urn import name_of
from ..model.waiver import STACK_WAIVERS_KEY
from ..report.offers import narrowest_waiver
from ..rules.guards import unfinished_replacement
from .audit import read_program
from .stored_run import judge_stored_stack, stack_name

Form = Literal["exact", "short", "policy"]
Written = dict[str, object]

MAX_BYTES = 100_000
"""Pulumi passes a stack's whole configuration in one variable, and Linux refuses one of over 128 KB."""


@dataclass
class Baseline:
    settings: Mapping[str, Settings]
    reason: str
    expires: date | None
    form: Form
    today: date
    stacks: dict[str, list[Written]] = field(default_factory=dict)
    critical: int = 0
    replaces_by_itself: bool = False
    closed_rules: set[str] = field(default_factory=set)
    """They have findings, but a stack may not waive them."""

    def add(self, file: str) -> None:
        """The rules about deleteBeforeReplace run too, on a guess, as a preview has to come out silent."""
        program = read_program(file)
        found = [entry for entry in judge_stored_stack(program, self.settings) if not entry.verdict.waivers]
        # That is a stack to repair, and a waiver would hide the next one.
        found = [entry for entry in found if entry.rule is not unfinished_replacement.RULE]
        if self.form != "policy":
            self.closed_rules |= {entry.rule.name for entry in found if not self._is_open(entry)}
            found = list(filter(self._is_open, found))
        by_line = {as_line(waiver): waiver for waiver in map(self._waiver, found)}
        waivers = [by_line[line] for line in sorted(by_line)]
        if self.form != "policy" and (size := len(json.dumps(json.dumps(waivers, separators=(",", ":"))))) > MAX_BYTES:
            way = "Try --short, or --policy" if self.form == "exact" else "Use --policy"
            raise StateError(
                f"its {len(waivers):,} waivers take {size // 1000} KB, and Pulumi cannot pass on a stack's "
                f"configuration of over 128 KB. {way} to put them in the policy configuration"
            )
        self.stacks[stack_name(program.entries, file, self.stacks)] = waivers
        self.replaces_by_itself |= any(entry.finding.replaces_by_itself for entry in found)
        self.critical += sum(entry.rule.severity == "critical" for entry in found)

    def lines(self) -> Iterator[str]:
        if self.form == "policy":
            yield self._as_policy()
            return
        for stack, waivers in self.stacks.items():
            yield from ("---", f"# {inert(stack)}") if len(self.stacks) > 1 else ()
            yield from ("config:", f"  {STACK_WAIVERS_KEY}:{'' if waivers else ' []'}")
            for waiver in waivers:
                for index, (key, value) in enumerate(waiver.items()):
                    yield f"    {' ' if index else '-'} {key}: {value if key == 'rule' else as_line(value)}"

    def remarks(self) -> Iterator[str]:
        if self.critical:
            yield f"this accepts {self.critical:,} critical finding{'s' * (self.critical > 1)}. Read those first."
        if self.replaces_by_itself:
            yield "a guard still reports a replacement that needs no edit, so fix each finding that foretells one."
        if self.closed_rules:
            rules = listing(sorted(self.closed_rules), len(self.closed_rules))
            yield f"a stack may not waive {rules}, so those findings are left out. --policy includes them."

    def _is_open(self, entry: Entry) -> bool:
        return self.settings[entry.rule.name].permits_stack_waivers

    def _waiver(self, entry: Entry) -> Written:
        days = None if self.form == "policy" else self.settings[entry.rule.name].max_waiver_days
        if days is None and self.expires is None and self.form != "policy":
            days = self_service_days(entry.rule)
        latest = None if days is None else self.today + timedelta(days)
        waiver = narrowest_waiver(entry, self.reason, min(filter(None, (self.expires, latest)), default=None))
        if self.form == "short":
            waiver = {key: value for key, value in waiver.items() if key != "paths"}
            waiver["resource"] = glob.escape(name_of(entry.finding.subject))
        return waiver

    def _as_policy(self) -> str:
        by_rule: dict[object, list[str]] = defaultdict(list)
        for waiver in (waiver for waivers in self.stacks.values() for waiver in waivers):
            by_rule[waiver["rule"]].append(as_line({key: value for key, value in waiver.items() if key != "rule"}))
        entries = (
            f'  "{rule}": {{"waivers": [\n    ' + ",\n    ".join(lines) + "\n  ]}" for rule, lines in by_rule.items()
        )
        return "{\n" + ",\n".join(entries) + "\n}"
