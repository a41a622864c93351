"""A plain `pulumi up` stops whatever --skip-preview stops. Its receipt only spares it a preview.

The steps are those that CLI 3.260 prints. Drift, replaceOnChanges and replaceWith do not show on CLI 3.125.
"""

import hashlib
import os
import stat
import tempfile
from dataclasses import replace as changed
from pathlib import Path
from unittest import mock

import pytest

from policies.inputs.engine.receipts import leave_receipt
from sandbox.wire import UNKNOWN

from .builders import (
    ENCRYPTED,
    chart,
    core,
    declare,
    kubeconfig,
    kubernetes_provider,
    pool,
    secret,
    stateful_set,
    template,
    token,
    uid,
    waived,
)
from .previews import delete_first, document, same, step
from .replay import DATA_LOSS, VERDICTS, replay, through_policies, through_serve
from .runner import UP

REPLACEMENT, DELETION, UNCHECKED = VERDICTS
ADVISORY = {"enforcementLevel": "advisory"}
REDIS = stateful_set(live=uid())
NOTES = core("ConfigMap", "notes", data={"a": "1"})
each_runner = pytest.mark.parametrize("flags", ["up", UP])
each_adapter = pytest.mark.parametrize("adapter", [through_serve, through_policies])


@pytest.fixture(autouse=True)
def receipts(tmp_path, monkeypatch):
    """The temporary folder."""
    (folder := tmp_path / "receipts").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def blocking(outcome):
    assert "hush" not in outcome.text()
    return [(one.rule, one.message.splitlines()[0]) for one in outcome.findings if one.level == "mandatory"]


def instance(collation):
    settings = collation if collation is UNKNOWN else {"collation": collation}
    return declare("gcp:sql/databaseInstance:DatabaseInstance", "orders", {"settings": settings}, live={})


@each_adapter
def test_a_routine_run_needs_no_preview_of_its_own_even_with_a_secret_kubeconfig(runner, receipts, adapter):
    def stack(config, note):
        gke = kubernetes_provider(kubeconfig=config)
        return [gke, stateful_set(provider=gke, live=uid()), changed(NOTES, provider=gke, inputs={"data": {"a": note}})]

    after = stack(secret(kubeconfig(token="hush")), "2")
    outcome = runner.update(*after, before=stack(ENCRYPTED, "1"), flags="up", adapter=adapter)
    assert (outcome.of(*VERDICTS), runner.calls, list(receipts.iterdir())) == ([], [], [])


def test_nor_does_an_edit_that_the_preview_saw_keep_its_uid(runner):
    outcome = runner.update(stateful_set(spec={"replicas": 2}, live=uid()), before=[REDIS], flags="up")
    assert (outcome.of(*VERDICTS), runner.calls) == ([], [])


@pytest.mark.parametrize(
    ("new", "how"),
    [
        (REDIS, {"flags": "up --refresh"}),
        (stateful_set(spec={"replicas": 2}), {}),
        (REDIS, {"previewed": [stateful_set(spec={"minReadySeconds": UNKNOWN}, live=uid())]}),
        (stateful_set(spec={"serviceName": "b"}), {"config": waived(REPLACEMENT, "redis")}),
    ],
    ids=["a refresh", "an object with no uid", "an unknown value", "an approved loss"],
)
def test_any_other_update_previews_before_its_first_step(runner, new, how):
    runner.update(new, before=[REDIS], steps=[same(REDIS)], **{"flags": "up"} | how)
    assert len(runner.calls) == 1


def test_so_does_one_whose_namespace_was_not_seen_to_stay(runner):
    inside = stateful_set(metadata={"name": "redis", "namespace": "shop"}, live=uid())
    old, new = core("Namespace", "shop", live=uid("a")), core("Namespace", "shop", spec={"finalizers": ["a"]})
    outcome = runner.update(new, inside, before=[old, inside], steps=[delete_first(old, new), same(inside)], flags="up")
    assert [rule for rule, _ in blocking(outcome)] == [REPLACEMENT]


@each_runner
def test_drift_beside_an_edit(runner, flags):
    edited = stateful_set(spec={"minReadySeconds": 5})
    drifted = stateful_set(live=uid() | {"spec": {"volumeClaimTemplates": [template("2Gi")]}})
    steps = [delete_first(drifted, edited, "spec")]
    ((rule, problem),) = blocking(runner.update(edited, before=[REDIS], steps=steps, flags=f"{flags} --refresh"))
    assert (rule, 'This replaces StatefulSet "redis"' in problem) == (REPLACEMENT, True)


