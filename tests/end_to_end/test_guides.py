"""Runs the README's and the guides' commands as they are written. Some pages have tests of their own."""

import json
import os
import re
from datetime import datetime, timedelta, timezone

import pytest

from sandbox.mock_pulumi_cloud import GROUP, ORGANIZATION, mock_pulumi_cloud
from sandbox.toolchain import ROOT

from ..command import run
from ..guides import command, printed, snippets
from . import UP, clean_copy, example, fired, program

pytestmark = pytest.mark.sweep

PREVIEW, UPDATES = snippets("README")
AUDIT, REVIEW, REPORT = snippets("command-line")
AUDIT_ALL, PUBLISH, BASELINE, BLOCK, _ = snippets("rollout")  # The role is tried on the real API server.
IN_A_STACK, IN_THE_POLICY, TAG = snippets("waivers")
BLOCKING, MORE_TYPES = snippets("guards")


@pytest.fixture
def shell(stack):
    """The newcomer's: the command is on PATH, and each question is answered with yes."""
    stack.env |= {"PACK": str(ROOT), "STACK": "dev", "PULUMI_SKIP_CONFIRMATIONS": "true"}
    stack.env["PATH"] += f"{os.pathsep}{ROOT / 'venv' / 'bin'}"
    return lambda script: stack.execute("sh", "-c", script)


def soon(text):
    """The guides' dates would expire."""
    return re.sub(r"2027-\d\d-\d\d", str(datetime.now(timezone.utc).date() + timedelta(10)), text)


def test_the_readme_gets_to_a_warning_and_then_blocks(stack, shell):
    stack.deploy(example("guarded-replacement/deployed"))
    stack.use(example("guarded-replacement/broken"))
    previewed = shell(PREVIEW)
    assert (previewed.code, fired(previewed, "advisory")) == (0, {"unapproved-replacement"})
    assert [line for line in printed("README") if line.partition("expires")[0] not in previewed.output] == []
    assert "Fix: undo the change" in shell(command("recovery", "pulumi preview --diff")).output

    warning, blocking = UPDATES.splitlines()
    assert (shell(blocking).code != 0, len(stack.cloud.journal())) == (True, 2)
    assert (shell(warning).code, len(stack.cloud.journal())) == (0, 6)


def test_the_first_configuration_blocks_a_replacement(stack):
    stack.deploy(example("guarded-replacement/deployed"))
    stack.use(example("guarded-replacement/broken"))
    result = stack.with_pack("preview", config=json.loads(snippets("configuration")[0]))
    assert (fired(result, "mandatory"), "Pulumi.dev.yaml" in result.output) == ({"unapproved-replacement"}, True)


def test_the_commands_on_files(stack, shell):
    stack.deploy(example("autopilot-scopes/broken"))
    export, audit, baseline = soon(AUDIT).splitlines()
    assert [shell(line).code for line in (export, audit)] == [0, 1]
    assert "- rule: autopilot-node-config" in shell(baseline).output
    assert "[critical, blocks] autopilot-node-config" in shell(AUDIT_ALL).output
    assert "expires:" in shell(f"EXPORT=exports/dev.json\n{BASELINE}").output
    assert "autopilot-node-config" in shell(command("recovery", "pulumi stack export |")).output
    assert "1 unapproved loss" in shell(REVIEW).output
    (documented,) = json.loads(REPORT)["findings"]
    (real,) = run("audit", stack.project / "prod.json", "--format=json").findings
    assert list(documented) == list(real)


def test_the_state_can_be_saved_edited_and_pruned(stack, shell):
    stack.deploy(example("guarded-replacement/deployed"))
    stack.env["URN"] = "urn:pulumi:dev::demo::gcp:container/nodePool:NodePool::workers"
    for start in ("export --file before", "export --file state", "import"):
        assert shell(command("recovery", f"pulumi stack {start}")).code == 0
    assert shell(command("recovery", 'pulumi state delete "')).code == 0
    assert "::workers" not in stack.must("stack", "export")


def test_the_guards_configuration_blocks_until_the_waiver_is_in_the_stack(stack):
    pool = 'gcp.container.NodePool("workers", cluster=cluster().id, node_config={{"spot": {}}})'
    stack.deploy(program(pool.format(False)))
    stack.use(program(pool.format(True)))
    assert fired(stack.with_pack(*UP, config=json.loads(BLOCKING)), "mandatory") == {"unapproved-replacement"}
    settings = stack.project / "Pulumi.dev.yaml"
    settings.write_text(settings.read_text().replace("config:\n", soon(IN_A_STACK)))
    own = {guard: entry | {"stackWaivers": True, "maxWaiverDays": 14} for guard, entry in json.loads(BLOCKING).items()}
    assert fired(stack.with_pack(*UP, config=own)) == {"approved-loss"}


def test_the_policy_can_waive_and_can_guard_another_type(stack):
    stack.deploy(program('gcp.pubsub.Subscription("orders", topic="orders")'))
    stack.use(example("autopilot-scopes/broken").replace('"prod"', '"legacy-prod"'))
    assert fired(stack.with_pack("preview")) == {"autopilot-node-config"}
    config = json.loads(soon(IN_THE_POLICY)) | json.loads(MORE_TYPES)
    assert fired(stack.with_pack("preview", config=config)) == {"unapproved-deletion"}


def test_the_pack_is_published_and_enabled_and_a_stack_is_tagged(stack, shell, tmp_path):
    with mock_pulumi_cloud() as service:
        stack.env |= service.environment | {"ORG": ORGANIZATION, "GROUP": GROUP, "PACK": str(clean_copy(tmp_path))}
        stack.must("stack", "init", f"{ORGANIZATION}/dev", "--secrets-provider", "passphrase")
        for script, level in ((PUBLISH, "advisory"), (BLOCK, "mandatory")):
            result = shell(f"set -e\n{script}")
            assert result.code == 0, result.output
            assert service.config["unapproved-deletion"]["enforcementLevel"] == level
        assert shell(TAG).code == 0
        assert service.tags["gke-approve"] == "prod#46fa8bf4f69b1f32@2027-01-31"
