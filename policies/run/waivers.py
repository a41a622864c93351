"""Finds the waivers that name a resource, and those that approve a loss."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from ..model.loss import Approvable
from ..model.path import Path, covers
from ..model.urn import name_of
from ..model.waiver import Waiver
from .approval_tag import fingerprint, fingerprint_in

_LITERAL_START, _LITERAL_END = re.compile(r"[^*?\[]*"), re.compile(r"[^*?\[\]]*")


class Waivers:
    """Indexed by the literal text at each end of their globs, so that thousands cost no more than a few."""

    def __init__(self, waivers: Iterable[Waiver]) -> None:
        self._exact: dict[str, list[Waiver]] = defaultdict(list)
        self._by_ends: dict[tuple[str, str], list[Waiver]] = defaultdict(list)
        self._by_fingerprint: dict[str, list[Waiver]] = defaultdict(list)
        for waiver in waivers:
            glob = waiver.resource
            if mark := fingerprint_in(waiver):
                self._by_fingerprint[mark].append(waiver)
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
                found += (waiver for waiver in alike if _matches(waiver.resource, text))
        return found

    def bearing_on(self, approvable: Approvable) -> list[Waiver]:
        exact = self._by_fingerprint.get(fingerprint(approvable), ()) if self._by_fingerprint else ()
        return [*self.naming(approvable.urn), *exact]

    def approving(self, approvable: Approvable, counts: Callable[[Waiver], bool]) -> list[Waiver]:
        """One waiver with no paths is enough. Those with paths have to cover every changed field between them."""
        holding = list(filter(counts, self.bearing_on(approvable)))
        if whole := [waiver for waiver in holding if waiver.paths is None]:
            return whole[:1]
        needed = [next((waiver for waiver in holding if touches(waiver, [path])), None) for path in approvable.paths]
        return list(dict.fromkeys(filter(None, needed))) if all(needed) else []


def touches(waiver: Waiver, paths: Iterable[Path]) -> bool:
    return waiver.paths is None or any(covers(pattern, path) for path in paths for pattern in waiver.paths)


def _literal(pattern: re.Pattern[str], glob: str) -> str:
    return str(pattern.findall(glob)[0])


def _matches(glob: str, text: str) -> bool:
    start, _, end = glob.partition("*")
    if _LITERAL_START.fullmatch(start + end):  # The usual glob has one star, and compiling it costs a millisecond.
        return len(text) >= len(start + end) and text.startswith(start) and text.endswith(end)
    return bool(_pattern(glob).match(text))


@cache
def _pattern(glob: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(glob))
