"""The whole stack, at the end of a preview or an update."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..facts.kinds import GUARDED_KINDS, RENDERER_KINDS, Kind, kind_of
from .finding import Recorded
from .resource import Resource
from .value import Value

GRAPH_KINDS = GUARDED_KINDS | RENDERER_KINDS | {Kind.KUBERNETES_PROVIDER, Kind.AUTOSCALER}
"""The kinds whose place in the stack a rule reads."""
REMEMBERED_KINDS = GRAPH_KINDS | {Kind.CONFIG_MAP, Kind.SECRET, Kind.STORAGE_CLASS, Kind.RANDOM}
"""The kinds whose inputs a stack rule reads."""


class Member(NamedTuple):
    """What the engine says of one resource in the stack pass."""

    type: str
    urn: str
    aliases: tuple[str, ...]
    uses: Mapping[str, tuple[str, ...]]
    """top-level property -> the URNs whose outputs it takes"""
    read_outputs: Callable[[], Value]


class Census(NamedTuple):
    """The stack pass: the members that rules read, and the little that they need to know of the rest."""

    urn: str
    members: list[Member]
    types: set[str]
    parents: set[str]


class Stack:
    """Outputs hold the server's defaults, so what the user wrote comes from the inputs seen in the resource pass."""

    def __init__(
        self, census: Census, declared: Mapping[str, Resource], findings: Mapping[str, list[Recorded]], preview: bool
    ) -> None:
        self.urn = census.urn
        self.types = census.types
        self.parents = census.parents
        self.preview = preview
        self.members = {member.urn: member for member in sorted(census.members, key=lambda member: member.urn)}
        self.findings = defaultdict(list, {urn: list(found) for urn, found in findings.items()})
        self.declared = declared
        self._outputs: dict[str, Value] = {}
        self._by_kind: dict[Kind, list[Resource]] = defaultdict(list)
        for member in self.members.values():
            if resource := declared.get(member.urn):
                self._by_kind[kind_of(member.type)].append(resource)

    def of_kind(self, *kinds: Kind) -> list[Resource]:
        """The resources of these kinds whose inputs are known, in the order of their URNs."""
        return [resource for kind in kinds for resource in self._by_kind.get(kind, ())]

    def outputs(self, resource: Resource) -> Value:
        if resource.urn not in self._outputs:
            self._outputs[resource.urn] = self.members[resource.urn].read_outputs()
        return self._outputs[resource.urn]

    def source_urns(self, resource: Resource, field: str) -> tuple[str, ...]:
        """The resources whose outputs this top-level property takes."""
        return self.members[resource.urn].uses.get(field, ())

    def sources(self, resource: Resource, field: str, *kinds: Kind) -> list[Resource]:
        found = (self.declared.get(urn) for urn in sorted(set(self.source_urns(resource, field))))
        return [source for source in found if source and source.kind in kinds]
