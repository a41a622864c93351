from dataclasses import replace
from functools import partial

import pytest
from pulumi_policy import PolicyResourceOptions, ResourceValidationArgs

from policies import policies
from policies.model.rule import ResourceRule, StackRule
from policies.model.value import UNKNOWN
from policies.rules import RULES

from .builders import pool, scoped_autopilot, stateful_set, template
from .cases import CASES
from .replay import BLIND_UPDATE, GUARDS, VERDICTS, offered, replay, through_policies, through_serve

each_case = pytest.mark.parametrize(("rule", "case"), CASES, ids=[f"{rule}: {case.title}" for rule, case in CASES])


@each_case
def test_case(rule, case):
    outcome = replay(*case.resources, **case.how)
    assert outcome.names(rule) == ([case.on] if case.on else [])
    if rule in VERDICTS and not case.on:
        assert sorted((found.rule, found.resource) for found in outcome.of(*VERDICTS)) == sorted(case.others)
    elif rule in GUARDS:
        assert [(found.rule, found.resource) for found in outcome.of("unchecked-change")] == list(case.others)
    for text in case.says:
        assert text in outcome.text(rule)
    for text in case.lacks:
        assert text not in outcome.text(rule)
    for text in ("hush", "This rule failed", UNKNOWN):
        assert text not in outcome.text()
    assert all("\nFix: " in one.message for one in outcome.findings if one.rule != "approved-loss")


@pytest.mark.sweep
@each_case
def test_policies_finds_what_serve_finds(rule, case):
    served = replay(*case.resources, **case.how)
    stock = replay(*case.resources, **case.how, adapter=through_policies)
    assert sorted(one[:3] for one in stock.findings) == sorted(one[:3] for one in served.findings)
    assert "hush" not in stock.text()


@pytest.mark.sweep
@each_case
def test_the_order_of_the_rules_does_not_matter(rule, case):
    backwards = replay(*case.resources, **case.how, adapter=partial(through_serve, RULES[::-1]))
    assert backwards.names(rule) == ([case.on] if case.on else [])


# tests/test_releases.py has the cases that need `helm`, and tests/test_audit.py those that need a stored state.
@pytest.mark.parametrize(
    "rule", [rule.name for rule in RULES if rule.name not in ("release-upgrade-refused", "unfinished-replacement")]
)
def test_every_rule_has_a_hazard_and_a_safe_twin(rule):
    assert {bool(case.on) for name, case in CASES if name == rule} == {True, False}


SEVERITIES = {
    "critical": "autopilot-node-config inline-node-pools-conflict mixed-node-pools provider-package-mismatch "
    "autopilot-overridden-field removed-default-pool-node-config unapproved-deletion unapproved-replacement "
    "unapproved-data-loss",
    "high": "ineffective-ignore-changes l4-subsetting-drift live-drift node-metadata-drift node-pool-create-failure "
    "node-pool-location-mismatch protect-deadlock release-upgrade-refused "
    "server-filled-node-config statefulset-immutable-drift stranded-workload unfinished-replacement",
    "medium": "default-provider-fallback initial-node-count inline-node-pools maintenance-time-drift "
    "named-dependency-cascade node-count-with-autoscaling node-pool-missing-keeper node-pool-name-collision "
    "node-pool-replace-outage node-pool-unlinked-cluster node-version-drift placement-policy-drift "
    "provider-cluster-identifier provider-stale-credentials provider-unsafe-flags replicas-with-autoscaler "
    "dns-only-endpoint-drift endless-diff node-recreation "
    "statefulset-auto-named statefulset-claims-deleted statefulset-versioned-labels unchecked-change",
    "low": "approved-loss ineffective-waiver statefulset-claim-templates",
}


def test_each_rule_keeps_its_name_and_its_severity():
    """The severity decides whether config/enforce.json makes a rule block."""
    published = {policy.name: policy.severity.value for policy in policies()}
    assert published == {name: severity for severity, names in SEVERITIES.items() for name in names.split()}


