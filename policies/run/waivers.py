"""Waivers, which for the guards are approvals."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cache
from typing import NamedTuple

from ..model.loss import Claim
from ..model.path import Path, covers
from ..model.urn import name_of

_LITERAL_START, _LITERAL_END = re.compile(r"[^*?\[]*"), re.compile(r"[^*?\[\]]*")


class Waiver(NamedTuple):
    resource: str
    expires: date | None = None
    paths: tuple[Path, ...] | None = None

    def holds(self, today: date) -> bool:
        return self.expires is None or today <= self.expires


class Waivers:
    """Indexed by the literal text at each end of their globs, so that thousands cost no more than a few."""

    def __init__(self, waivers: Iterable[Waiver]) -> None:
        self._exact: dict[str, list[Waiver]] = defaultdict(list)
        self._by_ends: dict[tuple[str, str], list[Waiver]] = defaultdict(list)
        for waiver in waivers:
            glob = waiver.resource
            self._exact[glob].append(waiver)
            if (start := _literal(_LITERAL_START, glob)) != glob:
                self._by_ends[start, _literal(_LITERAL_END, glob[::-1])[::-1]].append(waiver)
        self._lengths = sorted({(len(start), len(end)) for start, end in self._by_ends})

    def naming(self, urn: str) -> list[Waiver]:
        found: list[Waiver] = []
        for text in (name_of(urn), urn):
            found += self._exact.get(text, ())
            for start, end in self._lengths:
                alike = self._by_ends.get((text[:start], text[len(text) - end :]), ())
                found += (waiver for waiver in alike if _pattern(waiver.resource).match(text))
        return found

    def approving(self, claim: Claim, today: date) -> Waiver | None:
        """One waiver with no paths is enough. Those with paths have to cover every changed field between them."""
        holding = [waiver for waiver in self.naming(claim.urn) if waiver.holds(today)]
        if whole := next((waiver for waiver in holding if waiver.paths is None), None):
            return whole
        approved = [pattern for waiver in holding for pattern in waiver.paths or ()]
        is_covered = claim.paths and all(any(covers(pattern, path) for pattern in approved) for path in claim.paths)
        return holding[0] if is_covered else None


def _literal(pattern: re.Pattern[str], glob: str) -> str:
    return str(pattern.findall(glob)[0])


@cache
def _pattern(glob: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(glob))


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
