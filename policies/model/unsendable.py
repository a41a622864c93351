"""Finds what a program has emptied, and the provider cannot empty."""

import re
from collections.abc import Iterator

from ..facts.endless_diffs import UNSENDABLE, Unsendable
from ..facts.kinds import CLUSTER
from .change import Change
from .gke import node_configs, pools
from .resource import Resource
from .value import Value

_REGION = re.compile(r"[a-z]+-[a-z]+[0-9]+")


def find_unsendable(resource: Resource, deployed: Value) -> Iterator[tuple[Unsendable, Change]]:
    """Yield each field of a cluster or a pool that is empty in the program, is not in `deployed`, and will stay so."""
    holders = {"nodeConfig": node_configs(resource), "pool": pools(resource)}
    # For a zonal cluster the provider adds the cluster's own zone, so that its list is never empty.
    if resource.kind is CLUSTER and _REGION.fullmatch(resource.inputs["location"].text or ""):
        holders["pool"].append(resource.inputs)
    for field in (field for field in UNSENDABLE if field.since <= resource.provider_version < field.until):
        for holder in holders[field.inside]:
            written = holder[field.name]
            change = Change(deployed.at(written.path), written)
            if _is_emptied(field, written) and _is_stuck(field, change.old, resource):
                yield field, change


def _is_emptied(field: Unsendable, written: Value) -> bool:
    """Say whether the program asks for the field to be empty.

    It does by leaving out a field that the provider does not then keep, or by giving a known, empty value to a field
    that is no block.
    """
    if written.absent:
        return not field.is_kept_if_left_out
    return not (field.is_block or written.unknown or written.plain())


def _is_stuck(field: Unsendable, deployed: Value, resource: Resource) -> bool:
    """Say whether the provider sees a difference from what is deployed, and has nothing to send for it."""
    if field.is_block:
        return deployed.is_map
    keys = [key for key, _ in deployed.items()]
    ignored = resource.options.ignore_changes
    if any(ignored.covers_rewrite((*deployed.path, key)) for key in keys):
        return False
    if field.resends and any(key.startswith(field.resends) for key in keys):
        return False
    if field.overlooks:
        keys = [key for key in keys if not key.startswith(field.overlooks)]
    return bool(keys or deployed.elements())
