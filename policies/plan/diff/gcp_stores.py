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
    """A change that a table of fields takes for a replacement, with what an exception needs to judge it."""

    old: Value
    """The field's deployed value."""
    new: Value
    """The field's new value."""
    state: Value
    """The whole resource's deployed outputs."""
    inputs: Value
    """The whole resource's new inputs."""
    version: Version
    """The version of pulumi-gcp."""


def _judge_sql_disk_size(edit: _Edit) -> bool | None:
    """Say whether a smaller diskSize replaces a Cloud SQL instance, or None if diskAutoresize is unknown.

    Before 9.1 it always does. From then on, it does only if diskAutoresize is set to false.
    """
    autoresize = edit.inputs["settings"]["diskAutoresize"]
    if edit.version < _ACCEPTS_AUTORESIZE:
        return True
    return None if autoresize.unknown else autoresize.flag is False


def _judge_sql_disk_type(edit: _Edit) -> bool:
    """Say whether a new diskType replaces a Cloud SQL instance, as it does unless only case or hyphens differ."""
    return (edit.new.text or "").replace("-", "_").upper() != (edit.old.text or "").upper()


def _judge_sql_replication(edit: _Edit) -> bool | None:
    """Say whether a change to its replication replaces a Cloud SQL instance, or None if that is not known.

    It does, except in a switchover from provider 8.9: a primary becomes a read replica of one of its replicas, and
    drops that one from replicaNames. The answer is False only for a switchover that sets cascadableReplica. Without
    that flag it is None from 8.15, except for SQL Server, and otherwise True.
    """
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


def _judge_disk_image(edit: _Edit) -> bool | None:
    """Say whether a new `image` names another image and so replaces a disk, or None if that is not known."""
    is_same = is_same_image(edit.old.text or "", edit.new.text or "")
    return None if is_same is None else not is_same


def _judge_disk_iops(edit: _Edit) -> bool | None:
    """Say whether new provisionedIops replace a disk, which is so unless it is a Hyperdisk. None if not known."""
    disk_type = edit.inputs["type"]
    return None if disk_type.unknown else "hyperdisk" not in (disk_type.text or "")


def _judge_spanner_keys(edit: _Edit) -> bool:
    """Say whether a change to kmsKeyNames replaces a Spanner database.

    Spanner also returns a single kmsKeyName as a list of one. From 9.7, to empty that list or leave it out replaces
    nothing, as long as kmsKeyName still names that key. Every other change replaces it.
    """
    key = edit.inputs["encryptionConfig"]["kmsKeyName"].text
    is_echo = edit.new.empty and edit.old.plain() == [key]
    return not (is_echo and edit.version >= _ACCEPTS_ONE_KEY_TWICE)


def _judge_bucket_regions(edit: _Edit) -> bool:
    """Say whether new dataLocations replace a bucket, as they do unless only their order or case differs."""
    before, after = ({(region.text or "").upper() for region in side.elements()} for side in (edit.old, edit.new))
    return before != after


def _judge_bucket_folders(edit: _Edit) -> bool:
    """Say whether a change to hierarchicalNamespace replaces a bucket, as it does unless it was off and is left out.

    The provider writes this block, turned off, into the state of every bucket that does not ask for it.
    """
    return not (edit.new.absent and edit.old["enabled"].off)


def _judge_table_schema(edit: _Edit) -> bool | None:
    """Say whether a new schema replaces a BigQuery table, or None if that is not known.

    `schema_replaces` decides. The table counts as external if its new inputs have an externalDataConfiguration.
    """
    return schema_replaces(edit.old, edit.new, edit.version, not edit.inputs["externalDataConfiguration"].absent)


def _judge_biglake_connection(edit: _Edit) -> bool:
    """Say whether a new connectionId replaces a BigQuery table, as it does unless it respells the deployed one.

    BigQuery returns a connection's path as PROJECT.LOCATION.NAME.
    """
    path = re.fullmatch(r"projects/(.+)/(?:locations|regions)/(.+)/connections/(.+)", edit.new.text or "")
    dotted = re.fullmatch(r"(.+)\.(.+)\.(.+)", edit.old.text or "")
    return not (path and dotted and (path[1], path[2].lower(), path[3]) == (dotted[1], dotted[2].lower(), dotted[3]))


def _judge_maven_policy(edit: _Edit) -> bool:
    """Say whether a new versionPolicy replaces a repository. From 8.17, it does not if neither side names a policy."""
    return not (_is_no_policy(edit.old) and _is_no_policy(edit.new) and edit.version >= _ACCEPTS_EMPTY_MAVEN_CONFIG)


def _is_no_policy(policy: Value) -> bool:
    """Say whether a Maven versionPolicy is empty or unspecified."""
    return policy.empty or policy.text == "VERSION_POLICY_UNSPECIFIED"


