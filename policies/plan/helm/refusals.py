"""The changes to a StatefulSet, a claim or a volume that the API server refuses to make in place."""

from collections.abc import Iterator
from typing import Any

from ...facts.kinds import CLAIM, STATEFUL_SET, VOLUME, Kind
from ...facts.quantity import amount
from ...model.change import Change
from ...model.path import covers
from ...model.prior import Deployed
from ...model.value import Value
from ..diff.objects import find_object_differences

_SIZE = ("spec", "resources", "requests", "storage")
# The cluster fills these into a claim that leaves them out, and setting one to what it chose is no change.
_LEFT_TO_THE_CLUSTER = (("spec", "storageClassName"), ("spec", "volumeName"))
_VOLUME_DEFAULTS: dict[str, dict[str, Any]] = {
    "awsElasticBlockStore": {"partition": 0},
    "azureDisk": {"cachingMode": "ReadWrite", "fsType": "ext4", "kind": "Shared"},
    "gcePersistentDisk": {"partition": 0},
    "iscsi": {"iscsiInterface": "default", "lun": 0},
    "rbd": {"keyring": "/etc/ceph/keyring", "pool": "rbd", "user": "admin"},
    "scaleIO": {"fsType": "xfs", "storageMode": "ThinProvisioned"},
}
_SET_ONCE = (("spec", "nodeAffinity"), ("spec", "csi", "controllerExpandSecretRef"))
# A volume's nodeAffinity may go from each of these labels to its successor.
_RENAMED_LABELS = {
    "beta.kubernetes.io/arch": "kubernetes.io/arch",
    "beta.kubernetes.io/instance-type": "node.kubernetes.io/instance-type",
    "beta.kubernetes.io/os": "kubernetes.io/os",
    "failure-domain.beta.kubernetes.io/region": "topology.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone": "topology.kubernetes.io/zone",
}


def find_refused_changes(kind: Kind, old: Value, new: Value) -> Iterator[Change]:
    """Yield each change between two manifests of an object that the API server refuses to make in place.

    Those are edits to an immutable field, and a claim that shrinks. A change that is not certain may or may not be
    refused. That is so if a value is unknown, or if it is to a claim's class or volume that the old manifest left to
    the cluster. The server's defaults are filled in first, and the few edits that a PersistentVolume allows are left
    out. A null for such a class or volume counts as a change, as does an empty selector, label or annotation that only
    one side has.
    """
    before, after = _fill_in_server_defaults(kind, old), _fill_in_server_defaults(kind, new)
    for path in kind.immutable:
        changes = list(find_object_differences(before.at(path), Value(), after.at(path)))
        is_cluster_chosen = kind is CLAIM and path in _LEFT_TO_THE_CLUSTER and old.at(path).absent
        if is_cluster_chosen and not changes and path[-1] in new["spec"].raw_map:
            # Helm sends a null on to the server, where it would remove what the cluster chose.
            changes.append(Change(old.at(path), new.at(path)))
        changes = changes or list(_find_empty_value_changes(old.at(path), new.at(path)))
        for change in changes:
            if kind is VOLUME and _is_allowed_in_a_volume(change, old):
                continue
            yield change._replace(certain=change.old.fully_known and change.new.fully_known and not is_cluster_chosen)
    if kind is CLAIM:
        old_size, new_size = amount(before.at(_SIZE).plain()), amount(after.at(_SIZE).plain())
        if old_size is not None and new_size is not None and new_size < old_size:
            yield Change(before.at(_SIZE), after.at(_SIZE))


