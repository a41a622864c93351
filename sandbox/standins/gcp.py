"""A stand-in for pulumi-gcp and GKE, shaped like a deployment that Pulumi recorded with pulumi-gcp 7.2.1."""

import base64

from policies.facts.gcp_spellings import GKE_DEFAULT_SCOPES
from policies.facts.kinds import CLUSTER, NODE_POOL, Kind
from policies.model.resource import Resource
from policies.model.value import UNKNOWN, Value
from policies.plan.changes import replacing_changes
from policies.rules.pools.create_only import create_only_values

from ..wire import laid_over
from .cloud import Cloud
from .plugin import Json, RefusedError, StandIn

_CLUSTER_DEFAULTS = {"deletionProtection": True, "enableKubernetesAlpha": False, "network": "default"}
_NODE_CONFIG = {
    "diskSizeGb": 100,
    "imageType": "COS_CONTAINERD",
    "machineType": "e2-medium",
    "metadata": {"disable-legacy-endpoints": "true"},
    "oauthScopes": sorted(GKE_DEFAULT_SCOPES),
    "preemptible": False,
    "reservationAffinity": None,
    "serviceAccount": "default",
    "shieldedInstanceConfig": {"enableIntegrityMonitoring": True, "enableSecureBoot": False},
    "spot": False,
}
_CLUSTER_OUTPUTS = {
    "endpoint": "192.0.2.1",
    "masterAuth": {"clusterCaCertificate": base64.b64encode(b"stand-in").decode()},
    "defaultMaxPodsPerNode": 110,
    "description": "",
    "initialNodeCount": 0,
    "ipAllocationPolicy": {"clusterIpv4CidrBlock": "10.28.0.0/14", "stackType": "IPV4"},
}


class Gcp(StandIn):
    def __init__(self) -> None:
        super().__init__()
        self._cloud = Cloud()

    def check(self, resource: Resource, old: Json, new: Json, suffix: str) -> Json:
        defaults = dict(_CLUSTER_DEFAULTS) if resource.kind is CLUSTER else {}
        if resource.kind.table:
            defaults["name"] = old["name"] if "name" in old.get("__defaults", ()) else f"{resource.name}-{suffix[:7]}"
        return defaults | new | {"__defaults": sorted(defaults.keys() - new.keys())}

    def replaces(self, resource: Resource, old_inputs: Json, state: Json) -> list[str]:
        if not resource.kind.table:
            return []
        paths = [change.path for change in replacing_changes(resource, Value(old_inputs), Value(state))]
        return [str(path[0]) for path in (*paths, *(one.path for one in create_only_values(resource) if one.unknown))]

    def write(self, resource: Resource, inputs: Json, state: Json | None, preview: bool) -> tuple[str, Json]:
        outputs = laid_over({"project": self.settings.get("project")}, inputs)
        if preview:
            return "", laid_over(state, outputs) if state else outputs | {"id": UNKNOWN}
        identifier = state["id"] if state else self._identify(resource.kind, outputs)
        if state is None and self._cloud.get(identifier):
            raise RefusedError(f"resource - {identifier} - already exists")
        outputs = laid_over(state, outputs) | {"id": identifier, "selfLink": identifier}
        if resource.kind is NODE_POOL:
            outputs = _pool(outputs)
        elif resource.kind is CLUSTER:
            outputs = _cluster(outputs)
        elif "accountId" in outputs:
            outputs["email"] = f"{outputs['accountId']}@{outputs['project']}.iam.gserviceaccount.com"
        self._cloud.put(identifier, outputs)
        return identifier, outputs

    def _identify(self, kind: Kind, outputs: Json) -> str:
        name, project = outputs.get("name") or outputs["accountId"], f"projects/{outputs['project']}"
        if kind is CLUSTER:
            return f"{project}/locations/{outputs['location']}/clusters/{name}"
        if kind is not NODE_POOL:
            return f"{project}/global/{kind.noun}s/{name}"
        for cluster in self._cloud.identifiers(project):
            if f"/{cluster}".endswith((f"/clusters/{outputs['cluster']}", f"/{outputs['cluster']}")):
                return f"{cluster}/nodePools/{name}"
        raise RefusedError(f"cluster {outputs['cluster']} not found in {project}")

    def read(self, identifier: str, state: Json) -> Json | None:
        outputs: Json | None = self._cloud.get(identifier)
        if outputs and "nodePools" in outputs:  # A cluster lists every pool that it has.
            pools = map(self._cloud.get, self._cloud.identifiers(f"{identifier}/nodePools/"))
            outputs["nodePools"] += [{"name": pool["name"], "nodeConfig": pool["nodeConfig"]} for pool in pools]
        return outputs

    def delete(self, identifier: str, state: Json) -> None:
        if state.get("deletionProtection"):
            raise RefusedError("cannot destroy cluster because deletion_protection is set to true")
        for one in (*self._cloud.identifiers(f"{identifier}/nodePools/"), identifier):
            self._cloud.remove(one)


def _pool(asked: Json) -> Json:
    size = asked.get("nodeCount") or asked.get("initialNodeCount") or 0
    filled = {"nodeConfig": _NODE_CONFIG, "maxPodsPerNode": 110, "initialNodeCount": size, "nodeCount": size}
    pool: Json = laid_over(filled, asked)
    return pool


def _cluster(asked: Json) -> Json:
    cluster: Json = laid_over(_CLUSTER_OUTPUTS, asked)
    cluster["nodePools"] = [_pool(pool) for pool in cluster.get("nodePools", ())]
    if "/" not in cluster["network"]:
        cluster["network"] = f"projects/{cluster['project']}/global/networks/{cluster['network']}"
    if cluster.get("enableAutopilot"):
        cluster["nodeConfig"] = _NODE_CONFIG | {"reservationAffinity": {"consumeReservationType": "NO_RESERVATION"}}
    elif cluster.get("removeDefaultNodePool"):
        cluster["nodeConfig"] = None
    else:
        cluster["nodeConfig"] = laid_over(_NODE_CONFIG, cluster.get("nodeConfig"))
    return cluster
