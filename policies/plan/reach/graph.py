"""The links along which a loss can travel from one deployed resource to a guarded one."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from ...facts.engine import DELETED_WITH_REPLACES
from ...facts.version import Version
from ...model.prior import Deployed, PriorState
from .chains import is_replaced_when_unknown
from .holders import Holders


class LinkKind(Enum):
    """The way in which a dependant relies on the source of a link."""

    INSIDE = auto()
    """The source holds the dependant, as a Namespace holds an object."""
    PROVIDER = auto()
    """The source is the dependant's provider."""
    PROPERTY = auto()
    """The dependant takes an output of the source, in a property that replaces it when unknown."""
    REPLACE_WITH = auto()
    """The dependant's replaceWith option names the source."""
    DELETED_WITH = auto()
    """The dependant's deletedWith option names the source."""
    INSTALLED = auto()
    """Helm deletes the object when its Release is uninstalled."""


class Link(NamedTuple):
    """An edge of the graph, along which the loss of `source` can reach `dependant`."""

    source: Deployed
    dependant: Deployed
    via: LinkKind
    certain: bool = True
    """Whether the link is known to exist, and not only possible."""


class Graph:
    """The links along which a loss can travel through the prior state to a guarded resource.

    It is built upwards from the guarded resources, so that it holds nothing that cannot reach one.
    """

    def __init__(self, prior: PriorState, cli: Version) -> None:
        self._prior, self.cli = prior, cli
        self._holders = Holders(prior)
        self.guarded = {entry for entry in prior.entries if entry.guarded and not entry.is_leftover}
        """The guarded resources, without leftovers."""
        self.below: dict[Deployed, list[Link]] = defaultdict(list)
        """Each resource's links to its dependants."""
        self.inside: dict[Deployed, list[Deployed]] = defaultdict(list)
        """The holders, such as clusters, Namespaces or definitions, that each resource is certain to be directly in."""
        queue = [entry for entry in prior.entries if entry in self.guarded]
        self.members = set(queue)
        """The guarded resources, and all whose loss can reach one."""
        for resource in queue:
            for link in self._find_links_to(resource):
                self.below[link.source].append(link)
                if link.via is LinkKind.INSIDE and link.certain:
                    self.inside[resource].append(link.source)
                if link.source not in self.members:
                    self.members.add(link.source)
                    queue.append(link.source)

    def dependants(self, resource: Deployed, via: LinkKind) -> list[Deployed]:
        """Return the graph's resources that depend directly on this one by this kind of link, certain or not."""
        return [link.dependant for link in self.below.get(resource, ()) if link.via is via]

    def holders_of(self, resource: Deployed) -> list[Deployed]:
        """Return the Namespaces, clusters and other holders that the resource or its provider is certainly in.

        Only direct holders count, and only for a resource that is in the graph.
        """
        provider = self._prior.resources.get(resource.provider)
        return [*self.inside.get(resource, ()), *(self.inside.get(provider, ()) if provider else ())]

    def _find_links_to(self, resource: Deployed) -> Iterator[Link]:
        """Yield each link by which the loss of another resource can reach this one.

        The sources are its holders, its Release, its provider, what its replaceWith and deletedWith name, and what
        feeds a property that may replace it. A leftover has no link, and a live object only that from its holder. A
        deletedWith counts only on a CLI on which it replaces, and a component feeds nothing. A link is uncertain if the
        holder, or the property's effect, is.
        """
        if resource.is_leftover:  # It is deleted whatever else happens.
            return
        if resource.holder:
            yield Link(resource.holder, resource, LinkKind.INSIDE)
            return
        deployed = self._prior.resources
        for holder, certain in self._holders.of(resource):
            yield Link(holder, resource, LinkKind.INSIDE, certain)
        if resource.release:
            yield Link(resource.release, resource, LinkKind.INSTALLED)
        options = [
            (resource.provider, LinkKind.PROVIDER),
            *((urn, LinkKind.REPLACE_WITH) for urn in resource.replace_with),
        ]
        if self.cli >= DELETED_WITH_REPLACES:
            options.append((resource.deleted_with, LinkKind.DELETED_WITH))
        yield from (Link(deployed[urn], resource, via) for urn, via in options if urn in deployed)
        for field, urns in resource.uses.items():
            sources = [deployed[urn] for urn in urns if urn in deployed and not deployed[urn].is_component]
            if sources:
                replaced = is_replaced_when_unknown(resource, field, deployed.get(resource.provider), self.cli)
                if replaced is not False:
                    yield from (Link(source, resource, LinkKind.PROPERTY, replaced is True) for source in sources)
