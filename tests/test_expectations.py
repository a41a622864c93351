"""An approval or a waiver does what its author expects, and blocks no more than it has to."""

from datetime import datetime, timedelta, timezone

import pytest

from sandbox.wire import UNKNOWN

from .builders import cluster, core, pool, random_id, scoped_autopilot, stateful_set, waived
from .replay import BLIND_UPDATE, GUARDS, replay, through_policies, through_serve

REPLACEMENT, DELETION = GUARDS
RULE, INEFFECTIVE = "autopilot-node-config", "ineffective-waiver"
MANDATORY = {"enforcementLevel": "mandatory"}
each_adapter = pytest.mark.parametrize("adapter", [through_serve, through_policies])
SUFFIX, REKEPT = random_id({"spot": "true"}), random_id({"spot": "true", "zone": "a"})


def in_days(days):
    return str(datetime.now(timezone.utc).date() + timedelta(days))


def renamed_by_a_keeper(name, **how):
    workers = pool(name=name, uses={"name": [REKEPT]}, delete_first=False)
    return replay(REKEPT, workers, before=[SUFFIX, pool(name="main-ab12", uses={"name": [SUFFIX]})], **how)


def test_the_preview_names_the_keeper_that_renames_a_pool():
    assert 'random value "suffix", after an edit to its keepers.zone' in renamed_by_a_keeper(UNKNOWN).text(DELETION)


APPROVAL = {"rule": DELETION, "resource": "workers", "reason": "Planned", "expires": in_days(10)}
OPEN, TAGGED = {"stackWaivers": True}, {"approvalTag": "approve"}
TAGS = {"approve": f"workers@{in_days(10)}"}


@pytest.mark.parametrize(
    ("how", "passes"),
    [
        ({"config": waived(DELETION, "workers")}, True),
        ({"config": waived(DELETION, "other")}, False),
        ({"config": waived(DELETION, "workers", paths=["name"])}, False),
        ({"waivers": [APPROVAL], "config": {DELETION: OPEN, REPLACEMENT: OPEN}}, True),
        ({"waivers": [APPROVAL], "config": {DELETION: OPEN}}, False),
        ({"waivers": [APPROVAL], "config": {DELETION: OPEN, REPLACEMENT: OPEN | {"maxWaiverDays": 3}}}, False),
        ({"tags": TAGS, "config": {DELETION: TAGGED, REPLACEMENT: {"approvalTag": "other"}}}, True),
        ({"tags": TAGS, "config": {DELETION: TAGGED}}, False),
    ],
)
def test_the_previews_approval_passes_the_update_unless_the_other_guard_forbids_its_kind(how, passes):
    assert bool(renamed_by_a_keeper("main-cd34", **BLIND_UPDATE, **how).of(REPLACEMENT)) is not passes


@pytest.mark.parametrize(("name", "passes"), [("main-ab12", True), ("main-by-hand", False)])
def test_the_fields_that_a_preview_knew_are_enough_when_a_keeper_renames_the_pool_too(name, passes):
    suffix = random_id({"spot": "true"}, live={"hex": "ab12"})
    edited = pool(name="main-cd34", maxPodsPerNode=8, uses={"name": [REKEPT]}, delete_first=False)
    before, config = (
        [suffix, pool(name=name, uses={"name": [suffix]})],
        waived(REPLACEMENT, "workers", paths=["maxPodsPerNode"]),
    )
    assert bool(replay(REKEPT, edited, before=before, config=config, **BLIND_UPDATE).of(REPLACEMENT)) is not passes


def test_an_approved_deletion_does_not_hide_a_replacement_that_a_preview_can_name():
    outcome = replay(pool(maxPodsPerNode=8), before=[pool()], config=waived(DELETION, "workers"))
    assert outcome.names(REPLACEMENT) == ["workers"]


