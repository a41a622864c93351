"""The guards are three views of one ChangeSet, which any rule can read."""

import json
from functools import partial
from unittest import mock

import pytest

from policies.model.finding import Finding
from policies.model.rule import PlanRule
from policies.rules import RULES

from . import command
from .builders import cluster, core, declare, pool, release, stateful_set, uid, waived
from .cases.data import scaled
from .previews import VERBATIM_CHART, document, step
from .replay import BLIND_UPDATE, replay, through_policies, through_serve

GUARDS = REPLACEMENT, DELETION, DATA_LOSS = "unapproved-replacement", "unapproved-deletion", "unapproved-data-loss"
OFF, ADVISORY, MANDATORY = ({"enforcementLevel": level} for level in ("disabled", "advisory", "mandatory"))
DISK = declare("gcp:compute/disk:Disk", "ledger", {"size": 10}, live={})
each_adapter = pytest.mark.parametrize("adapter", [through_serve, through_policies])


def alone(guard, entry=MANDATORY):
    return dict.fromkeys(GUARDS, OFF) | {guard: entry}


def said(outcome):
    return [(found.rule, found.level) for found in outcome.of(*GUARDS, "unchecked-change", "approved-loss")]


@each_adapter
@pytest.mark.parametrize(
    ("guard", "before", "after"),
    [
        (REPLACEMENT, pool(), [pool(maxPodsPerNode=8)]),
        (DELETION, pool(), [pool(maxPodsPerNode=8)]),
        (DELETION, pool(), []),
        (DATA_LOSS, DISK, []),
        (DATA_LOSS, DISK, [declare(DISK.type, "ledger", {"size": 5})]),
    ],
)
def test_each_guard_blocks_with_the_other_two_off(adapter, guard, before, after):
    assert said(replay(*after, before=[before], config=alone(guard), adapter=adapter)) == [(guard, "mandatory")]


@pytest.mark.parametrize("guard", GUARDS)
def test_each_guard_alone_stops_an_update_whose_state_cannot_be_read_before_its_first_step(guard):
    how = {"config": alone(guard), **BLIND_UPDATE, "stack_config": ["gcp:project"]}
    (finding,) = replay(before={"version": 9}, **how).findings
    assert (finding.rule, finding.level) == (guard, "mandatory")


@pytest.mark.parametrize(("entry", "speaks"), [(ADVISORY, False), (ADVISORY | {"stackWaivers": True}, True)])
def test_the_data_guard_warns_alone_only_if_it_has_a_key(entry, speaks):
    assert (
        said(replay(before=[DISK], config=alone(DATA_LOSS, entry), shipped=False)) == [(DATA_LOSS, "advisory")] * speaks
    )


@pytest.mark.parametrize(("entry", "status"), [(ADVISORY, 2), (ADVISORY | {"stackWaivers": True}, 0), (MANDATORY, 0)])
def test_check_config_says_where_it_would_guard_nothing(tmp_path, entry, status):
    ran = command.run("check-config", command.saved(tmp_path / "config.json", alone(DATA_LOSS, entry)))
    assert (ran.status, "guards nothing" in ran.err) == (status, bool(status))


@pytest.mark.parametrize("entry", [ADVISORY, MANDATORY])
def test_the_data_guard_alone_reviews_a_preview(review, tmp_path, entry):
    (tmp_path / "config.json").write_text(json.dumps(alone(DATA_LOSS, entry)))
    ran = review(document(step("delete", DISK), step("delete", pool())), "--config", tmp_path / "config.json")
    assert (ran.status, [one["rule"] for one in ran.findings]) == (1, [DATA_LOSS])


def test_a_doubt_is_left_out_where_its_own_guards_are_off():
    edited = pool(fieldOfTomorrow=1, live={})
    assert said(replay(edited, before=[pool()], **BLIND_UPDATE, config=alone(DELETION))) != []
    assert said(replay(edited, before=[pool()], **BLIND_UPDATE, config=alone(DATA_LOSS))) == []


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, [(REPLACEMENT, "mandatory")]),
        ({REPLACEMENT: OFF}, [(DELETION, "mandatory")]),
        ({REPLACEMENT: ADVISORY}, [(REPLACEMENT, "advisory"), (DELETION, "mandatory")]),
        ({REPLACEMENT: OFF} | waived(DELETION, "store"), [("approved-loss", "advisory")]),
    ],
)
def test_an_upgrade_that_drops_a_claim_is_stopped_by_whichever_guard_blocks(renders, config, expected):
    claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}}
    store = partial(release, "store", name="store", chart=str(VERBATIM_CHART))
    old = store(values={"objects": [claim]}, live={"resourceNames": {"PersistentVolumeClaim/v1": ["data"]}})
    assert said(replay(store(values={"objects": []}), before=[old], config=config)) == expected


@each_adapter
@pytest.mark.parametrize("strict", [*GUARDS, None])
@pytest.mark.parametrize("step_of_the_plan", ["create_context", "plan_resource", "plan_stack"])
def test_an_exception_in_the_plan_is_one_finding_at_the_strictest_level(adapter, strict, step_of_the_plan):
    stack = [cluster(live={}), pool(live={}), stateful_set(live={}), pool("spot", initialNodeCount=2, live={})]
    config = {guard: MANDATORY if guard == strict else ADVISORY for guard in GUARDS}
    with mock.patch(f"policies.session.tracker.{step_of_the_plan}", side_effect=KeyError("hush")):
        outcome = replay(*stack, before=stack, config=config, adapter=adapter)
    (failure,) = (found for found in outcome.findings if "failed with KeyError" in found.message)
    assert failure.level == ("mandatory" if strict else "advisory")
    assert "hush" not in outcome.text()
    assert outcome.names("initial-node-count") == ["spot"]


