"""Each guard's advice, followed to the letter on the real CLI. It reaches the same end, and nothing is lost."""

import json
from typing import NamedTuple

import pytest

from . import UP, fired, paste_the_approval, program

pytestmark = pytest.mark.sweep

GUARDS = {"unapproved-replacement", "unapproved-deletion", "unapproved-data-loss", "unchecked-change"}
BLOCKING = {rule: {"enforcementLevel": "mandatory", "stackWaivers": True} for rule in GUARDS}


class Story(NamedTuple):
    deployed: str
    harmful: str
    advice: str
    followed: list
    """One program for each update that the advice asks for."""
    changes: list
    """Everything that those do in the cloud."""


def login(password, name="login.metadata.name", options=""):
    secret = f'k8s.core.v1.Secret("login", metadata={{"name": "login"}}, string_data={{"password": "{password}"}})'
    return f"login = {secret}\nredis(settings={name}{options})"


def plainly(password):
    return login(password, '"login"', ", depends_on=[login]")


def shop(space="", database=""):
    return f"""
        space = k8s.core.v1.Namespace("shop", metadata={{"name": "shop"}}, opts=Options({space}))
        metadata = {{"name": "db", "namespace": space.metadata.name}}
        spec = {{"selector": {{}}, "template": {{}}}}
        k8s.apps.v1.StatefulSet("db", metadata=metadata, spec=spec, opts=Options({database}))
    """


def reached_at(server, more=""):
    kubeconfig = {
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a"}}],
        "clusters": [{"name": "a", "cluster": {"server": server}}],
    }
    return f'redis(provider=k8s.Provider("gke", kubeconfig={json.dumps(kubeconfig)!r}{more}))'


def scaled(replicas, when_scaled):
    spec = {
        "selector": {},
        "template": {},
        "replicas": replicas,
        "volume_claim_templates": [{"metadata": {"name": "a"}}],
    }
    spec["persistent_volume_claim_retention_policy"] = {"when_scaled": when_scaled}
    return f'k8s.apps.v1.StatefulSet("db", metadata={{"name": "db"}}, spec={spec})'


def pool(name="workers", **config):
    return f'gcp.container.NodePool("{name}", cluster=prod.id, node_config={config | {"disk_size_gb": 50}})\n'


def disk(name="ledger", more=""):
    return f'gcp.compute.Disk("{name}", zone="us-central1-a", size=100{more})\n'


RETAINED, IDENTIFIED, PROD = "retain_on_delete=True", ', cluster_identifier="prod"', "prod = cluster()\n"
STORIES = {
    "a rotated password": Story(
        login("one"),
        login("two"),
        'undo the change. Give StatefulSet "redis" the name "login" as plain text, not as the Secret\'s output, '
        "add dependsOn, and deploy that by itself. Then make the change again.",
        [plainly("one"), plainly("two")],
        ["delete login", "create login"],
    ),
    "a Namespace that leaves": Story(
        shop(),
        "",
        "once retainOnDelete is deployed on it and on everything in it that leaves the program.",
        [shop(RETAINED, RETAINED), ""],
        [],
    ),
    "a new endpoint": Story(
        reached_at("old"),
        reached_at("new"),
        "undo the change. If the cluster is the same, deploy a clusterIdentifier on the provider by itself, and then",
        [reached_at("old", IDENTIFIED), reached_at("new", IDENTIFIED)],
        [],
    ),
    "a scale-down": Story(
        scaled(3, "Delete"),
        scaled(2, "Delete"),
        "first deploy another value for spec.persistentVolumeClaimRetentionPolicy.whenScaled.",
        [scaled(3, "Retain"), scaled(2, "Retain")],
        ["update db", "update db"],
    ),
    "spot nodes": Story(
        PROD + pool(),
        PROD + pool(spot=True),
        "Add its successor as a second NodePool, with the same labels and taints",
        [PROD + pool() + pool("spot", spot=True)],
        ["create spot"],
    ),
    "a disk's type": Story(
        disk(more=', type="pd-ssd"'),
        disk(more=', type="pd-balanced"'),
        'undo the change: set type to "pd-ssd". To make the change anyway, stop what writes to it, take a snapshot',
        [disk(more=', type="pd-ssd"') + disk("next", ', type="pd-balanced", snapshot="last"')],
        ["create next"],
    ),
    "a disk that leaves": Story(
        disk(), "", "once retainOnDelete is deployed on it.", [disk(more=f", opts=Options({RETAINED})"), ""], []
    ),
}


