"""previewFirst, through the real Automation API and `up --skip-preview`. The tests share two deployed stacks."""

import os
import pty
import re
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from sandbox import toolchain
from sandbox.demo import EXAMPLES
from sandbox.toolchain import ROOT
from sandbox.workspace import workspace

from . import ENFORCE, GUARDED, SELF_SERVICE, UP, example, fired, paste_the_approval, program

REPLACEMENT, DELETION = {"unapproved-replacement"}, {"unapproved-deletion"}
WITH_THE_PACK = (f"--policy-pack={ROOT}", f"--policy-pack-config={ENFORCE}")
OBJECTS = """
    import os, pathlib
    with pathlib.Path.home().joinpath("project", "runs").open("a") as runs:
        runs.write("preview\\n" if pulumi.runtime.is_dry_run() else "update\\n")
    settings = k8s.core.v1.ConfigMap("settings", metadata={"name": "settings", "labels": {"edition": "first"}})
    k8s.helm.v3.Release("orders", name="orders", chart="./chart", values={}, opts=Options(depends_on=[settings]))
    redis()
"""
WITHOUT_REDIS = OBJECTS.replace("    redis()\n", "")
POOL = example("missing-keeper/fixed")


def edited(text):
    """An edit in place, which shows whether the update took any step."""
    return program(text.replace('"first"', '"second"'))


@pytest.fixture(scope="module")
def deployed_objects(installed):
    with workspace(installed(toolchain.pulumi)) as stack:
        stack.use_chart(EXAMPLES / "helm-release" / "chart", installed(toolchain.helm))
        stack.deploy(program(OBJECTS))
        (stack.project / "runs").unlink()
        yield stack


@pytest.fixture(scope="module")
def deployed_pool(installed):
    with workspace(installed(toolchain.pulumi), installed(toolchain.google_provider)) as stack:
        stack.deploy(POOL)
        yield stack


@pytest.fixture
def objects(deployed_objects):
    with deployed_objects.undoing():
        yield deployed_objects


@pytest.fixture
def gke(deployed_pool):
    with deployed_pool.undoing():
        yield deployed_pool


def changes(stack):
    """Both stacks are deployed with two things that the journal records."""
    return stack.cloud.journal()[2:]


def runs(stack):
    return sorted((stack.project / "runs").read_text().split())


def test_a_deletion_is_stopped_with_nothing_changed_and_stays_stopped(objects):
    objects.use(edited(WITHOUT_REDIS))
    for attempt in (1, 2):
        result = objects.automate("up", ENFORCE)
        assert (result.code, fired(result)) == (1, DELETION), result.output
        assert 'no longer has StatefulSet "redis"' in result.output
        assert changes(objects) == []
        assert runs(objects) == ["preview"] * attempt + ["update"] * attempt


def test_drift_that_a_refresh_finds_is_stopped_and_its_field_is_named(gke):
    (pool,) = (identifier for identifier in gke.cloud.identifiers() if "nodePools" in identifier)
    live = gke.cloud.get(pool)
    gke.cloud.put(pool, live | {"nodeConfig": live["nodeConfig"] | {"localSsdCount": 2}})
    by_hand = changes(gke)
    result = gke.automate("up", ENFORCE, refresh=True)
    assert (result.code, fired(result, "mandatory")) == (1, REPLACEMENT), result.output
    assert re.search(r'replaces node pool "workers".*nodeConfig\.localSsdCount', result.output)
    assert changes(gke) == by_hand


def test_a_healthy_refresh_lets_an_edit_in_place_through(objects):
    objects.use(edited(OBJECTS))
    result = objects.automate("up", GUARDED, refresh=True)
    assert (result.code, fired(result)) == (0, set()), result.output
    assert changes(objects) == ["update settings"]
    assert runs(objects) == ["preview", "update"]


def test_the_approval_that_a_preview_prints_is_enough_for_a_pool_that_a_new_keeper_renames(gke):
    gke.use(POOL.replace("True, 1", "True, 2"))
    previewed = gke.automate("preview", SELF_SERVICE)
    assert previewed.code
    paste_the_approval(gke, previewed)
    result = gke.automate("up", SELF_SERVICE)
    assert (result.code, fired(result)) == (0, {"approved-loss"}), result.output
    assert [change.split()[0] for change in changes(gke)] == ["create", "delete"]


