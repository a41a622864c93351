"""What an approval covers, and how each guard decides by itself."""

import json
from fnmatch import fnmatchcase

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from policies.decision.waiver_index import WaiverIndex
from policies.model.value import UNKNOWN
from policies.model.waiver import Waiver
from sandbox.engine import export

from .builders import (
    cluster,
    core,
    kubeconfig,
    kubernetes_provider,
    pool,
    random_id,
    release,
    stateful_set,
    token,
    waived,
)
from .replay import BLIND_UPDATE, GUARDS, offered, replay, through_policies, through_serve

REPLACEMENT, DELETION = GUARDS
PROD = cluster(live={})
WORKERS = pool(on=PROD, live={})


@pytest.mark.parametrize(
    ("paths", "blocked"), [(["description", "network"], False), (["*"], False), (["description"], True)]
)
def test_an_approval_with_paths_has_to_cover_every_change(paths, blocked):
    outcome = replay(
        cluster(description="a", network="b"), before=[PROD], config=waived(REPLACEMENT, "prod", paths=paths)
    )
    assert bool(outcome.of(*GUARDS)) == blocked


@pytest.mark.parametrize("name", ["prod", "we[i]rd*", 'a"\n<{%fg 1%}>'])
@pytest.mark.parametrize("guard", GUARDS)
def test_the_offered_waiver_approves_that_resource_and_no_other(guard, name):
    before = [cluster(name, name="a"), cluster("weird!", name="b")]
    after = [cluster(one.name, name="c") for one in before] if guard == REPLACEMENT else []
    offers = offered(replay(*after, before=before).text(guard))
    assert len(offers) == 2
    waiver = next(offer for offer in offers if "weird!" not in offer["resource"])
    (left,) = replay(*after, before=before, config={guard: {"waivers": [waiver]}}).of(guard)
    assert "weird!" in left.message


def test_approving_a_pool_does_not_approve_its_cluster():
    outcome = replay(cluster(description="a"), before=[PROD, WORKERS], config=waived(REPLACEMENT, "workers"))
    assert outcome.names(REPLACEMENT) == ["prod"]


def test_approving_a_cluster_covers_what_goes_down_with_it_and_nothing_else():
    gke = kubernetes_provider(uses={"kubeconfig": [PROD]})
    before, config = [PROD, WORKERS, stateful_set(provider=gke)], waived(REPLACEMENT, "prod")
    rebuilt, moved = cluster(name="next"), kubernetes_provider(kubeconfig=kubeconfig("https://192.0.2.9"))
    assert not replay(rebuilt, pool(on=rebuilt), stateful_set(provider=moved), before=before, config=config).of(*GUARDS)
    edited = pool(on=PROD, maxPodsPerNode=8, live={})
    assert replay(PROD, edited, before[2], before=before, config=config).names(*GUARDS) == ["workers"]


def test_approving_a_clusters_deletion_lets_its_pools_move_to_the_next():
    successor = cluster("next")
    after, before = (successor, pool(on=successor)), [PROD, WORKERS]
    assert replay(*after, before=before).names(*GUARDS) == ["workers", "demo-dev"]
    assert not replay(*after, before=before, config=waived(DELETION, "prod")).of(*GUARDS)


@pytest.mark.parametrize(("resource", "blocked"), [("settings", False), ("redis*", False), ("redis-a", True)])
def test_a_cause_is_approved_by_its_name_or_by_those_of_all_that_it_takes(resource, blocked):
    settings = core("ConfigMap", "settings", data={"a": "1"})
    sets = [stateful_set(name, uses={"spec": [settings]}) for name in ("redis-a", "redis-b")]
    edited = core("ConfigMap", "settings", data={"a": "2"})
    assert (
        bool(replay(edited, *sets, before=[settings, *sets], config=waived(REPLACEMENT, resource)).of(*GUARDS))
        == blocked
    )


def test_an_approval_of_fields_does_not_approve_a_deletion():
    assert replay(before=[PROD], config=waived(DELETION, "prod", paths=["name"])).of(DELETION)


