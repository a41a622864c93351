"""Whether a resource that is new to the program is the same thing as one that has left it."""

import re
from collections.abc import Callable, Hashable

from ...facts.kinds import KUBERNETES_PROVIDER, kind_of
from ...model.change import Change
from ...model.kubeconfig import CONNECTION_SETTINGS
from ...model.path import Path, covers
from ...model.prior import Deployed
from ...model.release import address
from ...model.rename import Likeness
from ...model.resource import Resource, has_generated_kubernetes_name, is_default_provider, was_defaulted
from ...model.value import Value
from ..diff.edits import find_edits
from ..evidence.witness import StackWitness

_SUFFIXED = re.compile(r".+-[0-9a-f]{7,8}", re.DOTALL)
_PLACES = ("project", "location", "region", "zone")
_FOLLOW_THE_NAME = (("resourceNames",), ("manifest",))
"""The inputs of a Release that the provider works out, and that change with its name."""


def normalise_type(resource_type: str) -> Hashable:
    """Return a key that is equal for the tokens of one resource type, such as every version of a Kubernetes API.

    The key is the API group and kind for a Kubernetes object, and the Kind for another listed type that renders no
    objects. For the rest it is the token itself.
    """
    kind = kind_of(resource_type)
    if kind.family.has_uid:
        return address(resource_type, "", "")
    return kind if kind.tokens and not kind.family.renders_objects else resource_type


def has_generated_name(resource: Deployed | Resource) -> bool:
    """Say whether a resource's physical name is generated, and not set by the program.

    Where the inputs do not record that, a name counts as generated if it is missing or ends in Pulumi's random suffix.
    """
    kind, inputs = resource.kind, resource.inputs
    if kind.family.has_uid:
        return bool(has_generated_kubernetes_name(inputs))
    if isinstance(resource, Resource) and kind.family.is_bridged:
        return bool(resource.has_generated_name)
    if inputs["__defaults"].is_list:
        return was_defaulted(inputs, kind.name_field)
    return inputs[kind.name_field].absent or bool(_SUFFIXED.fullmatch(inputs[kind.name_field].text or ""))


def _is_equal(was: Value, now: Value) -> bool:
    """Say whether two values are known to be equal."""
    return was.fully_known and was.plain() == now.plain()


def _is_same_cluster(was: Value, now: Value) -> bool:
    """Say whether the settings of two Kubernetes providers are known to lead to the same cluster.

    If `was` has a clusterIdentifier, only that has to be equal. Otherwise every connection setting has to be.
    """
    keys = ("clusterIdentifier",) if was["clusterIdentifier"].text else CONNECTION_SETTINGS
    return all(_is_equal(was[key], now[key]) for key in keys)


