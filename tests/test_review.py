"""`review`, on stand-in previews in the real shapes. tests/end_to_end and tests/evidence have the real CLI's."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox import engine
from sandbox.wire import UNKNOWN

from .builders import (
    account,
    cluster,
    core,
    declare,
    pool,
    random_id,
    release,
    scoped_autopilot,
    stateful_set,
    token,
    waived,
)
from .command import saved
from .previews import delete_first, document, events, losses, replace, same, step
from .replay import GUARDS
from .strategies import damaged

REPLACEMENT, DELETION = GUARDS
PROD = cluster(live={})
WORKERS = pool(on=PROD)
SETTINGS = core("ConfigMap", "settings", data={"a": "1"})
REDIS = stateful_set(uses={"spec": [SETTINGS]})
SHOP, IN_SHOP = core("Namespace", "shop"), stateful_set(metadata={"name": "redis", "namespace": "shop"})
STORE = release("store", name="store", live={"resourceNames": {"StatefulSet.apps/apps/v1": ["db"]}})


NODES, SUFFIX = account(), random_id({"a": "1"})
ON_NODES = pool(nodeConfig={"serviceAccount": "one"}, uses={"nodeConfig": [NODES]})
SUFFIXED = pool(name="workers-ab", uses={"name": [SUFFIX]})
GENERATED = core("ConfigMap", "settings", metadata=None, data={"a": "1"})


@pytest.mark.parametrize(
    ("steps", "on", "says"),
    [
        (
            [
                replace(PROD, cluster(description="a"), "description"),
                replace(WORKERS, pool(on=PROD, cluster=UNKNOWN), "cluster"),
            ],
            "prod",
            'description goes from unset to "a". It takes with it node pool "workers"',
        ),
        (
            [delete_first(NODES, account(accountId="two"), "accountId"), delete_first(ON_NODES, ON_NODES)],
            "nodes",
            'accountId goes from "nodes-one" to "two". The old one is deleted first. It takes with it node pool',
        ),
        (
            [
                delete_first(token(), token(length=9), "length"),
                delete_first(between := core("ConfigMap", "settings", uses={"data": [token()]}), between),
                delete_first(REDIS, REDIS),
            ],
            "token",
            'length goes from 8 to 9.* StatefulSet "redis", by way of ConfigMap "settings"',
        ),
        (
            [
                replace(SUFFIX, random_id({"a": "2"}), "keepers"),
                replace(SUFFIXED, pool(name=UNKNOWN, uses=SUFFIXED.uses), "name"),
            ],
            "suffix",
            'keepers.a goes from "1" to "2".* node pool "workers"',
        ),
        (
            [
                step("update", token(), token(length=9), "length"),
                replace(pool(name="a"), pool(name=UNKNOWN, uses={"name": [token()]}), "name"),
            ],
            "workers",
            r'comes from resource "token", after an edit to its length',
        ),
        (
            [
                replace(GENERATED, core("ConfigMap", "settings", metadata=None, data={"a": "2"}), "data"),
                delete_first(REDIS, stateful_set(spec={"serviceName": "b"}, uses=REDIS.uses), "spec"),
            ],
            "redis",
            'spec.serviceName goes from "redis" to "b"',
        ),
        (
            [
                replace(SUFFIX, random_id({"a": "2"}), "keepers"),
                replace(SUFFIXED, pool(name=UNKNOWN, maxPodsPerNode=8, uses=SUFFIXED.uses), "name", "maxPodsPerNode"),
            ],
            "workers",
            "maxPodsPerNode goes from unset to 8",
        ),
        ([replace(pool(), pool(maxPodsPerNode=8), "__meta")], "workers", "maxPodsPerNode goes from unset to 8"),
        ([replace(pool(), pool(), "id")], "workers", "--replace names it"),
        ([step("replace", pool(), pool(), "id", taint=True)], "workers", "it is tainted"),
        ([replace(pool(), pool())], "workers", "the engine does not say why"),
        ([replace(pool(nodeCount=1), pool(nodeCount=2), "nodeCount")], "workers", "nodeCount goes from 1 to 2"),
        (
            [replace(drifted := cluster(description="a", live={"description": "b"}), drifted, "description")],
            "prod",
            'with no edit, the deployed description is "b"',
        ),
        (
            [delete_first(pool(cluster="prod"), pool(cluster="a/prod", in_state={"importID": "a"}), "cluster")],
            "workers",
            "differs from what was imported",
        ),
        (
            [replace(cluster(description="[secret]"), cluster(description="[secret]"), "description")],
            "prod",
            "description changes",
        ),
        (
            [
                delete_first(
                    core("Secret", "settings", type="a", data={"a": "hush"}),
                    core("Secret", "settings", data={"a": "hush!"}),
                    "data",
                ),
                delete_first(on_secret := stateful_set(uses={"spec": [core("Secret", "settings")]}), on_secret),
            ],
            "settings",
            "data changes",
        ),
        ([step("delete", PROD), step("delete", WORKERS)], "prod", 'no longer has cluster "prod".* node pool "workers"'),
        ([same(IN_SHOP), step("delete", SHOP)], "shop", 'takes with it StatefulSet "redis"'),
        ([step("delete", STORE)], "store", 'takes with it StatefulSet "db"'),
        ([step("delete-replaced", PROD, delete=True)], "prod", "An unfinished replacement"),
        (
            [
                step(
                    "update", cluster(removeDefaultNodePool=False, live={"nodePools": [{"name": "default-pool"}]}), PROD
                )
            ],
            "prod",
            'deletes the pool "default-pool"',
        ),
        (
            [step("update", STORE, release("store", name="store", values={"a": 1}))],
            "store",
            'may lose StatefulSet "db". The pack could not render .* no `helm` on PATH',
        ),
    ],
)
def test_a_loss_is_told_once_on_its_cause(review, steps, on, says):
    ((name, problem),) = losses(review(document(*steps)))
    assert name == on
    assert re.search(says, problem)


@pytest.mark.parametrize(
    "steps",
    [
        [same(PROD), step("update", WORKERS, pool(on=PROD, nodeCount=2), "nodeCount"), step("create", None, REDIS)],
        [step("update", PROD, cluster(description="the engine has the last word"))],
        [delete_first(SETTINGS, core("ConfigMap", "settings", data={"a": "2"}), "data"), same(REDIS)],
        [step("delete", PROD, retainOnDelete=True)],
        [step("delete", cluster(deletionPolicy="ABANDON"))],
        [step("update", release(live={"resourceNames": {"Service/v1": ["a"]}}), release(values={"a": 1}))],
        [step("discard", PROD, external=True)],
        [step("delete", SHOP), same(REDIS)],
    ],
)
def test_nothing_is_lost(review, steps):
    ran = review(document(*steps))
    assert (ran.status, losses(ran)) == (0, [])


def test_what_a_refresh_found_gone_is_not_lost_by_this_run(review):
    preview = document(step("create", None, PROD))
    preview["steps"].insert(0, step("delete", PROD))
    assert review(preview).status == 0


def test_a_namespace_whose_contents_are_left_out_is_unchecked(review):
    ran = review(document(step("delete", SHOP), hidden=3))
    assert "--show-sames" in ran.of("unchecked-change")[0]["fix"]


def test_a_listed_type(review, tmp_path):
    config = saved(tmp_path / "config.json", {DELETION: {"guardedTypes": ["aws:rds/*"]}})
    preview = document(step("delete", declare("aws:rds/instance:Instance", "db", {})))
    assert (review(preview).status, review(preview, "--config", config).status) == (0, 1)


@pytest.mark.parametrize(("config", "status"), [({}, 0), ({"all": "mandatory"}, 1)])
def test_the_stacks_own_approval_counts_where_the_policy_lets_it(review, tmp_path, config, status):
    approval = {"rule": REPLACEMENT, "resource": "prod", "reason": "Rebuild", "expires": "2099-01-01"}
    steps = replace(PROD, cluster(description="a"), "description")
    preview = document(steps, config={"gke-drift-guard:waivers": json.dumps([approval])})
    ran = review(preview, "--fail-on=low", "--config", saved(tmp_path / "config.json", config))
    assert ran.status == status
    assert bool(ran.of("approved-loss")) == bool(ran.of(REPLACEMENT)[0]["waiver"]) == (status == 0)


def renamed_by(source, name):
    old, new = (pool(name, name=value, uses={"name": [source]}) for value in (name, UNKNOWN))
    return replace(old, new, "name")


NEW_SUFFIX = replace(SUFFIX, random_id({"a": "2"}), "keepers")


@pytest.mark.parametrize(
    ("steps", "is_approved"),
    [
        pytest.param([NEW_SUFFIX, renamed_by(SUFFIX, "workers")], True, id="the only victim"),
        pytest.param([NEW_SUFFIX, renamed_by(SUFFIX, "workers"), renamed_by(SUFFIX, "gpu")], False, id="one of two"),
        pytest.param(
            [replace(PROD, cluster(description="a"), "description"), renamed_by(PROD, "workers")],
            False,
            id="the victim of a cause that is guarded itself",
        ),
    ],
)
def test_approving_a_victim_approves_its_cause_only_if_nothing_else_is_lost(review, tmp_path, steps, is_approved):
    config = saved(tmp_path / "config.json", waived(REPLACEMENT, "workers"))
    (finding,) = review(document(*steps), "--config", config).of(REPLACEMENT)
    assert bool(finding["waiver"]) == is_approved


@pytest.mark.parametrize(("ignored", "found"), [([], 1), (["nodeConfig"], 0)])
def test_the_rules_run_too(review, ignored, found):
    ran = review(document(step("create", None, scoped_autopilot(in_state={"ignoreChanges": ignored}))))
    assert (ran.status, len(ran.of("autopilot-node-config"))) == (found, found)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_events_show_a_chain_by_their_order(review, encoding):
    edited = core("ConfigMap", "settings", data={"a": "2"})
    deletions = step("delete-replaced", REDIS), step("delete-replaced", SETTINGS)
    stream = events(*deletions, step("replace", SETTINGS, edited, "data"), step("replace", REDIS, REDIS))
    ((name, problem),) = losses(review(stream, encoding=encoding))
    assert (name, 'first. It takes with it StatefulSet "redis"' in problem) == ("settings", True)


def test_in_events_a_finding_that_ignore_changes_could_undo_needs_the_engines_diff(review):
    assert not review(events(same(scoped_autopilot()), same(PROD), same(WORKERS))).findings
    changed = step("update", scoped_autopilot(), scoped_autopilot(), "nodeConfig")
    assert review(events(changed)).of("autopilot-node-config")


def test_what_the_pack_said_among_the_events_is_kept_but_for_losses_and_doubts(review, monkeypatch):
    monkeypatch.setenv("PATH", "")
    message = "Description.\nThe pack said so.\nFix: undo it.\nMore: ...\nTo accept it, ..."
    said = (
        {"policyPackName": "gke-drift-guard", "policyName": rule, "resourceUrn": STORE.urn, "message": message}
        for rule in (REPLACEMENT, "protect-deadlock")
    )
    upgrade = step("update", STORE, release("store", name="store", values={"a": 1}))
    ran = review(events(upgrade, more=[*({"policyEvent": one} for one in said), {"summaryEvent": {}}]))
    assert [(one["problem"], one["fix"]) for one in ran.of("protect-deadlock")] == [("The pack said so.", "undo it.")]
    assert (ran.of(*GUARDS), len(ran.of("unchecked-change")), ran.status) == ([], 1, 1)


ERROR = {"severity": "error", "message": "hush"}


@pytest.mark.parametrize(
    "preview",
    [
        document(diagnostics=[ERROR]),
        {"diagnostics": [ERROR]},
        {"steps": []},
        events(same(PROD), more=[]),
        events(more=[{"diagnosticEvent": ERROR}, {"summaryEvent": {}}]),
        events(more=[{"summaryEvent": {"result": "failed"}}]),
        events(more=[{"resOpFailedEvent": {}}, {"summaryEvent": {}}]),
    ],
)
def test_a_preview_that_failed_is_never_clean(review, preview):
    ran = review(preview, "--fail-on=medium")
    assert (ran.status, len(losses(ran))) == (2, 1)
    assert "the preview failed" in ran.err
    assert "hush" not in ran.err


def test_another_packs_warning_does_not_fail_a_preview(review):
    more = [{"policyEvent": {"enforcementLevel": "advisory"}}, {"summaryEvent": {}}]
    assert review(events(same(PROD), more=more)).status == 0


def test_a_preview_that_a_loss_made_fail_reports_the_loss(review):
    assert review(document(step("delete", PROD), diagnostics=[ERROR])).status == 1


@pytest.mark.parametrize(
    ("preview", "says"),
    [
        (engine.export([PROD]), "it is a stored state"),
        ({}, "not the output of `pulumi preview --json`"),
        ({"steps": [{"op": "delete", "urn": "a"}]}, "does not say what it deletes"),
        (json.dumps(document())[:99], "cut short"),
        (events(same(PROD))[:99], "line 1 is not a whole event"),
    ],
)
def test_bad_input(review, preview, says):
    ran = review(preview, "--format=markdown")
    assert ran.status == 2
    assert says in ran.err
    assert "Incomplete" in ran.out


@pytest.mark.sweep
@given(st.data())
def test_a_damaged_preview_is_read_or_refused(review, data):
    steps = (
        delete_first(SETTINGS, core("ConfigMap", "settings"), "data"),
        delete_first(REDIS, REDIS),
        step("delete", STORE),
    )
    ran = review(data.draw(damaged(json.loads(json.dumps(document(*steps))))))
    assert "failed with" not in ran.out + ran.err
