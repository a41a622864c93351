"""Finds the waivers that name a resource, and those that approve a loss."""

import fnmatch
import glob
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from ..model.approvable import DELETE, Approvable
from ..model.path import Path, covers
from ..model.urn import name_of
from ..model.waiver import Waiver
from .approval_tag import compute_fingerprint, names_all_that_is_lost, read_fingerprint

_WILD = re.compile(r"\[.*\]|[*?\[]", re.DOTALL)
_PIECE_CHARS = 8


class WaiverIndex:
    """Each glob is indexed by its rarest piece of literal text, so that thousands cost no more than a few."""

    def __init__(self, waivers: Iterable[Waiver]) -> None:
        self._exact: dict[str, list[Waiver]] = defaultdict(list)
        self._by_fingerprint: dict[str, list[Waiver]] = defaultdict(list)
        globs = []
        for waiver in waivers:
            if mark := read_fingerprint(waiver):
                self._by_fingerprint[mark].append(waiver)
            self._exact[waiver.resource].append(waiver)
            if _WILD.search(waiver.resource):
                globs.append((waiver, _pieces(waiver.resource)))
        counts = Counter(piece for _, pieces in globs for piece in pieces)
        self._by_piece: dict[str, list[Waiver]] = defaultdict(list)
        for waiver, pieces in globs:
            self._by_piece[min(pieces, key=lambda piece: (counts[piece], -len(piece)))].append(waiver)
        self._lengths = sorted(set(map(len, self._by_piece)))

    def find_by_urn(self, urn: str) -> list[Waiver]:
        name = name_of(urn)
        pieces = (urn[start : start + length] for length in self._lengths for start in range(len(urn) - length + 1))
        alike = (
            waiver
            for piece in dict.fromkeys(filter(self._by_piece.__contains__, pieces))
            for waiver in self._by_piece[piece]
        )
        matching = (waiver for waiver in alike if _matches(waiver.resource, name) or _matches(waiver.resource, urn))
        return [*self._exact.get(name, ()), *self._exact.get(urn, ()), *matching]

    def find_candidates(self, approvable: Approvable) -> list[Waiver]:
        exact = self._by_fingerprint.get(compute_fingerprint(approvable), ()) if self._by_fingerprint else ()
        return [*self.find_by_urn(approvable.urn), *(tag for tag in exact if names_all_that_is_lost(tag, approvable))]

    def find_approving(self, approvable: Approvable, counts: Callable[[Waiver], bool]) -> list[Waiver]:
        """One waiver with no paths is enough. Those with paths have to cover every changed field between them."""
        holding = list(filter(counts, self.find_candidates(approvable)))
        if whole := [waiver for waiver in holding if waiver.paths is None]:
            return whole[:1]
        needed = [
            next((waiver for waiver in holding if covers_any_path(waiver, [path])), None) for path in approvable.needed
        ]
        return list(dict.fromkeys(filter(None, needed))) if all(needed) else []


def is_written_for(waiver: Waiver, urn: str) -> bool:
    """Say whether a waiver that matches this URN can mean nothing else. A bare name may be another type's too."""
    if read_fingerprint(waiver) or waiver.resource in (urn, glob.escape(urn)):
        return True
    return waiver.paths is not None and waiver.resource in (name_of(urn), glob.escape(name_of(urn)))


def covers_any_path(waiver: Waiver, paths: Iterable[Path]) -> bool:
    """Say whether the waiver covers any of these paths. A wildcard stands for any field, and never for a deletion."""
    if waiver.paths is None:
        return True
    pairs = ((pattern, path) for path in paths for pattern in waiver.paths)
    return any(covers(pattern, path) and (pattern[:1] == DELETE) == (path[:1] == DELETE) for pattern, path in pairs)


def _pieces(pattern: str) -> list[str]:
    """Text that every match has in it. A glob with none has the empty piece, which is in any."""
    runs = filter(None, _WILD.split(pattern))
    pieces = (run[start : start + _PIECE_CHARS] for run in runs for start in range(max(len(run) - _PIECE_CHARS, 0) + 1))
    return list(dict.fromkeys(pieces)) or [""]


def _matches(pattern: str, text: str) -> bool:
    start, star, end = pattern.partition("*")
    if star and not _WILD.search(start + end):  # The usual glob has one star, and compiling it costs a millisecond.
        return len(text) >= len(start + end) and text.startswith(start) and text.endswith(end)
    return bool(_compiled(pattern).match(text))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(pattern))
