import json
import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from sandbox import toolchain
from sandbox.workspace import workspace

from .command import run
from .runner import Runner

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# These tests install programs and run the real engine. The others have the limit in pyproject.toml.
SECONDS_BY_FOLDER = {"end_to_end": 900, "evidence": 1800}
SECONDS_WITH_A_PROGRAM = 900


@pytest.hookimpl(tryfirst=True)  # `-m` selects by the marks that are added here.
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "evidence":
            item.add_marker(pytest.mark.sweep)
        seconds = SECONDS_BY_FOLDER.get(item.path.parent.name)
        if seconds or "installed" in item.fixturenames:
            item.add_marker(pytest.mark.timeout(seconds or SECONDS_WITH_A_PROGRAM))
            item.add_marker(pytest.mark.programs)


@pytest.fixture(autouse=True)
def no_cluster_of_the_machine(monkeypatch):
    """No test reaches a cluster that the machine's own kubeconfig names, or the one that it runs in."""
    monkeypatch.setenv("KUBECONFIG", os.devnull)
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)


@pytest.fixture(scope="session")
def installed():
    """Calls a toolchain function. A missing program skips the test, or fails it in CI."""

    def get(find, *arguments):
        try:
            return find(*arguments)
        except toolchain.MissingProgramError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))

    return get


@pytest.fixture
def stack(installed):
    with workspace(installed(toolchain.pulumi), installed(toolchain.google_provider)) as fresh:
        yield fresh


@pytest.fixture
def renders(installed, tmp_path, monkeypatch):
    """Puts the real `helm` on PATH, behind a script that logs each call. Returns a reader of that log."""
    log, script = tmp_path / "log", tmp_path / "helm"
    log.touch()
    note = f'echo "$* KUBECONFIG=$KUBECONFIG $(cat values.json)" >> "{log}"'
    script.write_text(f'#!/bin/sh\n{note}\nexec "{installed(toolchain.helm)}" "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("HOME", str(tmp_path))
    return lambda: log.read_text().splitlines()


@pytest.fixture
def runner(tmp_path):
    return Runner(tmp_path)


@pytest.fixture
def review(tmp_path):
    def of(preview, *flags, encoding="utf-8"):
        text = preview if isinstance(preview, str) else json.dumps(preview, indent=1)
        (tmp_path / "preview.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        return run("review", tmp_path / "preview.json", "--format=json", *flags)

    return of


def pytest_terminal_summary(terminalreporter):
    """Adds up what the tests counted with `record_property`."""
    totals = Counter()
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        totals.update(dict(report.user_properties))
    for name, total in sorted(totals.items()):
        terminalreporter.write_line(f"{name}: {total}")
