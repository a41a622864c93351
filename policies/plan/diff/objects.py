"""Compares a Kubernetes object's new inputs with its old ones, as pulumi-kubernetes does (read in 4.32.0)."""

import base64
from collections.abc import Iterator

from ...facts.kinds import SECRET
from ...facts.quantity import amount
from ...model.change import Change
from ...model.kubernetes import namespace_of
from ...model.path import WILDCARD, Path
from ...model.resource import Resource, generated_kubernetes_name
from ...model.value import Value
from .edits import children, secret_path


def data_replaces(resource: Resource) -> bool:
    """Whether an edit to a ConfigMap's or a Secret's data is known to replace it."""
    kind = resource.kind
    is_mutable = not resource.settings[kind.mutable_flag].off and resource.provider_version >= kind.mutable_since
    return not is_mutable or resource.inputs["immutable"].flag is True


def object_changes(resource: Resource, old_inputs: Value, live: Value) -> Iterator[Change]:
    inputs, kind = resource.inputs, resource.kind
    if resource.provider_version < (4,):
        live = Value()  # Older providers compare with the old inputs alone.
    yield from _name_changes(resource, old_inputs, live)
    yield from _namespace_changes(resource, old_inputs, live)
    paths = kind.replaced_by
    if kind.data_paths and data_replaces(resource):
        if kind is SECRET:
            yield from _secret_changes(old_inputs, inputs)
        else:
            paths += kind.data_paths
    for pattern in paths:
        for path in _spelt_out(pattern, old_inputs, inputs):
            yield from differences(old_inputs.at(path), live.at(path), inputs.at(path))


def _spelt_out(pattern: Path, *sides: Value) -> list[Path]:
    """The pattern, with each index that either side has in place of its wildcard."""
    if WILDCARD not in pattern:
        return [pattern]
    star = pattern.index(WILDCARD)
    count = max(len(side.at(pattern[:star]).elements()) for side in sides)
    return [(*pattern[:star], index, *pattern[star + 1 :]) for index in range(max(count, 1))]


def _name_changes(resource: Resource, old_inputs: Value, live: Value) -> Iterator[Change]:
    old, new = old_inputs["metadata"]["name"], resource.inputs["metadata"]["name"]
    if resource.has_generated_name and generated_kubernetes_name(old_inputs) is not False:
        return
    if old.text is None and not live["metadata"]["name"].absent:
        old = live["metadata"]["name"]
    if old.unknown or new.unknown:
        yield Change(old, new, certain=False)
    elif old.text and old.text != new.text:
        yield Change(old, new)


def _namespace_changes(resource: Resource, old_inputs: Value, live: Value) -> Iterator[Change]:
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


def _says_nothing(value: Value) -> bool:
    """The provider drops empty values before it compares. An empty class name asks for no class, so it stays."""
    if value.is_map:
        return all(_says_nothing(child) for _, child in value.items())
    return value.absent or (value.empty and value.number is None and value.path[-1] != "storageClassName")


def differences(old: Value, live: Value, new: Value, secret_from: Path | None = None) -> Iterator[Change]:
    """The provider cuts the live object down to the shape of the old inputs, and compares with that."""
    if old.unknown or new.unknown:
        yield Change(old, new, certain=False, secret_from=secret_from)
    elif _says_nothing(old) and _says_nothing(new):
        return
    elif pairs := children(old, new):
        inside = secret_from or secret_path(old, new)
        for before, after in pairs:
            yield from differences(before, live[after.path[-1]], after, inside)
    else:
        deployed = old
        if old.text is not None and live.text is not None:
            deployed = Value(live.text, old.path, old.secret or live.secret)
        if not _is_same(deployed, new):
            yield Change(deployed, new, drifted=_is_same(old, new), secret_from=secret_from)


def _is_same(old: Value, new: Value) -> bool:
    if old.plain() == new.plain():
        return True
    is_quantity = new.path[-2:-1] in (("requests",), ("limits",)) and amount(new.plain()) is not None
    return is_quantity and bool(amount(old.plain()) == amount(new.plain()))


def _secret_changes(old: Value, new: Value) -> Iterator[Change]:
    """A Secret's contents are never shown, whether or not they are marked."""
    for field in ("data", "stringData"):
        if not (old[field].fully_known and new[field].fully_known):
            hidden = [Value(side[field].plain(), (field,), secret=True) for side in (old, new)]
            yield Change(hidden[0], hidden[1], certain=False)
            return
    before, after = _secret_data(old), _secret_data(new)
    if before != after:
        yield Change(Value(before, ("data",), secret=True), Value(after, ("data",), secret=True))


def _secret_data(inputs: Value) -> dict[str, str | None]:
    spelt_out = {
        key: base64.b64encode((value.text or "").encode(errors="replace")).decode()
        for key, value in inputs["stringData"].items()
    }
    return {key: value.text for key, value in inputs["data"].items()} | spelt_out


def release_changes(release: Resource, old_inputs: Value, live: Value) -> Iterator[Change]:
    for field in ("name", "namespace"):
        old, new = live[field] if old_inputs[field].empty else old_inputs[field], release.inputs[field]
        before = old.text or ("default" if field == "namespace" and old.empty else None)
        if old.unknown or new.unknown:
            yield Change(old, new, certain=False)
        elif before and new.text and before != new.text:
            yield Change(old, new)
