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
    """The kind and the name by which a holder is looked up."""

    kind: Kind
    text: str | None
    """The holder's name, None if that cannot be read, or `_ANY` for every holder of the kind."""


_ANY = "*"


class Holders:
    """An index of the prior state's holders, which finds those that a resource is in, or may be in."""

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
        """Yield each holder that the resource may be directly in, and whether it is certain to be.

        That is the holder that its id or fields name, a Kubernetes provider's cluster, an object's Namespace, and a
        guarded custom resource's definition. Uncertain holders come as a hub, an entry that stands for them all. For a
        hub itself, yield the holders behind it. No definition is yielded for a resource that leaves its data behind.
        """
        kind = resource.kind
        yield from ((holder, False) for holder in self._behind.get(resource, ()))
        if kind.inside:
            yield from self._find_recorded_holders(resource)
        if kind is KUBERNETES_PROVIDER:
            yield from (
                (cluster, True) for cluster in list_used_resources(self._prior, resource, CLUSTERS, *resource.uses)
            )
        elif kind.family.namespace_path and not kind.cluster_scoped and self._kinds & {NAMESPACE, DEFINITION}:
            sources = list_used_resources(self._prior, resource.owner, (NAMESPACE,), "metadata", "namespace")
            yield from self._find_named_holders(resource, _Name(NAMESPACE, self._read_namespace(resource)), sources)
            if resource.guarded and not resource.leaves_its_data:
                for name in _guess_definition_names(resource.type):
                    yield from self._find_named_holders(resource, _Name(DEFINITION, name), [])

    def _find_recorded_holders(self, resource: Deployed) -> Held:
        """Yield the holders that the resource's own entry points to, each with whether it is certain.

        For each kind of holder, try the resource's id, then its dependencies, then the name in its field. An id is
        never secret, and in GCP it mostly starts with the holder's. A match by id or dependency is certain, and
        dependencies count only for a top-level field. A match by name may be an uncertain hub.
        """
        by_id = self._by_id.get(resource.id.rsplit("/", 2)[0], ()) if "/" in resource.id else ()
        for kind, path in (inside for inside in resource.kind.inside if inside.holder in self._kinds):
            # A dependency is of a whole top-level property, so it says little of one field in it.
            sources = list_used_resources(self._prior, resource, (kind,), path[0]) if len(path) == 1 else []
            if certain := [holder for holder in by_id if holder.kind is kind] or sources:
                yield from ((holder, True) for holder in certain)
            elif not (name := resource.stored(*path)).absent:
                yield from self._find_named_holders(resource, _Name(kind, self._qualify_name(kind, resource, name)), [])

    def _find_named_holders(self, resource: Deployed, name: _Name, sources: list[Deployed]) -> Held:
        """Yield the holders of this name that the resource is certain to be in, then hubs for those that it may be in.

        Each comes with whether it is certain. `sources` are the holders whose outputs the resource takes. If no holder
        of the name is known to be at its place, a source with that name or id is certain, as is any if `name` is
        unreadable. An unreadable name on either side may match any, except that a Namespace with one is matched only by
        its id if the resource's id has a namespace.
        """
        self._index_holders(name.kind)
        if _Name(name.kind, _ANY) not in self._by_traits:
            return
        place = self._places.of(resource, name.kind)
        certain = self._list_holders_at(name, place) if name.text else []
        certain = certain or [
            holder for holder in sources if name.text in (None, self._read_holder_name(holder), holder.id)
        ]
        yield from ((holder, True) for holder in certain)
        # Where ids are names, a Namespace with a secret name has been found by its id, or is another one.
        unreadable = () if name.kind is NAMESPACE and _read_namespace_from_id(resource.owner) else (None,)
        texts = (name.text, *unreadable) if name.text else (_ANY,)
        for text in texts:
            if hub := self._find_hub(_Name(name.kind, text), place, is_name_sure=text == name.text):
                yield hub, False

    def _find_hub(self, name: _Name, place: Place, is_name_sure: bool) -> Deployed | None:
        """Return an entry that stands for all the holders of this name that may be at this place, or None if none may.

        With a hub, many resources on each side still make few links. If `is_name_sure`, the holders known to be at the
        place are left out, as they are certain. A hub is made once for each name and place.
        """
        if name not in self._by_traits:
            return None
        if (name, place) not in self._hubs:
            here = self._list_holders_at(name, place)
            seen = set(here)
            groups = (group for traits, group in self._by_traits[name].items() if place.may_be(*traits))
            perhaps = [holder for group in groups for holder in group if holder not in seen]
            hub = self._hubs[name, place] = Deployed("", kind_of(""))
            self._behind[hub] = perhaps if is_name_sure else [*here, *perhaps]
        hub = self._hubs[name, place]
        return hub if self._behind[hub] else None

    def _list_holders_at(self, name: _Name, place: Place) -> list[Deployed]:
        """Return the indexed holders of this name that are known to be at this place, sorted by URN and id."""
        found = {holder for mark in place.same_if for holder in self._by_mark.get((name, mark), ())}
        return sorted(found, key=lambda holder: (holder.urn, holder.id))

    def _index_holders(self, kind: Kind) -> None:
        """Index the holders of this kind by name and place, unless that has been done.

        This waits for the first use, as it unpacks each holder. Each is also filed under `_ANY`, and a Namespace whose
        name cannot be read under its id too.
        """
        for holder in self._unindexed.pop(kind, ()):
            place = self._places.of(holder, kind)
            text = self._read_holder_name(holder)
            by_id = [holder.id] if text is None and kind is NAMESPACE else []
            for name in (_Name(kind, one) for one in (text, *by_id, _ANY)):
                self._by_traits[name].setdefault((place.tells_apart, place.context), []).append(holder)
                for mark in place.same_if:
                    self._by_mark[name, mark].append(holder)

    def _read_holder_name(self, holder: Deployed) -> str | None:
        """Return the name by which other resources refer to this holder, or None if it cannot be read.

        That is `kind.group` or `PLURAL.GROUP` for a definition, NAMESPACE/NAME for a holder in a namespace, and
        otherwise the bare name.
        """
        if holder.kind is DEFINITION:
            return _read_defined_name(holder)
        return self._qualify_name(holder.kind, holder, holder.stored(*holder.kind.name_path))

    def _qualify_name(self, kind: Kind, beside: Deployed, name: Value) -> str | None:
        """Return a holder's name as it is indexed, or None if the name or its namespace cannot be read.

        A link is cut to its last part. A kind of holder that is itself in a namespace is known as NAMESPACE/NAME, with
        the namespace of `beside`.
        """
        namespace = self._read_namespace(beside) if kind.family.namespace_path and not kind.cluster_scoped else ""
        last = (name.text or "").rpartition("/")[2]  # GCP takes a link for a name.
        return None if namespace is None or not last else f"{namespace}/{last}".lstrip("/")

    def _read_namespace(self, resource: Deployed) -> str | None:
        """Return the object's namespace: its own, or else its provider's, or else "default".

        One that cannot be read is taken from the object's id. Return None if the id has none either.
        """
        own = resource.stored(*resource.kind.family.namespace_path)
        if own.empty and (provider := self._prior.resources.get(resource.provider)):
            own = provider.inputs["namespace"]
        return "default" if own.empty else own.text or _read_namespace_from_id(resource)


