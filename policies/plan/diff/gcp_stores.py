"""Where the provider has code of its own for a data store, so that a table alone would give the wrong answer."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...facts.disk_images import is_same_image
from ...facts.version import Version
from ...model.change import Change
from ...model.resource import Resource
from ...model.value import Value
from .table_schemas import external_schema_replaces, schema_replaces

_ACCEPTS_AUTORESIZE = (9, 1, 0)
_SWITCHES_OVER = (8, 9, 0)
_SWITCHES_OVER_ANY_ENGINE = (8, 15, 0)
_UPDATES_REGIONAL_IOPS = (8, 40, 0)
_ACCEPTS_ONE_KEY_TWICE = (9, 7, 0)
_ACCEPTS_EMPTY_MAVEN_CONFIG = (8, 17, 0)
_FIXES_CLUSTER_COUNT = (8, 30, 0)
_FREES_CLUSTER_COUNT = (9, 1, 0)


class _Edit(NamedTuple):
    old: Value
    new: Value
    state: Value
    inputs: Value
    version: Version


def _sql_disk_size(edit: _Edit) -> bool | None:
    autoresize = edit.inputs["settings"]["diskAutoresize"]
    if edit.version < _ACCEPTS_AUTORESIZE:
        return True
    return None if autoresize.unknown else autoresize.flag is False


def _sql_disk_type(edit: _Edit) -> bool:
    return (edit.new.text or "").replace("-", "_").upper() != (edit.old.text or "").upper()


def _unless_switched_over(edit: _Edit) -> bool | None:
    """A primary may trade places with one of its replicas."""
    state, inputs = edit.state, edit.inputs
    if edit.version < _SWITCHES_OVER or state["instanceType"].text != "CLOUD_SQL_INSTANCE":
        return True
    master, replica, names = inputs["masterInstanceName"], inputs["replicaConfiguration"], inputs["replicaNames"]
    if inputs["instanceType"].text != "READ_REPLICA_INSTANCE":
        return None if inputs["instanceType"].unknown else True
    if not all(value.fully_known for value in (master, names, replica["cascadableReplica"])):
        return None
    had = [name.text for name in state["replicaNames"].elements()]
    has = had if names.absent else [name.text for name in names.elements()]
    is_sql_server = (inputs["databaseVersion"].text or "").startswith("SQLSERVER")
    if master.text not in had or master.text in has:
        return True
    if replica["cascadableReplica"].flag:
        return False
    # Without that flag, the answer turns on how an empty replicaConfiguration reaches the provider.
    return True if is_sql_server or edit.version < _SWITCHES_OVER_ANY_ENGINE else None


def _disk_image(edit: _Edit) -> bool | None:
    is_same = is_same_image(edit.old.text or "", edit.new.text or "")
    return None if is_same is None else not is_same


def _disk_iops(edit: _Edit) -> bool | None:
    disk_type = edit.inputs["type"]
    return None if disk_type.unknown else "hyperdisk" not in (disk_type.text or "")


def _spanner_keys(edit: _Edit) -> bool:
    """Spanner also returns a single key as a list of one."""
    key = edit.inputs["encryptionConfig"]["kmsKeyName"].text
    is_echo = edit.new.empty and edit.old.plain() == [key]
    return not (is_echo and edit.version >= _ACCEPTS_ONE_KEY_TWICE)


def _bucket_regions(edit: _Edit) -> bool:
    before, after = ({(region.text or "").upper() for region in side.elements()} for side in (edit.old, edit.new))
    return before != after


def _bucket_folders(edit: _Edit) -> bool:
    """The provider writes this block, turned off, into the state of every other bucket."""
    return not (edit.new.absent and edit.old["enabled"].off)


def _table_schema(edit: _Edit) -> bool | None:
    return schema_replaces(edit.old, edit.new, edit.version, not edit.inputs["externalDataConfiguration"].absent)


def _connection(edit: _Edit) -> bool:
    """BigQuery returns a connection's path as PROJECT.LOCATION.NAME."""
    path = re.fullmatch(r"projects/(.+)/(?:locations|regions)/(.+)/connections/(.+)", edit.new.text or "")
    dotted = re.fullmatch(r"(.+)\.(.+)\.(.+)", edit.old.text or "")
    return not (path and dotted and (path[1], path[2].lower(), path[3]) == (dotted[1], dotted[2].lower(), dotted[3]))


def _maven_policy(edit: _Edit) -> bool:
    return not (_is_no_policy(edit.old) and _is_no_policy(edit.new) and edit.version >= _ACCEPTS_EMPTY_MAVEN_CONFIG)


