"""A stand-in for pulumi-kubernetes and the API server."""

from policies.facts.kinds import KUBERNETES_PROVIDER, STATEFUL_SET
from policies.model.kubeconfig import CONNECTION_SETTINGS
from policies.model.resource import Resource
from policies.model.value import Value
from policies.plan.changes import replacing_changes

from ..wire import laid_over
from .cloud import Cloud
from .plugin import Json, RefusedError, StandIn

_AUTONAMED = {"pulumi.com/autonamed": "true"}
_STATEFUL_SET = {"spec": {"replicas": 1, "podManagementPolicy": "OrderedReady", "revisionHistoryLimit": 10}}
_TEMPLATE = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "status": {"phase": "Pending"}}


class Kubernetes(StandIn):
    def __init__(self) -> None:
        super().__init__()
        self._cloud = Cloud()

    def check(self, resource: Resource, old: Json, new: Json, suffix: str) -> Json:
        if not resource.type.startswith("kubernetes:"):
            raise RefusedError(f"unrecognized resource type: {resource.type}")
        if not resource.physical_name.absent:
            return new
        was = old.get("metadata", {})
        name = was["name"] if _AUTONAMED.items() <= was.get("annotations", {}).items() else None
        named: Json = laid_over(
            new, {"metadata": {"name": name or f"{resource.name}-{suffix[:8]}", "annotations": _AUTONAMED}}
        )
        return named

    def replaces(self, resource: Resource, old_inputs: Json, state: Json) -> list[str]:
        if resource.kind is not KUBERNETES_PROVIDER:
            deciding = [("metadata", "name"), *resource.kind.replaced_by]
        elif "clusterIdentifier" in old_inputs:
            deciding = [("clusterIdentifier",)]
        else:
            deciding = [(setting,) for setting in CONNECTION_SETTINGS]
        unknown = [path for path in deciding if resource.inputs.at(path).unknown]
        changed = [change.path for change in replacing_changes(resource, Value(old_inputs), Value(state))]
        return [str(path[0]) for path in (*unknown, *changed)]

    def write(self, resource: Resource, inputs: Json, state: Json | None, preview: bool) -> tuple[str, Json]:
        if preview:
            return "", inputs
        outputs = inputs
        if resource.kind is STATEFUL_SET:
            outputs = laid_over(_STATEFUL_SET, inputs)
            for template in outputs["spec"].get("volumeClaimTemplates", ()):
                template.update(_TEMPLATE)
        metadata = outputs["metadata"]
        identifier = f"{outputs['kind']}/{metadata.get('namespace', 'default')}/{metadata['name']}"
        if state is None and self._cloud.get(identifier):
            raise RefusedError(f"{identifier} already exists")
        self._cloud.put(identifier, outputs)
        return identifier, outputs

    def delete(self, identifier: str, state: Json) -> None:
        self._cloud.remove(identifier)
