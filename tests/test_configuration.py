"""Levels, waivers and approvals, and the configurations that are refused."""

import json
import re
from datetime import datetime, timedelta, timezone

import pytest

from policies.run.settings import ConfigurationError

from .builders import cluster, core, kubeconfig, kubernetes_provider, pool, scoped_autopilot, stateful_set
from .replay import GUARDS, replay, started, through_policies

RULE, (REPLACEMENT, DELETION) = "autopilot-node-config", GUARDS
TODAY = datetime.now(timezone.utc).date()
PROD = cluster(live={})
WORKERS = pool(on=PROD, live={})


def waived(rule, resource, **fields):
    return {rule: {"waivers": [{"resource": resource, "reason": "Planned", "expires": "2099-01-01", **fields}]}}


@pytest.mark.parametrize(
    ("level", "shown"),
    [("advisory", ["advisory"]), ("mandatory", ["mandatory"]), ("remediate", ["mandatory"]), ("disabled", [])],
)
def test_levels(level, shown):
    outcome = replay(scoped_autopilot(), config={RULE: {"enforcementLevel": level}})
    assert [one.level for one in outcome.findings] == shown


@pytest.mark.parametrize("pattern", ["legacy-eu", "legacy-*", "urn:pulumi:dev::demo::*::legacy-??"])
def test_a_waiver_covers_only_what_it_names(pattern):
    outcome = replay(scoped_autopilot("legacy-eu"), scoped_autopilot(), config=waived(RULE, pattern))
    assert outcome.names(RULE) == ["prod"]


def test_a_waiver_holds_through_its_last_day():
    assert not replay(scoped_autopilot(), config=waived(RULE, "prod", expires=str(TODAY + timedelta(1)))).findings
    on_the_day = replay(scoped_autopilot(), config=waived(RULE, "prod", expires=str(TODAY))).findings
    assert not on_the_day or datetime.now(timezone.utc).date() > TODAY
    yesterday = TODAY - timedelta(1)
    assert (
        f"waiver expired on {yesterday}"
        in replay(scoped_autopilot(), config=waived(RULE, "prod", expires=str(yesterday))).text()
    )


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ({RULE: {"waivers": [{"resource": "a"}]}}, f'{RULE}: waivers[0] (resource "a"): reason is required'),
        (waived(RULE, "a", reason=" \t"), "reason must be text that is not blank"),
        (waived(RULE, ""), "resource must be text"),
        (waived(RULE, "a", expires="2027-02-30"), "expires must be a date"),
        (waived(RULE, "a", expires="20270101"), "expires must be a date"),
        (waived(RULE, "a", expire="2027-01-01"), 'unknown key "expire"; did you mean "expires"?'),
        (waived(RULE, "a", paths=["name"]), 'unknown key "paths"'),
        ({RULE: {"waivers": ["prod"]}}, "waivers[0] must be an object"),
        ({RULE: {"waivers": {}}}, "waivers must be a list"),
        ({RULE: {"waviers": []}}, f'{RULE}: unknown key "waviers"; did you mean "waivers"?'),
        ({RULE: {"priorState": "auto"}}, 'unknown key "priorState"'),
        ({"autopilot-node-confg": {}}, f'there is no rule "autopilot-node-confg"; did you mean "{RULE}"?'),
        ({"all": {"waivers": []}}, "all: only enforcementLevel"),
        ({REPLACEMENT: {"waivers": [{"resource": "a", "reason": "b"}]}}, "expires is required"),
        (waived(REPLACEMENT, "a", paths=[".name"]), "does not parse"),
        (waived(REPLACEMENT, "a", paths=[]), "one or more"),
        ({DELETION: {"priorState": ""}}, f"{DELETION}: priorState must be text"),
    ],
)
def test_a_bad_configuration_is_refused(config, says):
    with pytest.raises(ConfigurationError, match=re.escape(says)):
        started(config=config)


def test_policies_refuses_a_bad_configuration_too():
    with pytest.raises(ConfigurationError, match="waviers"):
        replay(cluster(), config={RULE: {"waviers": []}}, adapter=through_policies)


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
    offers = re.findall(r"waivers: (\{.*\})", replay(*after, before=before).text(guard))
    assert len(offers) == 2
    waiver = next(json.loads(offer) for offer in offers if "weird!" not in offer)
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
        ({"another": "prod@2099-01-01"}, 'set the stack tag "approve" to "prod@'),
    ],
)
def test_a_stack_tag_approves_until_a_date(tags, says):
    config = {REPLACEMENT: {"approvalTag": "approve"}}
    text = replay(cluster(description="a"), before=[PROD], config=config, tags=tags).text(*GUARDS)
    assert says in text if says else not text


def test_no_tag_approves_unless_the_configuration_names_it():
    assert replay(cluster(description="a"), before=[PROD], tags={"": "prod@2099-01-01"}).of(REPLACEMENT)
