"""An inline program's up() needs the receipt of a preview. tests/end_to_end has the real Automation API."""

import os
import shlex
import tempfile
import time
from contextlib import nullcontext

import pytest

from policies.inputs.engine.process import EngineProcess

from .builders import chart, cluster, core, pool
from .previews import document, same
from .replay import VERDICTS, replay, through_policies, through_serve
from .runner import UP

PROD, WORKERS, NOTES = cluster(live={}), pool(live={}), core("ConfigMap", "notes", data={"a": "hush"})
STACK = [PROD, WORKERS, NOTES]
CLIENT = "--client=127.0.0.1:1"


@pytest.fixture(autouse=True)
def receipts(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def preview(*resources, flags="", **how):
    return replay(*resources or STACK, command=f"preview {CLIENT} {flags}", **{"before": STACK} | how)


def up(flags="", **how):
    """What the guards say."""
    command = f"up --yes --skip-preview {CLIENT} {flags}"
    return replay(*STACK, command=command, preview=False, **{"before": STACK} | how).text(*VERDICTS)


@pytest.fixture(autouse=True)
def one_project(receipts, monkeypatch):
    """Each replay would save the state at a new path, which counts as another policy configuration."""
    (receipts / "project").mkdir()
    monkeypatch.setattr(tempfile, "TemporaryDirectory", lambda: nullcontext(receipts / "project"))


@pytest.mark.parametrize("adapter", [through_serve, through_policies])
@pytest.mark.parametrize("flags", ["", "--refresh", "--target=urn:a"])
def test_one_preview_serves_one_update(receipts, adapter, flags):
    assert "the program is inline" in up(flags, adapter=adapter)
    preview(flags=flags, adapter=adapter)
    (file,) = receipts.glob("*.json")
    assert "hush" not in file.read_text()
    assert up(flags, adapter=adapter) == ""
    assert "the program is inline" in up(flags, adapter=adapter)


@pytest.mark.parametrize("blocked", [[PROD], [PROD, pool(maxPodsPerNode=8)]], ids=["at its end", "at a resource"])
def test_a_preview_that_is_blocked_takes_back_the_one_before(blocked):
    preview()
    assert preview(*blocked).of(*VERDICTS)
    assert "the program is inline" in up()


@pytest.mark.parametrize(
    ("previewed", "says"),
    [
        ({"flags": "--target=urn:a"}, "other options"),
        ({"flags": "--refresh"}, "other options"),
        ({"before": [PROD, WORKERS, core("ConfigMap", "notes")]}, "another state"),
        ({"config": {VERDICTS[1]: {"enforcementLevel": "advisory"}}}, "another policy configuration"),
    ],
)
def test_a_preview_of_something_else_does_not_count(previewed, says):
    preview(**previewed)
    assert f"no longer counts: this update has {says}." in up()


def test_nor_does_one_with_another_stack_configuration(receipts):
    preview()
    (receipts / "project" / "Pulumi.dev.yaml").write_text("config: {pools: 0}")
    assert "another stack configuration" in up()


def test_nor_one_of_another_process(monkeypatch):
    preview()
    monkeypatch.setattr(EngineProcess, "identity", lambda self, host_at: (1, 1.0))
    assert "the program is inline" in up()


def test_nor_one_that_is_hours_old(receipts):
    preview()
    (file,) = receipts.glob("*.json")
    os.utime(file, (time.time() - 7200,) * 2)
    assert "the program is inline" in up()


def test_a_preview_deletes_the_receipts_that_nothing_came_for(receipts):
    (stale := receipts / "gke-drift-guard-receipt-0.json").touch()
    os.utime(stale, (0, 0))
    preview()
    assert not stale.exists()


@pytest.mark.parametrize(("runtime", "can_run_twice_at_once"), [("python", True), ("go", True), ("java", False)])
def test_a_chart_is_previewed_again_only_where_the_sdk_allows_it(runner, runtime, can_run_twice_at_once):
    (runner.folder / "Pulumi.yaml").write_text(f"{{name: demo, runtime: {runtime}}}")
    stack = [parent := chart(), *(core("PersistentVolumeClaim", name, parent=parent, live={}) for name in "ab")]
    how = {"before": stack}
    runner.update(parent, flags=f"preview {CLIENT}", preview=True, **how)
    outcome = runner.update(*stack, flags=f"{UP} {CLIENT}", previews=[document(*map(same, stack))], **how)
    assert ("could not preview it again" in outcome.text(*VERDICTS)) is not can_run_twice_at_once
    assert len(runner.calls) == can_run_twice_at_once

    # The engine loads the pack for that preview too. It must not stand in for the preview of the next update.
    for call in runner.calls:
        assert CLIENT in call
        runner.update(*stack, flags=shlex.join(runner.last_arguments), preview=True, **how)
        assert "the program is inline" in runner.update(*stack, flags=f"{UP} {CLIENT}", **how).text(*VERDICTS)


@pytest.mark.parametrize(("runtime", "previews"), [("python", 1), ("java", 0)])
def test_what_its_preview_left_open_is_previewed_again_unless_it_cannot_run_twice(runner, runtime, previews):
    (runner.folder / "Pulumi.yaml").write_text(f"{{name: demo, runtime: {runtime}}}")
    how = {"before": STACK, "steps": list(map(same, STACK))}
    runner.update(*STACK, flags=f"preview --refresh {CLIENT}", preview=True, **how)
    outcome = runner.update(*STACK, flags=f"{UP} --refresh {CLIENT}", **how)
    assert (outcome.of(*VERDICTS), len(runner.calls)) == ([], previews)