@pytest.mark.parametrize(
    ("tags", "says"),
    [
        ({"approve": "other@2099-01-01, pr*@2099-01-01"}, None),
        ({"approve": "prod@2020-01-01"}, "expired on 2020-01-01"),
        ({"approve": "prod"}, "approves nothing"),
        ({"another": "prod@2099-01-01"}, 'set the stack tag "approve" to "prod#'),
    ],
)
def test_a_stack_tag_approves_until_a_date(tags, says):
    config = {REPLACEMENT: {"approvalTag": "approve"}}
    text = replay(cluster(description="a"), before=[PROD], config=config, tags=tags).text(*GUARDS)
    assert says in text if says else not text


def test_no_tag_approves_unless_the_configuration_names_it():
    assert replay(cluster(description="a"), before=[PROD], tags={"": "prod@2099-01-01"}).of(REPLACEMENT)


SETTINGS, EDITED = (core("ConfigMap", "settings", data={"a": value}) for value in "12")
ADVISORY = {"enforcementLevel": "advisory"}
both_adapters = pytest.mark.parametrize("adapter", [through_serve, through_policies])


def told(*resources, **how):
    return [one[:3] for one in replay(*resources, **how).of(*GUARDS)]


@both_adapters
@pytest.mark.parametrize(
    ("approval", "blocked"),
    [({}, []), ({"expires": "2020-01-01"}, ["demo-dev", "workers"]), ({"paths": ["*"]}, ["demo-dev", "workers"])],
)
def test_only_a_whole_and_current_approval_of_a_cluster_lets_its_pools_move(adapter, approval, blocked):
    successor = cluster("next")
    config = waived(DELETION, "prod", **approval)
    outcome = replay(successor, pool(on=successor), before=[PROD, WORKERS], config=config, adapter=adapter)
    assert sorted(outcome.names(*GUARDS)) == blocked


@both_adapters
def test_a_replacement_that_only_warns_does_not_excuse_the_guard_that_blocks(adapter):
    assert told(cluster(description="a"), before=[PROD], config={REPLACEMENT: ADVISORY}, adapter=adapter) == [
        (REPLACEMENT, "prod", "advisory"),
        (DELETION, "prod", "mandatory"),
    ]


@pytest.mark.parametrize("levels", [("advisory", "advisory"), ("mandatory", "advisory"), ("remediate", "mandatory")])
def test_a_replacement_is_told_once_where_that_guard_is_as_strict(levels):
    config = {guard: {"enforcementLevel": level} for guard, level in zip(GUARDS, levels, strict=True)}
    assert [one[0] for one in told(cluster(description="a"), before=[PROD], config=config)] == [REPLACEMENT]


@pytest.mark.parametrize("level", ["disabled", "advisory"])
def test_the_replacement_guard_tells_what_a_preview_proves_where_the_other_would_not_block(level):
    config = {DELETION: {"enforcementLevel": level}}
    assert (REPLACEMENT, "prod", "mandatory") in told(cluster(), before=[PROD], config=config)
    unknown = cluster(description=UNKNOWN)  # The update checks it, unless it refreshes.
    assert not replay(unknown, before=[PROD], config=config).of(REPLACEMENT)
    assert replay(unknown, before=[PROD], config=config, command="preview --refresh").of(REPLACEMENT)


def test_a_guard_with_another_prior_state_excuses_nothing(tmp_path):
    (tmp_path / "old.json").write_text(json.dumps(export([cluster(description="a")])))
    config = {REPLACEMENT: {"priorState": str(tmp_path / "old.json")}}
    assert (DELETION, "prod", "mandatory") in told(cluster(description="a"), before=[PROD], config=config)


@pytest.mark.parametrize(("approval", "blocked"), [({}, False), ({"paths": ["data"]}, True)])
@pytest.mark.parametrize("level", ["advisory", "mandatory"])
def test_only_a_whole_approval_of_a_cause_covers_a_victim_that_also_leaves_the_program(approval, blocked, level):
    config = {REPLACEMENT: waived(REPLACEMENT, "settings", **approval)[REPLACEMENT] | {"enforcementLevel": level}}
    found = told(EDITED, before=[SETTINGS, stateful_set(uses={"spec": [SETTINGS]})], config=config)
    assert found == [(DELETION, "demo-dev", "mandatory")] * blocked