class Comparison:
    """Decides whether a new resource is a deployed one under another URN.

    It allows for the renames that `note` has recorded, as a renamed resource's id and generated name are new too.
    """

    def __init__(self, observer: StackWitness) -> None:
        self._observer, self._prior = observer, observer.context.prior
        self._old_urns: dict[str, str] = {}
        self._old_names: dict[str, str] = {}

    def note(self, old: Deployed, new: Resource) -> None:
        """Record that `new` is `old` renamed, so that later comparisons take its URN and generated name for the old."""
        self._old_urns[new.urn] = old.urn
        if has_generated_name(new) and new.physical_name.text and (name := old.stored(*old.kind.name_path).text):
            self._old_names[new.physical_name.text] = name

    def fixed_name(self, new: Resource) -> str | None:
        """Return the physical name that the program gives a resource, as it would be if the noted renames had aliases.

        Return None if the name is generated or not known, or if the pack does not know where the type's names are
        unique.
        """
        kind = new.kind
        is_named = kind.guarded or kind.family.has_uid or (kind.family.is_bridged and kind.tokens)
        text = new.physical_name.text if is_named and not has_generated_name(new) else None
        return self._restore_old_names(text) if text else text

    def likeness(self, old: Deployed, new: Resource) -> Likeness | None:
        """Return how `new` is known to be `old`, or None if it is not known to be.

        Both have to be in the same place. A resource with a fixed name is known by that name, and any other by its
        inputs. The answer is NAME or INPUTS accordingly. If both names are generated, the name and the inputs that
        follow from it are ignored. Otherwise an encrypted old name rules out a match by inputs.
        """
        if (name := self.fixed_name(new)) is not None:
            is_the_same = name == old.stored(*old.kind.name_path).text and self.is_in_the_same_place(old, new)
            return Likeness.NAME if is_the_same else None
        ignored: tuple[Path, ...] = ()
        if has_generated_name(old) and has_generated_name(new):
            ignored = (old.kind.name_path, *_FOLLOW_THE_NAME)
        elif old.inputs.at(old.kind.name_path).unknown:  # It is encrypted, so it may be any other.
            return None
        is_the_same = self.differs_only_in(old, new, lambda change: any(covers(path, change.path) for path in ignored))
        return Likeness.INPUTS if is_the_same and self.is_in_the_same_place(old, new) else None

    def differs_only_in(self, old: Deployed, new: Resource, is_allowed: Callable[[Change], bool]) -> bool:
        """Say whether every difference between the old and the new inputs passes `is_allowed`, or does not count.

        A difference does not count if a noted rename explains it, if `ignoreChanges` covers it, or if it is down to an
        encrypted value. Nor does any input that `new` lacks while it is `unchecked`, as that may be a default.
        """

        def is_no_edit(change: Change) -> bool:
            """Say whether a difference is down to an encrypted value, a missing default or `ignoreChanges`.

            An encrypted value does not excuse a field that is added or removed, or a whole map of a guarded resource.
            """
            sides = (change.old, change.new)
            is_hidden = any(side.unknown and not side.pending_paths for side in sides)
            # One encrypted password may well be the same. A whole encrypted spec would leave nothing to go by.
            is_hidden = is_hidden and not any(side.absent or (old.guarded and side.is_map) for side in sides)
            is_left_out = change.new.absent and new.unchecked  # The provider has not filled in its defaults.
            return is_hidden or is_left_out or new.options.ignore_changes.covers_edit(change.path)

        return all(
            is_allowed(change) or self._is_alike(old, new, change.old, change.new) or is_no_edit(change)
            for change in find_edits(old.inputs, new.inputs)
        )

    def is_in_the_same_place(self, old: Deployed, new: Resource) -> bool:
        """Say whether two resources are in the same place.

        In Kubernetes, that is the same cluster and, unless the kind is cluster-scoped, the same namespace. Elsewhere it
        is the same project, location, region, zone and holder. What a resource leaves out is read from its provider's
        settings, unless both leave it out and have the same provider. Noted renames are allowed for.
        """
        kind, provider = old.kind, self._prior.resources.get(old.provider)
        settings = provider.inputs if provider else Value()
        is_same_provider = new.provider is None or self._is_same_provider(new.provider, old.provider)
        if not kind.family.namespace_path:
            paths = [*((field,) for field in (*_PLACES, *kind.named_within)), *(path for _, path in kind.inside)]
        elif is_same_provider or _is_same_cluster(settings, new.settings):
            paths = [] if kind.cluster_scoped else [kind.family.namespace_path]
        else:
            return False
        for path in paths:
            was, now = old.inputs.at(path), new.inputs.at(path)
            if was.empty and now.empty and is_same_provider:
                continue
            if was.empty:
                was = settings[path[-1]]
            if now.empty:
                now = new.settings[path[-1]]
            if kind.family.namespace_path:
                was, now = (Value("default") if side.empty else side for side in (was, now))
            if not any(self._is_alike(old, new, side, now) for side in (was, old.stored(*path))):
                return False
        return True

    def _is_same_provider(self, new: Resource, old_urn: str) -> bool:
        """Say whether the provider `new` is the one that was deployed at `old_urn`.

        It is if it has that URN, an alias to it or a noted rename from it. Any two default Kubernetes providers are the
        same too, as such a provider's name has its version in it, and nothing else of it can differ unseen.
        """
        is_default = new.is_default_provider and is_default_provider(old_urn)
        return old_urn == self._find_old_urn(new.urn) or (is_default and new.kind is KUBERNETES_PROVIDER)

    def _find_old_urn(self, urn: str) -> str:
        """Return the URN under which a resource is deployed: by a noted rename, by an alias, or else its own."""
        member = self._observer.stack.members.get(urn)
        deployed = (alias for alias in (member.aliases if member else ()) if alias in self._prior.resources)
        return self._old_urns.get(urn) or next(deployed, urn)

    def _is_alike(self, old: Deployed, new: Resource, was: Value, now: Value) -> bool:
        """Say whether the value `now` of `new` would equal the value `was` of `old`, if the noted renames had aliases.

        A value that is not known yet counts as equal if it comes from the same resources as before, and one of them has
        been renamed. Where neither side records its sources, any noted rename will do. It never equals an absent `was`.
        """
        if now.pending_paths and now.path:
            field, member = str(now.path[0]), self._observer.stack.members.get(new.urn)
            sources = set(member.uses(field) if member else ())
            # Events have no dependencies, so there any unknown value may be the output of something renamed.
            uses_a_renamed_resource = not sources.isdisjoint(self._old_urns) if sources else bool(self._old_urns)
            if not uses_a_renamed_resource or was.absent:
                return False
            return set(map(self._find_old_urn, sources)) == set(old.uses.get(field, ()))
        if was.text and now.text:
            return was.text in (now.text, self._restore_old_names(now.text))
        return _is_equal(was, now)

    def _restore_old_names(self, text: str) -> str:
        """Return the text with the generated name of each noted rename replaced by the deployed name.

        Only a whole run of letters, digits, underscores and hyphens is replaced.
        """
        if not self._old_names:
            return text
        return re.sub(r"[\w-]+", lambda word: self._old_names.get(word[0], word[0]), text)