def is_refused_under_force_update(release: Deployed, claim: Value, looks_up_claims: bool) -> bool | None:
    """Say whether the API server refuses a claim that Helm overwrites under forceUpdate, or None if it may.

    The overwrite would remove the class and the volume that the cluster chose. `claim` is the new manifest, and
    `looks_up_claims` says that the chart may copy those two fields from the live claim. If the claim names its volume,
    the answer is False, or None if it leaves its class out. If it does not, the answer is True, or None if the Release
    is deployed with forceUpdate and is past its first revision, if skipAwait may have left a claim with a class
    unbound, or with `looks_up_claims`.
    """
    class_name, volume = (claim.at(path) for path in _LEFT_TO_THE_CLUSTER)
    if not volume.empty:
        return None if class_name.absent else False
    has_worked = release.stored("forceUpdate").flag and (release.outputs["status"]["revision"].number or 1) > 1
    # Unless it is told not to, Helm waits until its claims are bound.
    may_be_untouched = release.stored("skipAwait").flag and not class_name.absent
    return None if has_worked or may_be_untouched or looks_up_claims else True


def _is_allowed_in_a_volume(change: Change, old: Value) -> bool:
    """Say whether the API server allows this change to an immutable field of the PersistentVolume `old`.

    It allows nodeAffinity and a CSI controllerExpandSecretRef to be set for the first time, and a beta label in
    nodeAffinity to give way to its successor.
    """
    if any(covers(path, change.path) and old.at(path).absent for path in _SET_ONCE):
        return True
    is_label = change.path[1] == "nodeAffinity" and change.path[-1] == "key"
    return is_label and (change.old.text, change.new.text) in _RENAMED_LABELS.items()


def _find_empty_value_changes(old: Value, new: Value) -> Iterator[Change]:
    """Yield the changes, at any depth, between an empty value and none that the API server takes for edits.

    Those are a `selector` that only one side has, and a key with an empty text that only one side has in `labels`,
    `annotations`, `matchLabels` or `volumeAttributes`.
    """
    if old.path[-1] == "selector" and old.is_map != new.is_map:
        yield Change(old, new)
    elif old.path[-1] in ("labels", "annotations", "matchLabels", "volumeAttributes"):
        keys = sorted(old.raw_map.keys() ^ new.raw_map.keys())
        yield from (Change(old[key], new[key]) for key in keys if "" in (old[key].text, new[key].text))
    else:
        steps: list[str | int] = [*sorted({*old.raw_map, *new.raw_map}), *range(len(new.elements()))]
        yield from (change for step in steps for change in _find_empty_value_changes(old[step], new[step]))


def _fill_in_server_defaults(kind: Kind, manifest: Value) -> Value:
    """Return a manifest cut down to its `spec`, with the defaults that the API server adds before it compares.

    Those are a StatefulSet's podManagementPolicy, the volumeMode of a claim, a claim template or a volume, and the
    defaults of a volume's source. A claim template keeps only its `metadata` and `spec`.
    """
    spec = _read_map(manifest["spec"])
    if kind is STATEFUL_SET:
        spec["podManagementPolicy"] = spec.get("podManagementPolicy") or "OrderedReady"
        spec["volumeClaimTemplates"] = [
            {"metadata": _read_map(template["metadata"]), "spec": _fill_in_volume_mode(template["spec"])}
            for template in manifest["spec"]["volumeClaimTemplates"].elements()
        ]
    elif kind in (CLAIM, VOLUME):
        spec = _fill_in_volume_mode(manifest["spec"])
        for source in _VOLUME_DEFAULTS.keys() & spec.keys():
            spec[source] = _VOLUME_DEFAULTS[source] | _read_map(manifest["spec"][source])
    return Value({"spec": spec}, secret=manifest.secret)


def _fill_in_volume_mode(spec: Value) -> dict[str, Any]:
    """Return a claim's or a volume's spec as a dict, with volumeMode set to Filesystem if it is left out."""
    return _read_map(spec) | {"volumeMode": spec["volumeMode"].plain() or "Filesystem"}


def _read_map(value: Value) -> dict[str, Any]:
    """Return a map as a plain dict, or an empty dict for any other value."""
    plain: dict[str, Any] = value.plain() if value.is_map else {}
    return plain
