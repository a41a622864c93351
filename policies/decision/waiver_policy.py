"""Which findings are waived today, and what a finding offers if it is not."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from functools import partial

from ..facts.engine import SELF_MANAGED_TAGS, TAGS_REACH_POLICIES
from ..model.approvable import Approvable
from ..model.decision import Offer, WaiverVerdict
from ..model.doubt import Doubt
from ..model.engine import Engine
from ..model.finding import Finding
from ..model.invocation import Invocation
from ..model.loss import REPLACEMENTS, Loss, Victim
from ..model.rule import Guard, Rule, WaiverRule, self_service_days
from ..model.settings import Settings
from ..model.waiver import FlawedWaiver, Origin, StackWaivers, Waiver
from .approval_tag import MAX_MARKS, format_tag_entry, parse_approval_tag
from .waiver_index import WaiverIndex, is_written_for

_DAYS_FOR_A_LOSS, _DAYS_WITHOUT_A_CHECK = 7, 1


class WaiverPolicy:
    """The configuration of every rule, with the stack's own waivers and tags."""

    def __init__(
        self,
        rules: Mapping[str, Rule],
        settings: Mapping[str, Settings],
        invocation: Invocation,
        stack_waivers: StackWaivers,
        today: date,
    ) -> None:
        self.rules, self.settings, self.stack_waivers, self.today = rules, settings, stack_waivers, today
        self.is_preview, self._invocation = invocation.preview, invocation
        self._sharing = [name for name, rule in rules.items() if isinstance(rule, Guard) and rule.shares_approvals]
        self._of_the_stack = WaiverIndex(stack_waivers.rule_of)
        self._indexes: dict[str, WaiverIndex] = {}

    def is_on(self, rule: str) -> bool:
        return rule in self.settings and self.settings[rule].is_on

    def is_as_strict(self, other: str, rule: str) -> bool:
        return self.is_on(other) and (self.settings[other].blocks or other == rule or not self.settings[rule].may_block)

    def list_peers(self, rule: str) -> list[str]:
        """The guards whose approvals may serve this rule. To approve a scale-down is not to approve a deletion."""
        return self._sharing if rule in self._sharing else [rule]

    def find_stack_waivers(self, urn: str) -> list[tuple[Waiver, str]]:
        """Each with its rule."""
        return [(waiver, self.stack_waivers.rule_of[waiver]) for waiver in self._of_the_stack.find_by_urn(urn)]

    def find_covering(self, rule: str, finding: Finding) -> list[Waiver]:
        if not self._is_waivable(rule, finding):
            return []
        is_guard = isinstance(self.rules[rule], Guard)
        if finding.is_about_the_run and (is_guard or self.settings[rule].may_block):
            return self._of_the_whole_run(rule, finding)
        own = self._own(rule, finding, partial(self._counts, rule))
        if finding.doubt and is_guard:
            return own or self._of_the_doubted_loss(rule, finding.subject, finding.doubt)
        return own or self._of_a_wider_loss(rule, finding.loss) or self._of_the_other_guard(rule, finding)

    def judge(self, rule: str, finding: Finding, engine: Engine) -> WaiverVerdict:
        if waivers := self.find_covering(rule, finding):
            return (
                WaiverVerdict(is_premature=True)
                if finding.loss and finding.loss.protected
                else WaiverVerdict(tuple(waivers))
            )
        settings = self.settings[rule]
        near_misses = tuple(
            FlawedWaiver(waiver, flaw, rule, max_days=settings.max_waiver_days)
            for waiver in self._own(rule, finding, lambda _: True)
            if (flaw := settings.flaw_of(waiver, self.today))
        )
        malformed_tag = settings.approval_tag if self._tagged(rule) is None else None
        return WaiverVerdict((), near_misses, malformed_tag, self._offer(rule, finding, engine))

    def _is_waivable(self, rule: str, finding: Finding) -> bool:
        """Say whether a waiver can cover the finding. To waive a guard's crash or bad state would approve any loss."""
        return bool(finding.loss or finding.fields) or not isinstance(self.rules[rule], Guard)

    def _of_the_whole_run(self, rule: str, finding: Finding) -> list[Waiver]:
        """Find the waivers that were written for the stack. A glob or a resource's name may match it by accident."""

        def counts(waiver: Waiver) -> bool:
            return is_written_for(waiver, finding.subject) and self._counts(rule, waiver)

        return self._own(rule, finding, counts)

    def _counts(self, rule: str, waiver: Waiver) -> bool:
        return self.settings[rule].flaw_of(waiver, self.today) is None

    def _counts_for_both(self, guard: str, rule: str, waiver: Waiver) -> bool:
        """An approval never crosses to a guard whose policy forbids its kind."""
        is_its_tag = waiver.origin is not Origin.TAG or self.settings[rule].approval_tag is not None
        return self._counts(guard, waiver) and self._counts(rule, waiver) and is_its_tag

    def _index(self, rule: str) -> WaiverIndex:
        if rule not in self._indexes:
            of_the_stack = (waiver for waiver, its_rule in self.stack_waivers.rule_of.items() if its_rule == rule)
            self._indexes[rule] = WaiverIndex(
                [*self.settings[rule].waivers, *of_the_stack, *(self._tagged(rule) or ())]
            )
        return self._indexes[rule]

    def _tagged(self, rule: str) -> list[Waiver] | None:
        tag = self.settings[rule].approval_tag
        return parse_approval_tag(tag, self._invocation.tags.get(tag, "")) if tag else []

    def _own(self, rule: str, finding: Finding, counts: Callable[[Waiver], bool]) -> list[Waiver]:
        return _of_cause_or_victims(finding, lambda approvable: self._index(rule).find_approving(approvable, counts))

    def _of_a_wider_loss(self, rule: str, loss: Loss | None) -> list[Waiver]:
        """Under either guard, an approval with no paths covers whatever goes down with its resource."""
        for approvable in loss.follows_from if loss else ():
            if loss and approvable.urn == loss.urn and approvable.paths:
                approvable = approvable._replace(lost=loss.name_what_is_lost(approvable.paths, loss.destroyed))
            # What is claimed of a victim is no wider loss, and crosses only as a preview's approval does.
            is_victim = loss and any(victim.resource.urn == approvable.urn for victim in loss.victims)
            for guard in [rule] if is_victim else self.list_peers(rule):
                if waivers := self._borrowed(guard, rule, approvable):
                    return waivers
        return []

    def _of_the_doubted_loss(self, rule: str, subject: str, doubt: Doubt) -> list[Waiver]:
        """To approve a loss, by its cause or by everything at risk, is to approve the doubt about it."""
        approving = partial(self._of_any_peer, self._borrowed, rule)
        of_each = [approving(Approvable(old.owner.urn)) for old in doubt.at_risk]
        of_all = list(dict.fromkeys(waiver for waivers in of_each for waiver in waivers)) if all(of_each) else []
        return approving(Approvable(subject, doubt.paths)) or of_all

    def _borrowed(self, guard: str, rule: str, approvable: Approvable) -> list[Waiver]:
        if self.is_as_strict(guard, rule):
            return self._index(guard).find_approving(approvable, partial(self._counts, guard))
        # What a stack may do to a guard that only warns must not open the one that blocks.
        return self._crossing(guard, rule, approvable)

    def _crossing(self, guard: str, rule: str, approvable: Approvable) -> list[Waiver]:
        return self._index(guard).find_approving(
            Approvable(approvable.urn), partial(self._counts_for_both, guard, rule)
        )

    def _of_the_other_guard(self, rule: str, finding: Finding) -> list[Waiver]:
        """Where the other guard may have asked for the approval of this same loss.

        A plain preview may see only that a resource is created anew, and ask for the deletion guard's approval. The
        update, or the engine's steps, then show the replacement.
        """
        if (loss := finding.loss) is None:
            return []
        may_know_more = loss.how in REPLACEMENTS and (loss.is_from_steps or not self.is_preview)
        if not (may_know_more or finding.yields_to):
            return []
        return _of_cause_or_victims(finding, partial(self._of_any_peer, self._crossing, rule))

    def _of_any_peer(
        self, look: Callable[[str, str, Approvable], list[Waiver]], rule: str, approvable: Approvable
    ) -> list[Waiver]:
        return next(filter(None, (look(guard, rule, approvable) for guard in self.list_peers(rule))), [])

    def _offer(self, name: str, finding: Finding, engine: Engine) -> Offer | None:
        rule, settings = self.rules[name], self.settings[name]
        if isinstance(rule, WaiverRule) or finding.is_the_programs_error or not self._is_waivable(name, finding):
            return None
        is_guard, days = isinstance(rule, Guard), self_service_days(rule)
        if is_guard:
            days = _DAYS_WITHOUT_A_CHECK if finding.switches_a_check_off else _DAYS_FOR_A_LOSS
        limit = days if settings.max_waiver_days is None else settings.max_waiver_days
        expires = self.today + timedelta(min(days, limit))
        if settings.permits_stack_waivers:
            return Offer(Origin.STACK, expires)
        approvable = finding.approvable._replace(lost=finding.public_approvable.lost)
        if settings.approval_tag and len(approvable.lost) <= MAX_MARKS and self._tags_arrive(engine):
            return Offer(Origin.TAG, expires, settings.approval_tag, format_tag_entry(approvable, expires))
        return Offer(Origin.POLICY, self.today + timedelta(days) if is_guard else None)

    def _tags_arrive(self, engine: Engine) -> bool:
        """False only where the engine is known to be too old to keep a stack's tags, or to pass them on."""
        needed = SELF_MANAGED_TAGS if self._invocation.is_self_managed else TAGS_REACH_POLICIES
        return bool(self._invocation.tags) or not (engine.was_found and engine.version < needed)