@pytest.mark.parametrize(("approval", "blocked"), [({}, False), ({"paths": ["description"]}, True)])
def test_under_a_guard_that_only_warns_only_a_whole_approval_counts_for_the_other(approval, blocked):
    config = {REPLACEMENT: waived(REPLACEMENT, "prod", **approval)[REPLACEMENT] | ADVISORY}
    assert told(cluster(description="a"), before=[PROD], config=config) == [(DELETION, "prod", "mandatory")] * blocked


def test_approving_a_cluster_that_is_created_anew_covers_a_pool_that_leaves():
    assert not told(cluster(), before=[PROD, WORKERS], config=waived(DELETION, "prod"))


def test_an_approval_of_one_cause_does_not_approve_a_second():
    moved = stateful_set(provider=kubernetes_provider("next", context="b"), spec={"serviceName": "other"})
    before = [stateful_set(provider=kubernetes_provider())]
    assert told(moved, before=before, config=waived(REPLACEMENT, "redis", paths=["provider"]))
    assert not told(moved, before=before, config=waived(REPLACEMENT, "redis", paths=["provider", "spec"]))


def test_an_approval_of_fields_does_not_approve_a_taint_beside_them():
    before = [cluster(in_state={"taint": True})]
    assert told(cluster(description="a"), before=before, config=waived(REPLACEMENT, "prod", paths=["description"]))
    (offer,) = offered(replay(cluster(description="a"), before=before).text(REPLACEMENT))
    assert not told(cluster(description="a"), before=before, config={REPLACEMENT: {"waivers": [offer]}})


@pytest.mark.parametrize(("preview", "blocked"), [(True, ["other"]), (False, [])])
def test_a_second_cause_is_told_in_a_preview_and_does_not_block_what_an_update_has_deleted(preview, blocked):
    other, edited = (core("ConfigMap", "other", data={"a": value}) for value in "12")
    redis = stateful_set(uses={"spec": [SETTINGS, other]})
    outcome = replay(
        EDITED,
        edited,
        redis,
        before=[SETTINGS, other, redis],
        config=waived(REPLACEMENT, "settings"),
        preview=preview,
        preview_first=False,
    )
    assert outcome.names(*GUARDS) == blocked


def test_a_cause_is_approved_by_the_nearest_guarded_resources_that_it_takes():
    on_settings = cluster(description="a", uses={"description": [SETTINGS]})
    before = [SETTINGS, on_settings, WORKERS]
    assert not replay(EDITED, before=before, config=waived(REPLACEMENT, "prod")).of(REPLACEMENT)
    assert replay(EDITED, before=before, config=waived(REPLACEMENT, "workers")).of(REPLACEMENT)


@pytest.mark.parametrize(("paths", "blocked"), [(["description"], []), (["network"], ["workers", "demo-dev"])])
def test_the_approval_of_a_rebuild_lets_a_second_attempt_finish_it(paths, blocked):
    rebuilt = cluster(description="new", live={})
    before = export([rebuilt, pool(cluster="old")])
    (entry,) = export([cluster(name="old")])["deployment"]["resources"][1:]
    before["deployment"]["resources"].append(
        entry | {"delete": True, "inputs": entry["inputs"] | {"__defaults": ["name"]}}
    )
    config = waived(REPLACEMENT, "prod", paths=paths)
    assert replay(rebuilt, pool(on=rebuilt), before=before, config=config).names(*GUARDS) == blocked


@pytest.mark.parametrize(
    ("config", "in_state", "blocked"),
    [
        (waived(DELETION, "shop"), {}, []),
        (waived(REPLACEMENT, "redis", paths=["metadata.namespace"]), {}, []),
        (waived(REPLACEMENT, "redis"), {"retainOnDelete": True}, ["demo-dev"]),
        ({}, {}, ["redis"]),
    ],
)
def test_moving_out_of_a_namespace_that_leaves_needs_one_approval(config, in_state, blocked):
    before = [
        core("Namespace", "shop"),
        stateful_set(metadata={"name": "redis", "namespace": "shop"}, in_state=in_state),
    ]
    assert replay(stateful_set(), before=before, config=config).names(*GUARDS) == blocked


