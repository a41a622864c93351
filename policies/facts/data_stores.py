"""The GCP types that hold data, which unapproved-data-loss guards. Read in the beta provider's source."""

from typing import NamedTuple

from . import store_erasures
from .traits import FIXED_ID, Erasure, Naming, Protection, Replica


class Store(NamedTuple):
    noun: str
    token: str
    table: str
    safe_way: str
    """How to reach the end of a replacing edit without the loss. A sentence that starts in lower case."""
    name_field: str = "name"
    naming: Naming = Naming()
    named_within: tuple[str, ...] = ("project",)
    """The inputs that tell it from another of its name. What it holds has them too."""
    inside: tuple[str, str] | None = None
    """The token of what holds it, which is listed before it, and the input that names that."""
    protections: tuple[Protection, ...] = ()
    kept_by: tuple[Protection, ...] = ()
    """Under any of these, the provider only forgets it."""
    forced_by: Protection | None = None
    """While this is `off`, the provider deletes it only if it is empty."""
    snapshot_by: Protection | None = None
    """While this is on, the provider takes a snapshot before it deletes it."""
    when_deleted: str = ""
    """A sentence on what deleting it does, where that is not the obvious."""
    way_back: str = ""
    """How to undo its deletion, where that is not from a backup. A sentence that starts in lower case."""
    way_back_commands: tuple[str, ...] = ()
    """They follow `way_back`, and are written as an Erasure's `commands` are."""
    holds_nothing_with: tuple[str, ...] = ()
    """Inputs that make it a view of data that is kept elsewhere."""
    sources: tuple[str, ...] = ()
    """Dotted paths that replace it, though they only say how it was first filled."""
    replica: Replica | None = None
    erasures: tuple[Erasure, ...] = ()


PROJECT_TOKEN = "gcp:organizations/project:Project"
_SQL_INSTANCE = "gcp:sql/databaseInstance:DatabaseInstance"
_SPANNER_INSTANCE = "gcp:spanner/instance:Instance"
_BIGTABLE_INSTANCE = "gcp:bigtable/instance:Instance"
_DATASET = "gcp:bigquery/dataset:Dataset"

_IN_A_LOCATION = ("project", "location")
_IN_A_REGION = ("project", "region")
_SNAPSHOT = Protection("createSnapshotBeforeDestroy")
_OF_A_DISK = ("image", "snapshot", "sourceDisk", "sourceImageEncryptionKey", "sourceSnapshotEncryptionKey")
_OF_A_KEY = "--key={name:KEY} --keyring={keyRing:KEY_RING} --location={location:LOCATION} --project={project:PROJECT}"
_OF_A_CACHE = ("gcsSource", "managedBackupSource")
_PROTECTED = (Protection("deletionProtection"),)
_PROTECTION_ENABLED = (Protection("deletionProtectionEnabled"),)


def _beside(noun: str, move: str) -> str:
    return f"add a second {noun} with the new settings and another name, {move}, and only then remove this one."


_FROM_A_SNAPSHOT = "stop what writes to it, take a snapshot, and create a second disk from that. Remove this one last."
_FROM_AN_EXPORT = _beside("instance", "export the data and import it there")
_WITH_ITS_VERSIONS = _beside("secret", "add the versions that are in use to it")

