"""previewFirst, with a script that stands in for the CLI. tests/end_to_end has the real one."""

import os
from pathlib import Path

import pytest

from policies.inputs.engine.process import EngineProcess
from sandbox import engine

from .builders import cluster, core, pool, waived
from .replay import VERDICTS, through_policies, through_serve
from .runner import UP

REPLACEMENT, DELETION, UNCHECKED = VERDICTS
PROD, DISK = cluster(live={}), core("PersistentVolumeClaim", "disk", live={})
ADVISORY = {"enforcementLevel": "advisory"}


def entry(resource):
    return engine.export([resource])["deployment"]["resources"][-1]


def step(op, old, new=None, **fields):
    sides = {"oldState": entry(old)} | ({"newState": entry(new)} if new else {})
    return {"op": op, "urn": old.urn, **sides, **fields}


def same(resource):
    return step("same", resource, resource)


def failing_with(*errors):
    return {"diagnostics": [{"severity": "error", "message": f"error: {error}\n"} for error in errors]}


def said(outcome):
    assert "hush" not in outcome.text()
    return [(found.rule, found.level) for found in outcome.of(*VERDICTS, "approved-loss")]


@pytest.mark.parametrize("adapter", [through_serve, through_policies])
@pytest.mark.parametrize("more", [None, failing_with("preview failed")], ids=["passed", "blocked by a policy"])
def test_a_deletion_is_told_once_and_before_the_first_step(runner, more, adapter):
    outcome = runner.update(
        PROD, before=[PROD, DISK], steps=[same(PROD), step("delete", DISK)], more=more, adapter=adapter
    )
    assert said(outcome) == [(DELETION, "mandatory")]
    assert '"disk", so it is deleted' in outcome.findings[0].message
    assert len(runner.calls) == 1


EDITED = pool(maxPodsPerNode=8)
REPLACED = [step("replace", pool(), EDITED, replaceReasons=["maxPodsPerNode"])]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, [(REPLACEMENT, "mandatory")]),
        (waived(REPLACEMENT, "workers", paths=["maxPodsPerNode"]), [("approved-loss", "advisory")]),
        (waived(DELETION, "workers"), [("approved-loss", "advisory")]),
        ({REPLACEMENT: {"enforcementLevel": "disabled"}}, [(DELETION, "mandatory")]),
    ],
)
def test_the_update_does_not_repeat_a_replacement(runner, config, expected):
    assert said(runner.update(EDITED, before=[pool()], steps=REPLACED, config=config)) == expected


def test_a_replacement_that_the_preview_did_not_show_is_still_stopped(runner):
    assert said(runner.update(EDITED, before=[pool()], steps=[same(pool())])) == [(REPLACEMENT, "mandatory")]


def test_the_update_does_not_doubt_what_the_preview_settled(runner):
    new = pool(fieldOfTomorrow=1, live={})
    assert said(runner.update(new, before=[pool()], steps=[step("update", pool(), new)])) == []
    assert said(runner.update(new, before=[pool()], preview_first=False)) == [(UNCHECKED, "advisory")]


def test_what_an_earlier_run_deleted_may_be_created_again(runner):
    gone = pool(in_state={"pendingReplacement": True})
    assert said(runner.update(EDITED, before=[gone], steps=[step("replace", gone, EDITED)])) == []


def test_the_preview_gets_the_runs_plan_and_none_of_its_secrets_or_outputs(runner, monkeypatch):
    monkeypatch.setattr(
        EngineProcess, "environment", lambda _: {"PATH": os.defpath, "PULUMI_OPTION_EVENT_LOG": "a", "OWN": "1"}
    )
    flags = "-C infra up -yfr -c token=hush -m hush --event-log log --show-secrets"
    flags += " -t urn:a --replace=urn:b --tomorrow b -s prod"
    runner.update(PROD, before=[PROD], steps=[same(PROD)], flags=flags)
    (call,) = runner.calls
    assert call.startswith("preview --refresh --target=urn:a --replace=urn:b --tomorrow b --stack=prod --json ")
    assert "--non-interactive" in call
    environment = (runner.folder / "env").read_text()
    assert ("OWN=1" in environment, "EVENT_LOG" in environment) == (True, False)


