"""Decides which findings are reported, and which of those block. Only here does a doubt get a level."""

from collections import defaultdict
from collections.abc import Iterable

from ..model.decision import Entry
from ..model.doubt import Doubt, SettledBy
from ..model.engine import Engine
from ..model.rule import Guard, PlanRule
from .waiver_policy import WaiverPolicy


def apply_levels(found: Iterable[Entry], policy: WaiverPolicy, engine: Engine) -> list[Entry]:
    """Return the entries that are reported, each with whether it blocks and what the waivers make of it."""
    return [
        entry._replace(
            blocks=_is_blocking(entry, policy, engine), verdict=policy.judge(entry.rule.name, entry.finding, engine)
        )
        for entry in found
        if _is_reported(entry, policy, engine)
    ]


def mark_open_doubts(
    reported: list[Entry], found: Iterable[Entry], policy: WaiverPolicy, engine: Engine
) -> list[Entry]:
    """Return the reported entries, with a mark on each unapproved doubt that a mandatory guard would block.

    `review` fails on the marked doubts. A warning of such a doubt takes the guard's approval, which goes on counting
    once the guard is mandatory. `found` has every entry of the call, reported or not. Only guards that are on and do
    not allow unchecked changes count. A warning that they have all approved is replaced by their entries.
    """
    of_the_guards: dict[int, list[Entry]] = defaultdict(list)
    for entry in found:
        name, doubt = entry.rule.name, entry.finding.doubt
        is_heeded = isinstance(entry.rule, Guard) and policy.is_on(name) and not policy.settings[name].allows_unchecked
        if doubt and is_heeded and _can_block(doubt, engine):
            of_the_guards[id(doubt)].append(entry._replace(verdict=policy.judge(name, entry.finding, engine)))
    marked = []
    for entry in reported:
        marked += _mark_if_open(entry, of_the_guards.get(id(entry.finding.doubt), []))
    return marked


def _mark_if_open(entry: Entry, of_the_guards: list[Entry]) -> list[Entry]:
    """Return the entry, marked as an open doubt if a guard's entry for the same doubt has no approval.

    A mere warning also gets the guards' unapproved entries, so that it can offer their approvals. If all of them are
    approved, the guards' entries are returned in the warning's place. A guard that yields to another in `of_the_guards`
    is left out of both.
    """
    if isinstance(entry.rule, Guard) or entry.blocks or not of_the_guards:
        return [entry._replace(is_open_doubt=any(not one.verdict.waivers for one in of_the_guards))]
    heeded = {one.rule.name for one in of_the_guards}
    asking = [one for one in of_the_guards if heeded.isdisjoint(one.finding.yields_to)]
    unapproved = tuple(one for one in asking if not one.verdict.waivers)
    return [entry._replace(is_open_doubt=True, approved_as=unapproved)] if unapproved else asking


def _is_reported(entry: Entry, policy: WaiverPolicy, engine: Engine) -> bool:
    """Say whether the finding is reported at all, before waivers and duplicates are considered.

    It is not if its rule or all the guards that it speaks for are off, or if it is `only_if_new` and the resource is
    deployed. Nor is it if a preview settles it and one went before, though a rule that may block drops only doubts for
    that. A doubt then goes by `_is_reporter_of_doubt`, and any other finding is dropped if it yields to a rule that is
    as strict.
    """
    name, finding = entry.rule.name, entry.finding
    if not policy.is_on(name) or (finding.only_if_new and entry.is_deployed):
        return False
    if finding.on_behalf_of and not any(map(policy.is_on, finding.on_behalf_of)):
        return False
    # The update's own preview has reported this if it is true. A rule that blocks does not rely on that.
    was_previewed = engine.follows_a_preview and finding.settled_by is SettledBy.PREVIEW
    if was_previewed and (finding.doubt or not policy.settings[name].may_block):
        return False
    if finding.doubt:
        return _is_reporter_of_doubt(entry, finding.doubt, policy, engine)
    return not any(policy.is_as_strict(other, name) for other in finding.yields_to)


def _is_reporter_of_doubt(entry: Entry, doubt: Doubt, policy: WaiverPolicy, engine: Engine) -> bool:
    """Say whether this entry's rule is the one to report the doubt.

    A guard reports the doubts that it blocks, and unchecked-change the rest. For a doubt that can block, a rule stays
    silent if it yields to one that blocks doubts, as does a guard that allows unchecked changes or cannot block.
    """
    settings, is_guard = policy.settings, isinstance(entry.rule, Guard)
    if not _can_block(doubt, engine):
        return not is_guard
    if is_guard and (settings[entry.rule.name].allows_unchecked or not settings[entry.rule.name].may_block):
        return False
    return not any(settings[other].blocks_doubts for other in entry.finding.yields_to if other in settings)


def _can_block(doubt: Doubt, engine: Engine) -> bool:
    """Say whether a mandatory guard blocks the doubt: it risks a loss, and no later check will settle it.

    One that a preview would settle blocks only in a preview whose update will not be previewed again.
    """
    if not doubt.risks_a_loss or doubt.settled_by is SettledBy.UPDATE:
        return False
    if doubt.settled_by is SettledBy.PREVIEW:
        # An update is left with such a doubt only where previewFirst is false.
        return engine.preview and not engine.is_previewed_again
    return True


def _is_blocking(entry: Entry, policy: WaiverPolicy, engine: Engine) -> bool:
    """Say whether the finding blocks the run unless it is waived.

    Its rule's level has to block. Even then it does not if it only warns, if it is a fault that the update's own
    preview will settle, or if the run skips its resource. The last does not apply to a plan rule, and the resource's
    aliases have to be skipped too.
    """
    finding = entry.finding
    if finding.only_warns or not policy.settings[entry.rule.name].blocks:
        return False
    if finding.fault and finding.settled_by is SettledBy.PREVIEW and engine.preview and engine.is_previewed_again:
        return False
    # Under --target, only what the run touches can stop it. The plan tells of nothing else.
    urns = (finding.urn, *(entry.resource.options.aliases if entry.resource else ()))
    return isinstance(entry.rule, PlanRule) or not all(map(engine.skips, urns))
