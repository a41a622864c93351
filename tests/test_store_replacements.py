"""In which order a store is replaced, and what the finding says will stop it or bring it back."""

import pytest

from .builders import account, declare, pool, stateful_set
from .cases.store_edits import store
from .replay import BLIND_UPDATE, GUARDS, replay

RULE = "unapproved-data-loss"
REGISTRY, DATASET = "artifactregistry/repository:Repository", "bigquery/dataset:Dataset"
TABLE, PROJECT, ALLOY = "bigquery/table:Table", "organizations/project:Project", "alloydb/cluster:Cluster"
FIRST, COLLIDES = "The old one is deleted first", "the new one is created first, and its"


@pytest.mark.parametrize(
    ("token", "inputs", "edit", "says"),
    [
        (REGISTRY, {"repositoryId": "a", "location": "us"}, {"location": "asia"}, None),
        (REGISTRY, {"repositoryId": "a", "format": "DOCKER"}, {"repositoryId": "b"}, None),
        (REGISTRY, {"repositoryId": "a-1234567", "format": "DOCKER"}, {"format": "NPM"}, COLLIDES),
        (REGISTRY, {"repositoryId": "a", "format": "DOCKER"}, {"format": "NPM", "delete_first": True}, FIRST),
        (DATASET, {"datasetId": "a", "location": "US"}, {"location": "EU"}, COLLIDES),
        (ALLOY, {"clusterId": "a"}, {"restoreBackupSource": {"backupName": "b"}}, COLLIDES),
        (
            "memorystore/instance:Instance",
            {"instanceId": "a", "mode": "CLUSTER"},
            {"mode": "CLUSTER_DISABLED"},
            COLLIDES,
        ),
        ("secretmanager/secret:Secret", {"secretId": "a"}, {"tags": {"a": "b"}}, COLLIDES),
        ("secretmanager/regionalSecret:RegionalSecret", {"secretId": "a", "location": "a"}, {"location": "b"}, None),
        (TABLE, {"tableId": "a", "datasetId": "a"}, {"tableId": "b"}, FIRST),
        (TABLE, {"tableId": "a", "datasetId": "a", "sdk": "8.5.0"}, {"datasetId": "b"}, FIRST),
        (TABLE, {"tableId": "a", "datasetId": "a", "sdk": "8.4.0"}, {"datasetId": "b"}, None),
        (PROJECT, {"projectId": "a"}, {"projectId": "b"}, FIRST),
        (PROJECT, {"projectId": "a", "sdk": "7.4.0"}, {"projectId": "b"}, None),
        (PROJECT, {"projectId": "a", "name": "Shop", "sdk": "7.4.0"}, {"projectId": "b"}, FIRST),
        ("compute/disk:Disk", {"name": "a"}, {"description": "b"}, FIRST),
        ("compute/disk:Disk", {"name": "a"}, {"description": "b", "delete_first": False}, COLLIDES),
        ("compute/disk:Disk", {}, {"description": "b"}, None),
    ],
)
def test_a_store_is_deleted_first_or_collides_or_neither(token, inputs, edit, says):
    declared = store(token, {})
    text = replay(declared(**inputs | edit), before=[declared(**inputs)], **BLIND_UPDATE).text(RULE)
    assert "This replaces" in text
    assert [words for words in (FIRST, COLLIDES) if words in text] == ([says] if says else [])


def test_what_uses_a_registry_outlives_its_replacement():
    old, new = (store(REGISTRY, {"repositoryId": "a"})(location=location) for location in ("us", "asia"))
    redis = stateful_set(uses={"spec": [old]}, live={})
    assert not replay(new, redis, before=[old, redis], **BLIND_UPDATE).of(*GUARDS, "unchecked-change")


@pytest.mark.parametrize(("sdk", "takes_the_pool"), [("8.8.0", False), ("8.8.1", True)])
def test_a_service_account_is_deleted_first_once_pulumi_can_name_it(sdk, takes_the_pool):
    old = account(sdk=sdk)
    workers = pool(nodeConfig={"serviceAccount": "a"}, uses={"maxPodsPerNode": [old]}, maxPodsPerNode=8, live={})
    outcome = replay(account(accountId="other", sdk=sdk), workers, before=[old, workers], **BLIND_UPDATE)
    assert bool(outcome.of(*GUARDS)) == takes_the_pool


def server(**fields):
    return store("sql/databaseInstance:DatabaseInstance", {"name": "copy", "region": "us-east1"})(**fields)


