"""The one evaluator behind `serve()` and `policies()`."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from graphlib import TopologicalSorter

from ..facts.kinds import KINDS
from ..model.finding import Finding, Recorded
from ..model.path import Path
from ..model.resource import Resource
from ..model.rule import ResourceGuard, ResourceRule, Rule, StackGuard, StackRule, is_guard
from ..model.stack import Stack, StackSnapshot
from .invocation import Invocation
from .planner import Planner
from .report import Entry
from .settings import Settings, default_level
from .verdicts import Verdicts


class Run:
    """Holds the inputs by URN, the findings so far and the prior state.

    Findings are recorded whatever their rule's level and before waivers, so that later rules can build on them.
    """

    def __init__(self, rules: Sequence[Rule], invocation: Invocation) -> None:
        self.rules = {rule.name: rule for rule in rules}
        self.invocation = invocation
        self.settings = {rule.name: Settings(default_level(rule)) for rule in rules}
        self._in_order = _in_order(rules)
        self._guards = [rule for rule in rules if is_guard(rule)]
        per_resource = [rule for rule in rules if isinstance(rule, ResourceRule | ResourceGuard)]
        self._by_kind = {kind: [rule for rule in per_resource if kind in rule.kinds] for kind in KINDS}
        self._remembered = {kind for rule in rules if rule not in per_resource for kind in rule.kinds}
        self._declared: dict[str, Resource] = {}
        self._findings: dict[str, list[Recorded]] = {}
        self._lost_by: dict[str, str] = {}
        self._planners: dict[str, Planner] = {}
        self._planners_lock = threading.Lock()

    def is_on(self, name: str) -> bool:
        return name in self.settings and self.settings[name].level != "disabled"

    def before_step(self) -> None:
        """Call for every resource, of any type: an update must not change the state before it has been exported."""
        for guard in self._guards:
            if self.is_on(guard.name):
                source = self._planner(guard).source
                if not self.invocation.preview:
                    source.wait()

    def check_resource(self, resource: Resource) -> list[Recorded]:
        if resource.kind in self._remembered:
            self._declared[resource.urn] = resource
        found = []
        for rule in self._by_kind[resource.kind]:
            if isinstance(rule, ResourceGuard):
                if self.is_on(rule.name):
                    found += self._record(rule, partial(self._guard_resource, rule, resource), resource.urn)
            elif not (rule.superseded_by and self.is_on(rule.superseded_by)):
                found += self._record(rule, partial(rule.check, resource), resource.urn)
        if found:
            self._findings[resource.urn] = found
        return found

    def check_stack(self, snapshot: StackSnapshot) -> list[Recorded]:
        stack = Stack(snapshot, self._declared, self._findings, self.invocation.preview)
        found = []
        for rule in self._in_order:
            if isinstance(rule, StackRule):
                recorded = self._record(rule, partial(rule.check, stack), stack.urn)
            elif isinstance(rule, StackGuard) and self.is_on(rule.name):
                recorded = self._record(rule, partial(self._guard_stack, rule, snapshot), stack.urn)
            else:
                continue
            for one in recorded:
                stack.findings[one.finding.urn].append(one)
            found += recorded
        return found

    def edits(self, rule: ResourceRule, resource: Resource) -> list[tuple[Path, str]]:
        """The rule's remediation, for the findings that are neither ignored nor waived."""
        findings = (one.finding for one in self._record(rule, partial(rule.check, resource), resource.urn))
        verdicts = self._verdicts(rule)
        return [
            edit
            for finding in findings
            if not _is_ignored(finding, resource) and not verdicts.on(finding).waiver
            for edit in finding.edits
        ]

    def report(self, rule: Rule, found: list[Recorded]) -> list[Entry]:
        """The rule's own findings among these, each with what its waivers make of it."""
        verdicts, level = self._verdicts(rule), self.settings[rule.name].level
        findings = (one.finding for one in found if one.rule == rule.name)
        return [Entry(rule, level, one, self._declared.get(one.urn), verdicts.on(one)) for one in findings]

    def _verdicts(self, rule: Rule) -> Verdicts:
        guards = [self.settings[guard.name] for guard in self._guards]
        return Verdicts(self.settings[rule.name], guards, self.invocation.tags)

    def _record(self, rule: Rule, check: Callable[[], Iterable[Finding]], urn: str) -> list[Recorded]:
        found = []
        try:
            for finding in check():
                if not _is_ignored(finding, self._declared.get(finding.urn)):
                    found.append(Recorded(rule.name, finding))
        except Exception as error:  # Only the type is shown, as the text could quote a secret.
            problem = f"This rule failed with {type(error).__name__}, so its check is incomplete."
            fix = "report this to the pack's maintainers, and waive the rule for this resource meanwhile."
            found.append(Recorded(rule.name, Finding(urn, problem, fix)))
        return found

    def _guard_resource(self, guard: ResourceGuard, resource: Resource) -> Iterable[Finding]:
        return guard.check(self._planner(guard).resource(resource))

    def _guard_stack(self, guard: StackGuard, snapshot: StackSnapshot) -> Iterable[Finding]:
        return guard.check(self._planner(guard).stack(snapshot))

    def _planner(self, guard: Rule) -> Planner:
        location = self.settings[guard.name].prior_state
        with self._planners_lock:
            if location not in self._planners:
                self._planners[location] = Planner(location, self.invocation, self._declared, self._lost_by)
            return self._planners[location]


def _in_order(rules: Sequence[Rule]) -> list[Rule]:
    """Each rule after those whose findings it reads."""
    finders = [rule for rule in rules if rule.finds_replacements]
    needs = {
        rule: [one for one in finders if one is not rule]
        if isinstance(rule, StackRule) and rule.reads_replacements
        else []
        for rule in rules
    }
    return list(TopologicalSorter(needs).static_order())


def _is_ignored(finding: Finding, resource: Resource | None) -> bool:
    if resource is None or not finding.paths:
        return False
    ignored = resource.options.ignore_changes
    return all(map(ignored.covers_rewrite if finding.rewritten_by_gke else ignored.covers_edit, finding.paths))
