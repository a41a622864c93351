"""Compares a Kubernetes object's new inputs with its old ones, as pulumi-kubernetes does (read in 4.32.0)."""

import base64
from collections.abc import Iterator

from ..facts.kinds import SECRET
from ..facts.quantity import amount
from ..model.change import Change
from ..model.kubeconfig import active_cluster
from ..model.kubernetes import namespace_of
from ..model.resource import Resource, generated_kubernetes_name
from ..model.value import Value

CONNECTION_SETTINGS = ("kubeconfig", "context", "cluster")


def data_replaces(resource: Resource) -> bool:
    """Whether an edit to a ConfigMap's or a Secret's data is known to replace it."""
    flag, since = resource.kind.mutable_flag, resource.kind.mutable_since
    return resource.settings[flag].off or resource.provider_version < since or resource.inputs["immutable"].flag is True


def object_changes(resource: Resource, old_inputs: Value, live: Value) -> Iterator[Change]:
    inputs = resource.inputs
    if resource.provider_version < (4,):
        live = Value()  # Older providers compare with the old inputs alone.
    yield from _identity_changes(resource, old_inputs, live)
    for path in resource.kind.replaced_by:
        yield from _differences(old_inputs.at(path), live.at(path), inputs.at(path))
    if resource.kind.data_paths and data_replaces(resource):
        if resource.kind is SECRET:
            yield from _secret_changes(old_inputs, inputs)
        else:
            for path in resource.kind.data_paths:
                yield from _differences(old_inputs.at(path), live.at(path), inputs.at(path))


def _identity_changes(resource: Resource, old_inputs: Value, live: Value) -> Iterator[Change]:
    old, new = old_inputs["metadata"], resource.inputs["metadata"]
    old_name = live["metadata"]["name"] if old["name"].absent else old["name"]
    keeps_generated_name = resource.has_generated_name and generated_kubernetes_name(old_inputs)
    if not keeps_generated_name and old_name.text and not new["name"].unknown and old_name.text != new["name"].text:
        yield Change(old_name, new["name"])
    if not resource.kind.cluster_scoped and not (new["namespace"].absent and resource.unchecked):
        before = namespace_of(old_inputs, live["metadata"])
        after = namespace_of(resource.inputs, resource.settings)
        if before and after and before != after:
            yield Change(old["namespace"], new["namespace"])


def _says_nothing(value: Value) -> bool:
    """The provider drops empty values before it compares. An empty class name asks for no class, so it stays."""
    if value.is_map:
        return all(_says_nothing(child) for _, child in value.items())
    return value.absent or (value.empty and value.number is None and value.path[-1] != "storageClassName")


def _differences(old: Value, live: Value, new: Value) -> Iterator[Change]:
    """The provider cuts the live object down to the shape of the old inputs, and compares with that."""
    if old.unknown or new.unknown or (_says_nothing(old) and _says_nothing(new)):
        return
    if old.is_map and new.is_map:
        for key in sorted({key for side in (old, new) for key, _ in side.items()}):
            yield from _differences(old[key], live[key], new[key])
    elif old.is_list and new.is_list and len(old.elements()) == len(new.elements()):
        for index, item in enumerate(new.elements()):
            yield from _differences(old[index], live[index], item)
    else:
        if old.text is not None and live.text is not None:
            old = Value(live.text, old.path, old.secret or live.secret)
        is_quantity = new.path[-2:-1] in (("requests",), ("limits",)) and amount(new.plain()) is not None
        if amount(old.plain()) != amount(new.plain()) if is_quantity else old.plain() != new.plain():
            yield Change(old, new)


def _secret_changes(old: Value, new: Value) -> Iterator[Change]:
    """A Secret's contents are never shown, whether or not they are marked."""
    if all(side[field].fully_known for side in (old, new) for field in ("data", "stringData")):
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
        if before and new.text and before != new.text:
            yield Change(old, new)


def provider_changes(provider: Resource, old: Value) -> Iterator[Change]:
    """What makes pulumi-kubernetes decide that it has been moved to another cluster."""
    new = provider.inputs
    before, after = old["clusterIdentifier"], new["clusterIdentifier"]
    if not before.absent and not after.absent and provider.provider_version >= (4, 16, 0):
        if before.text is not None and after.text is not None and before.text != after.text:
            yield Change(before, after)
        return
    yield from _differences(old["renderYamlToDirectory"], Value(), new["renderYamlToDirectory"])
    if all(side[setting].fully_known for side in (old, new) for setting in CONNECTION_SETTINGS):
        old_cluster, new_cluster = active_cluster(old), active_cluster(new)
        if old_cluster is not None and new_cluster is not None and old_cluster != new_cluster:
            for setting in CONNECTION_SETTINGS:
                values = [side[setting] for side in (old, new)]
                if values[0].plain() != values[1].plain():
                    hide = setting == "kubeconfig"
                    yield Change(*(Value(one.plain(), one.path, one.holds_secret or hide) for one in values))
