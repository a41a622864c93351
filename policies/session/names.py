"""Tells whether a logical name is enough for a waiver. A bare name would match a resource of any type."""

from collections import defaultdict
from collections.abc import Iterable

from ..model.urn import name_of


class LogicalNames:
    """The URNs that a run has seen, indexed by their logical names."""

    def __init__(self) -> None:
        self._unread: list[Iterable[str]] = []
        """The URNs that are not indexed yet. Indexing waits, because most runs offer no waiver."""
        self._urns: dict[str, set[str]] = defaultdict(set)

    def note(self, urns: Iterable[str]) -> None:
        """Remember these URNs. They are not iterated until `is_unique` is next called."""
        self._unread.append(urns)

    def is_unique(self, urn: str) -> bool:
        """Say whether no other URN that has been noted has the same logical name as this one."""
        while self._unread:
            for other in self._unread.pop():
                self._urns[name_of(other)].add(other)
        return self._urns[name_of(urn)] <= {urn}
