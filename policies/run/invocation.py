"""What the engine says about this run."""

import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


class Invocation(NamedTuple):
    organization: str = ""
    project: str = ""
    stack: str = ""
    preview: bool = False
    tags: Mapping[str, str] = MappingProxyType({})
    recent_engine: bool = False


def from_environment() -> Invocation:
    """Every CLI sets these. `pulumi policy analyze` does not, and so counts as the end of an update."""
    organization, project, stack, dry_run = (
        os.environ.get(f"PULUMI_{name}", "") for name in ("ORGANIZATION", "PROJECT", "STACK", "DRY_RUN")
    )
    return Invocation(organization, project, stack, preview=dry_run == "true")
