"""What a deployed resource is in, and so cannot outlive. A name that cannot be read never puts it outside."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...facts.kinds import CLUSTERS, DEFINITION, KUBERNETES_PROVIDER, NAMESPACE, Kind, kind_of
from ...model.prior import Deployed, PriorState
from ...model.release import address
from ...model.value import Value
from .places import Place, Places, list_used_resources

Held = Iterator[tuple[Deployed, bool]]
"""Each holder, and whether the resource is certain to be in it."""


class _Name(NamedTuple):
    kind: Kind
    text: str | None
    """None if it cannot be read."""


_ANY = "*"


class Holders:
    def __init__(self, prior: PriorState) -> None:
        self._prior, self._places = prior, Places(prior)
        self._by_id: dict[str, list[Deployed]] = defaultdict(list)
        self._by_mark: dict[tuple[_Name, tuple[str, str]], list[Deployed]] = defaultdict(list)
        self._by_traits: dict[_Name, dict[tuple[frozenset[str], str], list[Deployed]]] = defaultdict(dict)
        self._unindexed: dict[Kind, list[Deployed]] = defaultdict(list)
        self._hubs: dict[tuple[_Name, Place], Deployed] = {}
        self._behind: dict[Deployed, list[Deployed]] = {}
        for holder in (entry for entry in prior.entries if entry.kind.holds_others):
            self._by_id[holder.id].append(holder)
            self._unindexed[holder.kind].append(holder)
        self._kinds = set(self._unindexed)

    def of(self, resource: Deployed) -> Held:
        kind = resource.kind
        yield from ((holder, False) for holder in self._behind.get(resource, ()))
        if kind.inside:
            yield from self._by_record(resource)
        if kind is KUBERNETES_PROVIDER:
            yield from (
                (cluster, True) for cluster in list_used_resources(self._prior, resource, CLUSTERS, *resource.uses)
            )
        elif kind.family.namespace_path and not kind.cluster_scoped and self._kinds & {NAMESPACE, DEFINITION}:
            sources = list_used_resources(self._prior, resource.owner, (NAMESPACE,), "metadata", "namespace")
            yield from self._named(resource, _Name(NAMESPACE, self._namespace_of(resource)), sources)
            for name in (
                _possible_definitions(resource.type) if resource.guarded and not resource.leaves_its_data else ()
            ):
                yield from self._named(resource, _Name(DEFINITION, name), [])

    def _by_record(self, resource: Deployed) -> Held:
        """An id is never secret, and in GCP it mostly starts with the holder's."""
        by_id = self._by_id.get(resource.id.rsplit("/", 2)[0], ()) if "/" in resource.id else ()
        for kind, path in (inside for inside in resource.kind.inside if inside.holder in self._kinds):
            # A dependency is of a whole top-level property, so it says little of one field in it.
            sources = list_used_resources(self._prior, resource, (kind,), path[0]) if len(path) == 1 else []
            if certain := [holder for holder in by_id if holder.kind is kind] or sources:
                yield from ((holder, True) for holder in certain)
            elif not (name := resource.stored(*path)).absent:
                yield from self._named(resource, _Name(kind, self._in_full(kind, resource, name)), [])

    def _named(self, resource: Deployed, name: _Name, sources: list[Deployed]) -> Held:
        """`sources` are the holders whose outputs it takes, which settles what the names leave open."""
        self._index(name.kind)
        if _Name(name.kind, _ANY) not in self._by_traits:
            return
        place = self._places.of(resource, name.kind)
        certain = self._at(name, place) if name.text else []
        certain = certain or [holder for holder in sources if name.text in (None, self._name_of(holder), holder.id)]
        yield from ((holder, True) for holder in certain)
        # Where ids are names, a Namespace with a secret name has been found by its id, or is another one.
        unreadable = () if name.kind is NAMESPACE and _namespace_in_the_id(resource.owner) else (None,)
        for text in (name.text, *unreadable) if name.text else (_ANY,):
            if hub := self._hub(_Name(name.kind, text), place, is_name_sure=text == name.text):
                yield hub, False

    def _hub(self, name: _Name, place: Place, is_name_sure: bool) -> Deployed | None:
        """Stands for all the holders that may be the one, so that many on each side still make few links."""
        if name not in self._by_traits:
            return None
        if (name, place) not in self._hubs:
            here = self._at(name, place)
            seen = set(here)
            groups = (group for traits, group in self._by_traits[name].items() if place.may_be(*traits))
            perhaps = [holder for group in groups for holder in group if holder not in seen]
            hub = self._hubs[name, place] = Deployed("", kind_of(""))
            self._behind[hub] = perhaps if is_name_sure else [*here, *perhaps]
        hub = self._hubs[name, place]
        return hub if self._behind[hub] else None

    def _at(self, name: _Name, place: Place) -> list[Deployed]:
        found = {holder for mark in place.same_if for holder in self._by_mark.get((name, mark), ())}
        return sorted(found, key=lambda holder: (holder.urn, holder.id))

    def _index(self, kind: Kind) -> None:
        """Only on first use, as it unpacks each holder."""
        for holder in self._unindexed.pop(kind, ()):
            place = self._places.of(holder, kind)
            text = self._name_of(holder)
            by_id = [holder.id] if text is None and kind is NAMESPACE else []
            for name in (_Name(kind, one) for one in (text, *by_id, _ANY)):
                self._by_traits[name].setdefault((place.tells_apart, place.context), []).append(holder)
                for mark in place.same_if:
                    self._by_mark[name, mark].append(holder)

    def _name_of(self, holder: Deployed) -> str | None:
        if holder.kind is DEFINITION:
            return _defined_name(holder)
        return self._in_full(holder.kind, holder, holder.stored(*holder.kind.name_path))

    def _in_full(self, kind: Kind, beside: Deployed, name: Value) -> str | None:
        """A holder that is itself in a namespace is known by both names."""
        namespace = self._namespace_of(beside) if kind.family.namespace_path and not kind.cluster_scoped else ""
        last = (name.text or "").rpartition("/")[2]  # GCP takes a link for a name.
        return None if namespace is None or not last else f"{namespace}/{last}".lstrip("/")

    def _namespace_of(self, resource: Deployed) -> str | None:
        own = resource.stored(*resource.kind.family.namespace_path)
        if own.empty and (provider := self._prior.resources.get(resource.provider)):
            own = provider.inputs["namespace"]
        return "default" if own.empty else own.text or _namespace_in_the_id(resource)


def _namespace_in_the_id(resource: Deployed) -> str | None:
    """pulumi-kubernetes gives an object the id NAMESPACE/NAME, and a Namespace its name. An id is never secret."""
    return resource.id.rpartition("/")[0] or None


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
