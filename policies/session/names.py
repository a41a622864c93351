"""Whether a logical name is enough for a waiver. It would match a resource of any type."""

from collections import defaultdict
from collections.abc import Iterable

from ..model.urn import name_of


class LogicalNames:
    def __init__(self) -> None:
        self._unread: list[Iterable[str]] = []
        """Most runs offer no waiver."""
        self._urns: dict[str, set[str]] = defaultdict(set)

    def note(self, urns: Iterable[str]) -> None:
        self._unread.append(urns)

    def is_unique(self, urn: str) -> bool:
        while self._unread:
            for other in self._unread.pop():
                self._urns[name_of(other)].add(other)
        return self._urns[name_of(urn)] <= {urn}