@pytest.mark.parametrize(
    "how",
    [
        {"flags": "up --yes"},
        {"flags": "preview", "preview": True},
        {"preview_first": False},
        {"before": [core("ConfigMap", "settings")]},
        {
            "flags": f"{UP} --refresh",
            "preview_first": False,
            "config": waived(REPLACEMENT, "demo-dev", paths=["refresh"]),
        },
        {"flags": f"{UP} --refresh", "preview_first": False, "shipped": False},
    ],
)
def test_it_is_not_run_where_it_is_not_called_for(runner, how):
    runner.update(PROD, **{"before": [PROD]} | how)
    assert runner.calls == []


@pytest.mark.parametrize("config", [{}, {REPLACEMENT: ADVISORY}, {DELETION: ADVISORY}])
def test_a_mandatory_guard_previews_a_refresh_without_the_key(runner, config):
    how = {"steps": [same(PROD)], "flags": f"{UP} --refresh", "preview_first": False, "config": config}
    assert said(runner.update(PROD, before=[PROD], **how)) == []
    assert len(runner.calls) == 1


@pytest.mark.parametrize(
    ("how", "way_out"),
    [
        ({"flags": f"{UP} --client=127.0.0.1:1"}, "call preview() and then up()"),
        ({"flags": "watch"}, "deploy this stack with `pulumi up`"),
        ({"script": "echo 'error: passphrase must be set, hush' >&2; exit 255"}, "PULUMI_CONFIG_PASSPHRASE"),
        ({"script": "echo hush"}, "could not be read"),
        ({"more": failing_with("Program failed: hush", "preview failed")}, "mend that error"),
        ({"flags": "do gcp:storage:Bucket create"}, "for `pulumi do`"),
        ({"flags": f"{UP} --policy-pack other --policy-pack-config /dev/fd/63"}, "--policy-pack-config names a pipe"),
    ],
)
def test_a_preview_that_cannot_be_had_is_a_doubt_and_the_rest_goes_on(runner, how, way_out):
    outcome = runner.update(EDITED, before=[pool()], allow_unchecked=True, **how)
    assert said(outcome) == [(UNCHECKED, "advisory"), (REPLACEMENT, "mandatory")]
    assert way_out in outcome.text(UNCHECKED)


def test_a_preview_that_fails_still_stops_the_loss_that_it_got_as_far_as(runner):
    outcome = runner.update(before=[pool()], steps=REPLACED, more=failing_with("hush", "preview failed"))
    assert said(outcome)[0] == (REPLACEMENT, "mandatory")


def test_a_preview_that_hangs_is_stopped(runner, monkeypatch):
    monkeypatch.setattr("policies.inputs.preview.skipped.TIMEOUT_SECONDS", 0.2)
    assert "timed out" in runner.update(PROD, before=[PROD], script="sleep 60").doubts


def test_the_programs_own_error_goes_to_the_log_and_is_offered_no_approval(runner, capsys):
    failed = failing_with("<{%fg 1%}>NameError: name 'hush' is not defined<{%reset%}>", "preview failed")
    outcome = runner.update(PROD, before=[PROD], more=failed)
    assert said(outcome) == [(DELETION, "mandatory")]
    assert ("Nothing was changed." in outcome.text(), "To approve" in outcome.text()) == (True, False)
    assert "error: NameError: name 'hush' is not defined\n" in capsys.readouterr().err


def test_an_update_that_goes_on_after_a_failed_preview_does_not_claim_to_have_changed_nothing(runner):
    outcome = runner.update(PROD, before=[PROD], more=failing_with("a"), allow_unchecked=True)
    assert "The program failed" in outcome.text(UNCHECKED)
    assert "Nothing was changed" not in outcome.text()


@pytest.mark.parametrize(
    ("how", "call"),
    [
        ({"flags": f"{UP} --show-full-output"}, "preview --stack="),
        ({"flags": "neo --org acme 'mend the stack'"}, "preview --stack="),
        ({"flags": f"{UP} --policy-pack {Path.cwd()} --policy-pack-config /dev/fd/63"}, "preview --stack="),
        ({"script": "echo 'A message from Pulumi Cloud {a}'; cat preview.json"}, "preview --stack="),
    ],
)
def test_healthy_updates_that_the_preview_has_to_allow_for(runner, how, call):
    assert said(runner.update(PROD, before=[PROD], steps=[same(PROD)], **how)) == []
    assert runner.calls[0].startswith(call)
