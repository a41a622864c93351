"""A chart's objects are named and labelled after its release, which by default has the chart's logical name."""

import re
from collections.abc import Callable, Iterator, Sequence

from ...model.change import Change
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.urn import name_of
from ..diff.edits import find_edits
from .likeness import Comparison, normalise_type


def _split_words(text: str) -> list[str]:
    """Return the runs of letters and digits in a text."""
    return re.findall(r"[^\W_]+", text)


class ReleaseNames:
    """Recognises the differences in a chart's objects that come only from a new name for its release.

    It is built from the URNs of the old and the new chart. It compares texts without any word of either name, as Helm's
    usual templates leave out a chart's name that the release's name already has.
    """

    def __init__(self, old_chart: str, new_chart: str) -> None:
        self._words = {*_split_words(name_of(old_chart)), *_split_words(name_of(new_chart))}

    def explain(self, change: Change) -> bool:
        """Say whether a change is between two texts that differ only in punctuation and the words of the names."""
        was, now = change.old.text, change.new.text
        return was is not None and now is not None and self._strip_release_words(was) == self._strip_release_words(now)

    def explain_an_edit_to(self, old: Deployed, new: Resource) -> bool:
        """Say whether the new release name explains at least one edit between an object's old and new inputs."""
        return any(map(self.explain, find_edits(old.inputs, new.inputs)))

    def pairs(
        self, comparison: Comparison, olds: Sequence[Deployed], news: Sequence[Resource]
    ) -> Iterator[tuple[Deployed, Resource]]:
        """Yield each old object with the new one that is the same, in the same place, but for the release's name.

        Annotations may differ too, as they often hold checksums. An object that is not guarded may differ in anything
        but its type, name and place.
        """
        by_name = {
            (normalise_type(new.type), self._strip_release_words(new.physical_name.text or "")): new for new in news
        }
        for old in olds:
            old_name = old.stored(*old.kind.name_path).text or ""
            new = by_name.pop((normalise_type(old.type), self._strip_release_words(old_name)), None)
            if (
                new
                and comparison.is_in_the_same_place(old, new)
                and comparison.differs_only_in(old, new, self._make_change_filter(old))
            ):
                yield old, new

    def _make_change_filter(self, old: Deployed) -> Callable[[Change], bool]:
        """Return a test of whether a change to this object is to be expected under a new release name.

        Every change passes if the object is not guarded. Otherwise it has to be in annotations, or explained by the
        name.
        """
        # A chart often makes up a new password or certificate for a new release.
        return lambda change: not old.guarded or "annotations" in change.path or self.explain(change)

    def _strip_release_words(self, text: str) -> tuple[str, ...]:
        """Return the words of a text, less those of the old and the new release name."""
        return tuple(word for word in _split_words(text) if word not in self._words)
