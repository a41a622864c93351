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
    """What a run has made of the waivers in the stack's own configuration, to tell which are not needed."""

    met: set[Waiver] = field(default_factory=set)
    """The waivers that name a resource of this run."""
    judged: set[Waiver] = field(default_factory=set)
    """The waivers whose rule could have reported on a resource that they name."""
    used: set[Waiver] = field(default_factory=set)
    """The waivers that match a finding."""
    departed: set[Waiver] = field(default_factory=set)
    """The approvals whose resource is in neither the program nor the state."""

    def note_resource(self, policy: WaiverPolicy, urn: str, is_judged_by: Callable[[Rule], bool]) -> None:
        """Mark each stack waiver that names this URN as met, and as judged if `is_judged_by` accepts its rule."""
        for waiver, rule in policy.find_stack_waivers(urn):
            self.met.add(waiver)
            if is_judged_by(policy.rules[rule]):
                self.judged.add(waiver)

    def note_finding(self, policy: WaiverPolicy, entry: Entry) -> None:
        """Mark the stack waivers that name a finding's resources as met, and as used if they cover any of its fields.

        Which guard needs an approval can differ between a preview and its update, so a finding of either guard uses the
        other's approval, whatever its fields. Only waivers of the finding's rule or its peers count, and the wider
        losses that it follows from count among its resources.
        """
        name, loss = entry.rule.name, entry.finding.loss
        for approvable in (*list_approvables(entry.finding), *(loss.follows_from if loss else ())):
            for waiver, rule in policy.find_stack_waivers(approvable.urn):
                if rule in policy.list_peers(name):
                    self.met.add(waiver)
                    if rule != name or covers_any_path(waiver, approvable.needed):
                        self.used.add(waiver)

    def note_departed(self, policy: WaiverPolicy, deployed: Iterable[str]) -> None:
        """Record the approvals whose resource is neither in the program nor among the `deployed` URNs.

        Call this after a whole run.
        """
        in_the_state = {waiver for urn in deployed for waiver, _ in policy.find_stack_waivers(urn)}
        approvals = (waiver for waiver in policy.stack_waivers.rule_of if waiver.is_approval)
        self.departed = {waiver for waiver in approvals if waiver not in self.met and waiver not in in_the_state}

    def find_flawed(self, policy: WaiverPolicy) -> Iterator[FlawedWaiver]:
        """Yield each of the stack's waivers that is malformed, does not count, or is no longer needed.

        The waivers of a rule that is off are passed over. So is a well-formed one that the run has not met, unless it
        is an approval whose resource has gone. A waiver is unneeded only if its rule could have reported in this run
        and did not use it.
        """
        written = policy.stack_waivers
        phase = "previews" if policy.is_preview else "updates"
        yield from (flawed for flawed in written.malformed if not flawed.rule or policy.is_on(flawed.rule))
        for waiver, rule in written.rule_of.items():
            if waiver in self.departed and policy.is_on(rule):
                yield FlawedWaiver(waiver, Flaw.SPENT, rule)
            elif waiver in self.met and policy.is_on(rule):
                settings = policy.settings[rule]
                would_speak = policy.rules[rule].speaks_in in ("every run", phase)
                is_unused = would_speak and waiver in self.judged and waiver not in self.used
                flaw = settings.flaw_of(waiver, policy.today)
                if flaw is None and is_unused:
                    flaw = Flaw.SPENT if waiver.is_approval else Flaw.UNUSED
                if flaw:
                    yield FlawedWaiver(waiver, flaw, rule, max_days=settings.max_waiver_days)


@dataclass(eq=False, repr=False)
class History:
    """What the earlier calls of a run have shown and waived, so that a later call does not repeat it."""

    previewed: frozenset[Hashable] = frozenset()
    """The keys of what the pack's own previews of this update have reported."""
    losses: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    """The entries of the losses that have been shown, by the URN of their cause."""
    causes: dict[str, bool] = field(default_factory=dict)
    """For each shared cause that has been shown, whether any finding of it blocks."""
    relied_on: dict[Waiver, str] = field(default_factory=dict)
    """For each waiver that has covered a finding, the name of that finding's rule."""
    usage: StackWaiverUsage = field(default_factory=StackWaiverUsage)
    """Which of the stack's own waivers the run has met and used."""

    def add(self, entries: Iterable[Entry]) -> None:
        """Record decided entries: the waivers of each waived one, and the loss and shared cause of each other.

        A guard's waiver that switches a check off is not recorded, so that it gets no reminder.
        """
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
        """Yield the stack's waivers that do nothing, and then reminders about the waivers that are in use.

        A reminder is for a waiver whose reason is still the offered placeholder, or that expires in less than
        REMINDER_DAYS. `waived` has the last call's waived entries, which are not in the history yet.
        """
        yield from self.usage.find_flawed(policy)
        last = History()
        last.add(waived)
        for waiver, rule in sorted((self.relied_on | last.relied_on).items(), key=lambda item: item[0].place):
            if waiver.lacks_a_reason:
                yield FlawedWaiver(waiver, Flaw.NO_REASON, rule)
            if waiver.expires and (waiver.expires - policy.today).days < REMINDER_DAYS:
                yield FlawedWaiver(waiver, Flaw.ABOUT_TO_EXPIRE, rule)
