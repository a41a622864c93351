"""Before the engine deletes a resource first, it asks each dependant's provider one question, answered here."""

from ...facts.engine import CASCADE_READS_OPTIONS
from ...facts.kinds import SECRET
from ...facts.version import Version
from ...model.path import covers, valid_paths
from ...model.prior import Deployed
from ...model.value import Value
from ..diff import choose_diff


def is_replaced_when_unknown(resource: Deployed, field: str, provider: Deployed | None, cli: Version) -> bool | None:
    """Say whether the resource would be replaced if this whole top-level property were unknown.

    That decides whether a delete-first chain takes the resource. The answer allows for its deployed ignoreChanges and
    replaceOnChanges, and is None when the pack cannot tell. A component is never replaced, nor is a Secret for an input
    that it lacks. ignoreChanges counts only from CLI 3.163, and only if it covers the whole property. A
    replaceOnChanges of only a part of the property gives None, unless the provider replaces the resource anyway.
    """
    if resource.is_component:
        return False
    if resource.kind is SECRET and resource.inputs[field].absent:
        return False  # The provider has folded stringData into data, so the engine finds no such input.
    if cli >= CASCADE_READS_OPTIONS and any(covers(path, (field,)) for path in valid_paths(resource.ignore_changes)):
        return False
    replaced = choose_diff(resource.kind).replaced_when_unknown(
        resource, field, provider.inputs if provider else Value()
    )
    watched = [path for path in valid_paths(resource.replace_on_changes) if covers(path[:1], (field,))]
    if replaced or not watched:
        return replaced
    return True if any(len(path) == 1 for path in watched) else None
