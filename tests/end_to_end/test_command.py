"""The command line, from a wheel installed outside the checkout, on what the real CLI wrote."""

import json
import re
import subprocess
import sys
from unittest import mock

import pytest

from sandbox.toolchain import ROOT

from . import example, fired, pip, program

pytestmark = pytest.mark.sweep

SHOWN = ("--json", "--show-sames", "--show-replacement-steps")
DEPLOYED = """
    login = k8s.core.v1.Secret("login", metadata={{"name": "login"}}, string_data={{"password": "{}"}})
    redis(settings=login.metadata.name)
    gcp.container.NodePool("workers", cluster=cluster().id, node_count=1)
"""


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """It has the wheel, psutil and PyYAML, but neither gRPC nor the policy SDK. Its PATH is empty."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip(folder / "venv", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    pip(folder / "venv", "install", "--no-deps", *folder.glob("*.whl"), "psutil", "PyYAML")

    def run(*arguments, given=None):
        executable = folder / "venv" / "bin" / "gke-drift-guard"
        return subprocess.run([executable, *arguments], cwd=folder, env={}, input=given, capture_output=True, text=True)

    return run


def findings(ran, *rules):
    assert "hush" not in ran.stdout + ran.stderr
    return [finding for finding in json.loads(ran.stdout)["findings"] if not rules or finding["rule"] in rules]


def test_audit_then_baseline_then_a_silent_preview(stack, command):
    spare = 'gcp.container.NodePool("spare", name="spare", cluster="other", version=pulumi.Output.secret("hush"))'
    redis = example("protected-statefulset/broken").replace("core/v1", "v1")
    stack.env["STAND_IN_LENIENT"] = "true"
    stack.deploy(f"{redis}\nimport pulumi_gcp as gcp\n{spare}")
    exported = stack.must("stack", "export", "--show-secrets")
    audited = command("audit", "-", "--format=json", given=exported)
    assert audited.returncode == 1
    found = {(finding["rule"], finding["source"]["file"]) for finding in findings(audited)}
    assert {("ineffective-ignore-changes", "__main__.py"), ("node-version-drift", "__main__.py")} <= found
    of_the_backend = command("audit", stack.folder / "state", "--format=json")
    assert {finding["rule"] for finding in findings(of_the_backend)} == {rule for rule, _ in found}

    waivers = command("baseline", "-", "--expires=2099-01-01", given=exported).stdout
    assert fired(stack.with_pack("preview"))
    with (stack.project / "Pulumi.dev.yaml").open("r+") as file:
        settings = file.read().replace("config:\n", waivers)
        file.seek(0)
        file.write(settings)
    assert not fired(stack.with_pack("preview"))


def test_review_sees_an_encrypted_cause_and_a_flag_in_both_forms(stack, command):
    stack.deploy(program(DEPLOYED.format("hush")))
    assert command("review", "-", given=stack.must("preview", *SHOWN)).returncode == 0
    stack.use(program(DEPLOYED.format("hush again")))
    flag = "--replace=**::workers"
    with mock.patch.dict(stack.env, PULUMI_ENABLE_STREAMING_JSON_PREVIEW="true"):
        events = stack.must("preview", "--json", flag)
    for preview in (stack.must("preview", *SHOWN, flag), stack.must("preview", "--json", flag), events):
        reviewed = command("review", "-", "--format=json", given=preview)
        told = {
            finding["urn"].rpartition("::")[2]: finding["problem"]
            for finding in findings(reviewed, "unapproved-replacement")
        }
        assert (reviewed.returncode, sorted(told)) == (1, ["login", "workers"])
        assert re.search('deleted first.* StatefulSet "redis"', told["login"])
        assert "--replace names it" in told["workers"]


def test_review_is_not_misled_by_a_refresh_or_by_a_failure(stack, command):
    stack.deploy(program("cluster()"))
    stack.cloud.remove(*stack.cloud.identifiers())
    for text in (program("cluster()"), ""):
        stack.use(text)
        assert command("review", "-", given=stack.must("preview", "--refresh", *SHOWN)).returncode == 0
    stack.use("raise SystemExit('hush')")
    failed = command("review", "-", given=stack.run("preview", *SHOWN).output)
    assert failed.returncode == 2
    assert "the preview failed" in failed.stderr
    assert "hush" not in failed.stdout + failed.stderr


def test_explain_reads_the_installed_package(command):
    assert "## Fix" in command("explain", "mixed-node-pools").stdout