def _read_namespace_from_id(resource: Deployed) -> str | None:
    """Return the namespace in a Kubernetes object's id, or None if the id has none.

    pulumi-kubernetes gives an object the id NAMESPACE/NAME, and a Namespace its name. An id is never secret.
    """
    return resource.id.rpartition("/")[0] or None


def _read_defined_name(definition: Deployed) -> str | None:
    """Return what a CustomResourceDefinition defines, as `kind.group` with the kind in lower case.

    Of a definition inside a Release only its own name is known, so return that, which is `PLURAL.GROUP`. Return None if
    neither can be read.
    """
    spec = definition.stored("spec")
    kind, group = spec["names"]["kind"].text, spec["group"].text
    return f"{kind.lower()}.{group}" if kind and group else definition.stored("metadata", "name").text


def _guess_definition_names(resource_type: str) -> list[str]:
    """Return the names that this type's definition may be indexed by: `kind.group`, and each likely plural of it.

    Return nothing if the group has no dot, as a custom resource's group always has one.
    """
    group, kind, _, _ = address(resource_type, "", "")
    singular = kind.lower()
    spellings = (singular, f"{singular}s", f"{singular}es", f"{singular[:-1]}ies")
    return [f"{spelling}.{group}" for spelling in spellings] if "." in group else []
