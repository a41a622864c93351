"""What else goes when a deployed resource is replaced or deleted."""

from ..facts.gcp_fields import replacing_fields
from ..facts.kinds import KUBERNETES_PROVIDER, RELEASE, SERVICE
from ..facts.version import NEWEST
from ..model.kubeconfig import CONNECTION_SETTINGS
from ..model.prior import Deployed, PriorState


def lost_with(prior: PriorState, root: Deployed, deleted_first: bool) -> dict[str, Deployed]:
    """Everything that goes down with `root`, by URN, nearest first."""
    lost = {root.urn: root}
    queue = [root]
    for resource in queue:
        following = list(prior.contents.get(resource.urn, ()))
        if deleted_first:
            users = prior.users.get(resource.urn, ())
            following += [user for user, field in users if _replaced_when_unknown(prior, user, field)]
        for one in following:
            if one.urn not in lost:
                lost[one.urn] = one
                queue.append(one)
    del lost[root.urn]
    return lost


def _replaced_when_unknown(prior: PriorState, resource: Deployed, field: str) -> bool:
    """Before it deletes something first, the engine asks about each user with the whole top-level property unknown."""
    if resource.kind.table:
        known = replacing_fields(resource.kind, NEWEST).get(field)
        return known is not None and known.change == "replace"
    if resource.kind is KUBERNETES_PROVIDER:
        if resource.inputs["clusterIdentifier"].absent:
            return field in CONNECTION_SETTINGS
        return field == "clusterIdentifier"
    if resource.kind is RELEASE:
        return field in ("name", "namespace")
    paths = resource.kind.replaced_by
    if flag := resource.kind.mutable_flag:
        provider = prior.resources.get(resource.provider)
        if provider is None or provider.inputs[flag].off or resource.inputs["immutable"].flag:
            paths += resource.kind.data_paths
    if resource.kind is SERVICE and resource.inputs["spec"]["clusterIP"].absent:
        paths = ()
    return field == "metadata" or any(path[0] == field for path in paths)
