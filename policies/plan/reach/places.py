"""Where a resource is: on which cluster, or in which project and location."""

from collections.abc import Iterator
from typing import NamedTuple

from ...facts.kinds import CLUSTERS, Kind
from ...model.kubeconfig import CONNECTION_SETTINGS, active_cluster
from ...model.prior import Deployed, PriorState


class Place(NamedTuple):
    """What is known of where a resource is, as marks by which two places can be compared."""

    same_if: frozenset[tuple[str, str]]
    """The place's (mark, value) pairs. Two places that agree in any pair are one."""
    tells_apart: frozenset[str]
    """The marks that are decisive. Two places that agree in no pair are known to differ if both have such a mark."""
    context: str = ""
    """The name of a kubeconfig's context. Two names mean two clusters, but one name can be in two kubeconfigs."""

    def may_be(self, tells_apart: frozenset[str], context: str) -> bool:
        """Say whether a place with these traits, which is not known to be this one, may yet be.

        It may unless both have the same kind of decisive mark, such as a server, whose values must then differ, or both
        name a context and the names differ.
        """
        return self.tells_apart.isdisjoint(tells_apart) and (context == self.context or not (context and self.context))


class Places:
    """Works out the Place of each resource of the prior state."""

    def __init__(self, prior: PriorState) -> None:
        self._prior = prior
        self._of_providers: dict[str, Place] = {}

    def of(self, resource: Deployed, holder: Kind) -> Place:
        """Return the resource's place, as far as that matters to a holder of this kind.

        A Kubernetes resource is where its provider connects to. Any other is placed by the fields within which the
        holder's name is unique, such as project and location. If one of those fields is unknown, the place has no marks
        and so may be any. A provider's place is cached.
        """
        if not resource.kind.family.namespace_path:
            parts = [resource.stored(part) for part in holder.named_within]
            marks = {} if any(part.unknown for part in parts) else {"region": str([part.text for part in parts])}
            return Place(frozenset(marks.items()), frozenset(marks))
        if (urn := resource.provider) not in self._of_providers:
            provider = self._prior.resources.get(urn)
            marks = {"provider": urn, **dict(self._read_marks(provider) if provider else ())}
            context = provider.inputs["context"].text if provider else None
            telling = frozenset(marks.keys() & {"clusterIdentifier", "server"})
            self._of_providers[urn] = Place(frozenset(marks.items()), telling, context or "")
        return self._of_providers[urn]

    def _read_marks(self, provider: Deployed) -> Iterator[tuple[str, str]]:
        """Yield each (mark, value) that shows which cluster a Kubernetes provider reaches.

        The marks are its clusterIdentifier, the clusters whose outputs it takes, its kubeconfig's server, and its
        connection settings as a whole, each only if it is known.
        """
        settings = provider.inputs
        if identifier := settings["clusterIdentifier"].text:
            yield "clusterIdentifier", identifier
        if clusters := list_used_resources(self._prior, provider, CLUSTERS, *provider.uses):
            yield "cluster", " ".join(cluster.urn for cluster in clusters)
        if server := (active_cluster(settings) or {}).get("server"):
            yield "server", str(server)
        if all(settings[name].fully_known for name in CONNECTION_SETTINGS):
            yield "settings", repr([settings[name].plain() for name in (*CONNECTION_SETTINGS, "renderYamlToDirectory")])


def list_used_resources(prior: PriorState, resource: Deployed, kinds: tuple[Kind, ...], *fields: str) -> list[Deployed]:
    """Return the deployed resources of these kinds whose outputs the resource's `fields` take, sorted by URN."""
    urns = {urn for field in fields for urn in resource.uses.get(field, ())}
    return [source for urn in sorted(urns) if (source := prior.resources.get(urn)) and source.kind in kinds]
