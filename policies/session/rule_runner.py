"""Runs the rules, and keeps what the stack rules will need: some resources' inputs, and the findings so far."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from graphlib import TopologicalSorter

from ..facts.kinds import KINDS, kind_of
from ..model.change_set import Answer, ChangeSet
from ..model.finding import Finding, RuleFinding
from ..model.prior import Deployed, PriorState
from ..model.resource import Resource
from ..model.rule import Guard, PlanRule, ResourceRule, Rule, StackRule, report_rule_failure, run_rule
from ..model.stack import Stack, StackSnapshot


class RuleRunner:
    """Findings are recorded whatever their rule's level and before waivers, so that later rules can build on them."""

    def __init__(self, rules: Sequence[Rule], is_preview: bool) -> None:
        self._is_preview = is_preview
        resource_rules = [rule for rule in rules if isinstance(rule, ResourceRule)]
        self._by_kind = {kind: [rule for rule in resource_rules if kind in rule.kinds] for kind in KINDS}
        self._plan_rules = [rule for rule in rules if isinstance(rule, PlanRule)]
        self._stack_rules = _in_order([rule for rule in rules if isinstance(rule, StackRule)])
        self._remembered = {kind for rule in self._stack_rules for kind in rule.kinds}
        self.declared: dict[str, Resource] = {}
        self._findings: dict[str, list[RuleFinding]] = {}

    def reads(self, resource_type: str) -> bool:
        kind = kind_of(resource_type)
        return bool(kind in self._remembered or self._by_kind[kind])

    def remember(self, resource: Resource) -> None:
        if resource.kind in self._remembered or resource.kind.guarded:
            self.declared[resource.urn] = resource

    def keep(self, urn: str, found: list[RuleFinding]) -> None:
        if found:
            self._findings[urn] = found

    def check_changes(self, changes: ChangeSet, urn: str) -> list[RuleFinding]:
        found = []
        for rule in self._plan_rules:
            failures = [
                report_rule_failure(urn, error_type) for name, error_type in changes.failed_rules if name == rule.name
            ]
            found += self._recorded(rule, [*run_rule(rule.check, changes, urn, isinstance(rule, Guard)), *failures])
        return found

    def check_resource(
        self,
        resource: Resource,
        is_watched: Callable[[Resource, str], bool],
        prior_state: Callable[[], PriorState | None],
    ) -> list[RuleFinding]:
        found = []
        for rule in self._by_kind[resource.kind]:
            if rule.needs_one_of and resource.inputs.raw_map.keys().isdisjoint(rule.needs_one_of):
                continue
            is_superseded = rule.superseded_by and is_watched(resource, rule.superseded_by)
            if not is_superseded and (findings := run_rule(rule.check, resource, resource.urn)):
                if rule.adds_from_the_state and (prior := prior_state()):
                    findings = run_rule(partial(rule.adds_from_the_state, prior, resource), findings, resource.urn)
                found += self._recorded(rule, findings)
        return found

    def check_with_one_rule(self, rule: ResourceRule, resource: Resource) -> list[Finding]:
        return [
            finding for finding in run_rule(rule.check, resource, resource.urn) if not _is_ignored(finding, resource)
        ]

    def check_stack(self, snapshot: StackSnapshot, planned: Sequence[ChangeSet]) -> list[RuleFinding]:
        kept = self._find_kept(planned)
        stack, found = Stack(snapshot, self.declared, self._findings, self._is_preview, kept), []
        for rule in self._stack_rules:
            for recorded in self._recorded(rule, run_rule(rule.check, stack, stack.urn)):
                stack.findings[recorded.finding.urn].append(recorded)
                found.append(recorded)
        return found

    def _find_kept(self, planned: Sequence[ChangeSet]) -> dict[str, Deployed]:
        """Return the deployed resources that the run takes up and does not replace, by their URNs in the program."""
        return {
            urn: old
            for changes in planned
            for urn, resource in self.declared.items()
            if (old := changes.before.before(resource))
            and changes.fates.get(old) is Answer.SAFE
            and not changes.engine.skips(urn)
        }

    def _recorded(self, rule: Rule, findings: Iterable[Finding]) -> list[RuleFinding]:
        return [RuleFinding(rule.name, one) for one in findings if not _is_ignored(one, self.declared.get(one.urn))]


def _in_order(rules: list[StackRule]) -> list[StackRule]:
    """Each rule after those whose findings it reads."""
    finders = [rule for rule in rules if rule.finds_replacements]
    needs = {rule: [finder for finder in finders if rule.reads_replacements and finder is not rule] for rule in rules}
    return list(TopologicalSorter(needs).static_order())


def _is_ignored(finding: Finding, resource: Resource | None) -> bool:
    if resource is None or not finding.paths:
        return False
    ignored = resource.options.ignore_changes
    return all(map(ignored.covers_rewrite if finding.rewritten_by_gke else ignored.covers_edit, finding.paths))
