"""A chart's objects are named and labelled after its release, which by default has the chart's logical name."""

import re
from collections.abc import Callable, Iterator, Sequence

from ...model.change import Change
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.urn import name_of
from ..diff.edits import find_edits
from .likeness import Comparison, normalise_type


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


class ReleaseNames:
    """The old and the new one. Helm's usual templates leave out a chart's name that the release's already has."""

    def __init__(self, old_chart: str, new_chart: str) -> None:
        self._words = {*_words(name_of(old_chart)), *_words(name_of(new_chart))}

    def explain(self, change: Change) -> bool:
        was, now = change.old.text, change.new.text
        return was is not None and now is not None and self._without(was) == self._without(now)

    def show_in(self, old: Deployed, new: Resource) -> bool:
        return any(map(self.explain, find_edits(old.inputs, new.inputs)))

    def pairs(
        self, comparison: Comparison, olds: Sequence[Deployed], news: Sequence[Resource]
    ) -> Iterator[tuple[Deployed, Resource]]:
        """The objects that differ only in the release's name, and in annotations, which often hold checksums."""
        by_name = {(normalise_type(new.type), self._without(new.physical_name.text or "")): new for new in news}
        for old in olds:
            new = by_name.pop(
                (normalise_type(old.type), self._without(old.stored(*old.kind.name_path).text or "")), None
            )
            if (
                new
                and comparison.is_in_place(old, new)
                and comparison.differs_only_in(old, new, self._is_expected(old))
            ):
                yield old, new

    def _is_expected(self, old: Deployed) -> Callable[[Change], bool]:
        # A chart often makes up a new password or certificate for a new release.
        return lambda change: not old.guarded or "annotations" in change.path or self.explain(change)

    def _without(self, text: str) -> tuple[str, ...]:
        return tuple(word for word in _words(text) if word not in self._words)
