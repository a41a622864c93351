"""What the engine says about this run."""

import json
import os
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple


class Invocation(NamedTuple):
    organization: str = ""
    project: str = ""
    stack: str = ""
    preview: bool = False
    tags: Mapping[str, str] = MappingProxyType({})
    recent_engine: bool = False
    configures_cloud: bool = False
    """The stack's configuration has a key of GCP's or of Kubernetes'."""


def configures_cloud(keys: Iterable[str]) -> bool:
    return any(key.startswith(("gcp:", "kubernetes:")) for key in keys)


def from_environment() -> Invocation:
    """Every CLI sets these. `pulumi policy analyze` does not, and so counts as the end of an update."""
    organization, project, stack, dry_run = (
        os.environ.get(f"PULUMI_{name}", "") for name in ("ORGANIZATION", "PROJECT", "STACK", "DRY_RUN")
    )
    keys = json.loads(os.environ.get("PULUMI_CONFIG") or "{}")
    return Invocation(organization, project, stack, dry_run == "true", configures_cloud=configures_cloud(keys))
