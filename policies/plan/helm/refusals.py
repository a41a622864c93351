"""The changes to a StatefulSet or a claim that the API server refuses to make in place."""

from collections.abc import Iterator
from typing import Any

from ...facts.kinds import CLAIM, STATEFUL_SET, Kind
from ...facts.quantity import amount
from ...model.change import Change
from ...model.value import Value
from ..diff.objects import differences

_SIZE = ("spec", "resources", "requests", "storage")
# The cluster fills these into a claim that leaves them out, and setting one to what it chose is no change.
_LEFT_TO_THE_CLUSTER = (("spec", "storageClassName"), ("spec", "volumeName"))


def refused_changes(kind: Kind, old: Value, new: Value) -> Iterator[Change]:
    """One that is not certain may or may not be refused."""
    before, after = _as_stored(kind, old), _as_stored(kind, new)
    for path in kind.immutable:
        changes = list(differences(before.at(path), Value(), after.at(path)))
        is_open = kind is CLAIM and path in _LEFT_TO_THE_CLUSTER and old.at(path).absent
        if is_open and not changes and path[-1] in new["spec"].raw_map:
            # Helm sends a null on to the server, where it would remove what the cluster chose.
            changes.append(Change(old.at(path), new.at(path)))
        for change in changes or _empty_differences(old.at(path), new.at(path)):
            yield change._replace(certain=change.old.fully_known and change.new.fully_known and not is_open)
    if kind is CLAIM:
        sizes = amount(before.at(_SIZE).plain()), amount(after.at(_SIZE).plain())
        if None not in sizes and sizes[1] < sizes[0]:
            yield Change(before.at(_SIZE), after.at(_SIZE))


def _empty_differences(old: Value, new: Value) -> Iterator[Change]:
    """The server tells an empty selector from none, and a label with no value from no label."""
    if old.path[-1] == "selector" and old.is_map != new.is_map:
        yield Change(old, new)
    elif old.path[-1] in ("labels", "annotations", "matchLabels"):
        keys = sorted(old.raw_map.keys() ^ new.raw_map.keys())
        yield from (Change(old[key], new[key]) for key in keys if "" in (old[key].text, new[key].text))
    else:
        steps: list[str | int] = [*sorted({*old.raw_map, *new.raw_map}), *range(len(new.elements()))]
        yield from (change for step in steps for change in _empty_differences(old[step], new[step]))


def _as_stored(kind: Kind, manifest: Value) -> Value:
    """With the defaults that the server gives it before it compares."""
    spec = _as_map(manifest["spec"])
    if kind is STATEFUL_SET:
        spec["podManagementPolicy"] = spec.get("podManagementPolicy") or "OrderedReady"
        spec["volumeClaimTemplates"] = [
            {"metadata": _as_map(template["metadata"]), "spec": _claim_spec(template["spec"])}
            for template in manifest["spec"]["volumeClaimTemplates"].elements()
        ]
    return Value({"spec": _claim_spec(manifest["spec"]) if kind is CLAIM else spec}, secret=manifest.secret)


def _claim_spec(spec: Value) -> dict[str, Any]:
    return _as_map(spec) | {"volumeMode": spec["volumeMode"].plain() or "Filesystem"}


def _as_map(value: Value) -> dict[str, Any]:
    plain: dict[str, Any] = value.plain() if value.is_map else {}
    return plain
