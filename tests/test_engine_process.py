"""Which of the pack's ancestors is taken for the engine. The processes here are stand-ins."""

from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from policies.inputs.engine.process import find_engine


@pytest.fixture
def engine_among(monkeypatch):
    """Takes the executables of the pack's ancestors, nearest first."""

    def process(name, *ancestors):
        about = {"exe": lambda: f"/bin/{name}", "cwd": lambda: "/infra", "cmdline": lambda: [name, "up", "-y"]}
        return SimpleNamespace(**about, pid=7, parent=lambda: process(*ancestors) if ancestors else None)

    def find(*names):
        monkeypatch.setattr(psutil, "Process", lambda: process("python3", *names))
        return find_engine()

    return find


@pytest.mark.parametrize(
    "name", ["pulumi", "pulumi.exe", "Pulumi.EXE", "pulumi-3.260.0", "pulumi_old", ".pulumi-wrapped"]
)
def test_the_cli_is_found_with_its_folder_and_its_flags(engine_among, name):
    assert engine_among("python3", name, "bash") == (f"/bin/{name}", Path("/infra"), ("up", "-y"), 7)


@pytest.mark.parametrize(
    "name",
    [
        *("pulumi-language-python", "pulumi-analyzer-policy", "pulumi-resource-gcp", "pulumi-watch"),
        *("pulumix", "a-pulumi", ".pulumi-language-go-wrapped"),
    ],
)
def test_a_plugin_or_a_look_alike_is_passed_over(engine_among, name):
    assert engine_among(name, "pulumi").executable == "/bin/pulumi"


@pytest.mark.parametrize(("between", "is_found"), [(5, True), (6, False)])
def test_a_distant_ancestor_is_not_the_engine(engine_among, between, is_found):
    assert bool(engine_among(*["sh"] * between, "pulumi")) == is_found