@pytest.mark.parametrize(
    ("deployed", "advice"),
    [
        ({"deletionProtection": True}, "deploy deletionProtection: false"),
        ({"deletionPolicy": "PREVENT"}, 'deploy deletionPolicy: "DELETE"'),
        ({"deletionProtection": False}, None),
        ({"deletionProtection": True, "in_state": {"retainOnDelete": True}}, None),
    ],
)
def test_an_approval_does_not_start_a_replacement_that_protection_will_stop(deployed, advice):
    edited = cluster(initialNodeCount=2, deletionProtection=False)  # The same update cannot lift it.
    outcome = replay(edited, before=[cluster(**deployed)], config=waived(REPLACEMENT, "prod"))
    assert [found.level for found in outcome.of(*GUARDS)] == ["mandatory"] * bool(advice)
    assert (advice or "") in outcome.text(REPLACEMENT)
    assert bool(outcome.of("approved-loss")) is not bool(advice)


@pytest.mark.parametrize(
    ("deployed", "switch"),
    [
        ({}, None),
        ({"deletionProtection": True}, "deletionProtection"),
        ({"deletionPolicy": "PREVENT"}, "deletionPolicy"),
    ],
)
def test_a_finding_calls_a_cluster_protected_exactly_when_its_approval_has_to_wait(deployed, switch):
    edited, before = cluster(initialNodeCount=2), [cluster(**deployed)]
    text = replay(edited, before=before).text(REPLACEMENT)
    approved = replay(edited, before=before, config=waived(REPLACEMENT, "prod"))
    assert ("makes the update fail" in text, bool(approved.of(REPLACEMENT))) == (bool(switch), bool(switch))
    assert switch is None or f"{switch} makes the update fail" in text


def test_nor_a_deletion():
    outcome = replay(before=[cluster(deletionProtection=True)], config=waived(DELETION, "prod"))
    assert "It is approved, but" in outcome.text(DELETION)


@each_adapter
@pytest.mark.parametrize("is_the_stacks", [True, False])
@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ({"reason": "SAY WHY"}, 'still gives "SAY WHY"'),
        ({"expires": in_days(3)}, f"expires within a week, after {in_days(3)}"),
        ({"expires": in_days(9)}, None),
    ],
)
def test_a_reminder_leaves_the_waiver_working_and_never_blocks(fields, says, is_the_stacks, adapter):
    waiver = {"resource": "prod", "reason": "Planned", **fields}
    config = {INEFFECTIVE: MANDATORY, RULE: MANDATORY | (OPEN if is_the_stacks else {"waivers": [waiver]})}
    own = [{"rule": RULE, **waiver}] if is_the_stacks else None
    outcome = replay(scoped_autopilot(), config=config, waivers=own, adapter=adapter)
    assert [(found.rule, found.level) for found in outcome.findings] == [(INEFFECTIVE, "advisory")] * bool(says)
    assert (says or "") in outcome.text()


def test_a_group_is_not_reminded_of_another_stacks_waiver():
    assert replay(cluster(), config=waived(RULE, "elsewhere", expires=in_days(2))).findings == []


@each_adapter
@pytest.mark.parametrize("before", [None, []])
@pytest.mark.parametrize(
    ("flags", "level"),
    [
        ("--target **::hotfix", "advisory"),
        ("--exclude **::prod", "advisory"),
        ("--target **::prod", "mandatory"),
        ("--target **::hotfix --target-dependents", "mandatory"),
        ("", "mandatory"),
    ],
)
def test_only_what_a_targeted_run_touches_can_stop_it(flags, level, before, adapter):
    config = {RULE: MANDATORY | waived(RULE, "prod", expires="2020-01-01")[RULE]}
    resources = scoped_autopilot(), core("ConfigMap", "hotfix")
    outcome = replay(*resources, before=before, config=config, command=f"up {flags}", adapter=adapter)
    assert [found.level for found in outcome.of(RULE)] == [level]


def test_a_target_that_takes_an_untargeted_resource_with_it_is_still_stopped():
    old, new = (core("ConfigMap", "settings", data={"a": value}) for value in "12")
    redis = stateful_set(uses={"spec": [old]})
    outcome = replay(new, redis, before=[old, redis], command="up --target **::settings")
    assert [found.level for found in outcome.of(REPLACEMENT)] == ["mandatory"]


def test_a_target_in_a_variable_is_guarded_beside_one_on_the_command_line(monkeypatch):
    monkeypatch.setenv("PULUMI_OPTION_TARGET", pool().urn)
    outcome = replay(before=[pool()], command="up --target **::other")
    assert [found.level for found in outcome.of(DELETION)] == ["mandatory"]
