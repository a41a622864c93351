"""An approval covers what its finding shows, and no more. Those that were written by field keep their meaning."""

import json
import re
from dataclasses import replace as changed
from datetime import datetime, timedelta, timezone

import pytest

from sandbox.engine import export
from sandbox.toolchain import ROOT

from . import previews
from .builders import chart, cluster, core, declare, pool, release, secret, stateful_set, template, uid, waived
from .cases.store_edits import EDITS
from .replay import DATA_LOSS, GUARDS, offered, replay

REPLACEMENT, DELETION = GUARDS
SELF_SERVICE, ADVISORY = (
    json.loads((ROOT / "config" / f"{name}.json").read_text()) for name in ("self-service", "advisory")
)


def run(*resources, config=SELF_SERVICE, **how):
    return replay(*resources, config=config, **how)


def blocked(outcome):
    return [one.rule for one in outcome.findings if one.level == "mandatory"]


def scaled(replicas):
    policy = {"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"}}
    return stateful_set(spec={"replicas": replicas, **policy}, live=uid())


def table(*names, kind="STRING"):
    schema = json.dumps([{"name": name, "type": kind, "description": "x" * 60} for name in names])
    return declare("gcp:bigquery/table:Table", "orders", {"schema": schema, "deletionProtection": False}, live={})


def bucket(age):
    rules = [{"action": {"type": "Delete"}, "condition": {"age": age}}] if age else []
    return declare("gcp:storage/bucket:Bucket", "logs", {"lifecycleRules": rules}, live={})


def in_shop(name):
    return stateful_set(name, metadata={"name": name, "namespace": "shop"}, live=uid(name))


SHOP = core("Namespace", "shop", live=uid("shop"))
REDIS = stateful_set(live=uid())
# (before, after, the offered paths, a worse run: before and after)
NARROW = {
    "replicas": ([scaled(5)], [scaled(4)], ["spec.replicas.data-redis-4"], [scaled(4)], [scaled(0)]),
    "a column": ([table("id", "coupon")], [table("id")], ["schema.coupon"], [table("id", "a")], [table("id")]),
    "the table": (
        [table("id", "coupon")],
        [table("id")],
        ["schema.coupon"],
        [table("id")],
        [table("id", kind="INT64")],
    ),
    "a rule": ([bucket(0)], [bucket(90)], ["lifecycleRules[0].type=Delete age=90"], [bucket(0)], [bucket(1)]),
    "a deletion": ([REDIS], [], ["delete.StatefulSet.redis"], [REDIS], [stateful_set(spec={"serviceName": "b"})]),
    "a Namespace": ([SHOP, in_shop("a")], [], ["delete.StatefulSet.a"], [SHOP, in_shop("a"), in_shop("b")], []),
}
each_loss = pytest.mark.parametrize(("before", "after", "paths", "later", "worse"), NARROW.values(), ids=NARROW)


@each_loss
@pytest.mark.parametrize("how", [{}, {"preview": False, "preview_first": False}], ids=["preview", "update"])
def test_the_offer_names_what_is_lost_and_covers_nothing_worse(before, after, paths, later, worse, how):
    waivers = offered(run(*after, before=before).text(*GUARDS, DATA_LOSS))
    assert [waiver["paths"] for waiver in waivers] == [paths]
    assert blocked(run(*after, before=before, waivers=waivers, **how)) == []
    assert blocked(run(*worse, before=later, waivers=waivers, **how)) != []


@each_loss
def test_so_does_a_tag(before, after, paths, later, worse):
    how = {"config": {guard: {"approvalTag": "approve"} for guard in (*GUARDS, DATA_LOSS)}}
    (entry,) = re.findall(r'"approve" to "(.*)"', run(*after, before=before, tags={"a": "b"}, **how).text())
    assert blocked(run(*after, before=before, tags={"approve": entry}, **how)) == []
    assert blocked(run(*worse, before=later, tags={"approve": entry}, **how)) != []
    as_earlier_releases_wrote_it = re.sub(r"\.[0-9a-f]{6}", "", entry)
    assert blocked(run(*after, before=before, tags={"approve": as_earlier_releases_wrote_it}, **how)) == []


def test_a_retry_that_has_less_left_to_delete_needs_no_new_approval():
    waivers = offered(run(before=[SHOP, in_shop("a"), in_shop("b")]).text())
    assert blocked(run(before=[SHOP, in_shop("b")], waivers=waivers)) == []


def test_an_approval_of_a_whole_field_or_a_whole_resource_keeps_its_meaning():
    assert (
        blocked(replay(scaled(0), before=[scaled(5)], config=waived(DATA_LOSS, "redis", paths=["spec.replicas"]))) == []
    )
    assert blocked(replay(before=[REDIS], config=waived(DELETION, "redis"))) == []
    assert blocked(replay(before=[REDIS], config=waived(DELETION, "redis", paths=["*"]))) == [DELETION]


def test_what_a_secret_value_erases_is_not_named():
    outcome = run(
        changed(bucket(0), inputs={"lifecycleRules": secret(bucket(987).inputs["lifecycleRules"])}), before=[bucket(0)]
    )
    assert (blocked(outcome), "987" in outcome.text()) == ([DATA_LOSS], False)


@pytest.mark.parametrize(("old", "new"), [edit[:2] for edit in EDITS.values()], ids=EDITS)
def test_every_edit_to_a_store_is_let_through_by_its_own_offer(old, new):
    first = run(new, before=[old])
    if "An approval counts only after" not in first.text():
        assert blocked(run(new, before=[old], waivers=offered(first.text()))) == []


