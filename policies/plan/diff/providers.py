"""What makes pulumi-kubernetes decide that it has been moved to another cluster (read in 4.32.0)."""

from collections.abc import Iterator

from ...model.change import Change
from ...model.kubeconfig import CONNECTION_SETTINGS, active_cluster, is_path
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from .base import CompleteDiff
from .edits import find_edits


class ClusterProviderDiff(CompleteDiff):
    def own_changes(self, resource: Resource, old: Value, live: Value) -> Iterator[Change]:
        return _moves(resource, old)

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        has_identifier = not old.inputs["clusterIdentifier"].absent
        moving = ("clusterIdentifier",) if has_identifier else (*CONNECTION_SETTINGS, "renderYamlToDirectory")
        return field in moving or super().replaced_when_unknown(old, field, settings)


def _moves(provider: Resource, old: Value) -> Iterator[Change]:
    new = provider.inputs
    before, after = old["clusterIdentifier"], new["clusterIdentifier"]
    if not before.absent and not after.absent and provider.provider_version >= (4, 16, 0):
        yield from find_edits(before, after)
        return
    directories = old["renderYamlToDirectory"], new["renderYamlToDirectory"]
    if not all(directory.empty for directory in directories):
        yield from find_edits(*directories)

    settings = [(old[name], new[name]) for name in CONNECTION_SETTINGS]
    edited = [_whole(before, after) for before, after in settings if any(find_edits(before, after))]
    if not edited:
        return
    if unreadable := [change for change in edited if not (change.old.fully_known and change.new.fully_known)]:
        yield from (change._replace(certain=False) for change in unreadable)
        return
    old_cluster, new_cluster = active_cluster(old), active_cluster(new)
    if old_cluster is not None and new_cluster is not None:
        yield from edited if old_cluster != new_cluster else ()
    elif all(cluster is not None or is_path(side) for side, cluster in ((old, old_cluster), (new, new_cluster))):
        yield from (change._replace(certain=False) for change in edited)


def _whole(old: Value, new: Value) -> Change:
    """A kubeconfig holds credentials, whether or not it is marked as a secret."""
    hide = new.path == ("kubeconfig",)
    before, after = (Value(side.plain(), side.path, side.holds_secret or hide) for side in (old, new))
    return Change(before, after)
