"""The workflows' shell steps as written, on the real CLI. GitHub's runner and `gh` are stand-ins."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from sandbox import toolchain
from sandbox.demo import EXAMPLES
from sandbox.toolchain import ROOT, TOOLS

from ..guides import snippets
from . import commit_all, example, program

pytestmark = pytest.mark.sweep

PULL_REQUEST, NIGHTLY = WORKFLOWS = [EXAMPLES / "github" / name for name in ("pull-request.yml", "nightly-drift.yml")]
BASH = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c")  # What GitHub makes of `shell: bash`.
BOT = "github-actions[bot]"
COUNT_RUNS = '\nwith open("runs", "a") as runs:\n    runs.write("ran\\n")\n'

STAND_IN_GH = """
import argparse, json, os, pathlib, subprocess

parser = argparse.ArgumentParser()
parser.add_argument("command", choices=["api"])
parser.add_argument("path")
for option in ("--method", "--field", "--jq"):
    parser.add_argument(option)
for flag in ("--paginate", "--silent"):
    parser.add_argument(flag, action="store_true")
call = parser.parse_args()
assert os.environ["GH_TOKEN"]
store = pathlib.Path(os.environ["STAND_IN_COMMENTS"])
comments = json.loads(store.read_text())
body = call.field and pathlib.Path(call.field.removeprefix("body=@")).read_text()

match call.method, call.path.removeprefix("repos/acme/infra/issues/").split("/"):
    case None, ["7", "comments"]:
        for comment in comments if call.paginate else comments[:1]:  # A page holds one comment.
            subprocess.run(["jq", "-r", call.jq], input=json.dumps([comment]), text=True, check=True)
    case "POST", ["7", "comments"]:
        comments.append({"id": len(comments), "user": {"login": "github-actions[bot]"}, "body": body})
    case "PATCH", ["comments", number]:
        comments[int(number)]["body"] = body
    case None, ["repos", "acme", "infra", "actions", "runs", "9", "approvals"]:
        subprocess.run(["jq", "-r", call.jq], input=os.environ["STAND_IN_REVIEWS"], text=True, check=True)
    case _:
        raise SystemExit("Not Found")
store.write_text(json.dumps(comments))
"""


class Job(NamedTuple):
    failed: list[str]
    summary: str
    outputs: str
    log: str


def first_job(workflow):
    """Its shell steps by id, and the variables that they share."""
    document = yaml.safe_load(workflow.read_text())
    job = next(iter(document["jobs"].values()))
    return {step["id"]: step for step in job["steps"] if "run" in step}, document["env"] | job.get("env", {})


def run_job(workflow, stack, guard, context, **settings):
    """Runs the steps after the installation, which `guard` has done. `settings` are what a user edits."""
    steps, shared = first_job(workflow)
    del steps["install"]
    temp = Path(tempfile.mkdtemp(dir=stack.folder))
    (temp / guard.name).symlink_to(guard)
    summary, outputs = temp / "summary", temp / "outputs"
    summary.touch()
    outputs.touch()
    runner = {"RUNNER_TEMP": temp, "GITHUB_STEP_SUMMARY": summary, "GITHUB_OUTPUT": outputs}
    context = context | {"secrets.PULUMI_ACCESS_TOKEN": ""}
    failed, log = [], ""
    for name, step in steps.items():
        if failed and step.get("if") != "${{ !cancelled() }}":
            continue
        declared = {
            variable: re.sub(r"\$\{\{ (\S+) }}", lambda found: context[found[1]], value)
            for variable, value in (shared | step.get("env", {})).items()
        }
        env = stack.env | runner | declared | settings
        done = subprocess.run([*BASH, step["run"]], cwd=stack.folder, env=env, capture_output=True, text=True)
        context[f"steps.{name}.outcome"] = "failure" if done.returncode else "success"
        failed += [name] if done.returncode else []
        log += done.stdout + done.stderr
    return Job(failed, summary.read_text(), outputs.read_text(), log)


@pytest.fixture(scope="module")
def guard(tmp_path_factory):
    """The pack, installed once by the step that both workflows have."""
    (script,) = {first_job(workflow)[0]["install"]["run"] for workflow in WORKFLOWS}
    temp = tmp_path_factory.mktemp("runner")
    origin = temp / "origin"
    shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".*", "venv", "__pycache__", "tests", "docs"))
    commit_all(origin)
    env = os.environ | {
        "RUNNER_TEMP": temp,
        "GUARD_URL": origin,
        "GUARD_VERSION": subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=origin, text=True).strip(),
        "PYTHON": os.path.realpath(sys.executable),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": TOOLS / "wheels",
    }
    subprocess.run([*BASH, script], cwd=temp, env=env, check=True)
    return temp / "gke-drift-guard"


@pytest.fixture
def comments(stack, installed, tmp_path):
    """Puts the stand-in `gh` on PATH. Returns the file that holds the pull request's comments."""
    (tmp_path / "gh").write_text(f"#!{sys.executable}{STAND_IN_GH}")
    (tmp_path / "gh").chmod(0o755)
    (tmp_path / "jq").symlink_to(installed(toolchain.actionlint).with_name("jq"))
    store = tmp_path / "comments.json"
    store.write_text("[]")
    stack.env |= {"PATH": f"{tmp_path}{os.pathsep}{stack.env['PATH']}", "STAND_IN_COMMENTS": str(store)}
    return store


