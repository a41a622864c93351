"""Applies levels, approvals and duplicates to one call's findings. It is pure: the session keeps the history."""

from collections.abc import Sequence

from ..model.decision import Decision, Entry
from ..model.engine import Engine
from ..model.rule import Guard, WaiverRule, run_rule
from ..model.waiver import WaiverOutcomes
from .duplicates import deduplicate
from .history import History
from .levels import apply_levels, mark_open_doubts
from .waiver_policy import WaiverPolicy


def decide(found: Sequence[Entry], policy: WaiverPolicy, history: History, engine: Engine, stack_urn: str) -> Decision:
    """Decide one call's findings: which are reported, which block, and which a waiver covers.

    The findings of the rules about waivers are added, and duplicates are left out. `stack_urn` is empty until the last
    call, which also reports what is wrong with the waivers. Approved losses and doubts are reported in any call. Open
    doubts are marked. So are entries that `--target` could avoid, except at an update's end, in a destroy or a targeted
    run, or if any finding is about the whole run.
    """
    has_run = bool(stack_urn) and not engine.preview
    entries = mark_open_doubts(apply_levels(found, policy, engine), found, policy, engine)
    is_about_the_run = engine.destroys or any(entry.finding.is_about_the_run for entry in entries)
    if not (has_run or is_about_the_run or engine.targets):
        entries = [entry._replace(is_avoidable_with_target=_can_be_avoided_with_target(entry)) for entry in entries]
    waived = [entry for entry in entries if entry.verdict.waivers]
    approved = tuple((entry.finding, entry.verdict.waivers) for entry in waived if _is_a_guards_loss_or_doubt(entry))
    flawed = tuple(history.find_flawed_waivers(policy, waived)) if stack_urn else ()
    if approved or flawed:
        outcomes = WaiverOutcomes(approved, flawed, stack_urn)
        rules = (rule for rule in policy.rules.values() if isinstance(rule, WaiverRule))
        on_the_waivers = (
            Entry(rule, finding) for rule in rules for finding in run_rule(rule.check, outcomes, stack_urn)
        )
        entries += apply_levels(on_the_waivers, policy, engine)
    return Decision(tuple(deduplicate(entries, history, policy.settings)), found)


def _is_a_guards_loss_or_doubt(entry: Entry) -> bool:
    """Say whether the entry is a guard's finding of a loss or a doubt, so that its waiver is an approval."""
    return isinstance(entry.rule, Guard) and bool(entry.finding.loss or entry.finding.doubt)


def _can_be_avoided_with_target(entry: Entry) -> bool:
    """Say whether the finding stops the run and offers a waiver, so that `--target` could leave its resource out.

    A finding that offers no waiver is about the whole run, and so cannot be avoided.
    """
    return entry.stops_the_run and entry.verdict.offer is not None
