"""The engine's own plan, as a preview prints it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .path import Path
from .prior import Deployed, PriorState
from .resource import Resource
from .stack import StackSnapshot


class EngineStep(NamedTuple):
    """One step that the engine plans for a resource, such as an update, a replacement or a deletion."""

    op: str
    """The engine's name for the operation."""
    urn: str
    old: Deployed | None
    new: Resource | None
    uses: Mapping[str, tuple[str, ...]]
    """For each top-level property, the URNs of the resources whose outputs it takes now."""
    reasons: tuple[str, ...]
    """The top-level properties that replace the resource."""
    replacing_paths: tuple[Path, ...]
    changed: tuple[str, ...]
    """The top-level properties that differ."""
    changed_paths: tuple[Path, ...]
    """The paths that differ, as exactly as the provider tells them."""
    is_deleted_first: bool | None
    is_import: bool


class EnginePlan(NamedTuple):
    """A preview as the engine printed it: its steps, and the state and the program that they show."""

    prior: PriorState
    """As much of the prior state as the preview shows."""
    program: Mapping[str, Resource]
    """The declared resources by URN, in the order of their steps."""
    stack: StackSnapshot
    steps: Sequence[EngineStep]
    """Every step, except those that leave a resource as it is."""
    shows_unchanged: bool
    """The preview lists unchanged resources too, as with --show-sames."""
    is_whole: bool
    """The preview did not fail."""
    unrendered: frozenset[tuple[str, str]]
    """The type and the name of each chart that warned that it could not be rendered."""
