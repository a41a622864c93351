"""The real CLI, SDKs and pack, on stand-in providers. These prove what the engine does, not what GKE does."""

import re
import shutil
import subprocess
import textwrap

from sandbox.demo import EXAMPLES
from sandbox.toolchain import ROOT, TOOLS

_PRELUDE = """\
import pulumi
import pulumi_gcp as gcp
import pulumi_kubernetes as k8s
from pulumi import ResourceOptions as Options

def cluster(name="prod", /, **more):
    bare = dict(location="us-central1", initial_node_count=1, remove_default_node_pool=True, deletion_protection=False)
    return gcp.container.Cluster(name, **bare | more)

def redis(name="redis", /, settings="settings", **options):
    pod = {"spec": {"containers": [{"name": "redis"}], "volumes": [{"name": "a", "config_map": {"name": settings}}]}}
    spec = {"selector": {"match_labels": {"app": "redis"}}, "template": pod}
    return k8s.apps.v1.StatefulSet(name, metadata={"name": "redis"}, spec=spec, opts=Options(**options))
"""
UP = ("up", "--yes", "--skip-preview")
GUARDED = EXAMPLES / "guarded-replacement" / "guarded.json"
OPTED_OUT = {
    guard: {"enforcementLevel": "mandatory", "previewFirst": False, "allowUnchecked": True}
    for guard in ("unapproved-replacement", "unapproved-deletion")
}
ENFORCE, SELF_SERVICE = ROOT / "config" / "enforce.json", ROOT / "config" / "self-service.json"


def program(body):
    return _PRELUDE + textwrap.dedent(body)


def example(name):
    return (EXAMPLES / f"{name}.py").read_text()


def fired(result, level=r"\w+"):
    """The rules in the CLI's output."""
    assert "Policies:" in result.output, result.output
    return set(re.findall(rf"- \[{level}\] +(?:\[severity: \w+\] +)?([a-z0-9-]+) ", result.output))


def paste_the_approval(stack, result):
    """Adds the one approval that a run printed to the stack's file, and gives it a reason."""
    (approval,) = set(
        re.findall(r"To approve it, add to gke-drift-guard:waivers in Pulumi.dev.yaml:\n(.*)", result.output)
    )
    file, approval = stack.project / "Pulumi.dev.yaml", approval.replace("SAY WHY", "Planned")
    indent = re.search(r"^config:\n( +)", file.read_text(), re.M)[1]
    pasted = f"config:\n{indent}gke-drift-guard:waivers:\n{approval}\n"
    file.write_text(re.sub(r"(?m)^config:\n", lambda _: pasted, file.read_text()))


def pip(venv, *arguments):
    offline = ("--quiet", "--no-index", "--no-cache-dir", "--find-links", TOOLS / "wheels")
    subprocess.run([venv / "bin" / "python", "-m", "pip", *arguments, *offline], check=True)


def commit_all(folder):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for command in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Import")):
        subprocess.run(["git", *command], cwd=folder, check=True)


def clean_copy(folder):
    """A publish follows symlinks and uploads whatever .gitignore does not list, so a working folder will not do."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    (folder / "venv").mkdir()
    for entry in (ROOT / "venv").iterdir():  # Only a real folder matches `venv/` in .gitignore.
        (folder / "venv" / entry.name).symlink_to(entry.resolve())
    return folder
