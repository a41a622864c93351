"""One cause is one finding, and leaving a finding out never lets through what it would have stopped."""

import pytest

from .builders import cluster, core, pool, scoped_autopilot, stateful_set, waived
from .replay import GUARDS, offered, replay, through_policies, through_serve

REPLACEMENT, DELETION = GUARDS
ADVISORY, MANDATORY = {"enforcementLevel": "advisory"}, {"enforcementLevel": "mandatory"}
SIZED, GROWN = (cluster(initialNodeCount=count, live={}) for count in (2, 3))
each_adapter = pytest.mark.parametrize("adapter", [through_serve, through_policies])


def rules(outcome):
    return [found.rule for found in outcome.findings]


@each_adapter
def test_a_warning_of_the_replacement_that_is_happening_is_left_out(adapter):
    assert rules(replay(GROWN, before=[SIZED], adapter=adapter)) == [REPLACEMENT]


def test_a_waived_warning_still_lends_the_guard_its_better_fix():
    drifted = pool(
        nodeConfig={"metadata": {"a": "1"}}, live={"nodeConfig": {"metadata": {"disable-legacy-endpoints": "true"}}}
    )
    outcome = replay(drifted, before=[drifted], config=waived("node-metadata-drift", "workers"))
    assert (rules(outcome), 'Fix: add "disable-legacy-endpoints"' in outcome.text()) == ([REPLACEMENT], True)


def test_a_warning_about_another_field_stays():
    edited = cluster(initialNodeCount=2, description="a")
    assert rules(replay(edited, before=[SIZED])) == [REPLACEMENT, "initial-node-count"]


@each_adapter
def test_a_warning_that_is_stricter_than_the_guard_stays(adapter):
    config = {REPLACEMENT: ADVISORY, DELETION: ADVISORY, "initial-node-count": MANDATORY}
    outcome = replay(GROWN, before=[SIZED], config=config, adapter=adapter)
    assert [found.rule for found in outcome.findings if found.level == "mandatory"] == ["initial-node-count"]


def test_a_warning_returns_once_the_loss_is_approved():
    outcome = replay(GROWN, before=[SIZED], config=waived(REPLACEMENT, "prod"))
    assert set(rules(outcome)) == {"initial-node-count", "approved-loss"}


def test_a_waiver_of_what_is_left_out_is_not_called_unused():
    waivers = [{"rule": "initial-node-count", "resource": "prod", "reason": "Known"}]
    assert rules(replay(GROWN, before=[SIZED], waivers=waivers)) == [REPLACEMENT]


def test_the_guard_takes_the_fix_of_the_rule_that_knows_the_drift():
    drifted = scoped_autopilot(live={"nodeConfig": {"oauthScopes": ["https://www.googleapis.com/auth/monitoring"]}})
    (finding,) = replay(drifted, before=[drifted]).findings
    assert finding.rule == REPLACEMENT
    assert "\nFix: remove nodeConfig, which replaces nothing." in finding.message


def test_a_chain_that_is_happening_is_not_also_warned_of():
    old, new = (core("ConfigMap", "settings", data={"a": value}) for value in "12")
    redis = stateful_set(uses={"spec": [old]})
    assert rules(replay(new, redis, before=[old, redis])) == [REPLACEMENT]
    assert rules(replay(old, redis, before=[old, redis])) == ["named-dependency-cascade"]


def unreadable(replacement, deletion):
    return {REPLACEMENT: replacement | {"priorState": "missing"}, DELETION: deletion | {"priorState": "missing"}}


@each_adapter
@pytest.mark.parametrize("levels", [(MANDATORY, MANDATORY), (ADVISORY, MANDATORY), (MANDATORY, ADVISORY)])
def test_an_unreadable_state_blocks_once_under_either_guard(adapter, levels):
    outcome = replay(cluster(), pool(), pool("spot"), stateful_set(), config=unreadable(*levels), adapter=adapter)
    assert [found.level for found in outcome.findings].count("mandatory") == 1


def test_a_waiver_of_the_first_resource_does_not_hide_an_unreadable_state():
    config = unreadable(MANDATORY | waived(REPLACEMENT, "prod")[REPLACEMENT], MANDATORY)
    assert replay(cluster(), pool(), config=config).names(*GUARDS) == ["prod"]


def test_a_run_points_to_a_page_once_and_has_no_general_sentence():
    first, second = replay(pool(initialNodeCount=2), pool("spot", initialNodeCount=2)).findings
    assert ["\nMore: " in found.message for found in (first, second)] == [True, False]
    assert first.message.startswith("Any edit to initialNodeCount")


def test_a_stack_of_kubernetes_alone_hears_nothing_of_clusters_or_drift():
    edited = replay(stateful_set(spec={"serviceName": "b"}), before=[stateful_set()])
    blind = replay(config=unreadable(MANDATORY, MANDATORY), stack_config=["kubernetes:context"])
    for text in (edited.text(REPLACEMENT), replay(before=[stateful_set()]).text(DELETION), blind.text()):
        assert "Fix: " in text
        assert not any(word in text for word in ("cluster", "pool", "drift ", "--refresh"))


@pytest.mark.parametrize(
    ("resources", "names"),
    [
        ([pool(initialNodeCount=2)], ["workers"]),
        ([core("Service", "workers"), pool(initialNodeCount=2)], [pool().urn]),
        ([cluster(initialNodeCount=2), pool("prod", initialNodeCount=2)], [cluster().urn, pool("prod").urn]),
        *(([pool(name, initialNodeCount=2)], [name]) for name in ("no", "1e3", "2027-01-01", "a: b", "a,b}", "é#")),
    ],
)
def test_an_offer_gives_the_logical_name_only_where_it_is_unique(resources, names):
    text = replay(*resources, before=[]).text("initial-node-count")
    assert [waiver["resource"] for waiver in offered(text)] == names


@pytest.mark.parametrize(("others", "name"), [([], "prod"), ([pool("prod", live={})], SIZED.urn)])
def test_an_approval_allows_for_a_namesake_that_the_program_has_not_reached(others, name):
    outcome = replay(GROWN, *others, before=[SIZED, *others], config={REPLACEMENT: {"stackWaivers": True}})
    assert [waiver["resource"] for waiver in offered(outcome.text(REPLACEMENT))] == [name]
