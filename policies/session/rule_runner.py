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
    """Runs the resource, plan and stack rules, and keeps the inputs and findings that stack rules need.

    Findings are recorded whatever their rule's level and before waivers, so that later rules can build on them.
    """

    def __init__(self, rules: Sequence[Rule], is_preview: bool) -> None:
        self._is_preview = is_preview
        resource_rules = [rule for rule in rules if isinstance(rule, ResourceRule)]
        self._by_kind = {kind: [rule for rule in resource_rules if kind in rule.kinds] for kind in KINDS}
        self._plan_rules = [rule for rule in rules if isinstance(rule, PlanRule)]
        self._stack_rules = _sort_stack_rules([rule for rule in rules if isinstance(rule, StackRule)])
        self._remembered = {kind for rule in self._stack_rules for kind in rule.kinds}
        self.declared: dict[str, Resource] = {}
        """The program's resources that are guarded or that a stack rule reads, by URN."""
        self._findings: dict[str, list[RuleFinding]] = {}

    def reads(self, resource_type: str) -> bool:
        """Say whether any resource rule or stack rule looks at resources of this type."""
        kind = kind_of(resource_type)
        return bool(kind in self._remembered or self._by_kind[kind])

    def remember(self, resource: Resource) -> None:
        """Keep the resource in `declared`, if its kind is a guarded one or a stack rule reads it."""
        if resource.kind in self._remembered or resource.kind.guarded:
            self.declared[resource.urn] = resource

    def keep(self, urn: str, found: list[RuleFinding]) -> None:
        """Store a resource's findings, if it has any, for the stack rules to read.

        They replace any that were stored for this URN.
        """
        if found:
            self._findings[urn] = found

    def check_changes(self, changes: ChangeSet, urn: str) -> list[RuleFinding]:
        """Run every plan rule on the ChangeSet, and return the findings that `ignoreChanges` does not cover.

        A rule that raises, or whose part of the plan could not be worked out, gets a finding on `urn` that says so.
        """
        found = []
        for rule in self._plan_rules:
            failures = [
                report_rule_failure(urn, error_type) for name, error_type in changes.failed_rules if name == rule.name
            ]
            found += self._label_unignored_findings(
                rule, [*run_rule(rule.check, changes, urn, isinstance(rule, Guard)), *failures]
            )
        return found

    def check_resource(
        self,
        resource: Resource,
        is_watched: Callable[[Resource, str], bool],
        prior_state: Callable[[], PriorState | None],
    ) -> list[RuleFinding]:
        """Run the rules for the resource's kind, and return the findings that `ignoreChanges` does not cover.

        A rule is skipped if the resource has none of the inputs that it needs, or if `is_watched` says that a guard
        supersedes it. `prior_state` is called only for a rule that has findings to rewrite with what is deployed.
        """
        found = []
        for rule in self._by_kind[resource.kind]:
            if rule.needs_one_of and resource.inputs.raw_map.keys().isdisjoint(rule.needs_one_of):
                continue
            is_superseded = rule.superseded_by and is_watched(resource, rule.superseded_by)
            if is_superseded:
                continue
            findings = run_rule(rule.check, resource, resource.urn)
            if not findings:
                continue
            if rule.adds_from_the_state and (prior := prior_state()):
                findings = run_rule(partial(rule.adds_from_the_state, prior, resource), findings, resource.urn)
            found += self._label_unignored_findings(rule, findings)
        return found

    def check_with_one_rule(self, rule: ResourceRule, resource: Resource) -> list[Finding]:
        """Run one rule on the resource, and return the findings that `ignoreChanges` does not cover.

        Unlike `check_resource`, this heeds neither `needs_one_of` nor `superseded_by`, and adds nothing from the state.
        """
        return [
            finding for finding in run_rule(rule.check, resource, resource.urn) if not _is_ignored(finding, resource)
        ]

    def check_stack(self, snapshot: StackSnapshot, planned: Sequence[ChangeSet]) -> list[RuleFinding]:
        """Run the stack rules in order, and return the findings that `ignoreChanges` does not cover.

        Each rule sees the findings of the rules before it. `planned` shows which deployed resources are kept.
        """
        kept = self._find_kept(planned)
        stack = Stack(snapshot, self.declared, self._findings, self._is_preview, kept)
        found = []
        for rule in self._stack_rules:
            for recorded in self._label_unignored_findings(rule, run_rule(rule.check, stack, stack.urn)):
                stack.findings[recorded.finding.urn].append(recorded)
                found.append(recorded)
        return found

    def _find_kept(self, planned: Sequence[ChangeSet]) -> dict[str, Deployed]:
        """Return the deployed resources that the run takes up and does not replace, by their URNs in the program.

        Only resources in `declared` count, and only if their fate in `planned` is SAFE.
        """
        return {
            urn: old
            for changes in planned
            for urn, resource in self.declared.items()
            if (old := changes.before.before(resource))
            and changes.fates.get(old) is Answer.SAFE
            and not changes.engine.skips(urn)
        }

    def _label_unignored_findings(self, rule: Rule, findings: Iterable[Finding]) -> list[RuleFinding]:
        """Return each finding with the rule's name, leaving out the findings that `ignoreChanges` covers.

        Only a finding on a resource in `declared` can be left out.
        """
        return [RuleFinding(rule.name, one) for one in findings if not _is_ignored(one, self.declared.get(one.urn))]


def _sort_stack_rules(rules: list[StackRule]) -> list[StackRule]:
    """Return the stack rules in an order that puts each rule after the rules whose findings it reads.

    That is, a rule with `reads_replacements` comes after every other rule with `finds_replacements`.
    """
    finders = [rule for rule in rules if rule.finds_replacements]
    needs = {rule: [finder for finder in finders if rule.reads_replacements and finder is not rule] for rule in rules}
    return list(TopologicalSorter(needs).static_order())


def _is_ignored(finding: Finding, resource: Resource | None) -> bool:
    """Say whether the resource's `ignoreChanges` covers all of the finding's paths.

    A finding with no paths, or with no known resource, is never ignored. A field that GKE rewrites is tested as a
    rewrite, and any other as an edit.
    """
    if resource is None or not finding.paths:
        return False
    ignored = resource.options.ignore_changes
    is_covered = ignored.covers_rewrite if finding.rewritten_by_gke else ignored.covers_edit
    return all(map(is_covered, finding.paths))
