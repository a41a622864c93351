"""A finding says whether data is lost, and each guard keeps to its own resources."""

import pytest

from .builders import ENCRYPTED, cluster, core, declare, pool, stateful_set, template, uid, waived
from .cases.data import RULE, key, project, scaled
from .replay import BLIND_UPDATE, GUARDS, replay

REPLACEMENT, DELETION = GUARDS
DELETES = {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}, "replicas": 2}
NEW_SERVICE = {"serviceName": "other"}
ORPHANING = {"name": "redis", "annotations": {"pulumi.com/deletionPropagationPolicy": "orphan"}}
MOUNTING = {
    "volumeClaimTemplates": [],
    "template": {"spec": {"volumes": [{"persistentVolumeClaim": {"claimName": "files"}}]}},
}
MANDATORY = {"enforcementLevel": "mandatory"}


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (
            {"spec": DELETES},
            {"spec": DELETES | NEW_SERVICE},
            'are deleted, with their data: "data-redis-0" and "data-redis-1"',
        ),
        ({"spec": DELETES, "metadata": ORPHANING}, {"spec": NEW_SERVICE, "metadata": ORPHANING}, "will find them"),
        ({}, {"spec": NEW_SERVICE}, "stay, and the new one will find them"),
        ({}, {"spec": {"volumeClaimTemplates": [template("2Gi")]}}, "stay, and the new one will find them"),
        ({}, {"metadata": {"name": "cache"}}, "the new one will not find them"),
        ({}, {"metadata": {"name": "redis", "namespace": "other"}}, "the new one will not find them"),
        ({}, {"spec": {"volumeClaimTemplates": [{"metadata": {"name": "files"}}]}}, "the new one will not find them"),
        ({"metadata": None}, {"metadata": None, "spec": NEW_SERVICE}, "the new one will not find them"),
        ({"spec": {"volumeClaimTemplates": []}}, {"spec": {"volumeClaimTemplates": []} | NEW_SERVICE}, "is downtime"),
        ({"spec": MOUNTING}, {"spec": MOUNTING | NEW_SERVICE}, 'does not delete them: "files"'),
        ({"spec": {"volumeClaimTemplates": ENCRYPTED}}, {"spec": NEW_SERVICE}, "may be deleted too"),
    ],
)
def test_a_replaced_stateful_set_says_what_becomes_of_its_claims(old, new, says):
    assert says in replay(stateful_set(**new), before=[stateful_set(**old)]).text(REPLACEMENT)


@pytest.mark.parametrize(
    ("deployed", "restores"), [(stateful_set(), False), (stateful_set(spec=DELETES), True), (pool(), False)]
)
def test_a_backup_is_advised_only_when_data_is_gone(deployed, restores):
    text = replay(before=[deployed], **BLIND_UPDATE).text(DELETION)
    assert ("was deleted" in text, "backup" in text) == (True, restores)


def test_a_namespace_takes_the_claims_and_other_stacks_workloads():
    redis = stateful_set(metadata={"name": "redis", "namespace": "shop"})
    text = replay(redis, before=[core("Namespace", "shop"), redis]).text(DELETION)
    assert 'are deleted, with their data: "data-redis-0"' in text
    assert "other stacks" in text


def test_a_cluster_takes_other_stacks_workloads_and_a_pool_does_not():
    assert ["other stacks run in it goes" in replay(before=[lost]).text(DELETION) for lost in (cluster(), pool())] == [
        True,
        False,
    ]


@pytest.mark.parametrize(("policy", "survives"), [("Retain", True), ("Delete", False)])
def test_a_claim_says_when_its_volume_is_retained(policy, survives):
    volume = core("PersistentVolume", "pv-1", spec={"persistentVolumeReclaimPolicy": policy}, live=uid())
    claim = core("PersistentVolumeClaim", "disk", live={"spec": {"volumeName": "pv-1"}})
    text = replay(volume, before=[volume, claim], **BLIND_UPDATE).text(DELETION)
    assert ('so its data stays: "pv-1"' in text, "backup" in text) == (survives, not survives)


@pytest.mark.parametrize(
    ("config", "open_findings"),
    [
        ({}, [REPLACEMENT, RULE]),
        (waived(REPLACEMENT, "workers"), [RULE]),
        (waived(REPLACEMENT, "disks"), [RULE]),
        (waived(RULE, "disks"), [REPLACEMENT]),
    ],
)
def test_a_cause_that_takes_both_kinds_needs_each_guards_approval(config, open_findings):
    workers = pool(maxPodsPerNode=8, uses={"maxPodsPerNode": [key(name="disks")]}, live={})
    outcome = replay(
        key(name="disks", purpose="MAC"), workers, before=[key(name="disks"), workers], config=config, **BLIND_UPDATE
    )
    assert [found.rule for found in outcome.of(*GUARDS, RULE)] == open_findings


