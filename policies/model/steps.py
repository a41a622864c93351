"""The engine's own plan, as a preview prints it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .path import Path
from .prior import Deployed, PriorState
from .resource import Resource
from .stack import StackSnapshot


class EngineStep(NamedTuple):
    op: str
    urn: str
    old: Deployed | None
    new: Resource | None
    uses: Mapping[str, tuple[str, ...]]
    """top-level property -> the URNs whose outputs it takes now"""
    reasons: tuple[str, ...]
    """The top-level properties that replace it."""
    replacing_paths: tuple[Path, ...]
    changed: tuple[str, ...]
    """The top-level properties that differ."""
    changed_paths: tuple[Path, ...]
    """The same, as exactly as the provider tells them."""
    is_deleted_first: bool | None
    is_import: bool


class EnginePlan(NamedTuple):
    prior: PriorState
    """As much of it as the preview shows."""
    program: Mapping[str, Resource]
    """By URN, in the order of their steps."""
    stack: StackSnapshot
    steps: Sequence[EngineStep]
    """All but those that leave a resource as it is."""
    shows_unchanged: bool
    is_whole: bool
    """The preview did not fail."""
    unrendered: frozenset[tuple[str, str]]
    """The type and the name of each chart that warned that it could not be rendered."""