def test_a_released_configuration_makes_no_new_rule_block():
    resources = token(length=9, delete_first=True), stateful_set()
    before = [token(), stateful_set(uses={"spec": [token()]})]
    assert [one[:3] for one in replay(*resources, before=before, **BLIND_UPDATE).findings] == [
        ("unchecked-change", "token", "advisory")
    ]


@given(st.lists(st.text("ab*?[]!:", min_size=1, max_size=5), max_size=6), st.text("ab[]*", min_size=1, max_size=4))
@example(["*-workers", "pool-?-w[o]rkers", "pool-*", "*-others", "a::*::pool-1-workers"], "pool-1-workers")
def test_the_index_of_waivers_finds_what_the_globs_match(globs, name):
    urn = f"a::b::a::{name}"
    matching = {glob for glob in globs if any(text == glob or fnmatchcase(text, glob) for text in (name, urn))}
    assert {waiver.resource for waiver in WaiverIndex(map(Waiver, globs)).find_by_urn(urn)} == matching


def test_an_approval_of_a_victim_may_name_the_causes_fields():
    before = [SETTINGS, stateful_set(uses={"spec": [SETTINGS]})]
    assert not replay(EDITED, before=before, config=waived(REPLACEMENT, "redis", paths=["data"])).of(REPLACEMENT)
    assert replay(EDITED, before=before, config=waived(REPLACEMENT, "redis", paths=["spec"])).of(REPLACEMENT)


def test_approving_a_clusters_deletion_lets_an_object_move_to_a_provider_of_the_next():
    before = [PROD, stateful_set(provider=kubernetes_provider(uses={"kubeconfig": [PROD]}))]
    moved = stateful_set(provider=kubernetes_provider("next", context="b"))
    assert replay(moved, before=before).names(*GUARDS) == ["redis", "demo-dev"]
    assert not told(moved, before=before, config=waived(DELETION, "prod"))


def test_a_whole_approval_of_a_cause_covers_what_its_followers_take():
    suffix, follower = random_id({"a": "1"}), core("ConfigMap", "settings", data={"a": "1"}, delete_first=True)
    follower.in_state = {"replaceWith": [suffix.urn]}
    redis = stateful_set(uses={"spec": [follower]})
    after, before = (random_id({"a": "2"}), follower, redis), [suffix, follower, redis]
    assert replay(*after, before=before).names(*GUARDS) == ["settings"]
    assert not told(*after, before=before, config=waived(REPLACEMENT, "suffix"))


def test_fields_approved_under_a_guard_that_only_warns_do_not_approve_a_leftover():
    before = export([cluster(description="new")])
    before["deployment"]["resources"].append(export([cluster(in_state={"delete": True})])["deployment"]["resources"][1])
    config = waived(REPLACEMENT, "prod", paths=["description"])
    assert not told(cluster(description="new", live={}), before=before, config=config)
    config[REPLACEMENT] |= ADVISORY
    assert told(cluster(description="new", live={}), before=before, config=config)


def test_the_date_that_is_shown_is_of_a_waiver_that_has_expired():
    config = waived(REPLACEMENT, "prod", expires="2020-01-01")
    config[REPLACEMENT]["waivers"] += waived(REPLACEMENT, "prod", paths=["network"])[REPLACEMENT]["waivers"]
    assert "expired on 2020-01-01" in replay(cluster(description="a"), before=[PROD], config=config).text()


def test_a_tag_can_approve_a_name_with_an_at_sign():
    config, tags = {REPLACEMENT: {"approvalTag": "approve"}}, {"approve": "a@b@2099-01-01"}
    assert not told(cluster("a@b", description="a"), before=[cluster("a@b")], config=config, tags=tags)


def test_each_replacement_that_a_refreshing_preview_confirms_is_told():
    after = pool("a", maxPodsPerNode=8), pool("b", maxPodsPerNode=8)
    assert replay(*after, before=[pool("a"), pool("b")], command="preview -r").names(*GUARDS) == ["a", "b"]


def test_an_approval_of_a_release_covers_its_objects_in_a_namespace_that_leaves():
    store = release("store", namespace="shop", live={"resourceNames": {"StatefulSet.apps/apps/v1": ["db"]}})
    before = [core("Namespace", "shop"), store]
    assert told(store, before=before)
    assert not told(store, before=before, config=waived(DELETION, "store"))
