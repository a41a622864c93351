"""The families whose comparison is short: google-native, pulumi-random and Helm Releases."""

from collections.abc import Iterable, Iterator

from ...model.change import Change
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from .base import CompleteDiff, Diff
from .edits import find_edits


class NativeDiff(Diff):
    """The Diff of google-native, which replaces a resource for any input that is part of its address."""

    def compare(self, resource: Resource, old: Value, live: Value, new: Value) -> Iterable[Change]:
        """Return the edits to a part of the address, or none if either side leaves that part out.

        A part that is left out is the provider's, which may be the same.
        """
        return () if old.absent or new.absent else find_edits(old, new)


class RandomDiff(CompleteDiff):
    """The Diff of pulumi-random. A random value cannot be updated, so any edit makes a new one."""

    def changes(self, resource: Resource, old: Value, live: Value) -> list[Change]:
        """Return every edit to the inputs, less what `ignoreChanges` covers.

        An unknown value gives an uncertain change. `live` is not used.
        """
        ignored = resource.options.ignore_changes
        return [edit for edit in find_edits(old, resource.inputs) if not ignored.covers_edit(edit.path)]

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        """Say True, as any unknown property replaces a random value."""
        return True


_ADDRESS = ("name", "namespace")


class ReleaseDiff(CompleteDiff):
    """The Diff of a Helm Release, which only another name or namespace replaces."""

    def own_changes(self, resource: Resource, old: Value, live: Value) -> Iterator[Change]:
        """Yield the changes to a Release's name and namespace. A change is uncertain if either side is unknown.

        The outputs supply what is unset or empty in the old inputs. A new input that is unset or empty is no change. An
        empty deployed namespace counts as `default`.
        """
        for field in _ADDRESS:
            was = live[field] if old[field].empty else old[field]
            new = resource.inputs[field]
            before = "default" if field == "namespace" and was.empty else was.text
            if was.unknown or new.unknown:
                yield Change(was, new, certain=False)
            elif before and new.text and before != new.text:
                yield Change(was, new)

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        """Say True for an unknown name or namespace, and otherwise answer as CompleteDiff does.

        That is False for a property in which the type's record lists no replacing path.
        """
        return field in _ADDRESS or super().replaced_when_unknown(old, field, settings)
