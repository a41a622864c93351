"""google-native, which replaces a resource for any input that is part of its address."""

from collections.abc import Iterable

from ...model.change import Change
from ...model.resource import Resource
from ...model.value import Value
from .base import Diff
from .edits import edits


class NativeDiff(Diff):
    def compare(self, resource: Resource, old: Value, live: Value, new: Value) -> Iterable[Change]:
        """A part of an address that is left out is the provider's, which may be the same."""
        return () if old.absent or new.absent else edits(old, new)
