"""What a URN says of a resource."""

from ..facts.kinds import STACK_TYPE, Kind, kind_of
from .text import quote


def name_of(urn: str) -> str:
    """Return the logical name in a URN."""
    return urn.split("::", 3)[-1]


def stack_of(urn: str) -> tuple[str, str]:
    """Return the names of the project and the stack in a URN, in that order."""
    stack, project, *_ = [*urn.removeprefix("urn:pulumi:").split("::", 2), ""]
    return project, stack


def stack_urn_of(urn: str) -> str:
    """Return the URN of the stack that has this resource."""
    project, stack = stack_of(urn)
    return f"urn:pulumi:{stack}::{project}::{STACK_TYPE}::{project}-{stack}"


def lineage(urn: str) -> list[Kind]:
    """Return the kinds of the resource's ancestors, outermost first, and then its own."""
    return [kind_of(resource_type) for resource_type in _get_qualified_type(urn).split("$")]


def type_in(urn: str) -> str:
    """Return the resource's own type token, without its ancestors'. Empty if the text is no URN."""
    return _get_qualified_type(urn).rpartition("$")[2]


def ancestry(urn: str) -> str:
    """Return the types of the resource's ancestors, joined by `$` as in the URN. Empty for a child of the stack."""
    return _get_qualified_type(urn).rpartition("$")[0]


def _get_qualified_type(urn: str) -> str:
    """Return the part of a URN that has the ancestors' types and the resource's own. Empty if there is none."""
    parts = urn.split("::", 3)
    return parts[2] if len(parts) > 2 else ""


def is_beneath(urn: str, ancestor: str) -> bool:
    """Say whether the first resource can descend from the second. A URN has only the types of its ancestors."""
    return urn.startswith(ancestor.removesuffix(f"::{name_of(ancestor)}") + "$")


def label(urn: str) -> str:
    """Return the resource's noun and quoted logical name for a message, such as `node pool "workers"`."""
    return f"{lineage(urn)[-1].noun} {quote(name_of(urn))}"
