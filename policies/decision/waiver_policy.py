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
    """Finds the waivers that cover a finding today, from the rules' settings and the stack's waivers and tags."""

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
        """The names of the guards that share their approvals."""
        self._of_the_stack = WaiverIndex(stack_waivers.rule_of)
        self._indexes: dict[str, WaiverIndex] = {}

    def is_on(self, rule: str) -> bool:
        """Say whether the rule with this name has settings and is not disabled."""
        return rule in self.settings and self.settings[rule].is_on

    def is_as_strict(self, other: str, rule: str) -> bool:
        """Say whether the rule `other` is on and at least as strict as `rule`.

        It is if it blocks, if it is `rule` itself, or if `rule` cannot block.
        """
        return self.is_on(other) and (self.settings[other].blocks or other == rule or not self.settings[rule].may_block)

    def list_peers(self, rule: str) -> list[str]:
        """Return the names of the rules whose waivers may serve this rule, its own among them.

        Only the guards that share approvals have other peers. To approve a scale-down is not to approve a deletion.
        """
        return self._sharing if rule in self._sharing else [rule]

    def find_stack_waivers(self, urn: str) -> list[tuple[Waiver, str]]:
        """Return each waiver in the stack's own configuration that names this URN, with the name of its rule."""
        return [(waiver, self.stack_waivers.rule_of[waiver]) for waiver in self._of_the_stack.find_by_urn(urn)]

    def find_covering(self, rule: str, finding: Finding) -> list[Waiver]:
        """Return the valid waivers that cover the rule's finding between them, or an empty list if none do.

        The rule's own waivers come first. A guard's finding can also be covered by an approval of a wider loss, of the
        loss that a doubt is about, or under the other guard. A finding about the whole run, of a guard or a rule that
        may block, needs a waiver written for the stack. A guard's finding with no loss and no fields is never covered.
        """
        if not self._is_waivable(rule, finding):
            return []
        is_guard = isinstance(self.rules[rule], Guard)
        if finding.is_about_the_run and (is_guard or self.settings[rule].may_block):
            return self._find_waivers_of_the_run(rule, finding)
        own = self._find_own_waivers(rule, finding, partial(self._is_valid, rule))
        if finding.doubt and is_guard:
            return own or self._find_approvals_of_the_doubted_loss(rule, finding.subject, finding.doubt)
        return (
            own
            or self._find_approvals_of_a_wider_loss(rule, finding.loss)
            or self._find_approvals_of_the_other_guard(rule, finding)
        )

    def judge(self, rule: str, finding: Finding, engine: Engine) -> WaiverVerdict:
        """Return what the waivers make of a finding: the waivers that cover it, or else how it could be waived.

        An uncovered finding gets the flawed waivers that nearly cover it, any malformed tag, and an offer. An approval
        of a loss that deletion protection would stop halfway is premature, and does not count.
        """
        if waivers := self.find_covering(rule, finding):
            if finding.loss and finding.loss.protected:
                return WaiverVerdict(is_premature=True)
            return WaiverVerdict(tuple(waivers))
        settings = self.settings[rule]
        near_misses = tuple(
            FlawedWaiver(waiver, flaw, rule, max_days=settings.max_waiver_days)
            for waiver in self._find_own_waivers(rule, finding, lambda _: True)
            if (flaw := settings.flaw_of(waiver, self.today))
        )
        malformed_tag = settings.approval_tag if self._parse_tag_waivers(rule) is None else None
        return WaiverVerdict((), near_misses, malformed_tag, self._build_offer(rule, finding, engine))

    def _is_waivable(self, rule: str, finding: Finding) -> bool:
        """Say whether a waiver can cover the finding. A guard's finding has to be about a loss or some fields.

        To waive a guard's crash or bad state would approve any loss.
        """
        return bool(finding.loss or finding.fields) or not isinstance(self.rules[rule], Guard)

    def _find_waivers_of_the_run(self, rule: str, finding: Finding) -> list[Waiver]:
        """Return the valid waivers that cover a finding about the whole run and were written for the stack itself.

        That takes a fingerprint, the stack's whole URN, or its name together with paths. A glob or a bare name may
        match the stack by accident, and so does not count.
        """

        def counts(waiver: Waiver) -> bool:
            """Say whether the waiver is valid and can mean nothing but the stack."""
            return is_written_for(waiver, finding.subject) and self._is_valid(rule, waiver)

        return self._find_own_waivers(rule, finding, counts)

    def _is_valid(self, rule: str, waiver: Waiver) -> bool:
        """Say whether the waiver has no flaw today under the rule's settings."""
        return self.settings[rule].flaw_of(waiver, self.today) is None

    def _is_valid_for_both(self, guard: str, rule: str, waiver: Waiver) -> bool:
        """Say whether an approval that was written for `guard` is valid under both `guard` and `rule`.

        An approval never crosses to a guard whose policy forbids its kind, so one from a tag needs `rule` to take tags.
        """
        is_its_tag = waiver.origin is not Origin.TAG or self.settings[rule].approval_tag is not None
        return self._is_valid(guard, waiver) and self._is_valid(rule, waiver) and is_its_tag

    def _get_index(self, rule: str) -> WaiverIndex:
        """Return the index of a rule's waivers from the policy, the stack and its tag, built on first use."""
        if rule not in self._indexes:
            of_the_stack = (waiver for waiver, its_rule in self.stack_waivers.rule_of.items() if its_rule == rule)
            self._indexes[rule] = WaiverIndex(
                [*self.settings[rule].waivers, *of_the_stack, *(self._parse_tag_waivers(rule) or ())]
            )
        return self._indexes[rule]

    def _parse_tag_waivers(self, rule: str) -> list[Waiver] | None:
        """Return the waivers in the stack tag that the rule's settings name, or None if that tag is malformed."""
        tag = self.settings[rule].approval_tag
        return parse_approval_tag(tag, self._invocation.tags.get(tag, "")) if tag else []

    def _find_own_waivers(self, rule: str, finding: Finding, counts: Callable[[Waiver], bool]) -> list[Waiver]:
        """Return the rule's own waivers that cover the finding's cause or its victims, of those `counts` accepts."""
        return _find_for_cause_or_victims(
            finding, lambda approvable: self._get_index(rule).find_approving(approvable, counts)
        )

    def _find_approvals_of_a_wider_loss(self, rule: str, loss: Loss | None) -> list[Waiver]:
        """Return the approvals of the first approved loss that this loss is a part of, or an empty list.

        Under either guard, an approval with no paths covers whatever goes down with its resource. The wider losses are
        those in `follows_from`. One that is of this loss's own victim is looked up under `rule` alone.
        """
        if loss is None:
            return []
        for approvable in loss.follows_from:
            if approvable.urn == loss.urn and approvable.paths:
                approvable = approvable._replace(lost=loss.name_what_is_lost(approvable.paths, loss.destroyed))
            # What is claimed of a victim is no wider loss, and crosses only as a preview's approval does.
            is_victim = any(victim.resource.urn == approvable.urn for victim in loss.victims)
            guards = [rule] if is_victim else self.list_peers(rule)
            for guard in guards:
                if waivers := self._borrow_approvals(guard, rule, approvable):
                    return waivers
        return []

    def _find_approvals_of_the_doubted_loss(self, rule: str, subject: str, doubt: Doubt) -> list[Waiver]:
        """Return the approvals of the loss that the doubt is about, or an empty list.

        To approve a loss, by its cause or by everything at risk, is to approve the doubt about it. Approvals of what is
        at risk have to have no paths. The approvals may be under `rule` or any of its peers.
        """
        approving = partial(self._find_under_any_peer, self._borrow_approvals, rule)
        of_each = [approving(Approvable(old.owner.urn)) for old in doubt.at_risk]
        of_all = list(dict.fromkeys(waiver for waivers in of_each for waiver in waivers)) if all(of_each) else []
        return approving(Approvable(subject, doubt.paths)) or of_all

    def _borrow_approvals(self, guard: str, rule: str, approvable: Approvable) -> list[Waiver]:
        """Return the approvals that were written for `guard` and can serve `rule` for this approvable.

        If `guard` is less strict than `rule`, only an approval with no paths that is valid under both can serve.
        Otherwise any that are valid under `guard` can.
        """
        if self.is_as_strict(guard, rule):
            return self._get_index(guard).find_approving(approvable, partial(self._is_valid, guard))
        # What a stack may do to a guard that only warns must not open the one that blocks.
        return self._find_crossing_approvals(guard, rule, approvable)

    def _find_crossing_approvals(self, guard: str, rule: str, approvable: Approvable) -> list[Waiver]:
        """Return an approval under `guard` of the whole resource, with no paths, that is valid under `rule` too.

        The list is empty if there is none.
        """
        return self._get_index(guard).find_approving(
            Approvable(approvable.urn), partial(self._is_valid_for_both, guard, rule)
        )

    def _find_approvals_of_the_other_guard(self, rule: str, finding: Finding) -> list[Waiver]:
        """Return the approvals that the other guard may have asked for, for this same loss, or an empty list.

        A plain preview may see only that a resource is created anew, and ask for the deletion guard's approval. The
        update, or the engine's steps, then show the replacement. So this applies only to a replacement seen in an
        update or in the steps, or to a loss whose finding yields to another rule. The approval has to have no paths,
        and be valid under both guards.
        """
        if (loss := finding.loss) is None:
            return []
        may_know_more = loss.how in REPLACEMENTS and (loss.is_from_steps or not self.is_preview)
        if not (may_know_more or finding.yields_to):
            return []
        return _find_for_cause_or_victims(
            finding, partial(self._find_under_any_peer, self._find_crossing_approvals, rule)
        )

    def _find_under_any_peer(
        self, look: Callable[[str, str, Approvable], list[Waiver]], rule: str, approvable: Approvable
    ) -> list[Waiver]:
        """Call `look(guard, rule, approvable)` for each of the rule's peers, and return the first waivers found."""
        for guard in self.list_peers(rule):
            if waivers := look(guard, rule, approvable):
                return waivers
        return []

    def _build_offer(self, name: str, finding: Finding, engine: Engine) -> Offer | None:
        """Return where the finding can be waived and until when, or None if it offers no waiver.

        The place is the first that the settings permit: the stack's configuration, a stack tag, or the policy. A tag
        also has to fit the marks and be able to reach the pack. There is no offer for a rule about waivers, an error of
        the program, or a finding that cannot be waived.

        A guard's offer lasts a week, or a day if it switches a check off, and any other lasts `self_service_days`. In
        the policy only a guard's offer expires, and elsewhere `max_waiver_days` caps it.
        """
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
        if settings.approval_tag and len(approvable.lost) <= MAX_MARKS and self._can_tags_arrive(engine):
            return Offer(Origin.TAG, expires, settings.approval_tag, format_tag_entry(approvable, expires))
        return Offer(Origin.POLICY, self.today + timedelta(days) if is_guard else None)

    def _can_tags_arrive(self, engine: Engine) -> bool:
        """Say whether a stack's tags can reach the pack.

        They can if any has arrived. Otherwise they cannot only where the engine is known to be too old to keep a
        stack's tags, or to pass them on.
        """
        needed = SELF_MANAGED_TAGS if self._invocation.is_self_managed else TAGS_REACH_POLICIES
        return bool(self._invocation.tags) or not (engine.was_found and engine.version < needed)