def test_an_inline_program_is_refused_until_its_own_process_has_previewed_it(objects):
    objects.use(edited(OBJECTS))
    assert objects.automate("preview", GUARDED, is_inline=True, refresh=True).code == 0
    refused = objects.automate("up", GUARDED, is_inline=True, refresh=True)
    assert (refused.code, fired(refused, "mandatory"), changes(objects)) == (1, DELETION, []), refused.output
    assert "call preview() and then up() from one process" in refused.output

    result = objects.automate("preview up", GUARDED, is_inline=True, refresh=True)
    assert (result.code, fired(result), changes(objects)) == (0, set(), ["update settings"]), result.output


IN_A_CHART = """
    options = Options(version="1.0.0")
    token = pulumi.CustomResource("acme:index:Token", "token", {{"seed": "{0}", "value": None}}, options)
    within = Options(parent=pulumi.ComponentResource("kubernetes:helm.sh/v3:Chart", "chart"))

    def render(_):  # A stand-in for a v3 Chart, which also declares its objects once its values are known.
        for name in {1}:
            k8s.core.v1.PersistentVolumeClaim(name, metadata={{"name": name}}, opts=within)

    token.value.apply(render)
"""


EVERY_RUNNER = pytest.mark.parametrize(
    "update",
    [
        lambda stack: stack.with_pack(*UP, config=GUARDED),
        lambda stack: stack.with_pack("up", "--yes", config=GUARDED),
        lambda stack: stack.automate("preview up", GUARDED, is_inline=True),
    ],
    ids=["previewFirst", "a plain up", "an inline program"],
)


@pytest.mark.sweep
@EVERY_RUNNER
def test_a_chart_that_the_preview_could_not_render_is_settled_before_any_deletion(stack, update):
    stack.deploy(program(IN_A_CHART.format("one", ["data", "logs"])))
    stack.use(program(IN_A_CHART.format("two", ["data", "logs"])))
    healthy = update(stack)
    assert (healthy.code, fired(healthy)) == (0, {"unchecked-change"}), healthy.output

    stack.use(program(IN_A_CHART.format("three", ["data"])))
    stopped = update(stack)
    assert (bool(stopped.code), fired(stopped, "mandatory")) == (True, DELETION), stopped.output
    assert 'no longer has PersistentVolumeClaim "logs"' in stopped.output
    assert sorted(stack.cloud.journal()) == ["create data", "create logs"]


IN_A_BLOCK = """
    options = Options(version="1.0.0")
    token = pulumi.CustomResource("acme:index:Token", "token", {{"seed": "{0}", "value": None}}, options)
    block = token.value.apply(lambda _: {{"labels": {{"edition": "{0}"}}, "spot": {1}}})
    options = Options(replace_on_changes={2})
    gcp.container.NodePool("workers", cluster=cluster().id, node_count=1, node_config=block, opts=options)
"""


@pytest.mark.sweep
@EVERY_RUNNER
def test_a_replacement_that_is_planned_for_an_unknown_block_waits_for_the_real_value(stack, update):
    stack.deploy(program(IN_A_BLOCK.format("one", False, [])))
    stack.use(program(IN_A_BLOCK.format("two", False, [])))
    healthy = update(stack)
    assert (healthy.code, fired(healthy, "mandatory")) == (0, set()), healthy.output
    assert [change.split()[0] for change in changes(stack)] == ["update"]

    for spot, replace_on_changes, says in ((True, [], "nodeConfig.spot"), (False, ["nodeConfig"], "labels.edition")):
        with stack.undoing():
            stack.use(program(IN_A_BLOCK.format("three", spot, replace_on_changes)))
            stopped = update(stack)
            assert (bool(stopped.code), fired(stopped, "mandatory")) == (True, REPLACEMENT), stopped.output
            assert (says in stopped.output, len(changes(stack))) == (True, 1), stopped.output


