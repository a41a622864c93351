"""The engine's own plan, as a preview prints it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from .path import Path
from .prior import Deployed
from .resource import Resource

Upgrades = Literal["rendered", "rendered ahead", "not rendered", "told already"]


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
    is_deleted_first: bool | None
    is_import: bool
