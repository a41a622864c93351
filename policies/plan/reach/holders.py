"""Which cluster, Namespace or definition a deployed resource is in, and so cannot outlive."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from ...facts.kinds import CLUSTERS, DEFINITION, KUBERNETES_PROVIDER, NAMESPACE, Kind
from ...model.kubeconfig import CONNECTION_SETTINGS, active_cluster
from ...model.prior import Deployed, PriorState
from ...model.release import address

_Index = dict[tuple[str, ...], list[Deployed]]
"""Holders by (name,), and by (name, *mark) for each mark of their cluster."""


class Holders:
    def __init__(self, prior: PriorState) -> None:
        self._entries, self._deployed = prior.entries, prior.resources
        self._marks: dict[str, dict[str, str]] = {}
        self._by_id: dict[str, list[Deployed]] = defaultdict(list)
        for holder in prior.entries:
            if holder.kind.holds_others and holder.id:
                self._by_id[holder.id].append(holder)

    def of(self, resource: Deployed) -> Iterator[tuple[Deployed, bool]]:
        """Each holder, and whether the resource is certain to be in it."""
        kind = resource.kind
        if kind.inside:
            by_id = self._by_id.get(resource.id.rsplit("/", 2)[0], ())
            for holder_kind, path in kind.inside:
                holders = by_id or self._used(resource, (holder_kind,), path[0])
                yield from ((holder, True) for holder in holders if holder.kind is holder_kind)
        if kind is KUBERNETES_PROVIDER:
            yield from ((cluster, True) for cluster in self._used(resource, CLUSTERS, *resource.uses))
        elif kind.family.namespace_path and not kind.cluster_scoped:
            yield from self._namespaces_of(resource)
            for name in _possible_definitions(resource.type) if resource.guarded else ():
                yield from self._on_its_cluster(resource, self._definitions, name)

    def _namespaces_of(self, resource: Deployed) -> Iterator[tuple[Deployed, bool]]:
        used = self._used(resource.owner, (NAMESPACE,), "metadata", "namespace")
        if name := resource.stored(*resource.kind.family.namespace_path).text:
            yield from self._on_its_cluster(resource, self._namespaces, name, used)
        else:
            yield from ((namespace, True) for namespace in used)

    def _on_its_cluster(
        self, resource: Deployed, index: _Index, name: str, used: Iterable[Deployed] = ()
    ) -> Iterator[tuple[Deployed, bool]]:
        """The holders of this name that are on the resource's cluster, or may be."""
        if not (named := index.get((name,))):
            return
        marks = self._cluster_marks(resource.provider)
        found = [holder for mark in marks.items() for holder in index.get((name, *mark), ())]
        found = found or [holder for holder in used if holder.stored("metadata", "name").text == name]
        yield from ((holder, True) for holder in dict.fromkeys(found))
        if (
            not found
            and len(named) == 1
            and marks.keys() & self._cluster_marks(named[0].provider).keys() == {"provider"}
        ):
            yield named[0], False  # Nothing says whether the two providers reach one cluster.

    @cached_property
    def _namespaces(self) -> _Index:
        return self._indexed(
            (holder, holder.stored("metadata", "name").text) for holder in self._entries if holder.kind is NAMESPACE
        )

    @cached_property
    def _definitions(self) -> _Index:
        return self._indexed((holder, _defined_name(holder)) for holder in self._entries if holder.kind is DEFINITION)

    def _indexed(self, holders: Iterable[tuple[Deployed, str | None]]) -> _Index:
        index: _Index = {}
        for holder, name in holders:
            if name:
                for mark in ((), *self._cluster_marks(holder.provider).items()):
                    index.setdefault((name, *mark), []).append(holder)
        return index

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
        if clusters := self._used(provider, CLUSTERS, *provider.uses):
            yield "cluster", " ".join(cluster.urn for cluster in clusters)
        if entry := active_cluster(settings):
            yield "server", str(entry.get("server"))
        elif all(settings[name].fully_known for name in CONNECTION_SETTINGS):
            yield "settings", repr([settings[name].plain() for name in (*CONNECTION_SETTINGS, "renderYamlToDirectory")])

    def _used(self, resource: Deployed, kinds: tuple[Kind, ...], *fields: str) -> list[Deployed]:
        urns = {urn for field in fields for urn in resource.uses.get(field, ())}
        return [holder for urn in sorted(urns) if (holder := self._deployed.get(urn)) and holder.kind in kinds]


def _defined_name(definition: Deployed) -> str | None:
    """`KIND.GROUP`. Of a definition inside a Release only its own name is known, which is `PLURAL.GROUP`."""
    spec = definition.stored("spec")
    kind, group = spec["names"]["kind"].text, spec["group"].text
    return f"{kind.lower()}.{group}" if kind and group else definition.stored("metadata", "name").text


def _possible_definitions(resource_type: str) -> list[str]:
    group, kind, _, _ = address(resource_type, "", "")
    singular = kind.lower()
    spellings = (singular, f"{singular}s", f"{singular}es", f"{singular[:-1]}ies")
    return [f"{spelling}.{group}" for spelling in spellings] if "." in group else []
