"""pulumi-gcp: Google's planner, and what Pulumi's bridge makes of its answer."""

from collections.abc import Iterable

from ...facts.gcp_fields import replacing_fields
from ...facts.version import parse_version
from ...model.change import Change
from ...model.prior import Deployed
from ...model.resource import Options, Resource, was_defaulted
from ...model.value import Value
from .base import Diff
from .edits import edits
from .gcp_planner import gcp_changes


class GcpDiff(Diff):
    def changes(self, resource: Resource, old: Value, live: Value) -> list[Change]:
        kind = resource.kind
        of_the_record = super().changes(resource, old, live) if kind.replaced_by or kind.data_paths else []
        return of_the_record + (_of_the_table(resource, old, live) if kind.table else [])

    def unjudged_edits(self, resource: Resource, old: Value) -> Iterable[Change]:
        return () if resource.kind.table else super().unjudged_edits(resource, old)

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        by_the_record = super().replaced_when_unknown(old, field, settings)
        if by_the_record or not old.kind.table:
            return by_the_record
        known = replacing_fields(old.kind, parse_version(settings["version"].text)).get(field)
        if known and known.change == "one-way" and known.type == "bool":
            return old.stored(field).flag is True
        return known is not None and known.change == "replace"


def _of_the_table(resource: Resource, old_inputs: Value, state: Value) -> list[Change]:
    changes = [change for change in gcp_changes(resource, state) if _counts(change, resource, old_inputs)]
    if not changes:
        return []
    unedited = Resource(resource.type, resource.urn, lambda: old_inputs, Options(), resource.provider)
    rewritten = {change.path for change in gcp_changes(unedited, state) if change.certain}
    # A wildcard brings back the old input, which helps unless GKE had already rewritten that.
    return [
        change._replace(drifted=change.path in rewritten)
        for change in changes
        if change.path in rewritten or not resource.options.ignore_changes.covers_edit(change.path)
    ]


def _counts(change: Change, resource: Resource, old_inputs: Value) -> bool:
    name_field = resource.kind.name_field
    if change.path == (name_field,) and resource.name_was_defaulted:
        # The provider keeps a name that it generated.
        return not was_defaulted(old_inputs, name_field)
    if not change.certain and change.new.fully_known and not any(edits(old_inputs.at(change.path), change.new)):
        return False  # Only the output is encrypted, and the input is as it was.
    return not resource.options.ignore_changes.covers_rewrite(change.path)
