"""Works out as whom to ask a cluster. A kubeconfig in the state is never used: it may be stale, and runs commands."""

from collections.abc import Iterable

from ...model.cluster import Connection, connection_of
from ...model.kubeconfig import active_cluster, is_path
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from ..context import PlanContext
from ..reach.effects import Fate


def connect_as_provider(context: PlanContext, urn: str, is_moved: bool) -> Connection | None:
    """Return a connection to the cluster on which the provider with this URN deletes, or None if there is none.

    It tries the provider as the program declares it, the deployed settings unless they hold a kubeconfig's text or
    cannot be read, another provider for the same cluster, and then the user's own kubeconfig. `is_moved` says that the
    run replaces the provider with one for another cluster. The declared provider is then passed over. A declared
    provider whose settings cannot be read yet gives a connection that awaits it, and the last two ways are marked as
    substitutes.
    """
    if not is_moved and (provider := find_declared_provider(context, urn)):
        return connection_of(provider.inputs) or Connection(awaited_provider=provider.urn)
    if (deployed := context.prior.resources.get(urn)) is None:
        return None
    # The engine deletes with the settings in the state.
    settings = deployed.inputs
    if (settings["kubeconfig"].empty or is_path(settings)) and (connection := connection_of(settings)):
        return connection
    twins = (one for one in context.progress.providers.values() if _is_on_one_cluster(one.inputs, settings))
    if twin := next(twins, None):
        return (connection_of(twin.inputs) or Connection(awaited_provider=twin.urn))._replace(is_a_substitute=True)
    host = _read_server_host(settings)
    return Connection(own_context_for=(host,), is_a_substitute=True) if host else None


def connect_to_a_cluster(context: PlanContext, cluster: Deployed, providers: Iterable[Deployed]) -> Connection:
    """Return a connection to a GKE cluster through one of these providers, or else the user's own kubeconfig.

    It uses the first that the program declares for the same cluster with readable settings. If those that it declares
    cannot be read yet, the connection uses the user's kubeconfig and awaits the first of them. The user's context is
    matched by the cluster's endpoints or, with none, by the name that gcloud gives it.
    """
    candidates = (find_declared_provider(context, provider.urn) for provider in providers)
    declared = [provider for provider in candidates if provider]
    for provider in declared:
        if connection := connection_of(provider.inputs):
            return connection
    outputs = cluster.outputs
    endpoints = (
        outputs["endpoint"],
        outputs["privateClusterConfig"]["privateEndpoint"],
        outputs["controlPlaneEndpointsConfig"]["dnsEndpointConfig"]["endpoint"],
    )
    hosts = tuple(endpoint.text for endpoint in endpoints if endpoint.text) or (name_gcloud_context(cluster),)
    return Connection(own_context_for=hosts, awaited_provider=declared[0].urn if declared else "")


def name_gcloud_context(cluster: Deployed) -> str:
    """Return the name that `gcloud container clusters get-credentials` gives the cluster's context."""
    return "_".join(["gke", *cluster.id.split("/")[1::2]])


def find_declared_provider(context: PlanContext, urn: str) -> Resource | None:
    """Return the program's provider for the deployed provider with this URN.

    Return None if it has not registered, has left the program, or is replaced by one that is not certain to reach the
    same cluster.
    """
    progress, deployed = context.progress, context.prior.resources.get(urn)
    has_moved = deployed in progress.lost_by and (deployed, Fate.RENEWED, True) not in progress.followed
    return None if has_moved else progress.providers.get(urn)


def _is_on_one_cluster(first: Value, second: Value) -> bool:
    """Say whether two providers' settings reach the same cluster, by `clusterIdentifier` or else by server."""
    identifiers = [settings["clusterIdentifier"].text for settings in (first, second)]
    if all(identifiers):
        return identifiers[0] == identifiers[1]
    return bool(_read_server_host(first)) and _read_server_host(first) == _read_server_host(second)


def _read_server_host(settings: Value) -> str:
    """Return the server that a provider's kubeconfig selects, without `https://`, or "" if that is not known."""
    return str((active_cluster(settings) or {}).get("server", "")).removeprefix("https://")