def test_an_upgrade_that_drops_a_statefulset_is_stopped_before_an_earlier_step(objects):
    objects.use(edited(OBJECTS.replace("values={}", 'values={"fullnameOverride": "queue"}')))
    result = objects.automate("up", ENFORCE)
    assert (result.code, fired(result), changes(objects)) == (1, REPLACEMENT, []), result.output
    assert 'metadata.name goes from "orders" to "queue"' in result.output


def test_the_preview_has_the_runs_targets(objects):
    objects.use(edited(WITHOUT_REDIS))
    spared = objects.automate("up", ENFORCE, target=["**::settings"])
    assert (spared.code, fired(spared), changes(objects)) == (0, set(), ["update settings"]), spared.output
    assert runs(objects) == ["preview", "update"]
    aimed_at = objects.automate("up", ENFORCE, target=["**::redis"])
    assert (aimed_at.code, fired(aimed_at), changes(objects)) == (1, DELETION, ["update settings"]), aimed_at.output


def test_the_preview_has_the_runs_configuration_but_not_on_its_command_line(objects):
    """The program drops the StatefulSet only if it is given both values."""
    by_configuration = """
    import psutil
    if pulumi.runtime.is_dry_run():
        engine = next(parent for parent in psutil.Process().parents() if parent.name() == "pulumi")
        pathlib.Path("command").write_text(" ".join(engine.cmdline()))
    if (pulumi.Config().get("stored"), pulumi.Config().get("given")) != ("hush-stored", "hush-given"):
        redis()
    """
    objects.use(program(WITHOUT_REDIS + by_configuration))
    objects.must("config", "set", "--secret", "stored", "hush-stored")
    result = objects.with_pack(*UP, "--config", "given=hush-given", config=ENFORCE)
    assert (fired(result, "mandatory"), changes(objects)) == (DELETION, []), result.output
    command = (objects.project / "command").read_text()
    assert " preview " in command
    assert "hush" not in command + result.output


def test_with_a_typed_passphrase_the_update_is_refused_and_does_not_wait(objects):
    objects.use(edited(OBJECTS))
    environment = dict(objects.env, TERM="xterm")
    passphrase = environment.pop("PULUMI_CONFIG_PASSPHRASE")
    keyboard, terminal = pty.openpty()
    command = [objects.cli, *UP, "--diff", "--color=never", *WITH_THE_PACK]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(command, cwd=objects.project, env=environment, **streams) as engine:
        os.close(terminal)
        screen, is_answered = "", False
        with os.fdopen(keyboard, "r+b", buffering=0) as user, suppress(OSError):  # On Linux, the CLI has ended.
            while shown := user.read(4096):
                screen += shown.decode(errors="replace")
                if "Enter your passphrase" in screen and not is_answered:
                    is_answered = True
                    user.write(f"{passphrase}\r".encode())
    assert (bool(engine.returncode), changes(objects)) == (True, []), screen
    assert "unapproved-deletion" in screen
    assert "if you typed a passphrase, set PULUMI_CONFIG_PASSPHRASE" in screen


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_no_process_of_the_preview_outlives_an_engine_that_is_killed(objects):
    hangs = """
    import subprocess
    if pulumi.runtime.is_dry_run():
        settings.id.apply(lambda _: subprocess.run("touch hanging; exec sleep 600", shell=True, start_new_session=True))
    """
    objects.use(program(OBJECTS + hangs))
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    engine = psutil.Popen([objects.cli, *UP, *WITH_THE_PACK], cwd=objects.project, env=objects.env, **quiet)
    while not (objects.project / "hanging").exists():
        assert engine.poll() is None
        time.sleep(0.1)
    started = engine.children(recursive=True)
    try:
        (preview,) = (process for process in started if is_running(process) and process.cmdline()[1:2] == ["preview"])
        tree = [preview.parent(), preview, *preview.children(recursive=True)]
        assert len(tree) > 4
        engine.kill()
        engine.wait()
        for _ in range(200):
            if not (survivors := list(filter(is_running, tree))):
                break
            time.sleep(0.1)
        assert [process.cmdline() for process in survivors] == []
    finally:
        for process in (engine, *started):  # A killed engine leaves its own plugins behind.
            with suppress(psutil.NoSuchProcess):
                process.kill()
