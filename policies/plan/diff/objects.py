"""Compares a Kubernetes object's new inputs with its old ones, as pulumi-kubernetes does (read in 4.32.0)."""

import base64
from collections.abc import Iterable, Iterator

from ...facts.kinds import SECRET
from ...facts.quantity import amount
from ...model.change import Change
from ...model.kubernetes import namespace_of
from ...model.path import Path
from ...model.prior import Deployed
from ...model.resource import Resource, has_generated_kubernetes_name
from ...model.value import Value
from .base import CompleteDiff, data_replaces, list_paths_under
from .edits import find_secret_path, pair_children


class ObjectDiff(CompleteDiff):
    """The Diff of a Kubernetes object, which a new name, a new namespace or an immutable field replaces."""

    def changes(self, resource: Resource, old: Value, live: Value) -> list[Change]:
        """Return the changes that replace the object or may, with the live object counted only from provider 4 on."""
        # Older providers compare with the old inputs alone.
        return super().changes(resource, old, live if resource.provider_version >= (4,) else Value())

    def own_changes(self, resource: Resource, old: Value, live: Value) -> Iterator[Change]:
        """Yield the changes to the object's name and namespace, and to the data of a Secret that is or may be fixed.

        Fixed data cannot be edited in place. Its change is uncertain if the pack cannot read whether it is fixed.
        """
        yield from _find_name_change(resource, old, live)
        yield from _find_namespace_change(resource, old, live)
        if resource.kind is SECRET and (replaces := data_replaces(resource)) is not False:
            changes = _find_secret_data_change(old, resource.inputs)
            yield from (change if replaces else change._replace(certain=False) for change in changes)

    def compare(self, resource: Resource, old: Value, live: Value, new: Value) -> Iterable[Change]:
        """Return the differences that the provider sees at one path. A Secret's data is left to `own_changes`."""
        if resource.kind is SECRET and new.path in SECRET.data_paths:
            return ()
        return find_object_differences(old, live, new)

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        """Say whether an unknown top-level property replaces the object, or None if it may.

        The provider reads an unknown property as the removal of everything that was in it. So `metadata` replaces, and
        so does a property that held one of the record's replacing paths. A guarded kind is taken to have held each of
        those paths. The answer is None if none of the paths held is certain to replace.
        """
        paths = list_paths_under(field, old, settings).items()
        # The API server requires one of these paths of each guarded kind.
        found = [certain for path, certain in paths if old.kind.guarded or not old.inputs.at(path[:2]).absent]
        if field == "metadata" or any(found):
            return True
        return None if found else False


def _find_name_change(resource: Resource, old_inputs: Value, live: Value) -> Iterator[Change]:
    """Yield the change to an object's name, if it has one or may. A generated name that stays generated has none.

    The live name stands in for an old input that has none. The change is uncertain if either name is unknown.
    """
    old, new = old_inputs["metadata"]["name"], resource.inputs["metadata"]["name"]
    if old.text and old.text == new.text:
        return
    if resource.has_generated_name and has_generated_kubernetes_name(old_inputs) is not False:
        return
    if old.text is None and not live["metadata"]["name"].absent:
        old = live["metadata"]["name"]
    if old.unknown or new.unknown:
        yield Change(old, new, certain=False)
    elif old.text and old.text != new.text:
        yield Change(old, new)


def _find_namespace_change(resource: Resource, old_inputs: Value, live: Value) -> Iterator[Change]:
    """Yield the change to the namespace that an object ends up in, if it has one or may.

    A new namespace that is left out is the provider's, and one that cannot be read gives an uncertain change. Yield
    nothing for a cluster-scoped object, for one of an unlisted type that had no namespace, or if inputs that the
    provider has not checked leave it out.
    """
    old, new = old_inputs["metadata"]["namespace"], resource.inputs["metadata"]["namespace"]
    # The provider gives every namespaced object its namespace, so one of an unlisted type that has none needs none.
    is_unlisted_and_global = not resource.kind.tokens and old.absent and live["metadata"]["namespace"].absent
    if resource.kind.cluster_scoped or is_unlisted_and_global or (new.absent and resource.unchecked):
        return
    before, after = namespace_of(old_inputs, live["metadata"]), namespace_of(resource.inputs, resource.settings)
    if before is None or after is None:
        yield Change(old, new, certain=False)
    elif before != after:
        yield Change(old, new)


def _is_dropped_as_empty(value: Value) -> bool:
    """Say whether the provider drops a value before it compares: one that is unset, empty or false, or a map of those.

    A zero stays. So does an empty storageClassName, which asks for no class.
    """
    if value.is_map:
        return all(_is_dropped_as_empty(child) for _, child in value.items())
    return value.absent or (value.empty and value.number is None and value.path[-1] != "storageClassName")


def find_object_differences(old: Value, live: Value, new: Value, secret_from: Path | None = None) -> Iterator[Change]:
    """Yield each innermost place at which pulumi-kubernetes sees, or may see, that the new inputs differ.

    The provider cuts the live object down to the shape of the old inputs, and compares with that. So a live text counts
    in place of an old text, and a change that only it brings about is marked as drift. Unset, empty and false are
    alike, except in storageClassName, and so are two spellings of a quantity under `requests` or `limits`.
    `secret_from` is the path of the enclosing secret, if any.
    """
    if old.unknown or new.unknown:
        yield Change(old, new, certain=False, secret_from=secret_from)
    elif (old.is_plainly(new) and (live.absent or live.is_plainly(new))) or (
        _is_dropped_as_empty(old) and _is_dropped_as_empty(new)
    ):
        return
    elif pairs := pair_children(old, new):
        inside = secret_from or find_secret_path(old, new)
        for before, after in pairs:
            yield from find_object_differences(before, live[after.path[-1]], after, inside)
    else:
        deployed = old
        if old.text is not None and live.text is not None:
            deployed = Value(live.text, old.path, old.secret or live.secret)
        if not _is_same(deployed, new):
            yield Change(deployed, new, drifted=_is_same(old, new), secret_from=secret_from)


def _is_same(old: Value, new: Value) -> bool:
    """Say whether two values are equal, or are one quantity in two spellings under `requests` or `limits`."""
    if old.plain() == new.plain():
        return True
    is_quantity = new.path[-2:-1] in (("requests",), ("limits",)) and amount(new.plain()) is not None
    return is_quantity and bool(amount(old.plain()) == amount(new.plain()))


def _find_secret_data_change(old: Value, new: Value) -> Iterator[Change]:
    """Yield one change if a Secret's `data` and `stringData`, taken together, differ or may.

    Both sides are made secret, as a Secret's contents are never shown, whether or not they are marked. The change is
    uncertain if any part of either field is unknown.
    """
    for field in ("data", "stringData"):
        if not (old[field].fully_known and new[field].fully_known):
            hidden_old, hidden_new = (Value(side[field].plain(), (field,), secret=True) for side in (old, new))
            yield Change(hidden_old, hidden_new, certain=False)
            return
    before, after = _merge_secret_data(old), _merge_secret_data(new)
    if before != after:
        yield Change(Value(before, ("data",), secret=True), Value(after, ("data",), secret=True))


def _merge_secret_data(inputs: Value) -> dict[str, str | None]:
    """Return a Secret's contents in base64, with `stringData` merged over `data`."""
    spelt_out = {
        key: base64.b64encode((value.text or "").encode(errors="replace")).decode()
        for key, value in inputs["stringData"].items()
    }
    return {key: value.text for key, value in inputs["data"].items()} | spelt_out