@pytest.mark.parametrize(
    ("before", "after"), [([REDIS], []), ([scaled(5)], [scaled(4)])], ids=["a deletion", "an edit"]
)
def test_an_approval_whose_loss_has_happened_is_spent(before, after):
    prod = cluster(live={}, deletionProtection=True)
    waivers = offered(run(prod, *after, before=[prod, *before]).text(*GUARDS, DATA_LOSS))
    assert "spent" not in run(prod, *after, before=[prod, *before], waivers=waivers).text()
    (spent,) = run(prod, *after, before=[prod, *after], waivers=waivers).of("ineffective-waiver")
    assert ("is spent" in spent.message, spent.level) == (True, "advisory")


def test_one_that_switches_a_check_off_says_so_and_lasts_a_day(runner):
    outcome = runner.update(REDIS, before=[REDIS], flags="watch", config=SELF_SERVICE)
    assert "which switches off the check of what this stack's updates delete" in outcome.text()
    (waiver,) = offered(outcome.text())
    assert waiver["expires"] == (datetime.now(timezone.utc) + timedelta(1)).date().isoformat()


POST_RENDERED = [
    release(chart="/nowhere", values={"a": value}, live={"resourceNames": {"StatefulSet.apps/apps/v1": ["db"]}})
    for value in "ab"
]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([REDIS], []),
        ([], [pool(name="GPU")]),
        ([pool(nodeConfig={"imageType": "a"}, live={})], [pool(nodeConfig={"imageType": "b"}, live={})]),
        (POST_RENDERED[:1], POST_RENDERED[1:]),
    ],
    ids=["a loss", "a hazard", "an outage", "a doubt"],
)
def test_what_is_pasted_while_the_pack_only_warns_counts_under_self_service(before, after):
    waivers = offered(run(*after, before=before, config=ADVISORY).text())
    assert waivers
    for config in (ADVISORY, SELF_SERVICE):
        outcome = run(*after, before=before, config=config, waivers=waivers)
        assert {one.rule for one in outcome.findings} <= {"approved-loss"}


def test_a_deliberate_deletion_leads_with_the_approval_and_names_the_claims_that_stay():
    text = run(before=[changed(in_shop("db"), inputs=in_shop("db").inputs | {"spec": scaled(2).inputs["spec"]})]).text(
        DELETION
    )
    assert "Fix: if you mean to delete it" in text
    assert "\n    kubectl delete pvc --namespace shop data-db-0 data-db-1\n" in text
    assert "apply()" not in text


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (table("id", "coupon"), table("id"), 'schema loses "coupon"'),
        (table("id", "a"), table("id", "a", kind="INT64"), 'schema[1].type goes from "STRING" to "INT64", in "a"'),
        (
            REDIS,
            stateful_set(spec={"volumeClaimTemplates": [template(), template() | {"metadata": {"name": "journal"}}]}),
            'spec.volumeClaimTemplates gains "journal"',
        ),
        (cluster(description="x" * 200 + "old"), cluster(description="x" * 200 + "new"), 'xxxold" to ...xxx'),
    ],
)
def test_a_long_value_shows_the_part_that_differs(old, new, says):
    assert says in replay(new, before=[old]).text(*GUARDS, DATA_LOSS)


@pytest.mark.parametrize("reason", ['data["postgresql.conf"]', "data.postgresql.conf", '.data["postgresql.conf"]'])
def test_a_path_in_the_engines_steps_is_read_as_a_path(review, reason):
    old, new = (core("ConfigMap", "settings", data={"postgresql.conf": text}) for text in ("a", "b"))
    user = stateful_set(uses={"spec": [old]})
    ran = review(previews.document(previews.delete_first(old, new, reason), previews.delete_first(user, user)))
    ((_, problem),) = previews.losses(ran)
    assert 'data["postgresql.conf"] goes from "a" to "b"' in problem


@pytest.mark.parametrize(
    ("cli", "sdk", "says"),
    [
        ("v3.216.0", "4.34.2", "upgrade the Pulumi CLI to 3.217 or later"),
        ("v3.259.0", "4.25.0", "upgrade pulumi-kubernetes to 4.26 or later"),
        ("v3.217.0", "4.26.0", "aliases: ["),
    ],
)
def test_a_chart_that_its_provider_builds_gets_an_alias_only_where_that_works(cli, sdk, says):
    def stack(name):
        return [parent := chart(name), stateful_set(f"{name}:redis", parent=parent, sdk=sdk)]

    assert says in replay(*stack("new"), before=export(stack("old"), cli)).text(DELETION)


def test_a_v3_chart_is_told_its_logical_name_without_its_prefix():
    def stack(name):
        parent = declare("kubernetes:helm.sh/v3:Chart", f"eu-{name}", {})
        return [parent, stateful_set(f"eu-{name}-redis", parent=parent, metadata={"name": f"{name}-redis"})]

    assert 'back to "old"' in replay(*stack("new"), before=stack("old")).text(DELETION)


def test_the_last_step_of_a_swap_does_not_ask_for_the_successor_again():
    prod = cluster(live={}, nodeLocations=["us-central1-a"])
    old, new = (pool(name, on=prod, nodeConfig={"labels": {"role": "db"}}, live={}) for name in ("old", "new"))
    assert "successor" not in replay(prod, new, before=[prod, old, new]).text(DELETION)
    assert "successor" in replay(prod, before=[prod, old]).text(DELETION)
