"""Which differences replace a resource. Each family has its own way of comparing, which is chosen here."""

from ...facts import families
from ...model.change import Change
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from .base import CompleteDiff, Diff
from .gcp import GcpDiff
from .native import NativeDiff
from .objects import ObjectDiff
from .providers import ClusterProviderDiff
from .random import RandomDiff
from .releases import ReleaseDiff

_DIFFS: dict[families.Family, Diff] = {
    families.GCP: GcpDiff(),
    families.NATIVE: NativeDiff(),
    families.OBJECT: ObjectDiff(),
    families.HELM: ReleaseDiff(),
    families.RENDERER: CompleteDiff(),
    families.PROVIDER: CompleteDiff(),
    families.CLUSTER_PROVIDER: ClusterProviderDiff(),
    families.RANDOM: RandomDiff(),
    families.FOREIGN: Diff(),
}


def possible_changes(resource: Resource, old_inputs: Value, old_outputs: Value) -> list[Change]:
    """The changes that force a replacement or may, less what `ignoreChanges` covers."""
    return _DIFFS[resource.kind.family].changes(resource, old_inputs, old_outputs)


def replacing_changes(resource: Resource, old_inputs: Value, old_outputs: Value) -> list[Change]:
    """The changes that are certain to force a replacement."""
    return [change for change in possible_changes(resource, old_inputs, old_outputs) if change.certain]


def unjudged_edits(resource: Resource, old_inputs: Value) -> list[Change]:
    """The edits of which the pack does not know whether they replace."""
    return list(_DIFFS[resource.kind.family].unjudged_edits(resource, old_inputs))


def provider_replaces_when_unknown(old: Deployed, field: str, settings: Value) -> bool | None:
    return _DIFFS[old.kind.family].replaced_when_unknown(old, field, settings)