@pytest.mark.parametrize(
    ("fields", "is_lost"),
    [
        ({"masterInstanceName": "orders", "live": {"instanceType": "READ_REPLICA_INSTANCE"}}, False),
        ({"masterInstanceName": "orders", "live": {"instanceType": "READ_POOL_INSTANCE"}}, False),
        ({"masterInstanceName": "orders"}, False),
        ({"masterInstanceName": "orders", "live": {"instanceType": "CLOUD_SQL_INSTANCE"}}, True),
        ({"live": {"masterInstanceName": ""}}, True),
    ],
)
def test_a_replica_holds_no_data_of_its_own_until_it_is_promoted(fields, is_lost):
    for program in ([], [server(**fields, region="us-west1")]):
        outcome = replay(*program, before=[server(**fields)], **BLIND_UPDATE)
        assert [one.rule for one in outcome.of(RULE, *GUARDS, "unchecked-change")] == ([RULE] if is_lost else [])


def test_a_replica_of_a_listed_type_is_still_guarded():
    config = {"unapproved-deletion": {"guardedTypes": ["gcp:sql/*"]}}
    assert replay(before=[server(masterInstanceName="orders")], config=config).of("unapproved-deletion")


disk = store("compute/disk:Disk", {"name": "ledger"})


@pytest.mark.parametrize(
    ("was", "now", "says"),
    [
        (True, True, "the update fails instead, unless it runs with --ignore-protect"),
        (False, True, "protect does not stop this, as it is not deployed yet"),
        (True, False, "protect does not stop this, as the same update removes it"),
    ],
)
def test_protect_stops_a_replacement_only_if_it_is_deployed_and_stays(was, now, says):
    text = replay(disk(description="a", protect=now), before=[disk(protect=was)], **BLIND_UPDATE).text(RULE)
    assert says in text
    assert ("fails instead" in text) == (was and now)


@pytest.mark.parametrize(("policy", "is_exposed"), [(None, True), ("PREVENT", False)])
def test_a_protected_instance_does_not_protect_its_databases(policy, is_exposed):
    orders = server(deletionProtection=True)
    books = declare("gcp:sql/database:Database", "books", {"instance": "copy"}, deletionPolicy=policy, live={})
    text = replay(before=[orders, books]).text(RULE)
    assert "deletionProtection makes the provider refuse" in text
    assert ('That does not protect Cloud SQL database "books"' in text) == is_exposed


def test_a_key_comes_back_through_its_versions():
    text = replay(before=[store("kms/cryptoKey:CryptoKey", {})()], **BLIND_UPDATE).text(RULE)
    assert ("gcloud kms keys versions restore" in text, "from a backup" in text) == (True, False)


@pytest.mark.parametrize("token", ["compute/disk:Disk", "compute/regionDisk:RegionDisk"])
@pytest.mark.parametrize(("preview", "says"), [(True, "takes a snapshot of it first"), (False, "from the snapshot")])
def test_a_disk_that_leaves_a_snapshot_is_told_so(token, preview, says):
    text = replay(
        before=[store(token, {"createSnapshotBeforeDestroy": True})()], preview=preview, preview_first=False
    ).text(RULE)
    assert (says in text, "no protection" in text) == (True, False)


@pytest.mark.parametrize(
    ("token", "old", "new", "path"),
    [
        (ALLOY, {"restoreContinuousBackupSource": {"cluster": "a"}}, {}, "restoreContinuousBackupSource"),
        ("compute/disk:Disk", {"snapshot": "monday"}, {"snapshot": "tuesday"}, "snapshot"),
        ("compute/regionDisk:RegionDisk", {"sourceDisk": "a"}, {"sourceDisk": "b"}, "sourceDisk"),
        ("redis/cluster:Cluster", {"gcsSource": {"uris": ["a"]}}, {"gcsSource": {"uris": ["b"]}}, "gcsSource"),
        ("memorystore/instance:Instance", {"managedBackupSource": {"backup": "a"}}, {}, "managedBackupSource"),
        (
            "filestore/instance:Instance",
            {"fileShares": {"name": "a", "sourceBackup": "b"}},
            {"fileShares": {"name": "a"}},
            "fileShares.sourceBackup",
        ),
    ],
)
def test_a_source_can_be_ignored_and_then_nothing_is_lost(token, old, new, path):
    declared = store(token, {})
    assert f'add "{path}" to ignoreChanges' in replay(declared(**new), before=[declared(**old)], **BLIND_UPDATE).text(
        RULE
    )
    assert not replay(declared(**new, ignore=[path]), before=[declared(**old)], **BLIND_UPDATE).of(
        RULE, "unchecked-change"
    )


def test_a_promotion_that_replaces_the_replica_is_a_loss():
    replica = server(instanceType="READ_REPLICA_INSTANCE", replicaConfiguration={"username": "a"})
    outcome = replay(server(instanceType="CLOUD_SQL_INSTANCE"), before=[replica], **BLIND_UPDATE)
    assert "the new primary starts empty" in outcome.text(RULE)
