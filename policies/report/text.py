"""Turns a report into the text that Pulumi prints, within the size of one reply."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..facts.kinds import CHART
from ..facts.traits import Protection
from ..model.decision import Entry
from ..model.prior import Deployed
from ..model.rule import ResourceRule, Rule, StackRule
from ..model.text import inert, shorten
from ..model.value import UNKNOWN_MARKERS
from .fixes import followed_by, in_a_message
from .offers import notes, offer

# For each rule in each reply. No call runs more than 19 rules, so a reply stays under gRPC's 4 MB.
MAX_BYTES = 180 * 1024
MAX_LINE_CHARS = 4000
_FIX, _MORE = "Fix: ", "More: "
_MEANWHILE = (
    "Meanwhile: to deploy an urgent fix to other resources, repeat this command with `--target URN` for each of them, "
    "and for whatever uses their outputs. `pulumi stack --show-urns` lists the URNs."
)


class Violation(NamedTuple):
    urn: str
    message: str
    blocks: bool


class Messages:
    """Those of one run, which points to each manual page once, and to --target once."""

    def __init__(self) -> None:
        self._explained: set[Rule] = set()
        self._has_mentioned_target = False

    def of(self, entries: list[Entry], urn: str) -> list[Violation]:
        """What Pulumi prints of one rule's entries. `urn` is the resource or the stack that the call was about."""
        unwaived = (entry for entry in entries if not entry.verdict.waivers)
        distinct = {Violation(entry.finding.urn, _message(entry), entry.blocks): entry for entry in unwaived}
        shown = list(distinct)
        if shown and (more := list(self._said_once(first := distinct[shown[0]]))):
            shown[0] = shown[0]._replace(message=_message(first, *more))
        return _capped(shown, urn)

    def _said_once(self, entry: Entry) -> Iterator[str]:
        # The other rules' pages have only the advice for other cases.
        if isinstance(rule := entry.rule, ResourceRule | StackRule) and rule not in self._explained:
            self._explained.add(rule)
            yield f"{_MORE}gke-drift-guard explain {rule.name}"
        if entry.is_avoidable_with_target and not self._has_mentioned_target:
            self._has_mentioned_target = True
            yield _MEANWHILE


def _message(entry: Entry, *more: str) -> str:
    problem, fix = problem_and_fix(entry)
    return "\n".join([" ".join([problem, *notes(entry)]), *([_FIX + fix] if fix else []), *more, *offer(entry)])


def read_back(text: str) -> tuple[str, str, str]:
    """(problem, fix, offer) of a message in a preview's events. The SDK puts the rule's description in front."""
    head, _, rest = "\n".join(inert(line) for line in text.splitlines() if line != _MEANWHILE).partition(f"\n{_FIX}")
    fix, *offered = re.split(r"\n(?=To approve it|To accept it)", rest, maxsplit=1)
    return head.rpartition("\n")[2], fix.partition(f"\n{_MORE}")[0].strip(), "".join(offered)


def problem_and_fix(entry: Entry) -> tuple[str, str]:
    finding = entry.finding
    fix = in_a_message(finding.fix, entry.is_deployed)
    return _shown(finding.problem), _shown(followed_by(fix, _particulars(entry))) if finding.fix else ""


def _particulars(entry: Entry) -> Iterator[str]:
    """What any rule's fix has to allow for, on this resource."""
    finding, resource, loss = entry.finding, entry.resource, entry.finding.loss
    if loss and loss.protected and (protection := loss.protected[0].protection):
        yield _lifting(loss.protected[0], protection, is_the_subject=loss.protected[0] is loss.cause)
    has_found_the_edit = loss and loss.changes and not any(change.drifted for change in loss.changes)
    renderer = resource.renderer if resource and not has_found_the_edit else None
    if renderer is CHART:
        yield "It comes from a chart, so make the change through a chart value or a transform."
    elif renderer:
        yield "It comes from a manifest. Edit its fields there, and set its options through a transform."
    ignored = resource.options.ignore_changes if resource and finding.rewritten_by_gke else None
    if ignored and any(ignored.covers_edit(path) and not ignored.covers_rewrite(path) for path in finding.paths):
        yield "The path now in ignoreChanges does not help: wildcards and quoted keys do not hide what GKE changes."


def _lifting(old: Deployed, protection: Protection, is_the_subject: bool) -> str:
    setting = f"{protection.path}: {json.dumps(protection.off)}"
    if old.is_leftover:
        entry = 'the entry that has "delete": true'
        return f"An approval counts only after you export the state, set {setting} in {entry}, and import it again."
    return (
        f"An approval counts only after you deploy {setting}{'' if is_the_subject else f' on {old.label}'} by itself."
    )


def _shown(text: str) -> str:
    for marker in UNKNOWN_MARKERS:
        text = text.replace(marker, "[unknown]")
    return shorten(text, MAX_LINE_CHARS)


def _capped(violations: list[Violation], urn: str) -> list[Violation]:
    """The first of one rule's violations that fit, then one on `urn`, at the same level, that counts the rest."""
    size = 0
    for count, violation in enumerate(violations):
        # Each diagnostic also carries the rule's name and, under the SDK twice, its description.
        size += len(violation.message.encode()) + len(violation.urn.encode()) + 400
        if size > MAX_BYTES:
            rest = f"{len(violations) - count} more findings of this rule were left out, to keep the reply small."
            blocks = any(left_out.blocks for left_out in violations[count:])
            return [*violations[:count], Violation(urn, f"{rest}\nFix: deal with those shown, and run again.", blocks)]
    return violations


def ignored_entry(mistake: str) -> str:
    problem = f"The pack ignored part of the policy configuration: {mistake}{'' if mistake.endswith('?') else '.'}"
    return f"{problem}\nFix: correct that entry, or ask the policy's owner to. The rest of the configuration applies."
