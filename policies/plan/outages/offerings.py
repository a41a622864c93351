"""What a run takes from a cluster's pools that a pod can need. Only a run that takes something asks the cluster."""

from collections.abc import Iterator, Sequence

from ...facts import node_labels as gke
from ...facts.node_disks import COMMON_DISKS
from ...model.outage import ObstacleKind, Offering
from ...model.value import Value
from .nodes import Pool


def find_diminished(before: Sequence[Pool], after: Sequence[Pool]) -> list[Pool]:
    """Return this stack's pools that had nodes, and for which no one pool after the run offers all that they did.

    The old pool has to be certain to have had nodes. A pool after the run counts if it may have nodes, may offer each
    label, zone and common disk type, and adds no taint that is certain to keep pods off.
    """
    staying = [pool for pool in after if pool.has_nodes is not False]
    return [old for old in before if old.urn and old.has_nodes and not any(offers_all(new, old) for new in staying)]


def list_taken(diminished: Sequence[Pool], after: Sequence[Pool]) -> tuple[Offering, ...]:
    """Return what the diminished pools offered and no pool in `after` that may have nodes does, each thing once.

    An offering is a label, a zone, a common disk type, or having no taint. One that a remaining pool may offer is not
    taken.
    """
    staying = [pool for pool in after if pool.has_nodes is not False]
    offered = (offering for pool in diminished for offering in _list_offerings(pool))
    taken = (offering for offering in offered if not any(_may_offer(pool, offering) for pool in staying))
    return tuple({(one.kind, one.key.text, one.value.text): one for one in taken}.values())


def _list_offerings(pool: Pool) -> Iterator[Offering]:
    """Yield what a pod can need of the pool: each label, zone and common disk type, and having no taint."""
    yield from (Offering(ObstacleKind.LABEL, key, value) for key, value in pool.list_labels())
    yield from (Offering(ObstacleKind.VOLUME, value=Value(zone)) for zone in pool.zones or ())
    yield from (Offering(ObstacleKind.DISK, value=Value(disk)) for disk in COMMON_DISKS if pool.can_attach(disk))
    if not _list_taints(pool):
        yield Offering(ObstacleKind.TAINT)


def offers_all(new: Pool, old: Pool, but_its_machines: bool = False) -> bool:
    """Say whether `new` has, or may have, all that `old` offers, and no taint that `old` lacks.

    `but_its_machines` leaves out the labels that GKE gives a pool. The offerings are labels, zones and common disk
    types, and only taints that are certain to keep pods off count.
    """
    offerings = (one for one in _list_offerings(old) if not (but_its_machines and gke.is_reserved(one.key.text or "")))
    return _list_taints(new) <= _list_taints(old) and all(_may_offer(new, one) for one in offerings)


def _may_offer(pool: Pool, offering: Offering) -> bool:
    """Say whether the pool has this offering, or may. What a preview does not know is checked when the update ends.

    The exception is the pool-name label: a new pool whose name is unknown does not offer the old name.
    """
    if offering.kind is ObstacleKind.TAINT:
        return not _list_taints(pool)
    if offering.kind is ObstacleKind.VOLUME:
        return pool.zones is None or offering.value.text in pool.zones
    if offering.kind is ObstacleKind.DISK:
        return pool.can_attach(offering.value.text or "") is not False
    label = pool.label_value(offering.key.text or "", None)
    if label.unknown:  # A name that is yet to be generated is not the old one.
        return offering.key.text != gke.POOL or pool.is_deployed
    return label.text == offering.value.text


def _list_taints(pool: Pool) -> set[tuple[str | None, ...]]:
    """Return the (key, value, effect) of each taint that is certain to keep pods off the pool."""
    taints = (taint.value for taint in pool.list_taints() if taint.keeps_off)
    return {tuple(taint[part].text for part in ("key", "value", "effect")) for taint in taints}
