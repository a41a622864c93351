"""Which differences replace a resource. Each family has its own way of comparing, which is chosen here."""

from ...facts import families
from ...facts.kinds import Kind
from ...model.change import Change
from ...model.resource import Resource
from ...model.value import Value
from .base import CompleteDiff, Diff
from .gcp import GcpDiff
from .objects import ObjectDiff
from .others import NativeDiff, RandomDiff, ReleaseDiff
from .providers import ClusterProviderDiff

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


def choose_diff(kind: Kind) -> Diff:
    """Return the Diff that compares inputs as the provider of this kind does."""
    return _DIFFS[kind.family]


def find_possible_replacements(resource: Resource, old_inputs: Value, old_outputs: Value) -> list[Change]:
    """Return the changes that force a resource's replacement or may, less what `ignoreChanges` covers."""
    return choose_diff(resource.kind).changes(resource, old_inputs, old_outputs)


def find_certain_replacements(resource: Resource, old_inputs: Value, old_outputs: Value) -> list[Change]:
    """Return the changes that are certain to force a resource's replacement, less what `ignoreChanges` covers."""
    return [change for change in find_possible_replacements(resource, old_inputs, old_outputs) if change.certain]
