"""The stack as it was deployed before this run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..facts.kinds import CLUSTER, KUBERNETES_PROVIDER, NAMESPACE, NODE_POOL, RELEASE, Kind
from ..facts.version import NEWEST, Version
from .value import Value

_STATEFUL_OBJECTS = ("StatefulSet", "PersistentVolumeClaim")


class StateError(Exception):
    """The prior state cannot be had. The message names the cause."""


class Deployed(NamedTuple):
    urn: str
    kind: Kind
    id: str
    inputs: Value
    outputs: Value
    provider: str
    """A URN, or empty."""
    parent: str
    uses: Mapping[str, tuple[str, ...]]
    retained: bool

    @property
    def guarded(self) -> bool:
        if self.kind is RELEASE:
            kinds = (key for key, names in self.outputs["resourceNames"].items() if not names.empty)
            return any(key.replace("/", ".").partition(".")[0] in _STATEFUL_OBJECTS for key in kinds)
        return self.kind.guarded

    @property
    def namespace(self) -> str | None:
        path = ("namespace",) if self.kind is RELEASE else ("metadata", "namespace")
        return self.outputs.at(path).text or self.inputs.at(path).text


class PriorState:
    """The live resources that Pulumi manages, with the links between them."""

    def __init__(self, resources: Iterable[Deployed] = (), written_by: Version = NEWEST) -> None:
        self.resources = {resource.urn: resource for resource in sorted(resources, key=lambda one: one.urn)}
        self.written_by = written_by
        self.users: dict[str, list[tuple[Deployed, str]]] = defaultdict(list)
        """URN -> each resource that takes its outputs, and through which top-level property"""
        self.contents: dict[str, list[Deployed]] = defaultdict(list)
        """URN of a cluster, a provider or a Namespace -> what cannot outlive it"""
        self.clusters: dict[str, list[str]] = defaultdict(list)
        """URN of a pool or a provider -> the clusters that it is on"""
        self._link()

    def _link(self) -> None:
        everything = self.resources.values()
        cluster_ids = {one.id: one.urn for one in everything if one.kind is CLUSTER and one.id}
        namespaces = {
            (one.provider, one.outputs["metadata"]["name"].text or one.inputs["metadata"]["name"].text): one.urn
            for one in everything
            if one.kind is NAMESPACE
        }
        for resource in everything:
            for field, urns in resource.uses.items():
                for urn in urns:
                    self.users[urn].append((resource, field))
            holders = self._used(resource, NAMESPACE, "metadata", "namespace")
            if resource.kind is NODE_POOL:
                by_id = cluster_ids.get(resource.id.partition("/nodePools/")[0])
                holders = self.clusters[resource.urn] = [by_id] if by_id else self._used(resource, CLUSTER, "cluster")
            elif resource.kind is KUBERNETES_PROVIDER:
                holders = self.clusters[resource.urn] = self._used(resource, CLUSTER, *resource.uses)
            elif resource.namespace and (namespace := namespaces.get((resource.provider, resource.namespace))):
                holders = [namespace]
            for urn in (*holders, resource.provider):
                self.contents[urn].append(resource)

    def _used(self, resource: Deployed, kind: Kind, *fields: str) -> list[str]:
        urns = {urn for field in fields for urn in resource.uses.get(field, ())}
        return sorted(urn for urn in urns if urn in self.resources and self.resources[urn].kind is kind)
