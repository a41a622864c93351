"""Does going from this to that replace the resource on this provider version, and through which paths?"""

from collections.abc import Iterator

from ...facts.kinds import KUBERNETES_PROVIDER
from ...model.change import Change
from ...model.resource import Options, Resource, was_defaulted
from ...model.value import Value
from .edits import edits
from .gcp import gcp_changes
from .objects import object_changes, release_changes
from .providers import provider_changes


def replacing_changes(resource: Resource, old_inputs: Value, old_outputs: Value) -> list[Change]:
    """The changes that are certain to force a replacement."""
    return [change for change in possible_changes(resource, old_inputs, old_outputs) if change.certain]


def possible_changes(resource: Resource, old_inputs: Value, old_outputs: Value) -> list[Change]:
    """The changes that force a replacement or may, less what `ignoreChanges` covers."""
    kind = resource.kind
    if kind.table:
        return _gcp_changes(resource, old_inputs, old_outputs)
    changes: Iterator[Change] = iter(())
    if kind is KUBERNETES_PROVIDER:
        changes = provider_changes(resource, old_inputs)
    elif kind.family == "release":
        changes = release_changes(resource, old_inputs, old_outputs)
    elif kind.family == "object":
        changes = object_changes(resource, old_inputs, old_outputs)
    elif kind.family == "native":
        changes = (edit for path in kind.replaced_by for edit in _moves(old_inputs.at(path), resource.inputs.at(path)))
    elif kind.family == "random":  # It cannot be updated, so any edit makes a new one.
        changes = edits(old_inputs, resource.inputs)
    return [change for change in changes if not resource.options.ignore_changes.covers_edit(change.path)]


def _moves(old: Value, new: Value) -> Iterator[Change]:
    """A part of an address that is left out is the provider's, which may be the same."""
    return iter(()) if old.absent or new.absent else edits(old, new)


def _gcp_changes(resource: Resource, old_inputs: Value, state: Value) -> list[Change]:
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