def test_a_preview_by_itself_warns_that_it_cannot_rule_that_out():
    outcome = replay(stateful_set(spec={"minReadySeconds": 5}), before=[REDIS], command="preview --refresh")
    assert [(one.rule, one.level) for one in outcome.of(*VERDICTS)] == [(UNCHECKED, "advisory")]


@each_runner
def test_a_scale_by_hand_that_the_update_would_undo(runner, flags):
    def scaled(**fields):
        spec = {"replicas": 1, "persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"}}
        return stateful_set(spec=spec, **fields)

    steps = [step("update", scaled(live=uid() | {"spec": {"replicas": 3}}), scaled(), "spec")]
    how = {"before": [scaled(live=uid())], "steps": steps, "flags": f"{flags} --refresh"}
    assert [rule for rule, _ in blocking(runner.update(scaled(live=uid()), **how))] == [DATA_LOSS]


@each_runner
@pytest.mark.parametrize("reasons", [["spec"], ["id"]], ids=["a new replaceOnChanges", "a new replaceWith"])
def test_an_option_that_no_policy_can_see(runner, flags, reasons):
    edited = stateful_set(spec={"minReadySeconds": 5})
    outcome = runner.update(edited, before=[REDIS], steps=[delete_first(REDIS, edited, *reasons)], flags=flags)
    assert [rule for rule, _ in blocking(outcome)] == [REPLACEMENT]


@each_runner
def test_the_deletion_guard_alone_stops_a_replacement(runner, flags):
    edited = stateful_set(spec={"serviceName": "b"})
    how = {"steps": [delete_first(REDIS, edited, "spec")], "flags": flags, "config": {REPLACEMENT: ADVISORY}}
    assert [rule for rule, _ in blocking(runner.update(edited, before=[REDIS], **how))] == [DELETION]


@each_adapter
@pytest.mark.parametrize("flags", ["up", "up --refresh"])
def test_a_value_that_differs_from_the_previews(runner, flags, adapter):
    old, seen = instance("en"), instance("en_US" if "refresh" in flags else "en")
    how = {"before": [old], "previewed": [seen], "steps": [same(seen)], "flags": flags, "adapter": adapter}
    assert [rule for rule, _ in blocking(runner.update(instance("C"), **how))] == [DATA_LOSS]


def login(data):
    return core("Secret", "login", data=data, live=uid("login"))


ON_LOGIN = stateful_set(uses={"spec": [login(ENCRYPTED)]}, live=uid())
BLINDED = login("[secret]")


@pytest.mark.parametrize(
    ("password", "later", "stops"),
    [
        ("hush-1", None, False),
        ("hush-2", [delete_first(BLINDED, BLINDED, "data"), delete_first(ON_LOGIN, ON_LOGIN)], True),
        ("hush-2", [same(BLINDED), same(ON_LOGIN)], True),
        ("hush-2", [step("update", BLINDED, BLINDED, "data"), same(ON_LOGIN)], False),
    ],
    ids=["the same", "it has been rotated", "only an update gets the new one", "it is changed in place"],
)
def test_a_secret_that_differs_from_the_previews(runner, password, later, stops):
    how = {"before": [login(ENCRYPTED), ON_LOGIN], "previewed": [login(secret({"a": "hush-1"})), ON_LOGIN]}
    outcome = runner.update(login(secret({"a": password})), ON_LOGIN, steps=later or (), flags="up", **how)
    assert (bool(blocking(outcome)), bool(runner.calls)) == (stops, later is not None)


def test_inputs_that_differ_are_refused_if_no_preview_can_be_had(runner):
    edited = stateful_set(spec={"minReadySeconds": 5}, live=uid())
    ((_, problem),) = blocking(runner.update(edited, before=[REDIS], previewed=[REDIS], script="exit 1", flags="up"))
    assert "the one that the pack ran did not finish" in problem