def push(stack, guard, commit):
    context = {
        "matrix.project": stack.project.name,
        "matrix.stack": "dev",
        "github.token": "not-a-secret",
        "github.event.pull_request.number": "7",
        "github.event.pull_request.head.sha": commit,
    }
    return run_job(PULL_REQUEST, stack, guard, context, GITHUB_REPOSITORY="acme/infra")


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=lambda workflow: workflow.stem)
def test_a_workflow_is_valid_and_pastes_nothing_into_a_script(workflow, installed):
    actionlint = installed(toolchain.actionlint)
    subprocess.run([actionlint, "-shellcheck", actionlint.with_name("shellcheck"), workflow], check=True)
    jobs = yaml.safe_load(workflow.read_text())["jobs"].values()
    assert [step for job in jobs for step in job["steps"] if "${{" in step.get("run", "")] == []


@pytest.mark.parametrize(("workflow", "more"), [(PULL_REQUEST, {"pull-requests": "write"}), (NIGHTLY, {})])
def test_only_the_job_that_previews_may_sign_in_to_google(workflow, more):
    document = yaml.safe_load(workflow.read_text())
    previewing, *others = document["jobs"].values()
    assert previewing["permissions"] == {"contents": "read", "id-token": "write"} | more
    assert document["permissions"] == {}
    assert [job for job in others if job.get("permissions", {}) not in ({}, {"actions": "read"})] == []


def test_a_loss_fails_the_job_and_its_waiver_updates_the_same_comment(stack, guard, comments):
    others = [
        {"id": 0, "user": {"login": "a-colleague"}, "body": "<!-- gke-drift-guard project dev -->\nPasted."},
        {"id": 1, "user": {"login": BOT}, "body": "<!-- gke-drift-guard project dev-eu -->\nAnother stack."},
    ]
    comments.write_text(json.dumps(others))
    stack.deploy(example("guarded-replacement/deployed"))
    stack.use(example("guarded-replacement/broken") + COUNT_RUNS)

    job = push(stack, guard, "aaa111")
    assert (job.failed, job.outputs) == (["preview", "review"], ""), job.log
    assert (stack.project / "runs").read_text() == "ran\n"
    *untouched, ours = json.loads(comments.read_text())
    assert untouched == others
    assert "\n### gke-drift-guard review" in ours["body"]
    assert "goes from 1 to 2" in ours["body"]
    assert "incomplete" not in ours["body"]

    waiver = {"rule": "unapproved-replacement", "resource": "urn:pulumi:dev::demo::gcp:container/cluster:Cluster::prod"}
    waiver |= {
        "paths": ["initialNodeCount"],
        "reason": "A planned rebuild",
        "expires": str(date.today() + timedelta(7)),
    }
    with (stack.project / "Pulumi.dev.yaml").open("r+") as file:
        settings = yaml.safe_load(file)
        settings["config"]["gke-drift-guard:waivers"] = [waiver]
        file.seek(0)
        yaml.safe_dump(settings, file)
    job = push(stack, guard, "bbb222")
    assert (job.failed, job.outputs) == ([], "approval=needed\n"), job.log + job.summary
    *untouched, ours = json.loads(comments.read_text())
    assert untouched == others
    assert "bbb222" in ours["body"]
    assert "A planned rebuild" in ours["body"]


def test_a_clean_comment_does_not_outlive_a_preview_that_fails(stack, guard, comments):
    stack.use("")
    job = push(stack, guard, "aaa111")
    assert (job.failed, job.outputs) == ([], ""), job.log
    stack.must("stack", "rm", "dev", "--yes")
    assert push(stack, guard, "bbb222").failed == ["preview", "review"]
    (ours,) = json.loads(comments.read_text())
    assert "The preview failed" in ours["body"]


def test_a_stack_that_fails_at_night_does_not_hide_anothers_drift(stack, guard):
    stack.deploy(program("cluster(description='ours')"))
    (identifier,) = stack.cloud.identifiers()
    stack.cloud.put(identifier, stack.cloud.get(identifier) | {"description": "theirs"})
    job = run_job(NIGHTLY, stack, guard, {}, PROJECT=stack.project.name, STACKS="missing organization/demo/dev")
    assert job.failed == ["preview", "review"], job.log
    assert "theirs" in job.summary
    assert "missing.json" in job.summary


def test_the_lines_for_other_ci_systems(stack, guard):
    (script,) = snippets("ci")
    stack.use(example("autopilot-scopes/broken"))
    env = stack.env | {"GUARD": guard, "STACK": "dev"}
    job = subprocess.run(["sh", "-ec", script], cwd=stack.project, env=env, capture_output=True, text=True)
    assert job.returncode == 1, job.stderr
    assert "autopilot-node-config" in (stack.project / "review.md").read_text()


def review_by(login, state="approved", environment="approved-loss"):
    return {"state": state, "user": {"login": login}, "environments": [{"name": environment}]}


@pytest.mark.parametrize(
    ("reviews", "passes"),
    [
        ([], False),
        ([review_by("author")], False),
        ([review_by("reviewer", "rejected")], False),
        ([review_by("reviewer", environment="staging")], False),
        ([review_by("reviewer")], True),
    ],
)
def test_the_second_approver_fails_until_a_second_person_has_approved(stack, comments, reviews, passes):
    (step,) = yaml.safe_load(PULL_REQUEST.read_text())["jobs"]["second-approver"]["steps"]
    run = {"GITHUB_REPOSITORY": "acme/infra", "GITHUB_RUN_ID": "9", "GH_TOKEN": "a", "AUTHOR": "author"}
    env = stack.env | run | {"STAND_IN_REVIEWS": json.dumps(reviews)}
    done = subprocess.run([*BASH, step["run"]], env=env, capture_output=True, text=True)
    assert (done.returncode == 0, "required reviewers" in done.stdout) == (passes, not passes), done.stderr