def up(stack, body, config=BLOCKING):
    stack.use(program(body))
    return stack.with_pack("up", "--yes", config=config)


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_following_the_advice_loses_nothing(stack, story):
    stack.deploy(program(story.deployed))
    already = len(stack.cloud.journal())
    blocked = up(stack, story.harmful)
    assert (blocked.code != 0, blocked.output.count("[mandatory]")) == (True, 1), blocked.output
    assert story.advice in blocked.output
    for body in story.followed:
        result = up(stack, body)
        assert (result.code, fired(result) & GUARDS) == (0, set()), result.output
    assert [entry.partition("-")[0] for entry in stack.cloud.journal()[already:]] == story.changes


def test_retaining_only_the_namespace_would_still_lose_what_leaves_with_it(stack):
    stack.deploy(program(shop(RETAINED)))
    assert 'no longer has StatefulSet "db"' in up(stack, "").output


def test_deployed_identifiers_let_a_namespace_go_that_has_a_namesake_on_another_cluster(stack):
    def staging(more=""):
        return f'staging = k8s.Provider("staging", context="staging"{more})\n'

    space = 'k8s.core.v1.Namespace("shop", metadata={"name": "shop"}, opts=Options(provider=staging))\n'
    database = 'k8s.apps.v1.StatefulSet("db", metadata={"namespace": "shop"}, spec={"selector": {}, "template": {}})'
    stack.deploy(program(staging() + space + database))
    already = len(stack.cloud.journal())
    with stack.undoing():  # The cluster itself shows that the StatefulSet is not in it.
        assert up(stack, staging() + database).code == 0
    unread = BLOCKING | {"unapproved-deletion": BLOCKING["unapproved-deletion"] | {"readCluster": False}}
    blocked = up(stack, staging() + database, unread)
    assert blocked.code
    assert "undo the change, deploy a clusterIdentifier on each provider" in blocked.output

    stack.must("config", "set", "kubernetes:clusterIdentifier", "prod")
    identified = staging(', cluster_identifier="staging"')
    for body in (identified + space + database, identified + database):
        result = up(stack, body, unread)
        assert (result.code, fired(result) & GUARDS) == (0, set()), result.output
    assert stack.cloud.journal()[already:] == ["delete shop"]


def test_a_plain_name_settles_the_doubt_of_an_update_with_no_preview(stack):
    stack.deploy(program(login("one")))
    stack.use(program(login("two")))
    with stack.undoing():
        doubted = stack.with_pack(*UP)
    assert 'To need no preview, undo any edit, give StatefulSet "redis" the name "login"' in doubted.output
    assert not fired(up(stack, plainly("one")))
    stack.use(program(plainly("two")))
    assert not fired(stack.with_pack(*UP))
    assert stack.cloud.journal()[2:] == ["delete login", "create login"]


def test_a_protected_cluster_goes_once_the_protection_is_off_and_the_approval_is_pasted(stack):
    stack.deploy(program("cluster(deletion_protection=True)"))
    blocked = up(stack, "")
    assert "only after you deploy deletionProtection: false by itself" in blocked.output
    assert up(stack, "cluster()").code == 0
    paste_the_approval(stack, blocked)
    assert (up(stack, "").code, stack.cloud.identifiers()) == (0, [])
