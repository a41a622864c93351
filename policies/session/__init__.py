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
    def __init__(
        self, rules: Sequence[Rule], settings: Mapping[str, Settings], invocation: Invocation, source: StateSource
    ) -> None:
        self.rules = {rule.name: rule for rule in rules}
        self._invocation, self._source = invocation, source
        self._stack_waivers = read_stack_waivers(self.rules, invocation)
        self._guards = [rule.name for rule in rules if isinstance(rule, Guard) and settings[rule.name].is_on]
        self.configure(settings)
        self._types = guarded_types(settings)
        self._checks = RuleRunner(rules, invocation.preview)
        self._planner = RunPlanner(source, settings, invocation)
        self._history, self._names = History(), LogicalNames()
        self._has_begun, self._was_stopped, self._stack_urn = False, False, ""
        self._lock = threading.RLock()  # The SDK calls policies on several threads.

    def configure(self, settings: Mapping[str, Settings]) -> None:
        """Under `policies()`, a rule's settings may arrive only with its first call."""
        today = datetime.now(timezone.utc).date()
        self.settings = settings
        self._previews_first = previews_first(settings) and not self._invocation.preview
        self._may_block = may_stop_on_the_plan(settings)
        self._policy = WaiverPolicy(self.rules, settings, self._invocation, self._stack_waivers, today)

    def start(self) -> None:
        """Starts reading the prior state, if there is reason to already. The program starts meanwhile."""
        is_needed = self._may_block or self._previews_first or self._planner.stack_shows_cloud or self._source.is_a_file
        if (self._guards or self._may_block) and is_needed:
            self._source.start()

    def reads(self, resource_type: str) -> bool:
        """Whether `resource` has anything to do for this type."""
        return self._is_guarding or self._types.are_of_interest(resource_type) or self._checks.reads(resource_type)

    def resource(self, resource: Resource) -> Decision:
        with self._lock:
            return self._record_decision(self._decide_resource(resource))

    def finish(self, stack: StackSnapshot) -> Decision:
        with self._lock:
            decision = self._record_decision(self._decide_findings(self._check_stack(stack)))
            if self._is_guarding and not self._was_stopped:
                self._planner.leave_receipt()
            return decision

    def replay(self, resources: Iterable[Resource], stack: StackSnapshot) -> Decision:
        """For a run that has ended, where no step waits for an answer."""
        found = [one for resource in resources for one in self._check_resource(resource)[0]]
        return self._decide_findings(found + self._check_stack(stack))

    def decide_again(self, decision: Decision) -> Decision:
        """With the settings that have arrived since."""
        with self._lock:
            return (
                self._record_decision(self._decide_entries(decision.found))
                if decision.found or self._stack_urn
                else decision
            )

    def edits(self, rule: ResourceRule, resource: Resource) -> list[tuple[Path, str]]:
        """The rule's remediation, for the findings that are neither ignored nor waived."""
        findings = self._checks.check_with_one_rule(rule, resource)
        return [
            edit for finding in findings if not self._policy.find_covering(rule.name, finding) for edit in finding.edits
        ]

    @property
    def _is_guarding(self) -> bool:
        return bool(self._guards or self._may_block) and self._source.is_started

    def _prior_state(self) -> PriorState | None:
        return self._source.read().prior if self._is_guarding else None

    def _notice(self, resource_type: str) -> None:
        if not self._planner.stack_shows_cloud and self._types.are_of_interest(resource_type):
            self._planner.stack_shows_cloud = True
            self.start()

    def _decide_resource(self, resource: Resource) -> Decision:
        found, losses = self._check_resource(resource)
        if not found:
            return _NOTHING
        decision = self._decide_findings(found)
        stopped = (entry.finding.loss for entry in decision.entries if entry.stops_the_run and entry.finding.loss)
        if losses and any(stopped) and self._planner.came_too_late(losses[0]):
            # To block now would only stop its re-creation.
            return self._decide_findings([one for one in found if all(one.finding.loss is not loss for loss in losses)])
        return decision

    def _check_resource(self, resource: Resource) -> tuple[list[RuleFinding], list[Loss]]:
        """Return a resource's findings, and the losses that its own step brings about.

        This waits for the export, so that no step of an update changes the state before it has been read.
        """
        self._notice(resource.type)
        self._names.note((resource.urn,))
        self._checks.remember(resource)
        found, planned = [], []
        # In a preview, the program goes on while the export runs.
        if self._is_guarding and not (self._invocation.preview and resource.type == STACK_TYPE):
            found += self._begin(resource.urn)
            planned = self._planner.plan_resource(resource, may_preview=self._previews_first and self._may_block)
            found += self._run_plan_rules(planned, resource.urn)
        found += self._checks.check_resource(resource, self._is_watched, self._prior_state)
        self._checks.keep(resource.urn, found)
        if self._stack_waivers.rule_of:
            self._history.usage.meet(self._policy, resource.urn, partial(self._can_judge, resource))
        return found, [loss for changes in planned if not changes.is_of_an_own_preview for loss in changes.losses]

    def _check_stack(self, stack: StackSnapshot) -> list[RuleFinding]:
        for resource_type in {member.type for member in stack.members.values()}:
            self._notice(resource_type)
        self._names.note(stack.members)
        self._stack_urn, found, planned = stack.urn, [], []
        if self._is_guarding:
            found += self._begin(stack.urn, is_too_late_to_preview=True)
            planned = self._planner.finish(stack)
            found += self._run_plan_rules(planned, stack.urn)
            if self._stack_waivers.rule_of and self._prior_state() is not None:
                self._history.usage.note_departed(self._policy, [*self._source.deployed_urns, *stack.members])
        return found + self._checks.check_stack(stack, planned)

    def _begin(self, urn: str, is_too_late_to_preview: bool = False) -> list[RuleFinding]:
        """Run the checks that come before the first step. Later calls return nothing."""
        if self._has_begun:
            return []
        self._has_begun = True
        self._names.note(self._source.deployed_urns)
        found = self._run_plan_rules(self._planner.begin(urn), urn)
        return found if is_too_late_to_preview else found + self._preview_first(urn)

    def _preview_first(self, urn: str) -> list[RuleFinding]:
        """Run the preview that an update lacks, if that is asked for or the update would be refused without it."""
        blind = self._run_plan_rules(self._planner.find_unsaved_refresh(urn), urn)
        if not (self._previews_first or self._decide_findings(blind).stops_the_run):
            return blind
        found = self._run_plan_rules(self._planner.preview_first(urn), urn)
        for find_reason in (self._planner.find_missing_preview, self._planner.find_unsaved_refresh):
            if not self._decide_findings(found).stops_the_run:  # One reason to stop is enough.
                found += self._run_plan_rules(find_reason(urn), urn)
        return found

    def _run_plan_rules(self, planned: Iterable[ChangeSet], urn: str) -> list[RuleFinding]:
        """Run the rules on each ChangeSet, less what one of the pack's own previews has reported already."""
        found = []
        for changes in planned:
            found += self._checks.check_changes(drop_reported(changes, self._history.previewed), urn)
            if changes.is_of_an_own_preview:
                self._history.previewed |= list_reported(changes)
        return found

    def _decide_findings(self, found: list[RuleFinding]) -> Decision:
        entries = list(map(self._entry, found))
        for entry in entries if self._stack_waivers.rule_of else ():
            self._history.usage.use(self._policy, entry)
        return self._decide_entries(entries)

    def _decide_entries(self, entries: Sequence[Entry]) -> Decision:
        return decide(entries, self._policy, self._history, self._engine, self._stack_urn)

    def _record_decision(self, decision: Decision) -> Decision:
        unwaived = (entry for entry in decision.entries if not entry.verdict.waivers)
        self._was_stopped |= any(one.blocks or not self.settings[one.rule.name].knows_level for one in unwaived)
        self._history.add(
            one for one in decision.entries if one.verdict.waivers or self.settings[one.rule.name].knows_level
        )
        return decision

    @property
    def _engine(self) -> Engine:
        """To find the engine's process costs time, and its flags matter only to a rule that blocks."""
        if self._is_guarding:
            return self._planner.engine
        return self._source.engine if any(settings.blocks for settings in self.settings.values()) else Engine()

    def _entry(self, recorded: RuleFinding) -> Entry:
        rule, finding = self.rules[recorded.rule], recorded.finding
        resource = self._checks.declared.get(finding.urn)
        is_deployed = self._source.is_deployed(resource) if resource else None
        # A pool often has its cluster's name, and a program declares it later.
        kind = lineage(finding.subject)[-1]
        may_come = not (self._stack_urn or is_deployed) and any(
            holder is kind for other in rule.kinds for holder, _ in other.inside
        )
        return Entry(rule, finding, resource, is_deployed, not may_come and self._names.is_unique(finding.subject))

    def _is_watched(self, resource: Resource, guard: str) -> bool:
        """Whether the guard blocks, or else is on and finds the resource deployed."""
        if guard in self.settings and self.settings[guard].blocks:
            return True
        return guard in self._guards and bool(self._source.is_deployed(resource))

    def _can_judge(self, resource: Resource, rule: Rule) -> bool:
        """Whether the rule's silence on this resource means that there is nothing to find."""
        if isinstance(rule, ResourceRule) and rule.superseded_by and self._is_watched(resource, rule.superseded_by):
            return False
        if not isinstance(rule, PlanRule) and resource.kind not in rule.kinds:
            return True
        if self._source.engine.skips(resource.urn) if self._is_guarding else isinstance(rule, PlanRule):
            return False
        inputs = resource.inputs
        return not (inputs.empty or resource.unchecked or (self._invocation.preview and not inputs.fully_known))
