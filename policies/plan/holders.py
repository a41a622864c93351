"""Which cluster or Namespace a deployed resource is in, and so cannot outlive."""

from collections import defaultdict
from collections.abc import Iterator

from ..facts.kinds import CLUSTER, KUBERNETES_PROVIDER, NAMESPACE, NODE_POOL, RELEASE, Kind
from ..model.kubeconfig import CONNECTION_SETTINGS, active_cluster
from ..model.prior import Deployed, PriorState


class Holders:
    def __init__(self, prior: PriorState) -> None:
        self._deployed = prior.resources
        self._clusters: dict[str, list[Deployed]] = defaultdict(list)
        self._namespaces: dict[str, list[Deployed]] = defaultdict(list)
        self._namespaces_by_mark: dict[tuple[str, str, str], list[Deployed]] = defaultdict(list)
        self._marks: dict[str, dict[str, str]] = {}
        for one in prior.entries:
            if one.kind is CLUSTER and one.id:
                self._clusters[one.id].append(one)
            elif one.kind is NAMESPACE and (name := one.stored("metadata", "name").text):
                self._namespaces[name].append(one)
                for sort, mark in self._cluster_marks(one.provider).items():
                    self._namespaces_by_mark[name, sort, mark].append(one)

    def of(self, resource: Deployed) -> Iterator[tuple[Deployed, bool]]:
        """Each holder, and whether the resource is certain to be in it."""
        if resource.kind is NODE_POOL:
            by_id = self._clusters.get(resource.id.partition("/nodePools/")[0])
            yield from ((cluster, True) for cluster in by_id or self._used(resource, CLUSTER, "cluster"))
        elif resource.kind is KUBERNETES_PROVIDER:
            yield from ((cluster, True) for cluster in self._used(resource, CLUSTER, *resource.uses))
        elif resource.kind.family in ("object", "release") and not resource.kind.cluster_scoped:
            yield from self._namespaces_of(resource)

    def _namespaces_of(self, resource: Deployed) -> Iterator[tuple[Deployed, bool]]:
        names = _namespace_names(resource)
        used = self._used(resource, NAMESPACE, "metadata", "namespace")
        if not names:
            yield from ((namespace, True) for namespace in used)
        for name in names:
            if name not in self._namespaces:
                continue
            marks = self._cluster_marks(resource.provider)
            found = [one for mark in marks.items() for one in self._namespaces_by_mark.get((name, *mark), ())]
            found = found or [one for one in used if one.stored("metadata", "name").text == name]
            yield from ((namespace, True) for namespace in dict.fromkeys(found))
            if not found and len(self._namespaces[name]) == 1:
                (only,) = self._namespaces[name]
                if marks.keys() & self._cluster_marks(only.provider).keys() == {"provider"}:
                    yield only, False  # Nothing says whether the two providers reach one cluster.

    def _cluster_marks(self, provider_urn: str) -> dict[str, str]:
        """What tells which cluster a provider reaches. Two that agree in any one respect reach the same."""
        if provider_urn not in self._marks:
            marks = self._marks[provider_urn] = {"provider": provider_urn}
            if provider := self._deployed.get(provider_urn):
                marks.update(self._marks_in_settings(provider))
        return self._marks[provider_urn]

    def _marks_in_settings(self, provider: Deployed) -> Iterator[tuple[str, str]]:
        settings = provider.inputs
        if identifier := settings["clusterIdentifier"].text:
            yield "identifier", identifier
        if clusters := self._used(provider, CLUSTER, *provider.uses):
            yield "cluster", " ".join(cluster.urn for cluster in clusters)
        if entry := active_cluster(settings):
            yield "server", str(entry.get("server"))
        elif all(settings[name].fully_known for name in CONNECTION_SETTINGS):
            yield "settings", repr([settings[name].plain() for name in (*CONNECTION_SETTINGS, "renderYamlToDirectory")])

    def _used(self, resource: Deployed, kind: Kind, *fields: str) -> list[Deployed]:
        urns = {urn for field in fields for urn in resource.uses.get(field, ())}
        return [one for urn in sorted(urns) if (one := self._deployed.get(urn)) and one.kind is kind]


def _namespace_names(resource: Deployed) -> list[str]:
    if resource.kind is not RELEASE:
        return [name] if (name := resource.stored("metadata", "namespace").text) else []
    # A chart may put its objects in other namespaces than the Release's own.
    objects = (one.text or "" for _, names in resource.outputs["resourceNames"].items() for one in names.elements())
    found = {resource.stored("namespace").text, *(one.partition("/")[0] for one in objects if "/" in one)}
    return sorted(filter(None, found))