def _of_cause_or_victims(finding: Finding, approving: Callable[[Approvable], list[Waiver]]) -> list[Waiver]:
    """An approval of the cause, or one for each of the guarded resources that an unguarded cause takes."""
    of_the_subject, *of_each_victim = list_approvables(finding)
    if of_the_cause := approving(of_the_subject):
        return of_the_cause
    found: list[Waiver] = []
    for victim, approvable in zip(_nearest_victims(finding), of_each_victim, strict=True):
        holder = victim.through if victim.through and victim.through.kind.holds_others else None
        of_the_victim = approving(approvable)
        if not (of_the_victim := of_the_victim or (approving(Approvable(holder.owner.urn)) if holder else [])):
            return []
        found += of_the_victim
    return list(dict.fromkeys(found))


def _nearest_victims(finding: Finding) -> list[Victim]:
    loss = finding.loss
    return [victim for victim in loss.victims if victim.is_nearest] if loss and not loss.is_cause_guarded else []


def list_approvables(finding: Finding) -> list[Approvable]:
    """The resources that a waiver of the finding can name, its cause first."""
    found, paths, loss = [finding.approvable], finding.waivable_paths, finding.loss
    for victim in _nearest_victims(finding):
        lost = loss.name_what_is_lost(paths, [victim.resource]) if loss else ()
        found.append(Approvable(victim.resource.owner.urn, paths, lost))
    return found