@pytest.mark.parametrize(("ignored", "fires"), [([0], True), ([1], True), ([0, 1], False)])
def test_a_finding_is_dropped_only_when_all_of_its_paths_are_ignored(ignored, fires):
    ignore = [f"spec.volumeClaimTemplates[{index}]" for index in ignored]
    outcome = replay(stateful_set(spec={"volumeClaimTemplates": [template(), template()]}, ignore=ignore))
    assert bool(outcome.of("statefulset-claim-templates")) == fires


def test_policies_evaluates_the_stack_once_for_all_of_its_rules():
    calls = []
    about = {"description": "Counts.", "severity": "low", "tags": (), "kinds": ()}
    rules = [StackRule(name=name, check=lambda stack: calls.append(stack) or (), **about) for name in "abc"]
    replay(stateful_set(), adapter=partial(through_policies, rules))
    assert len(calls) == 3


def test_a_policy_can_be_called_without_a_pack():
    options = PolicyResourceOptions(False, [], None, [], None, [], None)
    resource, reported = scoped_autopilot(), []
    chosen = [policy for policy in policies() if policy.name == "autopilot-node-config"]
    args = ResourceValidationArgs(resource.type, resource.inputs, resource.urn, resource.name, options, None)
    chosen[0].validate(args, lambda message, urn: reported.append(urn))
    assert reported == [resource.urn]


OFFERED = [(rule, case) for rule, case in CASES if case.on and rule not in ("approved-loss", "ineffective-waiver")]


@pytest.mark.sweep
@pytest.mark.parametrize("is_open", [True, False])
@pytest.mark.parametrize(("rule", "case"), OFFERED, ids=[f"{rule}: {case.title}" for rule, case in OFFERED])
def test_what_a_finding_offers_accepts_it(rule, case, is_open):
    def run(entry, **how):
        config = case.how.get("config", {})
        entry |= config.get(rule, {}) | {"stackWaivers": is_open, "maxWaiverDays": 3}
        return replay(*case.resources, **case.how | {"config": config | {rule: entry}}, **how)

    (finding,) = run({}).of(rule)
    if "cannot be ruled out" in finding.message and "refresh" not in finding.message:
        assert "SAY WHY" not in finding.message  # To waive a bad state would approve every loss.
        return
    offers = offered(finding.message)
    accepted = run({}, waivers=offers) if is_open else run({"waivers": offers})
    if "deploy deletionProtection: false" in finding.message:
        assert "It is approved, but" in accepted.text(rule)
    else:
        assert not accepted.of(rule)
    assert "waives nothing" not in accepted.text()


def test_a_pool_that_kept_its_name_will_not_get_a_valid_one_next():
    """Not among the cases, as policies() is not told that a name is Pulumi's."""
    outcome = replay(pool("gpu_pool", name="gpu", __defaults=["name"]))
    assert "Its next name will start with" in outcome.text("node-pool-create-failure")


NEW, DEPLOYED = "set initialNodeCount: 1 so", "Do not add initialNodeCount"
SCALED = pool(nodeCount=2, autoscaling={"maxNodeCount": 9})


@pytest.mark.parametrize(
    ("how", "given"),
    [
        ({}, [NEW, DEPLOYED]),
        ({"before": []}, [NEW]),
        ({"before": [SCALED]}, [DEPLOYED]),
        ({"before": [SCALED], **BLIND_UPDATE}, [DEPLOYED]),
        ({"before": [], **BLIND_UPDATE}, [NEW, DEPLOYED]),  # It is deployed by the time that this is read.
        ({"before": {"version": 9}}, [NEW, DEPLOYED]),
    ],
)
def test_only_the_advice_that_applies_is_given(how, given):
    text = replay(SCALED, **how).text("node-count-with-autoscaling")
    assert [advice for advice in (NEW, DEPLOYED) if advice in text] == given


@pytest.mark.sweep
@each_case
def test_a_rule_that_is_skipped_for_speed_would_have_found_nothing(rule, case):
    unskipped = [replace(one, needs_one_of=()) if isinstance(one, ResourceRule) else one for one in RULES]
    thorough = replay(*case.resources, **case.how, adapter=partial(through_serve, unskipped))
    assert thorough.findings == replay(*case.resources, **case.how).findings
