"""What a cluster's claims are bound to, and so in which zone and on which machines each pod has to run."""

from collections.abc import Sequence
from typing import NamedTuple

from ...facts import node_disks as disks
from ...facts.kinds import CLAIM, STORAGE_CLASS, VOLUME
from ...model.cluster import ClusterView
from ...model.prior import Deployed
from ...model.value import Value
from ..context import PlanContext
from ..diff.claims import Claim, find_claim_of
from .fit import Needs, read_volume_constraints
from .workloads import Workload, find_claim_address


class PodStorage(NamedTuple):
    """What is known of one pod's volumes."""

    volumes: tuple[Deployed, ...]
    """The PersistentVolumes that the pod's claims are known to be bound to."""
    disks: tuple[str, ...]
    """The disk types of the pod's claims, where they are known."""

    def added_to(self, needs: Needs) -> Needs:
        """Return `needs` with these volumes' constraints added, and with these disk types in place of its own."""
        bound = (constraint for volume in self.volumes for constraint in read_volume_constraints(volume.inputs))
        return needs._replace(constraints=[*needs.constraints, *bound], disks=self.disks)


class Storage:
    """The volumes, claims and classes of one cluster: this stack's, and the live ones if it has been read."""

    def __init__(self, context: PlanContext, objects: Sequence[Deployed], view: ClusterView | None) -> None:
        own = {_read_name(old): old for old in objects if old.kind is VOLUME}
        live = [one for one in (view.volumes if view else ()) if _is_in_use(one)]
        self.volumes = [*own.values(), *(one for one in live if _read_name(one) not in own)]
        """This stack's PersistentVolumes, and the other live ones that a claim is using."""
        self._claims = {find_claim_address(context, old): old for old in objects if old.kind is CLAIM}
        self._bound = {find_claim_of(one): own.get(_read_name(one), one) for one in (*live, *own.values())}
        for address, claim in self._claims.items():
            if volume := own.get(claim.stored("spec", "volumeName").text or ""):
                self._bound[address] = volume
        classes = (one for one in (*objects, *(view.objects if view else ())) if one.kind is STORAGE_CLASS)
        self._disk_by_class: dict[str | None, str | None] = {}
        self._disk_by_class.update(disks.GKE_CLASSES.items())
        self._disk_by_class |= {_read_name(one): _read_disk_made_by(one.inputs) for one in classes}

    def is_bound(self, claim: Claim) -> bool:
        """Say whether the claim's volume is known."""
        return claim in self._bound

    def list_by_pod(self, workload: Workload) -> list[PodStorage]:
        """Return what each of the workload's pods mounts. Pods that are alike in that are listed once.

        That is the known volumes and disk types behind its mounted claims and its claim templates. A workload with no
        templates gives one entry, which may be empty.
        """
        mounted = [(name, self._read_claim_spec((workload.namespace, name))) for name in workload.mounted_claims]
        specs = [template["spec"] for template in workload.claim_templates]
        # Where a name is secret the claims have none, but their templates still give their types.
        pods = workload.claims_by_pod or [[""] * len(specs)]
        return list(
            dict.fromkeys(
                self._find_storage_of_a_pod(workload, [*mounted, *zip(names, specs, strict=True)]) for names in pods
            )
        )

    def with_its_disks(self, workload: Workload) -> Workload:
        """Return the workload with `disks` set to the known disk types of all its pods' volumes."""
        types = (disk for pod in self.list_by_pod(workload) for disk in pod.disks)
        return workload._replace(disks=tuple(dict.fromkeys(types)))

    def of_a_lone_volume(self, volume: Deployed) -> PodStorage:
        """Return the storage of a pod that would mount only this volume: the volume, and its disk type if known."""
        disk = self._find_disk_of_volume(volume.inputs["spec"])
        return PodStorage((volume,), (disk,) if disk else ())

    def _find_storage_of_a_pod(self, workload: Workload, claims: Sequence[tuple[str, Value]]) -> PodStorage:
        """Return the known volumes and disk types behind one pod's claims, each given as its name and its spec.

        A claim whose volume is not known takes its disk type from its class, if its volumeName is absent or starts with
        "pvc-", as that of a provisioned volume does.
        """
        volumes, types = [], []
        for name, spec in claims:
            if volume := self._bound.get((workload.namespace, name)):
                volumes.append(volume)
                types.append(self._find_disk_of_volume(volume.inputs["spec"]))
            elif spec["volumeName"].absent or (spec["volumeName"].text or "").startswith("pvc-"):  # Its class made it.
                types.append(self._find_disk_of_class(spec))
        return PodStorage(tuple(volumes), tuple(dict.fromkeys(filter(None, types))))

    def _read_claim_spec(self, address: Claim) -> Value:
        """Return the spec of this stack's claim with this namespace and name, or an absent value if it has none."""
        claim = self._claims.get(address)
        return claim.stored("spec") if claim else Value()

    def _find_disk_of_volume(self, volume: Value) -> str | None:
        """Return the type of the disk that a PersistentVolume's spec stands for. None if unknown, or not a GCE disk.

        The type is the one in its CSI attributes, or else the one that its StorageClass makes.
        """
        if volume["csi"]["driver"].text not in disks.DRIVERS and volume["gcePersistentDisk"].absent:
            return None
        return volume["csi"]["volumeAttributes"]["type"].text or self._find_disk_of_class(volume)

    def _find_disk_of_class(self, spec: Value) -> str | None:
        """Return the disk type that the StorageClass in a claim's or a volume's spec makes, or None if that is unknown.

        It counts as unknown if the spec names no class, as the cluster's default is not assumed, or if it names a
        VolumeAttributesClass, which can change the type later. GKE's built-in classes are known without being read.
        """
        name = spec["storageClassName"].text
        return self._disk_by_class.get(name) if name and spec["volumeAttributesClassName"].empty else None


def _read_disk_made_by(storage_class: Value) -> str | None:
    """Return the disk type that a StorageClass provisions, which is the driver's default if the class sets none.

    Return None if the class makes no GCE disks, or if its type is secret, unknown or "dynamic".
    """
    given = storage_class["parameters"]["type"]
    if storage_class["provisioner"].text not in disks.DRIVERS or given.secret or given.text == "dynamic":
        return None
    return disks.DEFAULT_DISK if given.absent else given.text


def _read_name(resource: Deployed) -> str | None:
    """Return a Kubernetes object's metadata.name, or None if that cannot be read."""
    return resource.stored("metadata", "name").text


def _is_in_use(volume: Deployed) -> bool:
    """Say whether a live PersistentVolume refers to a claim, and has not been released by it."""
    return volume.inputs["spec"]["claimRef"].is_map and volume.inputs["status"]["phase"].text != "Released"
