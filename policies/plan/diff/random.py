"""pulumi-random, whose values cannot be updated, so that any edit makes a new one."""

from ...model.change import Change
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from .base import CompleteDiff
from .edits import edits


class RandomDiff(CompleteDiff):
    def changes(self, resource: Resource, old: Value, live: Value) -> list[Change]:
        ignored = resource.options.ignore_changes
        return [edit for edit in edits(old, resource.inputs) if not ignored.covers_edit(edit.path)]

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        return True