def test_an_object_that_leaves_its_claims_still_loses_them_with_its_namespace():
    metadata, spec = {"name": "cache", "namespace": "shop"}, {"storage": {"keepAfterDelete": True}}
    cache = declare("kubernetes:redis.redis.opstreelabs.in/v1beta2:Redis", "cache", {}, metadata=metadata, spec=spec)
    assert not replay(before=[cache]).of(DELETION)
    assert '"cache"' in replay(before=[core("Namespace", "shop"), cache]).text(DELETION)


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ({"instance": "orders", "project": "shop"}, 'It takes with it Cloud SQL database "books"'),
        ({"instance": "orders", "project": "other"}, None),
        ({"instance": "other", "project": "shop"}, None),
        ({"instance": ENCRYPTED, "project": "shop"}, 'may lose Cloud SQL database "books"'),
        ({"instance": "orders", "project": ENCRYPTED}, 'may lose Cloud SQL database "books"'),
    ],
)
def test_an_instance_takes_the_databases_that_name_it_in_its_project(fields, says):
    orders = declare("gcp:sql/databaseInstance:DatabaseInstance", "orders", {"name": "orders", "project": "shop"})
    books = declare("gcp:sql/database:Database", "books", fields, live={})
    text = replay(books, before=[orders, books]).text(RULE, "unchecked-change")
    assert says in text if says else "books" not in text


@pytest.mark.parametrize(
    ("token", "fields", "says"),
    [
        (
            "sql/databaseInstance:DatabaseInstance",
            {"deletionProtection": True},
            "deletionProtection makes the provider refuse",
        ),
        ("sql/databaseInstance:DatabaseInstance", {"deletionProtection": False}, "deletionProtection is off."),
        ("storage/bucket:Bucket", {"forceDestroy": True}, "forceDestroy is on, so everything in it is deleted"),
        ("storage/bucket:Bucket", {}, "forceDestroy is off, so the provider deletes it only if it is empty"),
        ("compute/disk:Disk", {}, "has no protection"),
        ("compute/disk:Disk", {"deletionPolicy": "PREVENT"}, "deletionPolicy makes the provider refuse"),
    ],
)
def test_a_store_says_what_its_protection_will_do(token, fields, says):
    assert says in replay(before=[declare(f"gcp:{token}", "it", fields)]).text(RULE)


def test_a_view_holds_no_data():
    table, view = (declare("gcp:bigquery/table:Table", "it", fields) for fields in ({}, {"view": {"query": "a"}}))
    assert [bool(replay(before=[gone]).of(RULE)) for gone in (table, view)] == [True, False]


def test_a_project_takes_its_cluster():
    prod = cluster(project="shop", live={})
    outcome = replay(prod, before=[project(), prod])
    assert 'cluster "prod"' in outcome.text(DELETION)
    assert 'project "shop"' in outcome.text(RULE)


def test_approving_a_scale_down_does_not_approve_a_replacement():
    outcome = replay(scaled(2, spec=NEW_SERVICE), before=[scaled(3)], config=waived(RULE, "redis"), **BLIND_UPDATE)
    assert outcome.names(REPLACEMENT) == ["redis"]


@pytest.mark.parametrize("command", ["up --skip-preview", "up --skip-preview --refresh"])
def test_a_configuration_that_does_not_name_the_data_guard_blocks_no_store(command):
    outcome = replay(before=[key()], command=command, config={RULE: {"enforcementLevel": "advisory"}}, **BLIND_UPDATE)
    assert {found.level for found in outcome.findings} == {"advisory"}


def test_alone_it_blocks_on_a_state_that_cannot_be_read():
    config = {guard: {"priorState": "missing.json"} for guard in GUARDS} | {RULE: MANDATORY}
    assert {found.level for found in replay(key(), config=config).of(RULE)} == {"mandatory"}


def test_turning_autoresize_off_after_growth_is_told_as_drift_and_names_the_switch():
    def instance(autoresize):
        settings = {"diskSize": 50, "diskAutoresize": autoresize}
        grown = {"settings": {"diskSize": 80}}
        return declare("gcp:sql/databaseInstance:DatabaseInstance", "orders", {}, settings=settings, live=grown)

    text = replay(instance(False), before=[instance(True)]).text(RULE)
    assert "the deployed settings.diskSize is 80, where the program has 50" in text
    assert "settings.diskAutoresize" in text
    assert "undo the change" not in text