@each_runner
def test_an_unrendered_chart_that_drops_the_namespace_of_what_is_declared_outside_it(runner, flags):
    parent = chart()
    shop, notes = (
        core(kind, name, parent=parent, live={}) for kind, name in (("Namespace", "shop"), ("ConfigMap", "a"))
    )
    inside = stateful_set(metadata={"name": "redis", "namespace": "shop"}, live=uid())
    warning = {"severity": "warning", "urn": parent.urn, "message": "Preview is incomplete."}
    first = document(same(inside), same(parent), step("delete", shop), step("delete", notes), diagnostics=[warning])
    second = document(same(inside), same(parent), same(notes), step("delete", shop))
    how = {"before": [inside, parent, shop, notes], "previewed": [inside, parent], "previews": [first, second]}
    outcome = runner.update(inside, parent, notes, flags=flags, **how)
    stopped = next(one for one in outcome.findings if one.level == "mandatory")
    assert (stopped.resource, 'takes with it StatefulSet "redis"' in stopped.message) == ("chart", True)


@each_runner
def test_drift_that_the_first_preview_could_not_compare(runner, flags):
    unknown, new = (stateful_set(spec={"minReadySeconds": value}) for value in (UNKNOWN, 5))
    drifted = stateful_set(live=uid() | {"spec": {"serviceName": "by-hand"}})
    previews = [document(step("update", drifted, unknown)), document(delete_first(drifted, new, "spec"))]
    runner_says = runner.update(new, before=[REDIS], previewed=[unknown], previews=previews, flags=f"{flags} --refresh")
    assert [rule for rule, _ in blocking(runner_says)] == [REPLACEMENT]


def bucket(rules, label):
    return declare("gcp:storage/bucket:Bucket", "logs", {"lifecycleRules": rules, "labels": {"a": label}}, live={})


@each_runner
@pytest.mark.parametrize(("field", "expected"), [("labels", []), ("lifecycleRules", [DATA_LOSS])])
def test_a_secret_that_can_erase_draws_a_finding_only_if_it_is_edited(runner, flags, field, expected):
    new = bucket(secret([{"action": {"type": "Delete"}, "condition": {"matchesPrefixes": ["hush"]}}]), "2")
    steps = [step("update", bucket("[secret]", "1"), bucket("[secret]", "2"), field)]
    assert replay(new, before=[bucket(ENCRYPTED, "1")]).findings == []
    outcome = runner.update(new, before=[bucket(ENCRYPTED, "1")], steps=steps, flags=flags)
    assert [one.rule for one in outcome.findings] == expected


def test_with_no_preview_such_a_secret_only_warns():
    new = bucket(secret([{"action": {"type": "Delete"}, "condition": {"age": 9}}]), "1")
    outcome = replay(new, before=[bucket(ENCRYPTED, "1")], preview=False, preview_first=False)
    assert [one.level for one in outcome.findings] == ["advisory"]


def test_a_receipt_is_private_and_holds_no_value_nor_a_quick_hash_of_a_secret(receipts):
    with mock.patch("hashlib.scrypt", wraps=hashlib.scrypt) as slow_hash:
        replay(login(secret({"a": "hush"})), ON_LOGIN, before=[login(ENCRYPTED), ON_LOGIN], command="up")
    (file,) = receipts.iterdir()
    assert (stat.S_IMODE(file.stat().st_mode), "hush" in file.read_text()) == (0o600, False)
    ((hashed,), settings) = slow_hash.call_args
    assert (b"hush" in hashed, len(settings["salt"]) >= 16, settings["n"] >= 2**14) == (True, True, True)


@pytest.mark.parametrize(("command", "new"), [("preview", REDIS), ("up", stateful_set(spec={"serviceName": "b"}))])
def test_none_is_left_where_no_update_will_need_it(receipts, command, new):
    replay(new, before=[REDIS], command=command)
    assert list(receipts.iterdir()) == []


@pytest.mark.parametrize("fault", ["cut short", "another user's"])
def test_an_update_does_not_believe_a_bad_receipt(runner, receipts, monkeypatch, fault):
    def leave_a_bad_one(*arguments):
        leave_receipt(*arguments)
        (file,) = receipts.glob("*.json")
        if fault == "cut short":
            file.write_text(file.read_text()[:-5])
        else:
            monkeypatch.setattr(os, "getuid", lambda: file.stat().st_uid + 1)

    monkeypatch.setattr("policies.session.planner.leave_receipt", leave_a_bad_one)
    runner.update(REDIS, before=[REDIS], steps=[same(REDIS)], flags="up")
    assert len(runner.calls) == 1