def _find_for_cause_or_victims(finding: Finding, approving: Callable[[Approvable], list[Waiver]]) -> list[Waiver]:
    """Return the waivers that `approving` finds for the finding's cause, or else for every one of its victims.

    The victims are the nearest guarded resources that an unguarded cause takes, and an approval of a victim's holder
    serves for that victim. The list is empty if any victim has no approval.
    """
    of_the_subject, *of_each_victim = list_approvables(finding)
    if of_the_cause := approving(of_the_subject):
        return of_the_cause
    found: list[Waiver] = []
    for victim, approvable in zip(_list_nearest_victims(finding), of_each_victim, strict=True):
        holder = victim.through if victim.through and victim.through.kind.holds_others else None
        of_the_victim = approving(approvable)
        if not of_the_victim and holder:
            of_the_victim = approving(Approvable(holder.owner.urn))
        if not of_the_victim:
            return []
        found += of_the_victim
    return list(dict.fromkeys(found))


def _list_nearest_victims(finding: Finding) -> list[Victim]:
    """Return the victims of an unguarded cause that have no other guarded resource between them and the cause.

    The list is empty if the finding has no loss, or if the cause is itself guarded.
    """
    loss = finding.loss
    if loss is None or loss.is_cause_guarded:
        return []
    return [victim for victim in loss.victims if victim.is_nearest]


def list_approvables(finding: Finding) -> list[Approvable]:
    """Return what a waiver of the finding can name: its subject, and then an unguarded cause's nearest victims."""
    found, paths, loss = [finding.approvable], finding.waivable_paths, finding.loss
    for victim in _list_nearest_victims(finding):
        lost = loss.name_what_is_lost(paths, [victim.resource]) if loss else ()
        found.append(Approvable(victim.resource.owner.urn, paths, lost))
    return found
