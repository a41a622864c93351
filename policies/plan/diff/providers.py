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
    """The Diff of a Kubernetes provider resource, which is replaced when it is pointed at another cluster."""

    def own_changes(self, resource: Resource, old: Value, live: Value) -> Iterator[Change]:
        """Return the changes to the provider's settings that point it at another cluster, or may."""
        return _find_cluster_moves(resource, old)

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        """Say True if the unknown setting is one that picks the cluster, and otherwise answer from the type's record.

        A deployed clusterIdentifier is the only such setting. Without one, they are the connection settings and
        renderYamlToDirectory.
        """
        has_identifier = not old.inputs["clusterIdentifier"].absent
        moving = ("clusterIdentifier",) if has_identifier else (*CONNECTION_SETTINGS, "renderYamlToDirectory")
        return field in moving or super().replaced_when_unknown(old, field, settings)


def _find_cluster_moves(provider: Resource, old: Value) -> Iterator[Change]:
    """Yield the changes from the settings `old` that point a provider at another cluster or directory, or may.

    From 4.16, a clusterIdentifier on both sides decides alone. Otherwise an edit to renderYamlToDirectory counts, and
    so does each edit to kubeconfig, context or cluster if the active cluster's entry differs, as in its server or its
    certificate. If some of those edits are unknown, only they are yielded, as uncertain. A kubeconfig that is a path
    makes them all uncertain, and one that is no path and gives no active cluster moves nothing.
    """
    new = provider.inputs
    before, after = old["clusterIdentifier"], new["clusterIdentifier"]
    if not before.absent and not after.absent and provider.provider_version >= (4, 16, 0):
        yield from find_edits(before, after)
        return
    directories = old["renderYamlToDirectory"], new["renderYamlToDirectory"]
    if not all(directory.empty for directory in directories):
        yield from find_edits(*directories)

    settings = [(old[name], new[name]) for name in CONNECTION_SETTINGS]
    edited = [_make_setting_change(before, after) for before, after in settings if any(find_edits(before, after))]
    if not edited:
        return
    if unreadable := [change for change in edited if not (change.old.fully_known and change.new.fully_known)]:
        yield from (change._replace(certain=False) for change in unreadable)
        return
    old_cluster, new_cluster = active_cluster(old), active_cluster(new)
    if old_cluster is not None and new_cluster is not None:
        if old_cluster != new_cluster:
            yield from edited
    elif all(cluster is not None or is_path(side) for side, cluster in ((old, old_cluster), (new, new_cluster))):
        yield from (change._replace(certain=False) for change in edited)


def _make_setting_change(old: Value, new: Value) -> Change:
    """Return one change for a whole setting, which is secret if any part of it is.

    A kubeconfig is always made secret, as it holds credentials whether or not it is marked.
    """
    hide = new.path == ("kubeconfig",)
    before, after = (Value(side.plain(), side.path, side.holds_secret or hide) for side in (old, new))
    return Change(before, after)
