"""Runs every snippet in docs/runners.md as it is written."""

import json
import sys

import pytest

from sandbox import toolchain
from sandbox.toolchain import ROOT
from sandbox.workspace import workspace

from ..guides import snippets
from . import SELF_SERVICE, UP, fired, paste_the_approval, program

pytestmark = pytest.mark.sweep

LOCAL, LOCAL_TYPESCRIPT, INLINE, INLINE_TYPESCRIPT, NO_PREVIEW, TARGETED, WARNING = snippets("runners")
SETTINGS = 'k8s.core.v1.ConfigMap("settings", metadata={{"name": "settings", "labels": {{"edition": "{}"}}}})\n'
HEALTHY, HARMFUL = program(SETTINGS.format("second") + "redis()"), program(SETTINGS.format("second"))
DELETION = {"unapproved-deletion"}


@pytest.fixture(scope="module")
def deployed(installed):
    with workspace(installed(toolchain.pulumi)) as stack:
        stack.env["PACK"] = str(ROOT)
        stack.deploy(program(SETTINGS.format("first") + "redis()"))
        yield stack


@pytest.fixture
def stack(deployed):
    with deployed.undoing():
        deployed.use(HARMFUL)
        yield deployed


def changes(stack):
    return stack.cloud.journal()[2:]


def test_with_the_preview_turned_off_a_deletion_is_only_reported(stack):
    assert fired(stack.with_pack(*UP, config=json.loads(NO_PREVIEW)), "mandatory") == DELETION
    assert changes(stack) == ["update settings", "delete redis"]


@pytest.mark.parametrize(
    "script",
    [
        LOCAL,
        f"import runpy\ndef program():\n    runpy.run_path('__main__.py')\n{LOCAL.partition('stack =')[0]}{INLINE}",
    ],
    ids=["local", "inline"],
)
def test_the_automation_api_stops_a_deletion_and_lets_an_edit_through(stack, script):
    stopped = stack.execute(sys.executable, "-c", script)
    assert (stopped.code, fired(stopped, "mandatory"), changes(stack)) == (1, DELETION, []), stopped.output
    stack.use(HEALTHY)
    passed = stack.execute(sys.executable, "-c", script)
    assert (passed.code, changes(stack)) == (0, ["update settings"]), passed.output


IN_TYPESCRIPT = """
import * as k8s from "@pulumi/kubernetes";

async function program() {
    new k8s.core.v1.Service("front", { metadata: { name: "front", labels: { edition: "%s" } } });
    if (%s) new k8s.core.v1.PersistentVolumeClaim("orders", { metadata: { name: "orders" } });
}
"""


@pytest.mark.parametrize("is_inline", [False, True], ids=["local", "inline"])
def test_the_automation_api_in_typescript(installed, is_inline):
    with workspace(installed(toolchain.pulumi)) as stack:
        stack.env["PACK"] = str(ROOT)
        stack.switch_to_typescript(installed(toolchain.node))
        stack.deploy(IN_TYPESCRIPT % ("first", "true") + "program();")

        def run(keeps_the_claim, snippet=INLINE_TYPESCRIPT):
            source = IN_TYPESCRIPT % ("second", keeps_the_claim)
            stack.use(source + "program();")
            inline = source + LOCAL_TYPESCRIPT.partition("async function")[0] + snippet
            return stack.run_typescript(inline if is_inline else LOCAL_TYPESCRIPT)

        stopped = run("false")
        assert (stopped.code, fired(stopped, "mandatory"), changes(stack)) == (1, DELETION, []), stopped.output
        if is_inline:
            refused = run("true", INLINE_TYPESCRIPT.replace("await stack.preview", "// "))
            assert (refused.code, changes(stack)) == (1, []), refused.output
        passed = run("true")
        assert (passed.code, changes(stack)) == (0, ["update front"]), passed.output


def test_in_an_emergency_a_target_gets_past_the_guard(stack):
    result = stack.execute("sh", "-ec", TARGETED)
    assert (result.code, changes(stack)) == (0, ["update settings"]), result.output


def test_in_an_emergency_a_pasted_approval_lets_the_loss_through(stack):
    paste_the_approval(stack, stack.with_pack(*UP, config=SELF_SERVICE))
    result = stack.with_pack(*UP, config=SELF_SERVICE)
    assert (result.code, changes(stack)) == (0, ["update settings", "delete redis"]), result.output


def test_in_an_emergency_guards_that_only_warn_stop_nothing(stack):
    result = stack.with_pack(*UP, config=json.loads(SELF_SERVICE.read_text()) | json.loads(WARNING))
    assert (result.code, fired(result), changes(stack)) == (0, DELETION, ["update settings", "delete redis"])
