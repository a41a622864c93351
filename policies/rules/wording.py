"""Words that several rules share."""

from ..facts.kinds import CLUSTER
from ..model.gke import under_deletion_protection
from ..model.path import Path, format_path
from ..model.resource import Resource
from ..model.text import inert, listing

# Fixes that several rules share, so that their findings can be followed together.
DROP_INLINE_POOLS = "delete nodePools, which replaces nothing, and import each pool that exists as a NodePool."
USE_GENERATED_NAME = (
    'remove name. On a deployed pool, in the same update, add "name" to ignoreChanges '
    "and set deleteBeforeReplace: false, so that it stays as it is."
)


def ignoring(*paths: Path) -> str:
    """The words of a fix that ignores these paths."""
    quoted = (inert(repr(text) if '"' in text else f'"{text}"') for text in map(format_path, paths))
    return f"add {listing(quoted)} to ignoreChanges"


IGNORE_CLAIM_TEMPLATES = ignoring(("spec", "volumeClaimTemplates"))


def protection_warning(deleted_first: bool) -> str:
    """What `deletionProtection` does to a cluster's replacement, as a sentence to append."""
    if deleted_first:
        return " deletionProtection stops that halfway, after its node pools are deleted."
    return " deletionProtection stops that halfway, leaving two clusters."


def replaced(resource: Resource) -> str:
    """`replaces cluster "prod".`, with what really happens under `deletionProtection`."""
    protected = resource.kind is CLUSTER and under_deletion_protection(resource.inputs, resource.provider_version)
    return f"replaces {resource.label}.{protection_warning(resource.is_deleted_first) if protected else ''}"
