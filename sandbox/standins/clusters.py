"""Where the stand-in Kubernetes provider puts its objects: in a folder for each cluster, or on a real API server."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .cloud import FOLDER_VARIABLE

AMBIENT = "ambient"
"""The cluster of a provider with no settings."""
Json = dict[str, Any]


def server_of(kubeconfig: Json, context: str = "", cluster: str = "") -> str:
    """Return the server that a kubeconfig leads to. Raises KeyError if it leads to none."""
    contexts = {entry["name"]: entry["context"] for entry in kubeconfig["contexts"]}
    clusters = {entry["name"]: entry["cluster"] for entry in kubeconfig["clusters"]}
    return str(clusters[cluster or contexts[context or kubeconfig["current-context"]]["cluster"]]["server"])


def name_of(server: str) -> str:
    return server.removeprefix("https://").removesuffix(".invalid")


def plural_of(kind: str) -> str:
    return kind.lower() + ("es" if kind.endswith("s") else "s")


class FolderCluster:
    """A stand-in for one cluster, which the stand-in `kubectl` reads."""

    def __init__(self, name: str) -> None:
        self._folder = self._root() / quote(name, safe="")

    @staticmethod
    def _root() -> Path:
        return Path(os.environ[FOLDER_VARIABLE]) / "clusters"

    @classmethod
    def names(cls) -> list[str]:
        return [folder.name for folder in cls._root().glob("*")]

    def _file(self, plural: str, namespace: str, name: str) -> Path:
        return self._folder / (namespace or "_") / plural / quote(name, safe="")

    def get(self, plural: str, namespace: str, name: str) -> Json | None:
        file = self._file(plural, namespace, name)
        return json.loads(file.read_text()) if file.exists() else None

    def list_items(self, plural: str, namespace: str = "") -> list[Json]:
        return [json.loads(file.read_text()) for file in sorted(self._folder.glob(f"{namespace or '*'}/{plural}/*"))]

    def apply(self, manifest: Json, identifier: str) -> Json:
        """Store the object, and return it. Two providers that create one Namespace get the same."""
        namespace, _, name = identifier.rpartition("/")
        plural = plural_of(manifest["kind"])
        if manifest["kind"] == "Namespace" and (there := self.get(plural, namespace, name)):
            manifest = manifest | {"metadata": manifest["metadata"] | {"uid": there["metadata"]["uid"]}}
        (file := self._file(plural, namespace, name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(manifest))
        return manifest

    def delete(self, manifest: Json, identifier: str) -> None:
        namespace, _, name = identifier.rpartition("/")
        self._file(plural_of(manifest["kind"]), namespace, name).unlink(missing_ok=True)
        if manifest["kind"] == "Namespace":
            shutil.rmtree(self._folder / name, ignore_errors=True)


class RealCluster:
    """The sandbox's own API server."""

    def __init__(self, server: str) -> None:
        from ..api_server import ApiServer  # It takes a fifth of a second, which every plugin would pay.

        self._server = ApiServer(int(server.rpartition(":")[2]))

    def apply(self, manifest: Json, identifier: str) -> Json:
        metadata = {key: value for key, value in manifest["metadata"].items() if key not in ("uid", "resourceVersion")}
        path = f"{_path_of(manifest, identifier)}?fieldManager=stand-in&force=true"
        status, live = self._server.call("PATCH", path, manifest | {"metadata": metadata}, "apply-patch+yaml")
        if status >= 300:
            raise RuntimeError(live["message"])
        return manifest | {"metadata": manifest["metadata"] | {"uid": live["metadata"]["uid"]}}

    def delete(self, manifest: Json, identifier: str) -> None:
        self._server.call("DELETE", _path_of(manifest, identifier))


def _path_of(manifest: Json, identifier: str) -> str:
    api, (namespace, _, name) = manifest["apiVersion"], identifier.rpartition("/")
    within = f"namespaces/{namespace}/" if namespace else ""
    return f"/{'apis' if '/' in api else 'api'}/{api}/{within}{plural_of(manifest['kind'])}/{name}"


def cluster_for(settings: Json) -> FolderCluster | RealCluster:
    """Return the cluster that a provider with these settings reaches."""
    own, context = Path(os.environ.get("KUBECONFIG", os.devnull)), settings.get("context", "")
    with suppress(KeyError, ValueError):
        server = server_of(
            json.loads(settings.get("kubeconfig") or own.read_text()), context, settings.get("cluster", "")
        )
        return RealCluster(server) if server.startswith("https://127.0.0.1:") else FolderCluster(name_of(server))
    return FolderCluster(context or AMBIENT)
