"""One run of the pack: `start`, then `resource` for each resource, then `finish`. All state that changes is here.

Each call works out a ChangeSet, runs the rules, and has their findings decided.
"""

import threading
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timezone
from functools import partial

from ..decision import decide
from ..decision.duplicates import drop_reported, list_reported
from ..decision.history import History
from ..decision.waiver_policy import WaiverPolicy
from ..facts.kinds import STACK_TYPE
from ..inputs.configuration.stack_waivers import read_stack_waivers
from ..inputs.state.reading import StateSource
from ..model.change_set import ChangeSet
from ..model.decision import Decision, Entry
from ..model.engine import Engine
from ..model.finding import RuleFinding
from ..model.invocation import Invocation
from ..model.loss import Loss
from ..model.path import Path
from ..model.prior import PriorState
from ..model.resource import Resource
from ..model.rule import Guard, PlanRule, ResourceRule, Rule
from ..model.settings import Settings, guarded_types, may_stop_on_the_plan, previews_first
from ..model.stack import StackSnapshot
from ..model.urn import lineage
from .names import LogicalNames
from .planner import RunPlanner
from .rule_runner import RuleRunner

_NOTHING = Decision()


class Session:
    """Checks one run of Pulumi: takes each call of the engine, runs the rules and returns a Decision."""

    def __init__(
        self, rules: Sequence[Rule], settings: Mapping[str, Settings], invocation: Invocation, source: StateSource
    ) -> None:
        self.rules = {rule.name: rule for rule in rules}
        self._invocation, self._source = invocation, source
        self._stack_waivers = read_stack_waivers(self.rules, invocation)
        self._guards = [rule.name for rule in rules if isinstance(rule, Guard) and settings[rule.name].is_on]
        """The names of the guards that are on."""
        self.configure(settings)
        self._types = guarded_types(settings)
        self._checks = RuleRunner(rules, invocation.preview)
        self._planner = RunPlanner(source, settings, invocation)
        self._history = History()
        self._names = LogicalNames()
        self._has_begun = False
        self._was_stopped = False
        """Whether a finding has blocked the run, or may have. Such a run leaves no receipt."""
        self._stack_urn = ""
        """The stack's URN once the last call has begun, and empty before that."""
        self._lock = threading.RLock()  # The SDK calls policies on several threads.

    def configure(self, settings: Mapping[str, Settings]) -> None:
        """Take the rules' settings, and rebuild the waiver policy from them for today's date.

        This can be called again, because under `policies()` a rule's settings may arrive only with its first call.
        """
        today = datetime.now(timezone.utc).date()
        self.settings = settings
        self._previews_first = previews_first(settings) and not self._invocation.preview
        self._may_block = may_stop_on_the_plan(settings)
        self._policy = WaiverPolicy(self.rules, settings, self._invocation, self._stack_waivers, today)

    def start(self) -> None:
        """Start reading the prior state in the background, if there is already a reason to need it.

        The program starts meanwhile. A reason is a plan rule that may stop the run or, with a guard on, a preview to
        run first, a sign of GCP or Kubernetes, or a state file.
        """
        is_needed = self._may_block or self._previews_first or self._planner.stack_shows_cloud or self._source.is_a_file
        if (self._guards or self._may_block) and is_needed:
            self._source.start()

    def reads(self, resource_type: str) -> bool:
        """Say whether `resource` has anything to do for a resource of this type.

        It has for any type in a guarded run, and otherwise for a type that shows GCP or Kubernetes or that a resource
        rule or stack rule reads.
        """
        return self._is_guarding or self._types.are_of_interest(resource_type) or self._checks.reads(resource_type)

    def resource(self, resource: Resource) -> Decision:
        """Check one resource before the engine takes its step, and return and record the decision."""
        with self._lock:
            return self._record_decision(self._decide_resource(resource))

    def finish(self, stack: StackSnapshot) -> Decision:
        """Check the whole stack at the end of the run, and return and record the decision.

        If the run was guarded and nothing stopped it, a preview may also leave a receipt for its update.
        """
        with self._lock:
            decision = self._record_decision(self._decide_findings(self._check_stack(stack)))
            if self._is_guarding and not self._was_stopped:
                self._planner.leave_receipt()
            return decision

    def replay(self, resources: Iterable[Resource], stack: StackSnapshot) -> Decision:
        """Check every resource and then the stack of a run that has ended, and return one decision for all.

        No step waits for an answer, so the findings are decided together. The decision is not added to the history, and
        no receipt is left.
        """
        found: list[RuleFinding] = []
        for resource in resources:
            findings, _losses = self._check_resource(resource)
            found += findings
        return self._decide_findings(found + self._check_stack(stack))

    def decide_again(self, decision: Decision) -> Decision:
        """Decide the same findings again, now that more rules' settings have arrived, and record the result.

        A decision with no findings comes back unchanged, except at the end of the run, which also reports on waivers.
        """
        with self._lock:
            if not decision.found and not self._stack_urn:
                return decision
            return self._record_decision(self._decide_entries(decision.found))

    def edits(self, rule: ResourceRule, resource: Resource) -> list[tuple[Path, str]]:
        """Return the edits by which the rule remediates the resource, each as a path and its new value.

        A finding that `ignoreChanges` or a waiver covers gives no edit.
        """
        findings = self._checks.check_with_one_rule(rule, resource)
        return [
            edit for finding in findings if not self._policy.find_covering(rule.name, finding) for edit in finding.edits
        ]

    @property
    def _is_guarding(self) -> bool:
        """Whether the run is checked against the prior state: a rule needs that, and reading has started."""
        return bool(self._guards or self._may_block) and self._source.is_started

    def _read_prior_state(self) -> PriorState | None:
        """Wait for the prior state and return it. Return None if it is unreadable or the run is not guarded."""
        return self._source.read().prior if self._is_guarding else None

    def _start_if_of_interest(self, resource_type: str) -> None:
        """Mark the stack as using GCP or Kubernetes at the first type that shows so, and call `start`."""
        if not self._planner.stack_shows_cloud and self._types.are_of_interest(resource_type):
            self._planner.stack_shows_cloud = True
            self.start()

    def _decide_resource(self, resource: Resource) -> Decision:
        """Check one resource and decide its findings, without recording the decision.

        If any loss would stop the run, and the update has already deleted the cause of the step's first loss, all of
        the step's losses are left out. Those from the pack's own previews stay.
        """
        found, losses = self._check_resource(resource)
        if not found:
            return _NOTHING
        decision = self._decide_findings(found)
        blocked_losses = (entry for entry in decision.entries if entry.stops_the_run and entry.finding.loss)
        if losses and any(blocked_losses) and self._planner.came_too_late(losses[0]):
            # To block now would only stop its re-creation.
            return self._decide_findings([one for one in found if all(one.finding.loss is not loss for loss in losses)])
        return decision

    def _check_resource(self, resource: Resource) -> tuple[list[RuleFinding], list[Loss]]:
        """Run the rules on a resource, and return the findings and the losses that its own step brings about.

        The first call also runs the checks that come before the first step. This waits for the export, so that no step
        of an update changes the state before it has been read. A preview's stack resource does neither. The resource
        and its findings are kept for the stack rules, and the waivers that name it are noted.
        """
        self._start_if_of_interest(resource.type)
        self._names.note((resource.urn,))
        self._checks.remember(resource)
        found, planned = [], []
        # In a preview, the program goes on while the export runs.
        if self._is_guarding and not (self._invocation.preview and resource.type == STACK_TYPE):
            found += self._begin(resource.urn)
            planned = self._planner.plan_resource(resource, may_preview=self._previews_first and self._may_block)
            found += self._run_plan_rules(planned, resource.urn)
        found += self._checks.check_resource(resource, self._is_watched, self._read_prior_state)
        self._checks.keep(resource.urn, found)
        if self._stack_waivers.rule_of:
            self._history.usage.note_resource(self._policy, resource.urn, partial(self._can_judge, resource))
        return found, [loss for changes in planned if not changes.is_of_an_own_preview for loss in changes.losses]

    def _check_stack(self, stack: StackSnapshot) -> list[RuleFinding]:
        """Mark the run as at its end, and return the findings of the plan rules and stack rules on the stack.

        This also notes the stack's approvals whose resource no longer exists. The plan rules run only in a guarded run,
        after the checks before the first step if those have not run yet.
        """
        for resource_type in {member.type for member in stack.members.values()}:
            self._start_if_of_interest(resource_type)
        self._names.note(stack.members)
        self._stack_urn = stack.urn
        found, planned = [], []
        if self._is_guarding:
            found += self._begin(stack.urn, is_too_late_to_preview=True)
            planned = self._planner.finish(stack)
            found += self._run_plan_rules(planned, stack.urn)
            if self._stack_waivers.rule_of and self._read_prior_state() is not None:
                self._history.usage.note_departed(self._policy, [*self._source.deployed_urns, *stack.members])
        return found + self._checks.check_stack(stack, planned)

    def _begin(self, urn: str, is_too_late_to_preview: bool = False) -> list[RuleFinding]:
        """Run the checks that come before the first step, and return their findings. Later calls return none.

        They take an earlier preview's receipt, or plan a destroy. They include the preview that an update lacks, unless
        `is_too_late_to_preview`.
        """
        if self._has_begun:
            return []
        self._has_begun = True
        self._names.note(self._source.deployed_urns)
        found = self._run_plan_rules(self._planner.begin(urn), urn)
        return found if is_too_late_to_preview else found + self._preview_first(urn)

    def _preview_first(self, urn: str) -> list[RuleFinding]:
        """Run the preview that an update lacks, and return the findings about its plan or about its absence.

        The preview runs only if `previewFirst` is on, or if the update refreshes and would be refused for that without
        one. Its absence is not reported if an earlier finding here stops the run.
        """
        without_a_preview = self._run_plan_rules(self._planner.find_unsaved_refresh(urn), urn)
        if not (self._previews_first or self._decide_findings(without_a_preview).stops_the_run):
            return without_a_preview
        found = self._run_plan_rules(self._planner.preview_first(urn), urn)
        for find_reason in (self._planner.find_missing_preview, self._planner.find_unsaved_refresh):
            if not self._decide_findings(found).stops_the_run:  # One reason to stop is enough.
                found += self._run_plan_rules(find_reason(urn), urn)
        return found

    def _run_plan_rules(self, planned: Iterable[ChangeSet], urn: str) -> list[RuleFinding]:
        """Run the plan rules on each ChangeSet, and return their findings.

        What one of the pack's own previews has reported already is left out, and what such a preview reports now is
        remembered. A rule that raises is reported on `urn`.
        """
        found = []
        for changes in planned:
            found += self._checks.check_changes(drop_reported(changes, self._history.previewed), urn)
            if changes.is_of_an_own_preview:
                self._history.previewed |= list_reported(changes)
        return found

    def _decide_findings(self, found: list[RuleFinding]) -> Decision:
        """Turn the findings into entries, note which of the stack's waivers they use, and decide them."""
        entries = list(map(self._build_entry, found))
        if self._stack_waivers.rule_of:
            for entry in entries:
                self._history.usage.note_finding(self._policy, entry)
        return self._decide_entries(entries)

    def _decide_entries(self, entries: Sequence[Entry]) -> Decision:
        """Apply levels, waivers and duplicates to the entries, without recording the decision."""
        return decide(entries, self._policy, self._history, self._engine, self._stack_urn)

    def _record_decision(self, decision: Decision) -> Decision:
        """Add the decision to the history, note whether it may stop the run, and return it unchanged.

        An unwaived finding of a rule whose level is not known yet counts as stopping the run, and stays out of the
        history.
        """
        unwaived = (entry for entry in decision.entries if not entry.verdict.waivers)
        self._was_stopped |= any(one.blocks or not self.settings[one.rule.name].knows_level for one in unwaived)
        self._history.add(
            one for one in decision.entries if one.verdict.waivers or self.settings[one.rule.name].knows_level
        )
        return decision

    @property
    def _engine(self) -> Engine:
        """How the engine was started, or a default Engine if the run is not guarded and no rule blocks.

        To find the engine's process costs time, and its flags matter only to a rule that blocks.
        """
        if self._is_guarding:
            return self._planner.engine
        return self._source.engine if any(settings.blocks for settings in self.settings.values()) else Engine()

    def _build_entry(self, recorded: RuleFinding) -> Entry:
        """Wrap a finding in an Entry: its rule, its resource, and whether that is deployed and uniquely named.

        The resource, and whether it is deployed, are None unless it is in `declared`. Until the end of the run, a name
        is not taken as unique if the subject is not known to be deployed and can hold one of the rule's kinds, as
        something inside it may yet have the same name.
        """
        rule, finding = self.rules[recorded.rule], recorded.finding
        resource = self._checks.declared.get(finding.urn)
        is_deployed = self._source.is_deployed(resource) if resource else None
        # A pool often has its cluster's name, and a program declares it later.
        kind = lineage(finding.subject)[-1]
        namesake_may_follow = not (self._stack_urn or is_deployed) and any(
            holder is kind for other in rule.kinds for holder, _ in other.inside
        )
        has_unique_name = not namesake_may_follow and self._names.is_unique(finding.subject)
        return Entry(rule, finding, resource, is_deployed, has_unique_name)

    def _is_watched(self, resource: Resource, guard: str) -> bool:
        """Say whether the guard watches the resource: the guard blocks, or is on and the resource is deployed."""
        if guard in self.settings and self.settings[guard].blocks:
            return True
        return guard in self._guards and bool(self._source.is_deployed(resource))

    def _can_judge(self, resource: Resource, rule: Rule) -> bool:
        """Say whether the rule's silence on this resource means that there is nothing to find.

        It does not if a guard supersedes the rule, a guarded run skips the resource, or it is a plan rule in an
        unguarded run. Nor does it if the inputs are empty, unchecked or, in a preview, not all known. For a resource
        rule or stack rule that does not read this kind, it always does unless the rule is superseded.
        """
        if isinstance(rule, ResourceRule) and rule.superseded_by and self._is_watched(resource, rule.superseded_by):
            return False
        if not isinstance(rule, PlanRule) and resource.kind not in rule.kinds:
            return True
        if self._is_guarding:
            if self._source.engine.skips(resource.urn):
                return False
        elif isinstance(rule, PlanRule):
            return False
        inputs = resource.inputs
        return not (inputs.empty or resource.unchecked or (self._invocation.preview and not inputs.fully_known))
