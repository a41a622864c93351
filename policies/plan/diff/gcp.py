"""pulumi-gcp: Google's planner, and what Pulumi's bridge makes of its answer."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...facts.gcp_fields import known_fields, load_table, replacing_fields
from ...facts.version import parse_version
from ...model.change import Change
from ...model.prior import Deployed
from ...model.resource import Options, Resource, was_defaulted
from ...model.value import Value
from .base import Diff
from .edits import find_edits, is_unedited
from .gcp_planner import find_gcp_replacements
from .gcp_stores import has_exception


class GcpDiff(Diff):
    """The Diff of pulumi-gcp, which answers from a type's record and from its table of fields, if it has one."""

    def changes(self, resource: Resource, old: Value, live: Value) -> list[Change]:
        """Return the replacing changes at the record's paths, and then those that the table of fields gives.

        Uncertain changes are included. What `ignoreChanges` covers is left out, except drift that only a wildcard
        covers. A type with no table has only the record's.
        """
        kind = resource.kind
        of_the_record = super().changes(resource, old, live) if kind.replaced_by or kind.data_paths else []
        if not kind.table:
            return of_the_record
        return of_the_record + _find_replacements_by_table(resource, old, live)

    def unjudged_edits(self, resource: Resource, old: Value) -> Iterable[Change]:
        """Return the edits to fields that the type's table lacks, less what `ignoreChanges` covers.

        For a type with no table, return every edit.
        """
        if not resource.kind.table:
            return super().unjudged_edits(resource, old)
        if is_unedited(old, resource.inputs):
            return ()  # Most are unedited, and need no tree of every field.
        found = _find_edits_outside_the_table(known_fields(resource.kind), old, resource.inputs)
        return (edit for edit in found if not resource.options.ignore_changes.covers_edit(edit.path))

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        """Say whether an unknown top-level property replaces the resource, by its record or else by its table.

        Return None if the table lacks the property, if `has_exception` holds for it, or if it is a data store's set of
        blocks. A one-way switch, list or number replaces only if its deployed value is neither empty nor off, and gives
        None if that is unknown. Any other property replaces only if the table marks the property itself as replacing.
        """
        has_a_record = old.kind.replaced_by or old.kind.data_paths
        by_the_record = super().replaced_when_unknown(old, field, settings) if has_a_record else None
        if by_the_record or not old.kind.table or field not in load_table(old.kind.table):
            return by_the_record
        known = replacing_fields(old.kind, parse_version(settings["version"].text)).get(field)
        if has_exception(old.kind.table, field) or (old.kind.store and known and known.type == "blockset"):
            return None
        if known and known.change == "one-way" and known.type in ("bool", "list", "number"):
            deployed = old.stored(field)
            if deployed.unknown:
                return None
            return not (deployed.empty or deployed.off)
        return known is not None and known.change == "replace"


def _find_edits_outside_the_table(known: dict[str, Any], old: Value, new: Value) -> Iterator[Change]:
    """Yield the edits, at any depth, to fields that the tree `known` lacks. Pulumi's own `__` keys are skipped.

    A field that `known` maps to None is not looked into, and lists of blocks are paired by index.
    """
    had, asked = old.raw_map, new.raw_map
    for name in sorted(name for name in had.keys() | asked.keys() if had.get(name) != asked.get(name)):
        if name not in known:
            if not name.startswith("__"):
                yield from find_edits(old[name], new[name])
        elif known[name] is not None:
            before, after = old[name], new[name]
            count = max(len(before.elements()), len(after.elements()))
            blocks = [(before[index], after[index]) for index in range(count)] if count else [(before, after)]
            for old_block, new_block in blocks:
                yield from _find_edits_outside_the_table(known[name], old_block, new_block)


def _find_replacements_by_table(resource: Resource, old_inputs: Value, state: Value) -> list[Change]:
    """Return the planner's replacing changes that Pulumi's bridge lets stand, each marked if it is drift.

    A change that `ignoreChanges` covers is dropped, unless only a wildcard covers it and the old inputs would certainly
    bring it about too. A change is drift if they would, or if it is certain and at an unedited input that is not empty.
    """
    changes = [
        change for change in find_gcp_replacements(resource, state) if _is_real_change(change, resource, old_inputs)
    ]
    if not changes:
        return []
    unedited = Resource(resource.type, resource.urn, lambda: old_inputs, Options(), resource.provider)
    rewritten = {change.path for change in find_gcp_replacements(unedited, state) if change.certain}
    # A wildcard brings back the old input, which helps unless GKE had already rewritten that.
    return [
        change._replace(drifted=change.path in rewritten or _is_input_unedited(change, old_inputs))
        for change in changes
        if change.path in rewritten or not resource.options.ignore_changes.covers_edit(change.path)
    ]


def _is_input_unedited(change: Change, old_inputs: Value) -> bool:
    """Say whether a change is certain, and at an input that is unedited and is not empty, false, zero or secret.

    An edit to another field can make the provider mind drift that it overlooked.
    """
    return change.certain and not change.new.empty and old_inputs.at(change.path).is_plainly(change.new)


def _is_real_change(change: Change, resource: Resource, old_inputs: Value) -> bool:
    """Say whether a change that the planner finds still stands under Pulumi.

    It does not if it is to a generated name that is kept, to an encrypted output whose input is as it was, or to a path
    at which `ignoreChanges` has the provider drop differences.
    """
    name_field = resource.kind.name_field
    if change.path == (name_field,) and resource.name_was_defaulted:
        # The provider keeps a name that it generated.
        return not was_defaulted(old_inputs, name_field)
    is_encrypted = not change.certain and change.new.fully_known and not change.old.fully_known
    if is_encrypted and not any(find_edits(old_inputs.at(change.path), change.new)):
        return False  # Only the output is encrypted, and the input is as it was.
    return not resource.options.ignore_changes.covers_rewrite(change.path)