# (table, path) -> whether a change that the table takes for a replacement is one. None if that is not known.
_EXCEPTIONS: dict[tuple[str, str], Callable[[_Edit], bool | None]] = {
    ("SqlInstance", "settings.diskSize"): _judge_sql_disk_size,
    ("SqlInstance", "settings.diskType"): _judge_sql_disk_type,
    ("SqlInstance", "masterInstanceName"): _judge_sql_replication,
    ("SqlInstance", "replicaConfiguration.cascadableReplica"): _judge_sql_replication,
    ("SpannerDatabase", "encryptionConfig.kmsKeyNames"): _judge_spanner_keys,
    ("BigQueryTable", "schema"): _judge_table_schema,
    ("BigQueryTable", "externalDataConfiguration.schema"): lambda edit: external_schema_replaces(edit.old, edit.new),
    ("BigQueryTable", "biglakeConfiguration.connectionId"): _judge_biglake_connection,
    ("Bucket", "customPlacementConfig.dataLocations"): _judge_bucket_regions,
    ("Bucket", "hierarchicalNamespace"): _judge_bucket_folders,
    ("Disk", "image"): _judge_disk_image,
    ("Disk", "provisionedIops"): _judge_disk_iops,
    ("RegionDisk", "image"): _judge_disk_image,
    ("RegionDisk", "provisionedIops"): lambda edit: edit.version < _UPDATES_REGIONAL_IOPS or _judge_disk_iops(edit),
    ("Repository", "mavenConfig.versionPolicy"): _judge_maven_policy,
}
_PRIVATE_NETWORK = ("settings", "ipConfiguration", "privateNetwork")


def apply_exceptions(changes: Iterable[Change], resource: Resource, state: Value) -> Iterator[Change]:
    """Yield a store's replacing changes, corrected by the provider's own code for that type.

    Of the table's `changes`, drop those that the provider overlooks, and make uncertain those that it may. One that is
    already uncertain is passed on as it is. Then add the replacements that only the provider's code brings about. Those
    are a Cloud SQL instance's loss of its private network or its promotion, a new number of Bigtable clusters (from
    8.30 until 9.1), and the removal of a mavenConfig that names a policy (from 8.17).
    """
    table, inputs = resource.kind.table, resource.inputs
    for change in changes:
        exception = _EXCEPTIONS.get((table, ".".join(map(str, change.path)))) if change.certain else None
        edit = _Edit(change.old, change.new, state, inputs, resource.provider_version)
        replaces = exception(edit) if exception else True
        if replaces is not False:
            yield change if replaces else change._replace(certain=False)
    if table == "SqlInstance":
        yield from _find_private_network_removal(state, inputs)
        yield from _find_promotion_changes(state, inputs)
    elif table == "BigtableInstance" and _FIXES_CLUSTER_COUNT <= resource.provider_version < _FREES_CLUSTER_COUNT:
        yield from _find_cluster_count_change(state["clusters"], inputs["clusters"])
    elif table == "Repository" and resource.provider_version >= _ACCEPTS_EMPTY_MAVEN_CONFIG:
        yield from _find_maven_config_removal(state["mavenConfig"], inputs["mavenConfig"])


def _find_promotion_changes(state: Value, inputs: Value) -> Iterator[Change]:
    """Yield a replacing change for each setting that a Cloud SQL replica loses when it is promoted.

    To promote a replica clears its replicaConfiguration, and the settings in that cannot change in place, except for
    cascadableReplica. A promotion is a change of instanceType from READ_REPLICA_INSTANCE to CLOUD_SQL_INSTANCE. Empty,
    false and zero settings are skipped, and an unknown one gives an uncertain change.
    """
    if (state["instanceType"].text, inputs["instanceType"].text) == ("READ_REPLICA_INSTANCE", "CLOUD_SQL_INSTANCE"):
        settings = state["replicaConfiguration"]
        entries = [("", settings)] if settings.unknown else settings.items()
        for name, old in entries:
            if name != "cascadableReplica" and not old.empty:
                yield Change(old, inputs.at(old.path), certain=not old.unknown)


def _find_cluster_count_change(old: Value, new: Value) -> Iterator[Change]:
    """Yield a replacing change if the number of a Bigtable instance's clusters changes.

    This holds from 8.30 until 9.1, which the caller checks. Those releases take the nodeScalingFactor of a cluster that
    comes or goes for one that changes. New clusters with the same id count once. Yield nothing if the old list is
    unknown, or the new value is no list.
    """
    asked = {cluster["clusterId"].text or cluster.path for cluster in new.elements()}
    if new.is_list and not old.unknown and len(old.elements()) != len(asked):
        yield Change(old, new)


def _find_maven_config_removal(old: Value, new: Value) -> Iterator[Change]:
    """Yield a replacing change if a repository's mavenConfig is removed while it names a versionPolicy, or may.

    The table says that the block may be left out, which holds only while it names no policy.
    """
    if new.absent and not _is_no_policy(old["versionPolicy"]):
        yield Change(old, new, certain=not old["versionPolicy"].unknown)


def has_exception(table: str, field: str) -> bool:
    """Say whether the provider has code of its own to decide if a change to this field of this table replaces.

    Only the paths in _EXCEPTIONS count, and `field` has to be the whole dotted path.
    """
    return (table, field) in _EXCEPTIONS


def _find_private_network_removal(state: Value, inputs: Value) -> Iterator[Change]:
    """Yield a replacing change if a Cloud SQL instance's ipConfiguration loses its privateNetwork, or may.

    An instance can move to another network, but cannot leave its private address behind. Yield nothing if the whole
    ipConfiguration is left out.
    """
    old, new = state.at(_PRIVATE_NETWORK), inputs.at(_PRIVATE_NETWORK)
    if not old.empty and not inputs.at(_PRIVATE_NETWORK[:-1]).absent and (new.empty or new.unknown):
        yield Change(old, new, certain=not (old.unknown or new.unknown))
