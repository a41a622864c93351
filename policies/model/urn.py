"""What a URN says of a resource."""

from ..facts.kinds import STACK_TYPE, Kind, kind_of
from .text import quote


def name_of(urn: str) -> str:
    return urn.split("::", 3)[-1]


def stack_of(urn: str) -> tuple[str, str]:
    """(project, stack)"""
    stack, project, *_ = [*urn.removeprefix("urn:pulumi:").split("::", 2), ""]
    return project, stack


def stack_urn_of(urn: str) -> str:
    """Return the URN of the stack that has this resource."""
    project, stack = stack_of(urn)
    return f"urn:pulumi:{stack}::{project}::{STACK_TYPE}::{project}-{stack}"


def lineage(urn: str) -> list[Kind]:
    """The kinds of the resource's ancestors, outermost first, and then its own."""
    types = [*urn.split("::", 3), "", ""][2]
    return [kind_of(resource_type) for resource_type in types.split("$")]


def type_in(urn: str) -> str:
    return [*urn.split("::", 3), "", ""][2].rpartition("$")[2]


def ancestry(urn: str) -> str:
    """The types of its ancestors, as the URN has them. Empty for a child of the stack."""
    return [*urn.split("::", 3), "", ""][2].rpartition("$")[0]


def is_beneath(urn: str, ancestor: str) -> bool:
    """Say whether the first resource can descend from the second. A URN has only the types of its ancestors."""
    return urn.startswith(ancestor.removesuffix(f"::{name_of(ancestor)}") + "$")


def label(urn: str) -> str:
    """`node pool "workers"`"""
    return f"{lineage(urn)[-1].noun} {quote(name_of(urn))}"
