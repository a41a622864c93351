"""A stand-in for pulumi-kubernetes 4.32 and the API server, for the kinds that the examples and the tests use."""

import json
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..wire import UNKNOWN, Json, at, has_unknown, laid_over
from .cloud import Cloud
from .clusters import cluster_for
from .plugin import HANGS, NEVER_READY, REFUSED, NotReadyError, RefusedError, StandIn, Urn, Verdict, refuse
from .releases import Releases

_AUTONAMED = {"pulumi.com/autonamed": "true"}
_STATEFUL_SET = {"spec": {"replicas": 1, "podManagementPolicy": "OrderedReady", "revisionHistoryLimit": 10}}
_TEMPLATE = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "status": {"phase": "Pending"}}
_CLUSTER_SCOPED = ("Namespace", "PersistentVolume", "StorageClass")
_CONNECTION = ("kubeconfig", "context", "cluster")
_FORCE_NEW = {
    "ConfigMap": "data",
    "Deployment": "spec.selector",
    "Job": "spec.template",
    "PersistentVolume": "spec.csi",
    "PersistentVolumeClaim": "spec.accessModes spec.storageClassName spec.volumeName",
    "Secret": "type data stringData",
    "Service": "spec.clusterIP",
    "StatefulSet": "spec.podManagementPolicy spec.selector spec.serviceName spec.volumeClaimTemplates",
    "StorageClass": "parameters provisioner",
}


class Kubernetes(StandIn):
    def __init__(self) -> None:
        super().__init__()
        self._cloud = Cloud()

    def manager_of(self, urn: Urn) -> StandIn:
        return Releases(self.settings) if urn.kind == "Release" else self

    def check(self, urn: Urn, old: Json, new: Json, suffix: str) -> Json:
        if not urn.type.startswith("kubernetes:"):
            raise RefusedError(f"unrecognized resource type: {urn.type}")
        filled: Json = {} if urn.kind in _CLUSTER_SCOPED else {"namespace": self.settings.get("namespace", "default")}
        if at(new, "metadata.name") is None:
            name = at(old, "metadata.name") if _is_autonamed(old) else f"{urn.name}-{suffix[:8]}"
            filled |= {"name": name, "annotations": _AUTONAMED}
        checked: Json = laid_over({"metadata": filled}, new)
        return checked

    def diff_settings(self, old: Json, new: Json) -> Verdict:
        if "clusterIdentifier" in old and "clusterIdentifier" in new:
            return Verdict(["clusterIdentifier"] * (old["clusterIdentifier"] != new["clusterIdentifier"]))
        if unknown := [name for name in _CONNECTION if new.get(name) == UNKNOWN]:
            return Verdict(unknown)
        clusters = [_active_cluster(settings) for settings in (old, new)]
        has_moved = all(clusters) and clusters[0] != clusters[1]
        return Verdict([name for name in _CONNECTION if has_moved and old.get(name) != new.get(name)])

    def diff(self, urn: Urn, old: Json, state: Json, new: Json, ignored: Sequence[str]) -> Verdict:
        was = _cut_to(old, state)
        paths = ["metadata.name", "metadata.namespace", *_FORCE_NEW.get(urn.kind, "").split()]
        changed = [path for path in paths if at(was, path) != at(new, path)]
        # An unknown parent reads as the removal of what was in it.
        changed = [path for path in changed if at(was, path) is not None or new.get(path.partition(".")[0]) != UNKNOWN]
        replaces = [path for path in changed if not any(f"{path}.".startswith(f"{one}.") for one in ignored)]
        keeps_its_place = not any(path.startswith("metadata") for path in replaces)
        return Verdict(replaces, delete_first=keeps_its_place and not _is_autonamed(new))

    def write(self, urn: Urn, inputs: Json, state: Json | None, preview: bool) -> tuple[str, Json]:
        if preview and has_unknown(inputs):  # The provider cannot ask the server to try it out.
            return "", inputs
        namespace = "" if urn.kind in _CLUSTER_SCOPED else inputs["metadata"].get("namespace", "default")
        identifier = f"{namespace}/{inputs['metadata']['name']}".lstrip("/")
        if state is None and self._cloud.get(_key(urn, identifier)):
            if preview:
                return "", inputs
            refuse(f"{identifier} already exists")
        stored = {} if preview and state is None else {"resourceVersion": "1"}
        metadata = {"uid": state["metadata"]["uid"] if state else str(uuid.uuid4()), **stored}
        outputs = laid_over(
            laid_over(_STATEFUL_SET if urn.kind == "StatefulSet" else {}, inputs), {"metadata": metadata}
        )
        for template in at(outputs, "spec.volumeClaimTemplates") or ():
            template.update(_TEMPLATE)
        if not preview:
            outputs = self._store(urn, identifier, outputs, json.dumps(inputs))
        return identifier, outputs

    def _store(self, urn: Urn, identifier: str, outputs: Json, inputs: str) -> Json:
        if REFUSED in inputs:
            raise RefusedError("the admission webhook denied the request")
        outputs |= {"metadata": cluster_for(self.settings).apply({"kind": urn.kind} | outputs, identifier)["metadata"]}
        self._cloud.put(_key(urn, identifier), outputs)
        if HANGS in inputs:
            time.sleep(600)
        if NEVER_READY in inputs:
            raise NotReadyError(identifier, outputs)
        return outputs

    def read(self, urn: Urn, identifier: str, state: Json) -> Json | None:
        live: Json | None = self._cloud.get(_key(urn, identifier))
        # Objects on two clusters share a key here, and only the uid tells them apart.
        return live if live is None or at(live, "metadata.uid") == at(state, "metadata.uid") else state

    def delete(self, urn: Urn, identifier: str, state: Json) -> None:
        self._cloud.remove(_key(urn, identifier))
        if urn.kind == "Release":
            Releases(self.settings).delete(urn, identifier, state)
        else:
            cluster_for(self.settings).delete({"kind": urn.kind} | state, identifier)


def _key(urn: Urn, identifier: str) -> str:
    """As in the real provider, an id is NAMESPACE/NAME, which objects of several kinds can share."""
    return f"{urn.kind}/{identifier}"


def _is_autonamed(inputs: Json) -> bool:
    annotations = at(inputs, "metadata.annotations")
    return isinstance(annotations, dict) and _AUTONAMED.items() <= annotations.items()


def _active_cluster(settings: Json) -> Any:
    with suppress(KeyError, ValueError):
        kubeconfig = json.loads(settings["kubeconfig"])
        contexts = {entry["name"]: entry["context"] for entry in kubeconfig["contexts"]}
        clusters = {entry["name"]: entry["cluster"] for entry in kubeconfig["clusters"]}
        context = contexts[settings.get("context") or kubeconfig["current-context"]]
        return clusters[settings.get("cluster") or context["cluster"]]


def _cut_to(shape: Any, live: Any) -> Any:
    """The live object, with only the keys that the old inputs have."""
    if isinstance(shape, dict) and isinstance(live, dict):
        return {key: _cut_to(item, live.get(key)) for key, item in shape.items()}
    if isinstance(shape, list) and isinstance(live, list):
        return [_cut_to(item, other) for item, other in zip(shape, live, strict=False)]
    return live