def _is_no_policy(policy: Value) -> bool:
    return policy.empty or policy.text == "VERSION_POLICY_UNSPECIFIED"


# (table, path) -> whether a change that the table takes for a replacement is one. None if that is not known.
_EXCEPTIONS: dict[tuple[str, str], Callable[[_Edit], bool | None]] = {
    ("SqlInstance", "settings.diskSize"): _sql_disk_size,
    ("SqlInstance", "settings.diskType"): _sql_disk_type,
    ("SqlInstance", "masterInstanceName"): _unless_switched_over,
    ("SqlInstance", "replicaConfiguration.cascadableReplica"): _unless_switched_over,
    ("SpannerDatabase", "encryptionConfig.kmsKeyNames"): _spanner_keys,
    ("BigQueryTable", "schema"): _table_schema,
    ("BigQueryTable", "externalDataConfiguration.schema"): lambda edit: external_schema_replaces(edit.old, edit.new),
    ("BigQueryTable", "biglakeConfiguration.connectionId"): _connection,
    ("Bucket", "customPlacementConfig.dataLocations"): _bucket_regions,
    ("Bucket", "hierarchicalNamespace"): _bucket_folders,
    ("Disk", "image"): _disk_image,
    ("Disk", "provisionedIops"): _disk_iops,
    ("RegionDisk", "image"): _disk_image,
    ("RegionDisk", "provisionedIops"): lambda edit: edit.version < _UPDATES_REGIONAL_IOPS or _disk_iops(edit),
    ("Repository", "mavenConfig.versionPolicy"): _maven_policy,
}
_PRIVATE_NETWORK = ("settings", "ipConfiguration", "privateNetwork")


def apply_exceptions(changes: Iterable[Change], resource: Resource, state: Value) -> Iterator[Change]:
    """The table's changes, less the provider's exceptions and with its additions."""
    table, inputs = resource.kind.table, resource.inputs
    for change in changes:
        exception = _EXCEPTIONS.get((table, ".".join(map(str, change.path)))) if change.certain else None
        edit = _Edit(change.old, change.new, state, inputs, resource.provider_version)
        replaces = exception(edit) if exception else True
        if replaces is not False:
            yield change if replaces else change._replace(certain=False)
    if table == "SqlInstance":
        yield from _private_network_removal(state, inputs)
        yield from _promotion(state, inputs)
    elif table == "BigtableInstance" and _FIXES_CLUSTER_COUNT <= resource.provider_version < _FREES_CLUSTER_COUNT:
        yield from _cluster_count(state["clusters"], inputs["clusters"])
    elif table == "Repository" and resource.provider_version >= _ACCEPTS_EMPTY_MAVEN_CONFIG:
        yield from _maven_config_removal(state["mavenConfig"], inputs["mavenConfig"])


def _promotion(state: Value, inputs: Value) -> Iterator[Change]:
    """To promote a replica clears its replicaConfiguration, and the settings in that cannot change in place."""
    if (state["instanceType"].text, inputs["instanceType"].text) == ("READ_REPLICA_INSTANCE", "CLOUD_SQL_INSTANCE"):
        settings = state["replicaConfiguration"]
        for name, old in [("", settings)] if settings.unknown else settings.items():
            if name != "cascadableReplica" and not old.empty:
                yield Change(old, inputs.at(old.path), certain=not old.unknown)


def _cluster_count(old: Value, new: Value) -> Iterator[Change]:
    """These releases take the nodeScalingFactor of a cluster that comes or goes for one that changes."""
    asked = {cluster["clusterId"].text or cluster.path for cluster in new.elements()}
    if new.is_list and not old.unknown and len(old.elements()) != len(asked):
        yield Change(old, new)


def _maven_config_removal(old: Value, new: Value) -> Iterator[Change]:
    """The table says that the block may be left out, which holds only while it names no policy."""
    if new.absent and not _is_no_policy(old["versionPolicy"]):
        yield Change(old, new, certain=not old["versionPolicy"].unknown)


def has_exception(table: str, field: str) -> bool:
    return (table, field) in _EXCEPTIONS


def _private_network_removal(state: Value, inputs: Value) -> Iterator[Change]:
    """An instance can move to another network, but cannot leave its private address behind."""
    old, new = state.at(_PRIVATE_NETWORK), inputs.at(_PRIVATE_NETWORK)
    if not old.empty and not inputs.at(_PRIVATE_NETWORK[:-1]).absent and (new.empty or new.unknown):
        yield Change(old, new, certain=not (old.unknown or new.unknown))
