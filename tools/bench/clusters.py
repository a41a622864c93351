"""What it costs to read a cluster, with the real `kubectl` and API server. The time includes theirs."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from sandbox import toolchain
from sandbox.api_server import ApiServer, api_server, programs
from sandbox.engine import Declared
from sandbox.wire import Json

from .replay import GUARDS, Cost, alone, guarded_by, replay_of
from .report import heading, row

SIZES = (1_000, 10_000)
_STORAGE = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def _add_workload(server: ApiServer, number: int) -> None:
    """Create a StatefulSet with no replicas and a claim, or else a Deployment. All select the pool that is edited."""
    name = f"app-{number}"
    pod = {"nodeSelector": {"role": "db"}, "containers": [{"name": "app", "image": "app:1"}]}
    spec = {
        "selector": {"matchLabels": {"app": name}},
        "template": {"metadata": {"labels": {"app": name}}, "spec": pod},
    }
    bodies: dict[str, Json] = {"/apis/apps/v1/namespaces/shop/deployments": spec}
    if number % 2:
        bodies = {"/apis/apps/v1/namespaces/shop/statefulsets": spec | {"replicas": 0}}
        bodies["/api/v1/namespaces/shop/persistentvolumeclaims"] = _STORAGE
    for path, body in bodies.items():
        status, reply = server.call("POST", path, {"metadata": {"name": name}, "spec": body})
        if status != 201:
            raise RuntimeError(reply["message"])


def _measure(before: list[Declared], after: list[Declared], findings: dict[str, int], runs: int) -> Cost:
    with guarded_by(before) as (config, _):
        reading = config | {guard: config[guard] | {"readCluster": True} for guard in GUARDS}
        return alone(replay_of(after, reading, findings=findings), runs)


def clusters(runs: int) -> Iterator[str]:
    heading("A preview that reads a cluster", *(f"{size:,} workloads" for size in SIZES))
    path = f"{toolchain.kubectl().parent}{os.pathsep}{os.environ['PATH']}"
    costs: dict[str, list[Cost]] = {"Their Namespace is deleted": [], "Their pool is relabelled": []}
    with api_server(programs()) as server, mock.patch.dict(os.environ, PATH=path), ThreadPoolExecutor(4) as threads:
        server.call("POST", "/api/v1/namespaces", {"metadata": {"name": "shop"}})
        prod = Declared(
            "gcp:container/cluster:Cluster", "prod", {"name": "prod", "removeDefaultNodePool": True}, live={}
        )
        settings = {"kubeconfig": server.kubeconfig, "clusterIdentifier": prod.id}
        gke = Declared("pulumi:providers:kubernetes", "gke", settings, live={})
        shop = Declared("kubernetes:core/v1:Namespace", "shop", {"metadata": {"name": "shop"}}, provider=gke, live={})
        old, new = (
            Declared("gcp:container/nodePool:NodePool", "db", _pool(role), uses={"cluster": [prod]}, live={})
            for role in ("db", "web")
        )
        for first, size in zip((0, *SIZES), SIZES, strict=False):
            list(threads.map(lambda number: _add_workload(server, number), range(first, size)))
            namespace, pool = costs.values()
            namespace.append(_measure([gke, shop], [gke], {"unapproved-deletion": 1}, runs))
            pool.append(_measure([prod, gke, old], [prod, gke, new], {"stranded-workload": 1}, runs))
    for name, (small, large) in costs.items():
        row(name, small, large)
        if any(many > few * SIZES[1] / SIZES[0] for few, many in zip(small, large, strict=True)):
            yield f"{name}, which grows faster than the cluster"


def _pool(role: str) -> Json:
    return {"cluster": "prod", "location": "us-central1", "nodeCount": 1, "nodeConfig": {"labels": {"role": role}}}
