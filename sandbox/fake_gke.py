"""A fake of the GKE API, enough for the real provider to create, read and delete clusters and pools.

The provider's verdicts on it are real. What it answers is not: `_fill_config`, `_new_pool` and `_new_cluster` hold
every assumption about GKE, and each rule's page says which it leans on.
"""

import json
import re
from datetime import datetime, timezone
from typing import Any

from .wire import Json

ZONE = "us-central1-a"
VERSION = "1.31.1-gke.1678000"
DEFAULT_SCOPES = [
    f"https://www.googleapis.com/auth/{scope}"
    for scope in (
        "devstorage.read_only",
        "logging.write",
        "monitoring",
        "service.management.readonly",
        "servicecontrol",
        "trace.append",
    )
]
_DONE = (200, {"name": "operation", "status": "DONE"})
_NOT_FOUND = (404, {"error": {"code": 404, "message": "not found"}})
_CLUSTERS = re.compile(r"/clusters(?:/([^/:]+)(/nodePools(?:/([^/:]+))?)?)?$")


def _fill_config(asked: Json) -> Json:
    config = {
        "machineType": "e2-medium",
        "diskSizeGb": 100,
        "diskType": "pd-balanced",
        "imageType": "COS_CONTAINERD",
        "serviceAccount": "default",
        "oauthScopes": DEFAULT_SCOPES,
        "shieldedInstanceConfig": {"enableIntegrityMonitoring": True},
        **{key: value for key, value in asked.items() if value not in (None, {}, [])},
    }
    config["metadata"] = {"disable-legacy-endpoints": "true", **config.get("metadata", {})}
    if re.search(r"-lssd$|^a3-", config["machineType"]) and "localNvmeSsdBlockConfig" not in config:
        config.setdefault("ephemeralStorageLocalSsdConfig", {"localSsdCount": 2})
    if config["machineType"].startswith("ct6e-"):
        config.setdefault("advancedMachineFeatures", {"threadsPerCore": "1"})
    return config


def _new_pool(asked: Json) -> Json:
    pool = {
        "maxPodsConstraint": {"maxPodsPerNode": "110"},
        "management": {"autoRepair": True, "autoUpgrade": True},
        "locations": [ZONE],
        **asked,
        "config": _fill_config(asked.get("config") or {}),
        "version": asked["version"] if "-gke." in asked.get("version", "") else VERSION,
        "status": "RUNNING",
        "size": asked.get("initialNodeCount", 0),
    }
    group = f"https://compute.invalid/projects/acme/zones/{ZONE}/instanceGroupManagers/{pool['name']}"
    pool["instanceGroupUrls"] = [group]
    if pool.get("placementPolicy", {}).get("policyName"):
        pool["placementPolicy"].pop("type", None)
    return pool


def _in_utc(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _in_utc(value) for key, value in node.items()}
    if isinstance(node, str) and re.fullmatch(r"\d{4}-.*T.*[+-]\d\d:\d\d", node):
        return datetime.fromisoformat(node).astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    return node


def _new_cluster(asked: Json) -> Json:
    default_pool = {"name": "default-pool", "config": asked.get("nodeConfig")}
    default_pool["initialNodeCount"] = asked.get("initialNodeCount", 0)
    if asked.get("autopilot", {}).get("enabled"):
        default_pool["config"] = {"reservationAffinity": {"consumeReservationType": "NO_RESERVATION"}}
    allocation = {"useIpAliases": True, "stackType": "IPV4", **asked.get("ipAllocationPolicy", {})}
    network = {
        **asked.get("networkConfig", {}),
        "network": f"projects/acme/global/networks/{asked.get('network', 'default').rpartition('/')[2]}",
        "subnetwork": "projects/acme/regions/us-central1/subnetworks/default",
    }
    if allocation["stackType"] == "IPV4_IPV6":
        network["enableL4ilbSubsetting"] = True
    if asked.get("autopilot", {}).get("enabled"):
        network["datapathProvider"] = "ADVANCED_DATAPATH"
    endpoints = asked.get("controlPlaneEndpointsConfig", {})
    if endpoints.get("ipEndpointsConfig", {}).get("enabled") is False:
        asked = asked | {"privateClusterConfig": {}}  # It has neither a public endpoint nor global access.
    return {
        "legacyAbac": {},
        "masterAuth": {},
        **asked,
        "location": "us-central1",
        "locations": [ZONE],
        "status": "RUNNING",
        "endpoint": "192.0.2.1",
        "currentMasterVersion": VERSION,
        "currentNodeVersion": VERSION,
        "networkConfig": network,
        "ipAllocationPolicy": allocation,
        "maintenancePolicy": _in_utc(asked.get("maintenancePolicy")),
        "nodePools": [_new_pool(pool) for pool in asked.get("nodePools") or [default_pool]],
    }


class FakeGke:
    """A responder for `loopback.serving`. Tests may edit `clusters` to play GKE's part.

    It records each update in `updates`, and applies none.
    """

    def __init__(self) -> None:
        self.clusters: dict[str, Json] = {}
        self.updates: list[Json] = []

    def pool(self, name: str) -> Json:
        return next(pool for pool in self._all_pools() if pool["name"] == name)

    def add_pool(self, cluster: str, asked: Json) -> None:
        self.clusters[cluster]["nodePools"].append(_new_pool(asked))

    def _all_pools(self) -> list[Json]:
        return [pool for cluster in self.clusters.values() for pool in cluster["nodePools"]]

    def __call__(self, method: str, target: str, body: bytes) -> tuple[int, Any]:
        path = target.partition("?")[0]
        if "/instanceGroupManagers" in path:
            return self._instance_groups(path.rpartition("/")[2])
        route = _CLUSTERS.search(path)
        if route is None:
            return _NOT_FOUND
        name, in_pools, pool_name = route.groups()
        if method == "PUT" and name in self.clusters:
            self.updates.append(json.loads(body))
            return _DONE
        if name is None and method == "POST":
            asked = json.loads(body)["cluster"]
            self.clusters[asked["name"]] = _new_cluster(asked)
            return _DONE
        if name not in self.clusters:
            return _NOT_FOUND
        if in_pools:
            return self._pools(method, name, pool_name, body)
        cluster = self.clusters[name]
        # A cluster reports its first pool's configuration as its own.
        first = cluster["nodePools"][0]["config"] if cluster["nodePools"] else None
        return (200, cluster | {"nodeConfig": first}) if method == "GET" else _NOT_FOUND

    def _pools(self, method: str, cluster: str, name: str | None, body: bytes) -> tuple[int, Any]:
        pools = self.clusters[cluster]["nodePools"]
        if name is None and method == "POST":
            self.add_pool(cluster, json.loads(body)["nodePool"])
            return _DONE
        if name is None:
            return 200, {"nodePools": pools}
        pool = next((pool for pool in pools if pool["name"] == name), None)
        if pool and method == "DELETE":
            pools.remove(pool)
            return _DONE
        return (200, pool) if pool and method == "GET" else _NOT_FOUND

    def _instance_groups(self, name: str) -> tuple[int, Any]:
        groups = {
            pool["name"]: {"name": pool["name"], "targetSize": pool["size"], "instanceGroup": url, "selfLink": url}
            for pool in self._all_pools()
            for url in pool["instanceGroupUrls"]
        }
        if name == "instanceGroupManagers":
            return 200, {"items": list(groups.values())}
        return (200, groups[name]) if name in groups else _NOT_FOUND
