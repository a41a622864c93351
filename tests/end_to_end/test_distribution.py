"""Publishing to a mock of Pulumi Cloud, installing what was uploaded, and using the pack as a library."""

import io
import json
import re
import subprocess
import sys
import tarfile

import pytest

from policies.rules import RULES
from sandbox import toolchain
from sandbox.mock_pulumi_cloud import ORGANIZATION, mock_pulumi_cloud
from sandbox.toolchain import ROOT
from sandbox.workspace import workspace

from ..guides import snippets
from . import commit_all, example, fired, pip

VERSION = re.search(r"^version: (\S+)", (ROOT / "PulumiPolicy.yaml").read_text(), re.M)[1]
PACKS = f"/api/orgs/{ORGANIZATION}/policypacks"
OWN_POLICY = """
from pulumi_policy import PolicyConfigSchema, ResourceValidationPolicy

def where(args, report):
    if args.props.get("location") == args.get_config()["banned"]:
        report("Not there.")

schema = PolicyConfigSchema({"banned": {}})
your_policy = ResourceValidationPolicy("our-regions", "Regions.", where, config_schema=schema)
"""


@pytest.fixture(scope="module")
def published(installed):
    with mock_pulumi_cloud() as service, workspace(installed(toolchain.pulumi)) as stack:
        stack.env |= service.environment
        result = stack.run("policy", "publish", ORGANIZATION, cwd=ROOT)
    assert result.code == 0, result.output
    return service


@pytest.fixture(scope="module")
def governed(published, tmp_path_factory):
    """The upload, unpacked and installed as the CLI does it for a required pack."""
    folder = tmp_path_factory.mktemp("governed")
    subprocess.run(["tar", "-xz", "-C", folder], input=published.archive, check=True)
    pack = folder / "package"
    subprocess.run([sys.executable, "-m", "venv", pack / "venv"], check=True)
    pip(pack / "venv", "install", "-r", pack / "requirements.txt")
    pip(pack / "venv", "install", pack)
    return pack


def test_a_publish_makes_three_calls_and_uploads_only_the_project(published):
    assert [call for call in published.calls if call[0] != "GET"] == [
        ("POST", PACKS),
        ("PUT", "/upload"),
        ("POST", f"{PACKS}/gke-drift-guard/versions/{VERSION}/complete"),
    ]
    assert {policy["name"] for policy in published.pack["policies"]} == {rule.name for rule in RULES}
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    of_the_project = set(subprocess.check_output(listing, cwd=ROOT, text=True).splitlines())
    with tarfile.open(fileobj=io.BytesIO(published.archive)) as archive:
        uploaded = {member.name.partition("/")[2] for member in archive if member.isfile()}
    assert "__main__.py" in uploaded
    assert uploaded - of_the_project == set()


def test_what_was_uploaded_runs_a_preview(governed, stack):
    stack.use(example("protected-statefulset/broken"))
    result = stack.with_pack("preview", pack=governed, config=governed / "config" / "enforce.json")
    assert fired(result, "mandatory") == {
        "statefulset-immutable-drift",
        "protect-deadlock",
        "ineffective-ignore-changes",
    }


def own_pack(folder, venv, main):
    runtime = {"name": "python", "options": {"virtualenv": str(venv)}}
    (folder / "PulumiPolicy.yaml").write_text(json.dumps({"runtime": runtime, "version": "1.0.0"}))
    (folder / "__main__.py").write_text(main)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_from_a_two_line_main(governed, stack, tmp_path, source):
    venv = governed / "venv"
    pip(venv, "wheel", "--no-deps", "--wheel-dir", tmp_path, governed)
    target = tmp_path / f"gke_drift_guard-{VERSION}-py3-none-any.whl"
    if source == "git":
        commit_all(governed)
        target = f"git+file://{governed}"
    pip(venv, "install", "--force-reinstall", "--no-deps", target)
    (installed,) = venv.glob("lib/*/site-packages/gke_drift_guard")
    assert (installed / "py.typed").exists()
    assert not (installed.parent / "policies").exists()
    assert "autopilot-node-config" in subprocess.check_output([venv / "bin" / "gke-drift-guard", "explain"], text=True)
    shipped = subprocess.check_output([venv / "bin" / "gke-drift-guard", "config", "enforce"], text=True)
    assert shipped == (ROOT / "config" / "enforce.json").read_text()
    assert VERSION in subprocess.check_output([venv / "bin" / "gke-drift-guard", "--version"], text=True)

    stack.use(example("autopilot-scopes/broken"))
    pack = own_pack(tmp_path, venv, "from gke_drift_guard import serve\nserve()\n")
    assert fired(stack.with_pack("preview", pack=pack)) == {"autopilot-node-config"}


@pytest.mark.parametrize("start", snippets("configuration")[1:], ids=["serve", "policies"])
def test_a_teams_own_policies_run_beside_the_packs(governed, stack, tmp_path, start):
    stack.use(example("mixed-node-pools/broken"))
    config = {"our-regions": {"enforcementLevel": "mandatory", "banned": "us-central1"}}
    result = stack.with_pack("preview", pack=own_pack(tmp_path, governed / "venv", OWN_POLICY + start), config=config)
    assert fired(result, "mandatory") == {"our-regions"}
    assert fired(result, "advisory") == {"inline-node-pools", "mixed-node-pools"}