def test_a_rule_reads_the_program_before_and_after_and_the_edits_in_place():
    def check(run):
        for old, new, changes in run.edits:
            yield Finding(new.urn, f"{old.label}: {[(one.where, *one.show()) for one in changes]}", "none")
        if run.stack_urn:
            now, was = run.after[notes.urn].inputs, run.before.resources[notes.urn].inputs
            yield Finding(run.stack_urn, f"{was['data'].show()} -> {now['data'].show()}", "none")

    rule = PlanRule(name="reader", description="Reads.", severity="low", tags=(), check=check)
    notes, others = core("ConfigMap", "notes", data={"a": "1"}), [pool("same", live={}), pool("replaced")]
    after = [pool(nodeCount=3, live={}), core("ConfigMap", "notes", data={"a": "2"}), others[0]]
    outcome = replay(
        *after,
        pool("replaced", maxPodsPerNode=8),
        before=[pool(nodeCount=2), notes, *others],
        adapter=partial(through_serve, (*RULES, rule)),
    )
    assert [found.message.splitlines()[0] for found in outcome.of("reader")] == [
        """node pool "workers": [('nodeCount', '2', '3')]""",
        '{"a": "1"} -> {"a": "2"}',
    ]


@pytest.mark.parametrize(
    ("config", "reads_the_file"),
    [
        ({DELETION: ADVISORY | {"priorState": "auto"}}, True),
        ({REPLACEMENT: ADVISORY, DELETION: {"priorState": "auto"}}, False),
        ({DELETION: {"priorState": "auto"}}, False),
    ],
)
def test_a_run_has_one_prior_state_which_is_the_strictest_guards(monkeypatch, tmp_path, config, reads_the_file):
    monkeypatch.setenv("PATH", str(tmp_path))
    text = replay(pool(maxPodsPerNode=8), before=[pool()], config=config).text(*GUARDS)
    assert ("This replaces" in text, "`pulumi stack export`:" in text) == (reads_the_file, not reads_the_file)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, [(REPLACEMENT, "mandatory")]),
        ({REPLACEMENT: OFF}, [(DELETION, "mandatory")]),
        ({REPLACEMENT: ADVISORY}, [(REPLACEMENT, "advisory"), (DELETION, "mandatory")]),
        ({REPLACEMENT: OFF} | waived(DELETION, "store"), [("approved-loss", "advisory")]),
    ],
)
@pytest.mark.parametrize("how", [{}, BLIND_UPDATE])
def test_a_release_that_is_replaced_is_stopped_by_whichever_guard_blocks(config, expected, how):
    old = release("store", name="store", live={"resourceNames": {"PersistentVolumeClaim/v1": ["data"]}})
    assert said(replay(release("store", name="shop"), before=[old], config=config, **how)) == expected


RENAMED = [cluster(live={}), pool("spot", live=None, name="workers"), stateful_set("cache")]
DEPLOYED = [cluster(live={}), pool(name="workers"), stateful_set(), DISK]


@pytest.mark.parametrize(
    "advice",
    [
        "plan.renames.choose_aliases",
        "plan.outages.swap.plan_swap",
        "plan.volumes.list_claim_names",
        "plan.outages.stranding.find_strandings",
        "rules.guards.messages.losses.advise_aliases",
    ],
)
def test_advice_that_fails_removes_no_loss(advice):
    with mock.patch(f"policies.{advice}", side_effect=KeyError("hush")) as failing:
        outcome = replay(*RENAMED, before=DEPLOYED)
    assert failing.called
    assert sorted(said(outcome)) == [(DATA_LOSS, "mandatory"), (DELETION, "mandatory"), (DELETION, "mandatory")]
    assert "This rule failed" not in outcome.text(*GUARDS)


@pytest.mark.parametrize(
    ("part", "rule"),
    [("stranding.find_strandings", "stranded-workload"), ("recreation.find_recreations", "node-recreation")],
)
def test_an_outage_that_cannot_be_worked_out_fails_only_its_own_rule(part, rule):
    with mock.patch(f"policies.plan.outages.{part}", side_effect=KeyError("hush")):
        outcome = replay(
            pool(nodeConfig={"machineType": "b"}, live={}), before=[pool(nodeConfig={"machineType": "a"}), DISK]
        )
    assert [found.rule for found in outcome.findings if "failed with KeyError" in found.message] == [rule]
    assert said(outcome) == [(DATA_LOSS, "mandatory")]


def test_the_table_has_an_answer_for_each_guarded_resource_and_each_holder():
    def check(run):
        yield from (Finding(old.urn, answer.name, "none") for old, answer in run.fates.items())

    def claim(name, namespace, **fields):
        return core("PersistentVolumeClaim", name, metadata={"name": name, "namespace": namespace}, **fields)

    rule = PlanRule(name="reader", description="Reads.", severity="low", tags=(), check=check)
    kept = [core("Namespace", "shop", live=uid()), claim("kept", "shop", live=uid()), claim("held", "lab", live=uid())]
    before = [*kept, core("Namespace", "lab", live=uid()), claim("gone", "shop"), DISK, scaled(3)]
    after = [*kept, core("Namespace", "lab", spec={"finalizers": []}), DISK, scaled(2, live=uid())]
    outcome = replay(*after, before=before, adapter=partial(through_serve, (*RULES, rule)))
    assert {found.resource: found.message.splitlines()[0] for found in outcome.of("reader")} == {
        **dict.fromkeys(("shop", "kept", "ledger"), "SAFE"),
        **dict.fromkeys(("gone", "redis"), "LOST"),
        **dict.fromkeys(("lab", "held"), "UNKNOWN"),
    }
