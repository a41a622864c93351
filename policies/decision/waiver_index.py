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
    """A set of waivers that can be looked up by URN, logical name, glob or a tag's fingerprint.

    Each glob is indexed by its rarest piece of literal text, so that thousands cost no more than a few.
    """

    def __init__(self, waivers: Iterable[Waiver]) -> None:
        self._exact: dict[str, list[Waiver]] = defaultdict(list)
        self._by_fingerprint: dict[str, list[Waiver]] = defaultdict(list)
        globs = []
        for waiver in waivers:
            if mark := read_fingerprint(waiver):
                self._by_fingerprint[mark].append(waiver)
            self._exact[waiver.resource].append(waiver)
            if _WILD.search(waiver.resource):
                globs.append((waiver, _list_literal_pieces(waiver.resource)))
        counts = Counter(piece for _, pieces in globs for piece in pieces)
        self._by_piece: dict[str, list[Waiver]] = defaultdict(list)
        for waiver, pieces in globs:
            self._by_piece[min(pieces, key=lambda piece: (counts[piece], -len(piece)))].append(waiver)
        self._lengths = sorted(set(map(len, self._by_piece)))

    def find_by_urn(self, urn: str) -> list[Waiver]:
        """Return the waivers whose resource is this URN or its logical name, or a glob that matches either."""
        name = name_of(urn)
        pieces = (urn[start : start + length] for length in self._lengths for start in range(len(urn) - length + 1))
        indexed_pieces = dict.fromkeys(filter(self._by_piece.__contains__, pieces))
        alike = (waiver for piece in indexed_pieces for waiver in self._by_piece[piece])
        matching = (
            waiver for waiver in alike if _is_glob_match(waiver.resource, name) or _is_glob_match(waiver.resource, urn)
        )
        return [*self._exact.get(name, ()), *self._exact.get(urn, ()), *matching]

    def find_candidates(self, approvable: Approvable) -> list[Waiver]:
        """Return the waivers that name the approvable's resource, and the tag entries with its fingerprint.

        A tag entry with marks has to name all that is lost. Whether the waivers count, and whether their paths cover
        it, is not checked.
        """
        exact = self._by_fingerprint.get(compute_fingerprint(approvable), ()) if self._by_fingerprint else ()
        return [*self.find_by_urn(approvable.urn), *(tag for tag in exact if names_all_that_is_lost(tag, approvable))]

    def find_approving(self, approvable: Approvable, counts: Callable[[Waiver], bool]) -> list[Waiver]:
        """Return the waivers that approve the approvable between them, or an empty list if it is not approved.

        Only waivers that `counts` accepts are considered. One with no paths is enough, and is returned alone. Those
        with paths have to cover each thing that is lost and every other changed field between them, and cannot approve
        an approvable that names neither.
        """
        holding = list(filter(counts, self.find_candidates(approvable)))
        if whole := [waiver for waiver in holding if waiver.paths is None]:
            return whole[:1]
        covering = []
        for path in approvable.needed:
            first = next((waiver for waiver in holding if covers_any_path(waiver, [path])), None)
            if first is None:
                return []
            covering.append(first)
        return list(dict.fromkeys(covering))


def is_written_for(waiver: Waiver, urn: str) -> bool:
    """Say whether a waiver that matches this URN can mean no other resource.

    It has to have a fingerprint, the whole URN, or the name together with paths. A bare name may be another type's too.
    """
    if read_fingerprint(waiver) or waiver.resource in (urn, glob.escape(urn)):
        return True
    return waiver.paths is not None and waiver.resource in (name_of(urn), glob.escape(name_of(urn)))


def covers_any_path(waiver: Waiver, paths: Iterable[Path]) -> bool:
    """Say whether the waiver covers any of these paths. A waiver with no paths covers everything.

    A pattern also covers what lies beneath it. A wildcard stands for any field, and never for a deletion.
    """
    if waiver.paths is None:
        return True
    pairs = ((pattern, path) for path in paths for pattern in waiver.paths)
    return any(covers(pattern, path) and (pattern[:1] == DELETE) == (path[:1] == DELETE) for pattern, path in pairs)


def _list_literal_pieces(pattern: str) -> list[str]:
    """Return the short pieces of literal text that every match of the glob contains.

    A glob with none gets the empty piece, which any text contains.
    """
    runs = filter(None, _WILD.split(pattern))
    pieces = (run[start : start + _PIECE_CHARS] for run in runs for start in range(max(len(run) - _PIECE_CHARS, 0) + 1))
    return list(dict.fromkeys(pieces)) or [""]


def _is_glob_match(pattern: str, text: str) -> bool:
    """Say whether the glob matches the whole of the text."""
    start, star, end = pattern.partition("*")
    if star and not _WILD.search(start + end):  # The usual glob has one star, and compiling it costs a millisecond.
        return len(text) >= len(start + end) and text.startswith(start) and text.endswith(end)
    return bool(_compile_glob(pattern).match(text))


@cache
def _compile_glob(pattern: str) -> re.Pattern[str]:
    """Return the regular expression for a glob, compiled only once."""
    return re.compile(fnmatch.translate(pattern))
