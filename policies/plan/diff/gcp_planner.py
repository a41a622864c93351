"""Compares a GCP resource's new inputs with its state, as the provider's planner does."""

import itertools
import json
from collections.abc import Iterator

from ...facts.gcp_fields import Field, replacing_fields
from ...facts.gcp_spellings import SCOPE_PREFIX, as_text, canonical, is_respelt, scope_urls, shrinks
from ...facts.kinds import CLUSTER
from ...model.change import Change
from ...model.resource import Resource
from ...model.value import Value
from .gcp_stores import apply_exceptions

_PROVISIONING_SCOPES = ("clusterAutoscaling", "autoProvisioningDefaults", "oauthScopes")
_ADDRESS_DEFAULTS = {"addressType": "EXTERNAL", "ipVersion": "IPV4"}
_AUTOPILOT_DNS_DOMAIN = ("dnsConfig", "additiveVpcScopeDnsDomain")
# One that is left out stays as it is, but an empty one means the provider's. For any other table that is the project.
_FROM_THE_PROVIDER = {"Cluster": (), "Bucket": (), "RedisCluster": ("project", "region")}


def find_gcp_replacements(resource: Resource, state: Value) -> Iterator[Change]:
    """Yield the changes from a resource's state to its new inputs for which the provider replaces it, or may.

    They come from the type's table of fields, less what `_is_suppressed` overlooks, and from the provider's special
    cases. Those are a data store's exceptions, an Autopilot cluster's additive DNS domain, and an empty project or
    region that stands for another one in the provider's settings. The caller has to apply `ignoreChanges`, except to
    the keys of a map.
    """
    inputs = resource.inputs
    changes = _compare_fields(replacing_fields(resource.kind, resource.provider_version), state, inputs)
    if resource.kind.store:
        changes = apply_exceptions(changes, resource, state)
    for change in changes:
        if not _is_suppressed(change, state, resource):
            yield change
    if resource.kind is CLUSTER and inputs["enableAutopilot"].flag:
        old, new = state.at(_AUTOPILOT_DNS_DOMAIN), inputs.at(_AUTOPILOT_DNS_DOMAIN)
        if old.unknown or new.unknown or (old.text or "") != (new.text or ""):
            yield Change(old, new, certain=not (old.unknown or new.unknown))
    for name in _FROM_THE_PROVIDER.get(resource.kind.table, ("project",)):
        if name in inputs.raw_map and inputs[name].text == "":
            old, new = state[name], resource.settings[name]
            if old.text and new.text and old.text != new.text:
                yield Change(old, new)


def _compare_fields(fields: dict[str, Field], old: Value, new: Value) -> Iterator[Change]:
    """Yield the replacing changes to these fields, at any depth, between two versions of a resource or a block.

    A field that is left out is no change if the provider keeps its deployed value, and a new block brings its fields'
    defaults as changes. An unknown value gives an uncertain change, unless it is in a map with a key that is known to
    differ.
    """
    had, asked, is_new_block = old.raw_map, new.raw_map, old.absent and bool(old.path)
    for name, field in fields.items():
        if is_new_block and field.default and asked.get(name, field.default) == field.default:
            yield Change(old[name], Value(field.default, new[name].path))  # It brings its defaults.
            continue
        if name not in asked:
            if name not in had or field.drop == "keep":
                continue
        elif had.get(name) == asked[name]:
            continue
        before, after = old[name], new[name]
        if after.absent and (before.absent or field.drop == "keep"):
            continue
        if before.unknown or after.unknown:
            yield Change(before, after, certain=False)
        elif field.is_block:
            yield from _compare_blocks(name, field, before, after)
        elif not (before.fully_known and after.fully_known):
            yield Change(before, after, certain=field.type == "map" and _list_differing_keys(before, after) != [])
        elif _does_leaf_edit_replace(name, field, before, after):
            yield Change(before, after)


def _list_differing_keys(old: Value, new: Value) -> list[str]:
    """Return the keys of two maps whose values are known to differ.

    A key that only one map has counts, even if its value is unknown. Values are compared as text.
    """
    pairs = ((key, old[key], new[key]) for key in {key for side in (old, new) for key, _ in side.items()})
    return [
        key
        for key, before, after in pairs
        if before.absent != after.absent
        or not (before.unknown or after.unknown or as_text(before.plain()) == as_text(after.plain()))
    ]


def _list_blocks(field: Field, value: Value) -> list[Value]:
    """Return the blocks in a field's value as a list: one or none for a single block, and sorted for a set."""
    if field.type == "block":
        return [value] if value.is_map else []
    if field.type == "blockset":
        return sorted(value.elements(), key=lambda block: json.dumps(block.plain()))
    return value.elements()


