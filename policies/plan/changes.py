"""Does going from this to that replace the resource on this provider version, and through which paths?"""

from ..facts.kinds import KUBERNETES_PROVIDER, RELEASE
from ..model.change import Change
from ..model.resource import Options, Resource
from ..model.value import Value
from .gcp_changes import gcp_changes
from .kubernetes_changes import object_changes, provider_changes, release_changes


def replacing_changes(resource: Resource, old_inputs: Value, old_outputs: Value) -> list[Change]:
    """The changes that force a replacement, less what `ignoreChanges` covers. Unknown values count as unchanged."""
    ignored = resource.options.ignore_changes
    if resource.kind.table:
        return _unignored_gcp_changes(resource, old_inputs, old_outputs)
    if resource.kind is KUBERNETES_PROVIDER:
        changes = provider_changes(resource, old_inputs)
    elif resource.kind is RELEASE:
        changes = release_changes(resource, old_inputs, old_outputs)
    elif resource.type.startswith("kubernetes:"):
        changes = object_changes(resource, old_inputs, old_outputs)
    else:
        return []
    return [change for change in changes if not ignored.covers_edit(change.path)]


def _unignored_gcp_changes(resource: Resource, old_inputs: Value, state: Value) -> list[Change]:
    ignored = resource.options.ignore_changes
    changes = [change for change in gcp_changes(resource, state) if not ignored.covers_rewrite(change.path)]
    if resource.name_was_defaulted and "name" in [key.text for key in old_inputs["__defaults"].elements()]:
        changes = [change for change in changes if change.path != ("name",)]  # The provider keeps a generated name.
    if any(ignored.covers_edit(change.path) for change in changes):
        # A wildcard brings back the old input, which helps unless GKE had already rewritten that.
        unedited = Resource(resource.type, resource.urn, lambda: old_inputs, Options(), resource.provider)
        rewritten = {change.path for change in gcp_changes(unedited, state)}
        changes = [change for change in changes if change.path in rewritten or not ignored.covers_edit(change.path)]
    return changes
