"""Living with waivers and configurations, and what stops a command."""

import gzip
import json
import os
import re
import subprocess
import sys
from datetime import datetime, timedelta, timezone
from unittest import mock

import pytest
import yaml

from sandbox.engine import export
from sandbox.toolchain import ROOT

from .builders import cluster, scoped_autopilot, waived
from .command import run, saved
from .previews import document, same
from .replay import replay

RULE, KEY = "autopilot-node-config", "gke-drift-guard:waivers"


def in_days(days):
    return str(datetime.now(timezone.utc).date() + timedelta(days))


def stack_file(path, *entries, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = ["config:", f"  {KEY}:", *(f"    - {{rule: {RULE}, {entry}}}" for entry in entries)]
    path.write_bytes("\r\n".join(lines).encode(encoding))


@pytest.mark.parametrize(("flags", "status"), [((), 0), (("--expiring", 3), 0), (("--expiring", 9), 1)])
def test_waivers_are_listed_soonest_first(tmp_path, flags, status):
    stack_file(
        tmp_path / "a" / "Pulumi.dev.yaml",
        "resource: ever, reason: A",
        f"resource: late, reason: B, expires: {in_days(30)}",
    )
    soon = f"resource: soon, reason: {{secure: hush}}, expires: {in_days(7)}"
    stack_file(tmp_path / "b" / "Pulumi.prod.yaml", soon, encoding="utf-16")
    stack_file(tmp_path / "node_modules" / "Pulumi.test.yaml", "resource: foreign, reason: C")
    ran = run("waivers", tmp_path, *flags)
    assert (ran.status, re.findall(r'on "(\w+)"', ran.out)) == (status, ["soon", "late", "ever"])
    assert "hush" not in ran.out


def test_a_projects_own_waivers_are_listed(tmp_path):
    entry = {"rule": RULE, "resource": "prod", "reason": "A", "expires": "2020-01-01"}
    (tmp_path / "Pulumi.yaml").write_text(yaml.safe_dump({"config": {KEY: {"value": [entry]}}}))
    ran = run("waivers", tmp_path, "--expiring=0")
    assert (ran.status, "2020-01-01 (expired)" in ran.out) == (1, True)


def test_a_bad_waiver_or_folder_is_named_and_the_rest_listed(tmp_path):
    stack_file(tmp_path / "Pulumi.dev.yaml", "resource: prod", "resource: good, reason: A")
    ran = run("waivers", tmp_path, tmp_path / "missing")
    assert (ran.status, '"good"' in ran.out) == (2, True)
    assert "waivers[0] waives nothing: reason is required" in ran.err
    assert "missing: it does not exist" in ran.err


@pytest.mark.parametrize("name", ["advisory", "audit", "enforce", "self-service"])
def test_a_shipped_configuration_is_printed_and_passes_the_check(name):
    file = ROOT / "config" / f"{name}.json"
    assert run("config", name).out == file.read_text()
    assert run("check-config", file).status == 0


def test_the_version():
    version = yaml.safe_load((ROOT / "PulumiPolicy.yaml").read_text())["version"]
    assert run("--version")[:2] == (0, f"gke-drift-guard {version}\n")


def test_check_config_names_every_entry_that_would_be_refused_or_ignored(tmp_path):
    config = {
        "unaproved-deletion": "mandatory",
        "acme-labels": "mandatory",
        RULE: {"enforcementLevel": "blocking", "waviers": [], "waivers": [{"resource": "a"}]},
    }
    ran = run("check-config", saved(tmp_path / "config.json", config))
    assert (ran.status, len(ran.err.splitlines())) == (2, 5)
    for text in ('mean "unapproved-deletion"', "acme-labels", "enforcementLevel must", "waviers", "waivers[0]"):
        assert text in ran.err


@pytest.mark.parametrize(
    ("glob", "meant"),
    [
        ("gcp:sql/DatabaseInstance:DatabaseInstance", "gcp:sql/databaseInstance:DatabaseInstance"),
        ("gcp:sql/databaseInstanse:DatabaseInstance", "gcp:sql/databaseInstance:DatabaseInstance"),
        ("gcp:pubsub:Topic", "gcp:pubsub/topic:Topic"),
        ("gcp:Storage/*", "gcp:storage/bucket:Bucket"),
        ("gcp:pubsub/topic:Topic", None),
        ("gcp:compute/instance:Instance", None),
        ("gcp:sql/*", None),
        ("aws:rds/*", None),
        ("kubernetes:postgresql.cnpg.io/v1:Cluster", None),
    ],
)
def test_check_config_names_a_glob_that_nearly_matches(tmp_path, glob, meant):
    ran = run("check-config", saved(tmp_path / "config.json", {"unapproved-deletion": {"guardedTypes": [glob]}}))
    assert re.findall(r'did you mean "(.*)"', ran.err) == [meant] * bool(meant)


def test_a_companys_file_may_name_its_own_rules(tmp_path):
    config = saved(tmp_path / "config.json", {"acme-labels": {"keys": ["team"]}, **waived(RULE, "prod")})
    assert run("audit", saved(tmp_path / "dev.json", export([scoped_autopilot()])), "--config", config).status == 0


@pytest.mark.parametrize(
    "arguments", [("audit", ""), ("review", ""), ("audit", "a.json", "--config="), ("waivers", "")]
)
def test_an_empty_path_is_bad_input(arguments):
    ran = run(*arguments)
    assert (ran.status, "may not be blank" in ran.err) == (2, True)


def test_a_baseline_of_a_folder_keeps_within_the_configuration(tmp_path):
    for stack in ("dev", "prod"):
        text = json.dumps(export([scoped_autopilot()])).replace("pulumi:dev::", f"pulumi:{stack}::")
        (tmp_path / f"{stack}.json").write_text(text)
    ran = run("baseline", tmp_path, "--config", ROOT / "config" / "self-service.json", "--expires", in_days(400))
    assert [stack["config"][KEY][0]["expires"] for stack in yaml.safe_load_all(ran.out)] == [in_days(90)] * 2
    assert "2 critical findings" in ran.err


def test_a_baseline_says_what_a_stack_may_not_waive(tmp_path):
    ran = run(
        "baseline",
        saved(tmp_path / "dev.json", export([scoped_autopilot()])),
        "--config",
        ROOT / "config" / "enforce.json",
    )
    assert (yaml.safe_load(ran.out)["config"][KEY], f"may not waive {RULE}" in ran.err) == ([], True)


@pytest.mark.parametrize("form", [(), ("--short",), ("--policy",)])
@pytest.mark.parametrize("name", ["\U0001fae9", "\U000e0041", "a\u2028b: #c", "##[error]*"])
def test_a_baseline_silences_any_name_in_each_form(tmp_path, name, form):
    out = run("baseline", saved(tmp_path / "dev.json", export([scoped_autopilot(name)])), *form).out
    how = {"config": json.loads(out)} if "--policy" in form else {"waivers": yaml.safe_load(out)["config"][KEY]}
    assert replay(scoped_autopilot(name), scoped_autopilot("new"), **how).names(RULE) == ["new"]


def test_a_baseline_that_pulumi_could_not_pass_on_is_refused(tmp_path):
    file = saved(tmp_path / "dev.json", export([scoped_autopilot(f"c{number}") for number in range(651)]))
    ran = run("baseline", file)
    assert (ran.status, ran.out, "--short, or --policy" in ran.err) == (2, "", True)
    assert run("baseline", file, "--short").status == 0


@pytest.mark.parametrize("command", ["audit", "review"])
@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (gzip.compress, "gzip"),
        (lambda text: b"warning: A new version of Pulumi is available\n" + text, "such as a warning"),
    ],
)
def test_a_bad_file_is_told_by_its_cause(tmp_path, command, damage, says):
    content = export([cluster()]) if command == "audit" else document(same(cluster()))
    (tmp_path / "a.json").write_bytes(damage(json.dumps(content).encode()))
    ran = run(command, tmp_path / "a.json")
    assert (ran.status, says in ran.err) == (2, True)


