"""A stand-in for the two commands of `kubectl` that the pack runs. It reads the stand-in provider's clusters."""

import json
import os
import sys
from pathlib import Path

from .clusters import AMBIENT, FolderCluster, Json, name_of, server_of

_GKE_ENDPOINT = "192.0.2.1"
_KINDS = {
    "v1": {"persistentvolumeclaims": "PersistentVolumeClaim"},
    "apps/v1": {"statefulsets": "StatefulSet"},
    "postgresql.cnpg.io/v1": {"clusters": "Cluster"},
}


def _own_kubeconfig() -> Json:
    """Make a kubeconfig with a context for every cluster, as the user's own would have."""
    servers = {name: f"https://{name}.invalid" for name in (AMBIENT, *FolderCluster.names())}
    servers["gke"] = f"https://{_GKE_ENDPOINT}"
    return {
        "current-context": AMBIENT,
        "contexts": [{"name": name, "context": {"cluster": name}} for name in servers],
        "clusters": [{"name": name, "cluster": {"server": server}} for name, server in servers.items()],
    }


def _merged_kubeconfig() -> Json:
    """Merge the files as kubectl does: the first to have a name wins. Each list ends in the entry that counts."""
    merged: Json = {"contexts": [], "clusters": []}
    for file in map(Path, reversed(os.environ.get("KUBECONFIG", "/nowhere").split(os.pathsep))):
        config = json.loads(file.read_text()) if file.exists() else _own_kubeconfig()
        merged |= config | {key: merged[key] + config.get(key, []) for key in ("contexts", "clusters")}
    return merged


def _get(cluster: FolderCluster, path: str) -> Json | None:
    if path == "/apis":
        return {
            "groups": [{"name": api.partition("/")[0], "versions": [{"groupVersion": api}]} for api in [*_KINDS][1:]]
        }
    _, root, *parts = path.partition("?")[0].split("/")
    length = 1 if root == "api" else 2
    match parts[length:]:
        case []:
            kinds = _KINDS["/".join(parts)].items()
            return {
                "resources": [
                    {"name": name, "kind": kind, "namespaced": True, "verbs": ["list"]} for name, kind in kinds
                ]
            }
        case [plural]:
            return {"items": cluster.list_items(plural)}
        case [plural, name]:
            return cluster.get(plural, "", name)
        case ["namespaces", namespace, plural]:
            return {"items": cluster.list_items(plural, namespace)}
    raise SystemExit(f"error: the stand-in has no {path}")


def main(arguments: list[str]) -> str | None:
    config = _merged_kubeconfig()
    if arguments[0] == "config":
        print(json.dumps(config))
    elif (answer := _get(FolderCluster(name_of(server_of(config))), arguments[-1])) is None:
        *_, plural, name = arguments[-1].split("/")
        return f'Error from server (NotFound): {plural} "{name}" not found'
    else:
        print(json.dumps(answer))
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
