"""Turns a report into the text that Pulumi prints, within the size of one reply."""

import glob
import json
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from ..facts.kinds import CHART
from ..model.loss import Loss
from ..model.path import format_path
from ..model.text import inert, quote, shorten
from ..model.urn import name_of
from ..model.value import UNKNOWN_MARKERS
from ..run.report import Entry

# For each rule in each reply. No call runs more than 16 rules, so a reply stays under gRPC's 4 MB.
MAX_BYTES = 200 * 1024
MAX_LINE_CHARS = 4000
OFFERED_APPROVAL_DAYS = 7


class Violation(NamedTuple):
    urn: str
    message: str


def violations(entries: list[Entry], urn: str) -> list[Violation]:
    """What Pulumi prints of one rule's entries. `urn` is the resource or the stack that the call was about."""
    unwaived = (Violation(entry.finding.urn, message(entry)) for entry in entries if not entry.verdict.waiver)
    return _capped(list(dict.fromkeys(unwaived)), urn)


def message(entry: Entry) -> str:
    finding, resource = entry.finding, entry.resource
    fix = finding.fix
    if resource and resource.renderer is CHART:
        fix += " It comes from a chart, so make the change through a chart value or a transform."
    elif resource and resource.renderer:
        fix += " It comes from a manifest, so edit that, and set options through a transform."
    ignored = resource.options.ignore_changes if resource and finding.rewritten_by_gke else None
    if ignored and any(ignored.covers_edit(path) and not ignored.covers_rewrite(path) for path in finding.paths):
        fix += " The path now in ignoreChanges is not enough: against GKE, wildcards and quoted keys do not count."
    text = "\n".join(shorten(line, MAX_LINE_CHARS) for line in (finding.problem, f"Fix: {fix}", *_notes(entry)))
    for marker in UNKNOWN_MARKERS:
        text = text.replace(marker, "[unknown]")
    return text


def _notes(entry: Entry) -> Iterator[str]:
    verdict = entry.verdict
    if verdict.lapsed_on:
        yield f"Its waiver expired on {verdict.lapsed_on}."
    if verdict.approval_tag and verdict.tag_is_malformed:
        yield (
            f"The stack tag {quote(verdict.approval_tag)} approves nothing: "
            "write it NAME@YYYY-MM-DD, with commas between."
        )
    if entry.finding.loss:
        yield _offer_approval(entry.finding.loss, verdict.approval_tag, verdict.today)


def _offer_approval(loss: Loss, approval_tag: str | None, today: date) -> str:
    expires = (today + timedelta(OFFERED_APPROVAL_DAYS)).isoformat()
    waiver: dict[str, object] = {"resource": glob.escape(loss.urn), "reason": "SAY WHY", "expires": expires}
    if loss.paths:
        public = {change.path: change.public_path for change in loss.changes}
        waiver["paths"] = list(dict.fromkeys(format_path(public.get(path, path)) for path in loss.paths))
    offer = f"To approve it, add to this rule's waivers: {inert(json.dumps(waiver, ensure_ascii=False))}"
    if approval_tag:
        name = glob.escape(name_of(loss.urn)).replace(",", "?")
        offer += f" or set the stack tag {quote(approval_tag)} to {quote(f'{name}@{expires}')}."
    return offer


def _capped(violations: list[Violation], urn: str) -> list[Violation]:
    """The first of one rule's violations that fit, then one on `urn`, at the same level, that counts the rest."""
    size = 0
    for count, violation in enumerate(violations):
        # Each diagnostic also carries the rule's name and, twice, its description.
        size += len(violation.message.encode()) + len(violation.urn.encode()) + 400
        if size > MAX_BYTES:
            rest = f"{len(violations) - count} more findings of this rule were left out, to keep the reply small."
            return [*violations[:count], Violation(urn, f"{rest}\nFix: deal with those shown, and run again.")]
    return violations