@pytest.mark.parametrize("form", ["text", "json", "markdown", "sarif"])
def test_a_log_command_in_a_name_stays_text(tmp_path, form):
    hostile = scoped_autopilot("##[error]a ##vso[task.complete]b ##teamcity[c]\n::error::d")
    file = tmp_path / "preview.json"
    file.write_text(json.dumps(document(same(hostile))).replace("dev::demo", "dev::##[group]"))
    assert not re.search(r"##\w*\[|^\s*::", run("review", file, "--format", form).out, re.MULTILINE)


def test_ctrl_c_is_one_line():
    with mock.patch("policies.cli.commands.explain", side_effect=KeyboardInterrupt):
        assert run("explain")[::2] == (130, "gke-drift-guard: interrupted\n")


@pytest.mark.programs
@pytest.mark.parametrize("output", ["full", "closed", "a pipe with no reader"])
def test_an_output_that_cannot_be_written_is_one_line(output):
    reader, writer = os.pipe()
    os.close(reader)
    redirect = {"full": "> /dev/full", "closed": ">&-"}.get(output, "")
    start = "import sys; from policies.cli.main import main; sys.exit(main())"
    command = ["sh", "-c", f'"$0" -c "$1" explain {redirect}', sys.executable, start]
    done = subprocess.run(command, cwd=ROOT, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
