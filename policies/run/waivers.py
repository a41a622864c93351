"""Waivers, which for the guards are approvals."""

import re
from datetime import date
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..model.finding import Finding
from ..model.path import Path, covers
from ..model.urn import name_of


class Waiver(NamedTuple):
    resource: str
    expires: date | None = None
    paths: tuple[Path, ...] | None = None

    def names(self, urn: str) -> bool:
        return any(text == self.resource or fnmatchcase(text, self.resource) for text in (name_of(urn), urn))

    def holds(self, today: date) -> bool:
        return self.expires is None or today <= self.expires


def parse_date(text: object) -> date | None:
    """Only YYYY-MM-DD, whatever else this Python's `fromisoformat` takes."""
    if not isinstance(text, str) or not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def parse_approval_tag(value: str) -> list[Waiver] | None:
    """`prod@2027-01-31, workers-*@2027-02-01`. None if any entry is malformed."""
    waivers = []
    for entry in filter(None, map(str.strip, value.split(","))):
        resource, _, until = (part.strip() for part in entry.rpartition("@"))
        if not resource or (expires := parse_date(until)) is None:
            return None
        waivers.append(Waiver(resource, expires))
    return waivers


def covering(finding: Finding, waivers: list[Waiver]) -> Waiver | None:
    loss = finding.loss
    if loss is None:
        return _approving(waivers, finding.urn, ())
    if waiver := _approving(waivers, loss.urn, loss.paths):
        return waiver
    of_victims = [_approving(waivers, victim, loss.paths) for victim in loss.approvable_by]
    return of_victims[0] if of_victims and all(of_victims) else None


def _approving(waivers: list[Waiver], urn: str, paths: tuple[Path, ...]) -> Waiver | None:
    """One waiver with no paths is enough. Those with paths have to cover every changed field between them."""
    matching = [waiver for waiver in waivers if waiver.names(urn)]
    if whole := next((waiver for waiver in matching if waiver.paths is None), None):
        return whole
    approved = [pattern for waiver in matching for pattern in waiver.paths or ()]
    return matching[0] if paths and all(any(covers(pattern, path) for pattern in approved) for path in paths) else None
