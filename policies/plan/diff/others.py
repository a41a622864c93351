"""The families whose comparison is short: google-native, pulumi-random and Helm Releases."""

from collections.abc import Iterable, Iterator

from ...model.change import Change
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from .base import CompleteDiff, Diff
from .edits import find_edits


class NativeDiff(Diff):
    """google-native replaces a resource for any input that is part of its address."""

    def compare(self, resource: Resource, old: Value, live: Value, new: Value) -> Iterable[Change]:
        """A part of an address that is left out is the provider's, which may be the same."""
        return () if old.absent or new.absent else find_edits(old, new)


class RandomDiff(CompleteDiff):
    """A random value cannot be updated, so any edit makes a new one."""

    def changes(self, resource: Resource, old: Value, live: Value) -> list[Change]:
        ignored = resource.options.ignore_changes
        return [edit for edit in find_edits(old, resource.inputs) if not ignored.covers_edit(edit.path)]

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        return True


_ADDRESS = ("name", "namespace")


class ReleaseDiff(CompleteDiff):
    """Only another name or namespace replaces a Release."""

    def own_changes(self, resource: Resource, old: Value, live: Value) -> Iterator[Change]:
        for field in _ADDRESS:
            was, new = live[field] if old[field].empty else old[field], resource.inputs[field]
            before = was.text or ("default" if field == "namespace" and was.empty else None)
            if was.unknown or new.unknown:
                yield Change(was, new, certain=False)
            elif before and new.text and before != new.text:
                yield Change(was, new)

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        return field in _ADDRESS or super().replaced_when_unknown(old, field, settings)