def _compare_blocks(name: str, field: Field, old: Value, new: Value) -> Iterator[Change]:
    """Yield the replacing changes to a field that holds blocks: to the number of blocks, or to the fields in them.

    A new number replaces only if the field's `change` says so, or its `drop` when no block is left. A first block also
    replaces if it has a replacing child block that GKE fills in, and an unknown block gives an uncertain change. Blocks
    are paired by position. Bigtable's `clusters` are paired by id, without their number or the old ones beyond the new
    count. `guestAccelerators` with a count of zero are ignored if the rest are as many as before.
    """
    before, after = _list_blocks(field, old), _list_blocks(field, new)
    if name == "guestAccelerators":  # GKE does not keep an entry that asks for none.
        counted = [block for block in after if block["count"].number != 0]
        after = counted if len(counted) == len(before) else after
    if name == "clusters":  # Bigtable's are known by their ids. The provider overlooks those beyond the new count.
        yield from _compare_blocks_by_key("clusterId", field, before[: len(after)], after)
        return
    if not after and field.drop == "keep":
        return
    effect_of_a_new_count = field.change if after else field.drop
    if len(before) != len(after) and effect_of_a_new_count == "replace":
        yield Change(old, new)
    elif after and not before and any(_is_left_to_gke(child) for child in field.children.values()):
        yield Change(old, new)  # Inside a new block, one that is left to GKE becomes unknown, which is a change.
    elif field.type == "block":
        yield from _compare_fields(field.children, old, new)
    elif field.type == "blockset" and not (old.fully_known and new.fully_known):
        yield Change(old, new, certain=False)
    else:
        for old_item, new_item in zip(before, after, strict=False):
            if old_item.unknown or new_item.unknown:
                yield Change(old_item, new_item, certain=False)
            else:
                yield from _compare_fields(field.children, old_item, new_item)


def _compare_blocks_by_key(key: str, field: Field, old: list[Value], new: list[Value]) -> Iterator[Change]:
    """Yield the replacing changes between the old and the new blocks that have the same value for `key`.

    A block whose key is unknown is compared with every block on the other side, and gives uncertain changes. To set a
    field to an empty text is a change here, even if leaving it out would keep the deployed value.
    """
    for before, after in itertools.product(old, new):
        if before[key].unknown or after[key].unknown:
            yield from (change._replace(certain=False) for change in _compare_fields(field.children, before, after))
        elif before[key].text == after[key].text:
            yield from _compare_fields(field.children, before, after)
            emptied = (
                name for name, child in field.children.items() if child.drop == "keep" and after[name].text == ""
            )
            yield from (Change(before[name], after[name]) for name in emptied if not before[name].empty)


def _is_left_to_gke(field: Field) -> bool:
    """Say whether a field is a block that GKE fills in when it is left out, and whose change replaces the resource."""
    return field.is_block and field.change == "replace" and field.drop == "keep"


def _does_leaf_edit_replace(name: str, field: Field, old: Value, new: Value) -> bool:
    """Say whether an edit to a replacing field that is not a block does replace the resource.

    It does not if it only respells the value or its default, if it gives an empty text to a field whose deployed value
    is then kept, or if a one-way field moves in the direction that is allowed. Null, empty, false and zero are one
    value.
    """
    if field.drop == "keep" and new.text == "":
        return False
    before, after = (canonical(name, field, field.default if side.absent else side.plain()) for side in (old, new))
    if before == after:
        return False
    if field.change == "one-way":
        return shrinks(field, before, after)
    return not is_respelt(field, before, after)


def _is_only_in_ignored_keys(change: Change, resource: Resource) -> bool:
    """Say whether a change is between two maps that differ only in keys that `ignoreChanges` covers.

    A wildcard covers nothing here. The answer is False if any of the new map is unknown.
    """
    keys = _list_differing_keys(change.old, change.new) if change.old.is_map and change.new.fully_known else []
    return bool(keys) and all(resource.options.ignore_changes.covers_rewrite((*change.path, key)) for key in keys)


def _is_suppressed(change: Change, state: Value, resource: Resource) -> bool:
    """Say whether the provider overlooks a change that the table of fields takes for a replacement.

    It overlooks a name that is left out, a map that differs only in ignored keys, and an address's default type or IP
    version against none. In GKE it overlooks:

    - dnsConfig as a whole, if Autopilot is or may be on.
    - A datapathProvider that goes from empty to unspecified.
    - The removal of the confidentialInstanceType SEV, if its block is or may be enabled.
    - The removal of a privateEndpointSubnetwork, if either side has a masterIpv4CidrBlock.
    - Any oauthScopes, if auto-provisioning's deployed scopes are its new ones (if any) with monitoring.write.
    """
    name, old, new = change.path[-1], change.old, change.new
    inputs = resource.inputs
    if change.path == (resource.kind.name_field,):
        return new.absent  # Not checked yet: the provider will keep the name that it generated.
    if _is_only_in_ignored_keys(change, resource):
        return True
    if name in _ADDRESS_DEFAULTS and resource.kind.table.endswith("Address"):
        return {old.text or "", new.text or ""} == {"", _ADDRESS_DEFAULTS[str(name)]} and change.certain
    if name == "dnsConfig":
        return not inputs["enableAutopilot"].off
    if name == "datapathProvider":
        return old.empty and new.text == "DATAPATH_PROVIDER_UNSPECIFIED"
    if name == "confidentialInstanceType":
        return old.text == "SEV" and new.empty and not inputs.at(change.path[:-1])["enabled"].off
    if name == "privateEndpointSubnetwork":
        ranges = (side["privateClusterConfig"]["masterIpv4CidrBlock"] for side in (state, inputs))
        return new.empty and any(not cidr.empty for cidr in ranges)
    if name == "oauthScopes":
        # Meant for auto-provisioning, to which GKE adds this scope, but wired to every nodeConfig of a cluster.
        had, asked = (scope_urls(side.at(_PROVISIONING_SCOPES).plain()) for side in (state, inputs))
        return had == (asked or had) | {SCOPE_PREFIX + "monitoring.write"}
    return False
