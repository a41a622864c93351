"""What the earlier calls of a run have decided. The decision only reads it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from ..model.decision import Entry
from ..model.rule import Guard, Rule
from ..model.waiver import Flaw, FlawedWaiver, Waiver
from .waiver_index import covers_any_path
from .waiver_policy import WaiverPolicy, list_approvables

REMINDER_DAYS = 7


@dataclass(eq=False, repr=False)
class StackWaiverUsage:
    met: set[Waiver] = field(default_factory=set)
    """Those that name a resource of this run."""
    judged: set[Waiver] = field(default_factory=set)
    """Those whose rule could have spoken on one."""
    used: set[Waiver] = field(default_factory=set)
    departed: set[Waiver] = field(default_factory=set)
    """The approvals that name nothing any more."""

    def meet(self, policy: WaiverPolicy, urn: str, is_judged_by: Callable[[Rule], bool]) -> None:
        for waiver, rule in policy.find_stack_waivers(urn):
            self.met.add(waiver)
            if is_judged_by(policy.rules[rule]):
                self.judged.add(waiver)

    def use(self, policy: WaiverPolicy, entry: Entry) -> None:
        """Which guard needs an approval can differ between a preview and its update, so either one uses it."""
        name, loss = entry.rule.name, entry.finding.loss
        for approvable in (*list_approvables(entry.finding), *(loss.follows_from if loss else ())):
            for waiver, rule in policy.find_stack_waivers(approvable.urn):
                if rule in policy.list_peers(name):
                    self.met.add(waiver)
                    if rule != name or covers_any_path(waiver, approvable.needed):
                        self.used.add(waiver)

    def note_departed(self, policy: WaiverPolicy, deployed: Iterable[str]) -> None:
        """Find the approvals whose resource is neither in the program nor in the state. Call it after a whole run."""
        in_the_state = {waiver for urn in deployed for waiver, _ in policy.find_stack_waivers(urn)}
        approvals = (waiver for waiver in policy.stack_waivers.rule_of if waiver.is_approval)
        self.departed = {waiver for waiver in approvals if waiver not in self.met and waiver not in in_the_state}

    def flawed(self, policy: WaiverPolicy) -> Iterator[FlawedWaiver]:
        written, phase = policy.stack_waivers, "previews" if policy.is_preview else "updates"
        yield from (flawed for flawed in written.malformed if not flawed.rule or policy.is_on(flawed.rule))
        for waiver, rule in written.rule_of.items():
            if waiver in self.departed and policy.is_on(rule):
                yield FlawedWaiver(waiver, Flaw.SPENT, rule)
            elif waiver in self.met and policy.is_on(rule):
                settings, would_speak = policy.settings[rule], policy.rules[rule].speaks_in in ("every run", phase)
                is_unused = would_speak and waiver in self.judged and waiver not in self.used
                needless = Flaw.SPENT if waiver.is_approval else Flaw.UNUSED
                if flaw := settings.flaw_of(waiver, policy.today) or (needless if is_unused else None):
                    yield FlawedWaiver(waiver, flaw, rule, max_days=settings.max_waiver_days)


@dataclass(eq=False, repr=False)
class History:
    previewed: frozenset[Hashable] = frozenset()
    """What the pack's own preview of this update has reported."""
    losses: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    """the URN of a cause -> the losses that have been shown"""
    causes: dict[str, bool] = field(default_factory=dict)
    """a shared cause -> whether what was shown of it blocks"""
    relied_on: dict[Waiver, str] = field(default_factory=dict)
    """a waiver that has covered a finding -> that finding's rule"""
    usage: StackWaiverUsage = field(default_factory=StackWaiverUsage)

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            finding = entry.finding
            if entry.verdict.waivers:
                if not (isinstance(entry.rule, Guard) and finding.switches_a_check_off):  # That is meant to expire.
                    self.relied_on.update(dict.fromkeys(entry.verdict.waivers, entry.rule.name))
                continue
            if loss := finding.loss:
                for urn in {loss.urn, (loss.doubt or loss).urn}:
                    self.losses[urn].append(entry)
            if finding.shared_cause:
                self.causes[finding.shared_cause] = entry.blocks or self.causes.get(finding.shared_cause, False)

    def find_flawed_waivers(self, policy: WaiverPolicy, waived: Iterable[Entry]) -> Iterator[FlawedWaiver]:
        """The stack's own that do nothing, and then a reminder for any in use. `waived` are the last call's entries."""
        yield from self.usage.flawed(policy)
        last = History()
        last.add(waived)
        for waiver, rule in sorted((self.relied_on | last.relied_on).items(), key=lambda item: item[0].place):
            if waiver.lacks_a_reason:
                yield FlawedWaiver(waiver, Flaw.NO_REASON, rule)
            if waiver.expires and (waiver.expires - policy.today).days < REMINDER_DAYS:
                yield FlawedWaiver(waiver, Flaw.ABOUT_TO_EXPIRE, rule)
