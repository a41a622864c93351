"""What a preview that passed leaves for its update. It has URNs, the names of fields and digests, but no value."""

from collections.abc import Collection, Mapping
from typing import NamedTuple


class UnrenderedCharts(NamedTuple):
    """The charts that a preview could not render, which the update has to settle before it deletes anything."""

    at_risk: Mapping[str, Collection[str]] = {}
    """For each chart's URN, the URNs of the guarded resources that it may drop."""
    shown: Collection[str] = ()
    """The URNs of the other charts' objects."""


class Receipt(NamedTuple):
    """What a preview that passed leaves for its update, so that the update may need no preview of its own."""

    conditions: Mapping[str, str]
    """What the update has to share with the preview -> a digest of it."""
    is_complete: bool = False
    """The preview saw every guarded resource stay, so that an update with the same inputs needs no other."""
    salt: str = ""
    """The salt of the inputs' digests."""
    digests: Mapping[str, Mapping[str, str]] = {}
    """For the URN of each resource that was not in question, a digest of each input that is not as deployed."""
    unrendered: UnrenderedCharts = UnrenderedCharts()
