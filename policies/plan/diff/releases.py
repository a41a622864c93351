"""A Helm Release, which only another name or namespace replaces."""

from collections.abc import Iterator

from ...model.change import Change
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from .base import CompleteDiff

_ADDRESS = ("name", "namespace")


class ReleaseDiff(CompleteDiff):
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
