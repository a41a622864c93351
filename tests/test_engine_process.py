"""Which of the pack's ancestors is taken for the engine. The processes here are stand-ins."""

from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from policies.inputs.engine_process import find_engine


@pytest.fixture
def engine_among(monkeypatch):
    """Takes the executables of the pack's ancestors, nearest first."""

    def ancestor(name):
        return SimpleNamespace(exe=lambda: f"/bin/{name}", cwd=lambda: "/infra", cmdline=lambda: [name, "up", "-y"])

    def find(*names):
        monkeypatch.setattr(psutil, "Process", lambda: SimpleNamespace(parents=lambda: list(map(ancestor, names))))
        return find_engine()

    return find


@pytest.mark.parametrize("name", ["pulumi", "pulumi.exe", "Pulumi.EXE", "pulumi-3.260.0", "pulumi_old"])
def test_the_cli_is_found_with_its_folder_and_its_flags(engine_among, name):
    assert engine_among("python3", name, "bash") == (f"/bin/{name}", Path("/infra"), ("up", "-y"))


@pytest.mark.parametrize(
    "name",
    ["pulumi-language-python", "pulumi-analyzer-policy", "pulumi-resource-gcp", "pulumi-watch", "pulumix", "a-pulumi"],
)
def test_a_plugin_or_a_look_alike_is_passed_over(engine_among, name):
    assert engine_among(name, "pulumi").executable == "/bin/pulumi"


@pytest.mark.parametrize(("between", "is_found"), [(5, True), (6, False)])
def test_a_distant_ancestor_is_not_the_engine(engine_among, between, is_found):
    assert bool(engine_among(*["sh"] * between, "pulumi")) == is_found
