"""A pool's nodes as the scheduler sees them: their labels, taints and zones."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...facts import node_disks as disks
from ...facts import node_labels as gke
from ...facts.node_recreation import KEPT_IF_LEFT_OUT
from ...model.value import UNKNOWN, Value

_ZONE = re.compile(r"[a-z]+-[a-z]+[0-9]+-[a-z]")
_NOT_KNOWN = Value(UNKNOWN)


class Taint(NamedTuple):
    value: Value
    """Its key, value and effect, as GKE spells them."""
    keeps_off: bool | None


class Pool(NamedTuple):
    """A NodePool, an inline pool, or one that only the cluster's outputs list."""

    label: str
    inputs: Value
    live: Value = Value()
    """What GKE has, if the pool stays."""
    urn: str = ""
    """Of the resource that declares it. Empty if this stack does not."""
    default_zones: tuple[str, ...] | None = None
    """The cluster's."""
    former_name: str | None = None
    """Set if it gets a generated name, of which only this much is known: it is not this one."""
    is_deployed: bool = True
    joins_a_pool_without_gpus: bool | None = None
    """For one that is yet to be created: whether its cluster has such a pool."""
    node_labels: Mapping[str, str] | None = None
    """For a pool that is known only by its live nodes: all that they have, but for their hostnames."""

    def setting(self, *path: str) -> Value:
        """What the pool has once its inputs are applied."""
        given, live = self.inputs.at(path), self.live.at(path)
        is_left_to_gke = path[-1] in KEPT_IF_LEFT_OUT or (self.inputs[path[0]].absent and path[0] == "nodeConfig")
        return live if given.absent and is_left_to_gke else given

    @property
    def name(self) -> Value:
        if self.former_name is not None:
            return _NOT_KNOWN
        name = self.live["name"] if self.inputs["name"].absent else self.inputs["name"]
        return _NOT_KNOWN if name.absent else name

    @property
    def zones(self) -> tuple[str, ...] | None:
        """None if they are not known."""
        listed = self.setting("nodeLocations")
        return self.default_zones if listed.empty else read_zones(listed)

    @property
    def has_nodes(self) -> bool | None:
        """A pool that can scale up counts as having some."""
        autoscaling = self.inputs["autoscaling"]
        if autoscaling.unknown:
            return None
        if any(not autoscaling[most].empty for most in ("maxNodeCount", "totalMaxNodeCount")):
            return True
        count = self.setting("nodeCount")
        if count.absent and not self.is_deployed:
            count = self.inputs["initialNodeCount"]
            return None if count.absent or count.unknown else count.number != 0
        return None if count.unknown else count.number != 0

    def list_taints(self) -> list[Taint]:
        """Return the taints that keep pods off its nodes, or may: its own, and those that GKE adds."""
        declared = self.setting("nodeConfig", "taints")
        if declared.unknown:
            return [Taint(declared, None)]
        own = declared.elements()
        if (
            declared.plain() == self.live["nodeConfig"]["taints"].plain()
        ):  # An edit removes those that were added by hand.
            own = [*own, *(one for one in self._effective_taints if one["key"].text not in gke.ADDED_TAINTS)]
        taints = [Taint(one, None if one["effect"].unknown else one["effect"].text in gke.EFFECTS) for one in own]
        for key, is_added in self._foresee_taints().items() if self.node_labels is None else ():
            taints.append(Taint(Value({"key": key, "value": gke.ADDED_TAINTS[key], "effect": "NO_SCHEDULE"}), is_added))
        return [taint for taint in taints if taint.keeps_off is not False]

    def has_resource(self, name: str) -> bool | None:
        """Say whether its nodes have GPUs or TPUs, by the name under which a container asks for them."""
        if self.node_labels is not None:
            return (gke.ACCELERATOR if name == gke.GPU else gke.TPU_ACCELERATOR) in self.node_labels
        accelerators, family = self.setting("nodeConfig", "guestAccelerators"), self._family
        if name == gke.GPU and not accelerators.empty:
            return None if accelerators.unknown else any(one["count"].number != 0 for one in accelerators.elements())
        return None if family is None else family in (gke.GPU_FAMILIES if name == gke.GPU else gke.TPU_FAMILIES)

    def can_attach(self, disk_type: str) -> bool | None:
        machine_type = self._machine_type.text
        return disks.can_attach(machine_type, disk_type) if machine_type else None

    @property
    def _effective_taints(self) -> list[Value]:
        return self.live["nodeConfig"]["effectiveTaints"].elements()

    def _foresee_taints(self) -> dict[str, bool | None]:
        """Return, for each taint that GKE can add, whether it does."""
        family, image = self._family, self.setting("nodeConfig", "imageType")
        behaviour = self.setting("nodeConfig", "taintConfig", "architectureTaintBehavior")
        is_arm = None if family is None else family in gke.ARM_FAMILIES
        # GKE decides about the GPU taint once, when it creates the pool.
        gpu = self.has_resource(gke.GPU) and (None if self.is_deployed else self.joins_a_pool_without_gpus)
        foreseen = {
            gke.GPU: gpu,
            gke.TPU: self.has_resource(gke.TPU),
            gke.SANDBOX: None if self._sandbox.unknown else bool(self._sandbox.text),
            gke.WINDOWS_TAINT: None if image.unknown else self._system == "windows",
        }
        if self.live["nodeConfig"]["effectiveTaints"].is_list:
            listed = {taint["key"].text for taint in self._effective_taints}
            foreseen = {key: key in listed for key in foreseen}
        return foreseen | {gke.ARCHITECTURE[0]: behaviour.text != "NONE" and is_arm}

    @property
    def _sandbox(self) -> Value:
        config = self.setting("nodeConfig", "sandboxConfig")
        return config if config.unknown else Value(gke.GVISOR if not config.empty else None)

    @property
    def _system(self) -> str:
        image = self.setting("nodeConfig", "imageType").text or ""
        return "windows" if image.upper().startswith("WINDOWS") else "linux"

    def label_value(self, key: str, zone: str | None) -> Value:
        """Absent if its nodes have no such label."""
        if self.node_labels is not None:
            return _NOT_KNOWN if key == gke.HOSTNAME else Value(self.node_labels.get(key))
        if key.startswith(disks.DISK_LABEL):
            can_attach = self.can_attach(key.removeprefix(disks.DISK_LABEL))
            return _NOT_KNOWN if can_attach is None else Value("true" if can_attach else None)
        if key in gke.ZONE or key in gke.REGION:
            return Value(zone if key in gke.ZONE else zone.rpartition("-")[0]) if zone else _NOT_KNOWN
        if not (own := self.setting("nodeConfig", "labels")[key]).absent or not gke.is_reserved(key):
            return own
        return self._added_by_gke().get(key, _NOT_KNOWN)

    def list_labels(self) -> list[tuple[Value, Value]]:
        """Return each label that its nodes are known to have, as a key and a value. Zones are left out."""
        own = self.setting("nodeConfig", "labels")
        labels = [(Value(key, secret=own.secret), value) for key, value in own.items()]
        labels += ((Value(key), value) for key, value in self._added_by_gke().items() if not key.startswith("beta."))
        return [(key, value) for key, value in labels if value.text is not None]

    def shape(self) -> str:
        """Two pools with the same one take the same workloads."""
        labels = {key: value.plain() for key, value in self._added_by_gke().items()}
        own = self.setting("nodeConfig", "labels").plain()
        taints = [(taint.plain(), keeps_off) for taint, keeps_off in self.list_taints()]
        return repr([labels, own, taints, self.zones, self.has_nodes, self.node_labels])

    @property
    def _machine_type(self) -> Value:
        given = self.setting("nodeConfig", "machineType")
        return Value(gke.DEFAULT_MACHINE_TYPE) if given.empty else given

    @property
    def _family(self) -> str | None:
        family = (self._machine_type.text or "").partition("-")[0]
        return {"": None, "custom": "n1"}.get(family, family)

    def _added_by_gke(self) -> Mapping[str, Value]:
        family, image = self._family, self.setting("nodeConfig", "imageType")
        spot, preemptible = (self.setting("nodeConfig", switch) for switch in ("spot", "preemptible"))
        provisioning = "spot" if spot.flag else "preemptible" if preemptible.flag else "standard"
        accelerator = self.setting("nodeConfig", "guestAccelerators")[0]["type"]
        return {
            gke.POOL: self.name,
            **dict.fromkeys(gke.MACHINE_TYPE, self._machine_type),
            gke.MACHINE_FAMILY: Value(family or UNKNOWN),
            **dict.fromkeys(
                gke.ARCHITECTURE,
                Value(UNKNOWN if family is None else "arm64" if family in gke.ARM_FAMILIES else "amd64"),
            ),
            **dict.fromkeys(gke.SYSTEM, image if image.unknown else Value(self._system)),
            gke.SANDBOX: self._sandbox,
            gke.SPOT: spot if spot.unknown else Value("true" if spot.flag else None),
            gke.PREEMPTIBLE: preemptible if preemptible.unknown else Value("true" if preemptible.flag else None),
            gke.PROVISIONING: Value(UNKNOWN if spot.unknown or preemptible.unknown else provisioning),
            gke.ACCELERATOR: _NOT_KNOWN if accelerator.absent and family in (None, *gke.GPU_FAMILIES) else accelerator,
        }


def read_zones(listed: Value) -> tuple[str, ...] | None:
    zones = [zone.text for zone in listed.elements()]
    return None if not zones or None in zones else tuple(sorted(filter(None, zones)))


def read_cluster_zones(inputs: Value, live: Value) -> tuple[str, ...] | None:
    """A zonal cluster's own zone is not among its nodeLocations."""
    listed, location = (live[key] if inputs[key].empty else inputs[key] for key in ("nodeLocations", "location"))
    own = tuple(_own_zone(location))
    if listed.empty:
        return own or None
    others = read_zones(listed)
    return others and tuple(sorted({*own, *others}))


def _own_zone(location: Value) -> Iterator[str]:
    if location.text and _ZONE.fullmatch(location.text):
        yield location.text
