"""A stand-in for pulumi-gcp and GKE. Its Diff is the real planner's.

Its outputs are shaped like a deployment that Pulumi recorded with pulumi-gcp 7.2.1.
"""

import base64
import os
from collections.abc import Sequence

from ..fake_gke import DEFAULT_SCOPES
from ..terraform.resources import TOKENS
from ..wire import UNKNOWN, Json, laid_over
from .cloud import Cloud
from .planner import Planner
from .plugin import RefusedError, StandIn, Urn, Verdict, refuse

ENDPOINT_VARIABLE = "STAND_IN_ENDPOINT"
_KINDS = {token: kind for kind, token in TOKENS.items()}
_DEFAULTS: dict[str, Json] = {
    "Cluster": {"deletionProtection": True, "enableKubernetesAlpha": False, "network": "default"},
    "SqlInstance": {"deletionProtection": True},
    "Bucket": {"forceDestroy": False, "storageClass": "STANDARD"},
    "Disk": {"type": "pd-standard"},
}
_NAME_FIELDS = {
    "Account": "accountId",
    "Project": "projectId",
    "AlloyDbCluster": "clusterId",
    "BigQueryDataset": "datasetId",
    "BigQueryTable": "tableId",
    "MemorystoreInstance": "instanceId",
    "Secret": "secretId",
    "RegionalSecret": "secretId",
    "Repository": "repositoryId",
}
# The bridge cannot generate these ids, so it never asks to delete first for them. pulumi-gcp does, for a table.
_NEVER_GENERATED = ("clusterId", "datasetId", "tableId", "instanceId", "secretId", "repositoryId")
_NODE_CONFIG = {
    "diskSizeGb": 100,
    "imageType": "COS_CONTAINERD",
    "machineType": "e2-medium",
    "metadata": {"disable-legacy-endpoints": "true"},
    "oauthScopes": DEFAULT_SCOPES,
    "preemptible": False,
    "reservationAffinity": None,
    "serviceAccount": "default",
    "shieldedInstanceConfig": {"enableIntegrityMonitoring": True, "enableSecureBoot": False},
    "spot": False,
}
_CLUSTER_OUTPUTS = {
    "endpoint": os.environ.get(ENDPOINT_VARIABLE, "192.0.2.1"),
    "masterAuth": {"clusterCaCertificate": base64.b64encode(b"stand-in").decode()},
    "defaultMaxPodsPerNode": 110,
    "description": "",
    "initialNodeCount": 0,
    "ipAllocationPolicy": {"clusterIpv4CidrBlock": "10.28.0.0/14", "stackType": "IPV4"},
}
_SQL_OUTPUTS = {"region": "us-central1", "settings": {"diskAutoresize": True, "diskSize": 10, "diskType": "PD_SSD"}}


class Gcp(StandIn):
    def __init__(self) -> None:
        super().__init__()
        self._cloud = Cloud()
        self._planner = Planner()

    def check(self, urn: Urn, old: Json, new: Json, suffix: str) -> Json:
        defaults = dict(_DEFAULTS.get(_kind(urn), {}))
        if urn.type in _KINDS and (name := _name_field(urn)) not in _NEVER_GENERATED:
            defaults[name] = old.get(name) or f"{urn.name}-{suffix[:7]}"  # The bridge keeps any name that it had.
        return defaults | new | {"__defaults": sorted(defaults.keys() - new.keys())}

    def diff(self, urn: Urn, old: Json, state: Json, new: Json, ignored: Sequence[str]) -> Verdict:
        if urn.type not in _KINDS:
            return Verdict()
        replaces = self._planner.replaces(_kind(urn), old, state, new, ignored)
        is_named = _name_field(urn) not in (*_NEVER_GENERATED, *new["__defaults"])
        has_display_name = _kind(urn) == "Project" and "name" in new  # The bridge can generate that too.
        return Verdict(replaces, delete_first=is_named or has_display_name or _kind(urn) == "BigQueryTable")

    def write(self, urn: Urn, inputs: Json, state: Json | None, preview: bool) -> tuple[str, Json]:
        outputs = laid_over({"project": self.settings.get("project")}, inputs)
        if preview:
            return "", laid_over(state, outputs) if state else outputs | {"id": UNKNOWN}
        identifier = state["id"] if state else self._identify(urn, outputs)
        if state is None and self._cloud.get(identifier):
            refuse(f"resource - {identifier} - already exists")
        outputs = laid_over(state, outputs) | {"id": identifier, "selfLink": identifier}
        if _kind(urn) == "NodePool":
            outputs = _pool(outputs)
        elif _kind(urn) == "Cluster":
            outputs = _cluster(outputs)
        elif _kind(urn) == "Bucket":
            outputs["location"] = outputs.get("location", "US").upper()
        elif _kind(urn) == "SqlInstance":
            outputs = laid_over(_SQL_OUTPUTS, outputs)
        elif _kind(urn) == "Account":
            outputs.setdefault("email", f"{outputs['accountId']}@{outputs['project']}.iam.gserviceaccount.com")
        self._cloud.put(identifier, outputs)
        return identifier, outputs

    def _identify(self, urn: Urn, outputs: Json) -> str:
        name, project = outputs.get(_name_field(urn), urn.name), f"projects/{outputs['project']}"
        if _kind(urn) == "Cluster":
            return f"{project}/locations/{outputs['location']}/clusters/{name}"
        if _kind(urn) in ("AlloyDbCluster", "MemorystoreInstance", "RegionalSecret", "Repository"):
            return f"{project}/locations/{outputs.get('location')}/{_kind(urn).lower()}s/{name}"
        if _kind(urn) != "NodePool":
            return f"{project}/global/{(_kind(urn) or urn.kind).lower()}s/{name}"
        if "/" not in outputs["cluster"] and not outputs.get("location"):
            refuse("Unable to determine location: region/zone not configured in resource/provider config")
        for cluster in self._cloud.identifiers(project):
            if f"/{cluster}".endswith((f"/clusters/{outputs['cluster']}", f"/{outputs['cluster']}")):
                return f"{cluster}/nodePools/{name}"
        refuse(f"cluster {outputs['cluster']} not found in {project}")
        return f"{project}/nowhere/nodePools/{name}"

    def read(self, urn: Urn, identifier: str, state: Json) -> Json | None:
        outputs: Json | None = self._cloud.get(identifier)
        if outputs and "nodePools" in outputs:  # A cluster lists every pool that it has.
            pools = map(self._cloud.get, self._cloud.identifiers(f"{identifier}/nodePools/"))
            outputs["nodePools"] += [{"name": pool["name"], "nodeConfig": pool["nodeConfig"]} for pool in pools]
        return outputs

    def delete(self, urn: Urn, identifier: str, state: Json) -> None:
        if state.get("deletionProtection"):
            noun = "cluster" if "/clusters/" in identifier else "it"
            raise RefusedError(f"cannot destroy {noun} because deletion_protection is set to true")
        for gone in (*self._cloud.identifiers(f"{identifier}/nodePools/"), identifier):
            self._cloud.remove(gone)


def _kind(urn: Urn) -> str:
    """Empty for a type that the planner is not asked about."""
    return _KINDS.get(urn.type, "")


def _name_field(urn: Urn) -> str:
    return _NAME_FIELDS.get(_kind(urn), "name")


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