UNREADABLE = {"version": 9}


@each_runner
def test_with_no_state_an_update_goes_by_its_own_preview_though_nothing_shows_gke(runner, flags):
    outcome = runner.update(token(), before=UNREADABLE, steps=[same(token()), step("delete", pool())], flags=flags)
    assert [(one.rule, one.resource) for one in outcome.findings] == [(DELETION, "demo-dev")]


@each_runner
@pytest.mark.parametrize("resource", [token(), pool(live={})], ids=["of another cloud", "of GKE"])
def test_and_deploys_if_that_loses_nothing(runner, flags, resource):
    assert runner.update(resource, before=UNREADABLE, steps=[same(resource)], flags=flags).findings == []


def test_so_the_preview_of_a_plain_up_only_warns_of_that_state_and_one_by_itself_blocks():
    levels = [replay(pool(), before=UNREADABLE, command=command).findings[0].level for command in ("up", "preview")]
    assert levels == ["advisory", "mandatory"]


def test_it_still_checks_each_resource_against_what_the_steps_show_to_be_deployed(runner):
    outcome = runner.update(pool(maxPodsPerNode=8), before=UNREADABLE, steps=[same(pool())])
    assert [rule for rule, _ in blocking(outcome)] == [REPLACEMENT]


@pytest.mark.parametrize(("how", "stops"), [({"script": "exit 1"}, True), ({"flags": "watch"}, False)])
def test_it_is_refused_if_that_preview_fails_too_but_not_if_none_can_be_tried(runner, how, stops):
    assert bool(blocking(runner.update(token(), before=UNREADABLE, **how))) is stops


@pytest.mark.parametrize(
    ("packs", "config", "passed_on"),
    [
        ("--policy-pack {here} --policy-pack-config a.json", {}, []),
        (
            "--policy-pack other --policy-pack={here} --policy-pack-config b.json --policy-pack-config a.json",
            {},
            ["--policy-pack=other", "--policy-pack-config=b.json"],
        ),
        ("--policy-pack {here}", {"node-metadata-drift": {"enforcementLevel": "remediate"}}, ["--policy-pack={here}"]),
    ],
    ids=["alone", "beside another", "it remediates"],
)
def test_the_pack_is_left_out_of_its_own_preview_unless_it_may_change_the_plan(runner, packs, config, passed_on):
    runner.update(
        REDIS, before=[REDIS], steps=[same(REDIS)], flags=f"{UP} {packs.format(here=Path.cwd())}", config=config
    )
    expected = [argument.format(here=Path.cwd()) for argument in passed_on]
    assert [argument for argument in runner.last_arguments if "policy-pack" in argument] == expected


def stamped_chart(runner, alone, flags=UP):
    """Every whole preview replaces the source of the chart's values, and so cannot render it."""
    parent = chart()
    db, notes = stateful_set(parent=parent, live=uid()), core("ConfigMap", "a", parent=parent, live={})
    warning = {"severity": "warning", "urn": parent.urn, "message": "Preview is incomplete."}
    whole = document(same(parent), step("delete", db), step("delete", notes), diagnostics=[warning])
    kept = [parent, notes, *[db] * (alone is same)]
    targeted = document(same(parent), same(notes), alone(db))
    how = {"before": [parent, db, notes], "previewed": [parent], "previews": [whole, whole, targeted]}
    return runner.update(*kept, flags=flags, **how)


@each_runner
def test_a_chart_that_takes_a_build_stamp_is_previewed_alone(runner, flags):
    assert (blocking(stamped_chart(runner, same, flags)), len(runner.calls)) == ([], 3)
    assert runner.last_arguments[1:3] == [f"--target={chart().urn}", "--target-dependents"]


@each_runner
def test_what_such_a_chart_drops_is_stopped(runner, flags):
    (rule, problem), *_ = blocking(stamped_chart(runner, lambda db: step("delete", db), flags))
    assert (rule, 'no longer has StatefulSet "redis"' in problem) == (DELETION, True)


def test_an_update_that_saves_no_checkpoints_is_told_so(runner, monkeypatch):
    monkeypatch.setenv("PULUMI_SKIP_CHECKPOINTS", "true")
    ((_, problem),) = blocking(stamped_chart(runner, same))
    assert ("PULUMI_SKIP_CHECKPOINTS" in problem, len(runner.calls)) == (True, 2)
