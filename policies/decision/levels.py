"""Decides which findings are reported, and which of those block. Only here does a doubt get a level."""

from collections.abc import Iterable

from ..model.decision import Entry
from ..model.engine import Engine
from ..model.loss import Doubt, SettledBy
from ..model.rule import Guard, PlanRule
from .waiver_policy import WaiverPolicy


def apply_levels(found: Iterable[Entry], policy: WaiverPolicy, engine: Engine) -> list[Entry]:
    """Return the entries that are reported, each with whether it blocks and what the waivers make of it."""
    return [
        entry._replace(
            blocks=_blocks(entry, policy, engine), verdict=policy.verdict(entry.rule.name, entry.finding, engine)
        )
        for entry in found
        if _is_reported(entry, policy, engine)
    ]


def mark_open_doubts(
    reported: list[Entry], found: Iterable[Entry], policy: WaiverPolicy, engine: Engine
) -> list[Entry]:
    """Mark each reported doubt that a guard would block if it were mandatory. `review` fails on those."""
    open_doubts = {
        id(doubt)
        for rule, finding, *_ in found
        if (doubt := finding.doubt)
        and isinstance(rule, Guard)
        and _can_block(doubt, engine)
        and policy.is_on(rule.name)
        and not (policy.settings[rule.name].allows_unchecked or policy.covering(rule.name, finding))
    }
    return [
        entry._replace(is_open_doubt=True) if id(entry.finding.doubt) in open_doubts else entry for entry in reported
    ]


def _is_reported(entry: Entry, policy: WaiverPolicy, engine: Engine) -> bool:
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
        return _reports_the_doubt(entry, finding.doubt, policy, engine)
    return not any(policy.is_as_strict(other, name) for other in finding.yields_to)


def _reports_the_doubt(entry: Entry, doubt: Doubt, policy: WaiverPolicy, engine: Engine) -> bool:
    """A guard reports the doubts that it blocks, and unchecked-change the rest."""
    settings, is_guard = policy.settings, isinstance(entry.rule, Guard)
    if not _can_block(doubt, engine):
        return not is_guard
    if is_guard and (settings[entry.rule.name].allows_unchecked or not settings[entry.rule.name].may_block):
        return False
    return not any(settings[other].blocks_doubts for other in entry.finding.yields_to if other in settings)


def _can_block(doubt: Doubt, engine: Engine) -> bool:
    """Say whether a mandatory guard blocks the doubt."""
    if not doubt.risks_a_loss or doubt.settled_by is SettledBy.UPDATE:
        return False
    if doubt.settled_by is SettledBy.PREVIEW:
        # An update is left with such a doubt only where previewFirst is false.
        return engine.preview and not engine.is_previewed_again
    return True


def _blocks(entry: Entry, policy: WaiverPolicy, engine: Engine) -> bool:
    finding = entry.finding
    if finding.only_warns or not policy.settings[entry.rule.name].blocks:
        return False
    if finding.fault and finding.settled_by is SettledBy.PREVIEW and engine.preview and engine.is_previewed_again:
        return False
    # Under --target, only what the run touches can stop it. The plan tells of nothing else.
    urns = (finding.urn, *(entry.resource.options.aliases if entry.resource else ()))
    return isinstance(entry.rule, PlanRule) or not all(map(engine.skips, urns))