STORES = (
    Store(
        "project",
        PROJECT_TOKEN,
        "Project",
        "to use another project, add it as a second resource, and move the data before you remove this one.",
        name_field="projectId",
        naming=Naming((7, 5, 0), also_generated="name"),
        named_within=(),
        kept_by=(Protection("skipDelete"),),  # Before pulumi-gcp 8.
    ),
    Store(
        "Cloud SQL instance",
        _SQL_INSTANCE,
        "SqlInstance",
        _beside("instance", "restore a backup or import an export into it"),
        protections=(*_PROTECTED, Protection("settings.deletionProtectionEnabled")),
        replica=Replica("instanceType", ("READ_REPLICA_INSTANCE", "READ_POOL_INSTANCE"), "masterInstanceName"),
        erasures=store_erasures.SQL_INSTANCE,
    ),
    Store(
        "Cloud SQL database",
        "gcp:sql/database:Database",
        "SqlDatabase",
        _beside("database", "export the data and import it there"),
        inside=(_SQL_INSTANCE, "instance"),
    ),
    Store(
        "AlloyDB cluster",
        "gcp:alloydb/cluster:Cluster",
        "AlloyDbCluster",
        _beside("cluster", "fill it from a backup or an export"),
        name_field="clusterId",
        naming=FIXED_ID,
        named_within=_IN_A_LOCATION,
        protections=_PROTECTED,
        sources=(
            "restoreBackupSource",
            "restoreBackupdrBackupSource",
            "restoreBackupdrPitrSource",
            "restoreContinuousBackupSource",
        ),
    ),
    Store("Spanner instance", _SPANNER_INSTANCE, "SpannerInstance", _beside("instance", "copy each database to it")),
    Store(
        "Spanner database",
        "gcp:spanner/database:Database",
        "SpannerDatabase",
        "to change the schema, leave the statements in ddls as they are and append new ones. For anything else, "
        + _beside("database", "copy the data to it"),
        inside=(_SPANNER_INSTANCE, "instance"),
        protections=(*_PROTECTED, Protection("enableDropProtection")),
        erasures=store_erasures.SPANNER_DATABASE,
    ),
    Store(
        "Bigtable instance",
        _BIGTABLE_INSTANCE,
        "BigtableInstance",
        "on pulumi-gcp 9.1 or later, add a cluster with a new clusterId, and remove the old one once the data has "
        "replicated. For anything but a cluster, " + _beside("instance", "restore backups of the tables into it"),
        protections=_PROTECTED,
    ),
    Store(
        "Bigtable table",
        "gcp:bigtable/table:Table",
        "BigtableTable",
        _beside("table", "copy the rows to it"),
        inside=(_BIGTABLE_INSTANCE, "instanceName"),
        protections=(Protection("deletionProtection", "PROTECTED", "UNPROTECTED"),),
        erasures=store_erasures.BIGTABLE_TABLE,
        sources=("splitKeys",),
    ),
    Store(
        "BigQuery dataset",
        _DATASET,
        "BigQueryDataset",
        _beside("dataset", "copy the tables to it"),
        name_field="datasetId",
        naming=FIXED_ID,
        forced_by=Protection("deleteContentsOnDestroy"),
    ),
    Store(
        "BigQuery table",
        "gcp:bigquery/table:Table",
        "BigQueryTable",
        _beside("table", "fill it with a query on this one"),
        name_field="tableId",
        naming=FIXED_ID._replace(always_deleted_first_since=(8, 5, 0)),
        inside=(_DATASET, "datasetId"),
        protections=_PROTECTED,
        holds_nothing_with=("view", "materializedView", "externalDataConfiguration"),
        erasures=store_erasures.BIGQUERY_TABLE,
    ),
    Store(
        "Firestore database",
        "gcp:firestore/database:Database",
        "FirestoreDatabase",
        _beside("database", "export the documents and import them there"),
        protections=(Protection("deleteProtectionState", "DELETE_PROTECTION_ENABLED", "DELETE_PROTECTION_DISABLED"),),
    ),
    Store(
        "bucket",
        "gcp:storage/bucket:Bucket",
        "Bucket",
        _beside("bucket", "copy the objects to it"),
        named_within=(),
        forced_by=Protection("forceDestroy"),
        erasures=store_erasures.BUCKET,
    ),
    Store(
        "disk",
        "gcp:compute/disk:Disk",
        "Disk",
        _FROM_A_SNAPSHOT,
        named_within=("project", "zone"),
        snapshot_by=_SNAPSHOT,
        sources=(*_OF_A_DISK, "sourceInstantSnapshot", "sourceStorageObject"),
    ),
    Store(
        "regional disk",
        "gcp:compute/regionDisk:RegionDisk",
        "RegionDisk",
        _FROM_A_SNAPSHOT,
        named_within=_IN_A_REGION,
        snapshot_by=_SNAPSHOT,
        sources=_OF_A_DISK,
    ),
    Store(
        "Filestore instance",
        "gcp:filestore/instance:Instance",
        "FilestoreInstance",
        _beside("instance", "copy the files to it"),
        named_within=(*_IN_A_LOCATION, "zone"),
        protections=_PROTECTION_ENABLED,
        sources=("fileShares.sourceBackup", "fileShares.sourceBackupdrBackup"),
    ),
    Store(
        "Memorystore instance",
        "gcp:memorystore/instance:Instance",
        "MemorystoreInstance",
        _beside("instance", "fill it from a backup"),
        name_field="instanceId",
        naming=FIXED_ID,
        named_within=_IN_A_LOCATION,
        protections=_PROTECTION_ENABLED,
        sources=_OF_A_CACHE,
    ),
    Store(
        "Redis instance",
        "gcp:redis/instance:Instance",
        "RedisInstance",
        _FROM_AN_EXPORT,
        named_within=_IN_A_REGION,
        protections=_PROTECTED,
        erasures=store_erasures.REDIS_INSTANCE,
    ),
    Store(
        "Redis cluster",
        "gcp:redis/cluster:Cluster",
        "RedisCluster",
        _beside("cluster", "fill it from a backup"),
        named_within=_IN_A_REGION,
        protections=_PROTECTION_ENABLED,
        sources=_OF_A_CACHE,
    ),
    Store(
        "KMS key",
        "gcp:kms/cryptoKey:CryptoKey",
        "CryptoKey",
        "to use another key, add it as a second resource, and re-encrypt the data before you remove this one.",
        named_within=("keyRing",),
        when_deleted="Deleting a key schedules all its versions for destruction, so nothing that they encrypt can be "
        "read. Its name stays taken.",
        way_back="a key has no backup. If this was a mistake, restore and enable each version before its "
        "destroyScheduledDuration ends, which is 30 days by default, and then import the key again:",
        way_back_commands=(
            f"gcloud kms keys versions list {_OF_A_KEY}",
            f"gcloud kms keys versions restore VERSION {_OF_A_KEY}",
            f"gcloud kms keys versions enable VERSION {_OF_A_KEY}",
        ),
    ),
    Store(
        "Secret Manager secret",
        "gcp:secretmanager/secret:Secret",
        "Secret",
        _WITH_ITS_VERSIONS,
        name_field="secretId",
        naming=FIXED_ID,
        erasures=store_erasures.SECRET,
        protections=_PROTECTED,
    ),
    Store(
        "regional secret",
        "gcp:secretmanager/regionalSecret:RegionalSecret",
        "RegionalSecret",
        _WITH_ITS_VERSIONS,
        name_field="secretId",
        naming=FIXED_ID,
        named_within=_IN_A_LOCATION,
        erasures=store_erasures.SECRET,
        protections=_PROTECTED,
    ),
    Store(
        "Artifact Registry repository",
        "gcp:artifactregistry/repository:Repository",
        "Repository",
        _beside("repository", "copy the images and packages to it"),
        name_field="repositoryId",
        naming=FIXED_ID,
        named_within=_IN_A_LOCATION,
        holds_nothing_with=("virtualRepositoryConfig",),
        erasures=store_erasures.REPOSITORY,
    ),
    Store(
        "GKE backup plan",
        "gcp:gkebackup/backupPlan:BackupPlan",
        "BackupPlan",
        "add a second plan with the new settings and another name, and keep this one until its backups have expired.",
        named_within=_IN_A_LOCATION,
    ),
)
