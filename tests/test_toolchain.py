"""The order in which the demo looks for the CLI. The installers here are stand-ins."""

import pytest
from pulumi.automation import PulumiCommand

from sandbox import demo, toolchain

pytestmark = pytest.mark.programs


@pytest.fixture
def path(tmp_path, monkeypatch):
    """Puts a script on an otherwise empty PATH."""
    monkeypatch.setattr(toolchain, "ROOT", tmp_path)
    monkeypatch.setattr(toolchain, "TOOLS", tmp_path / ".tools")
    monkeypatch.setattr(PulumiCommand, "install", lambda root: (_ for _ in ()).throw(OSError("no network")))
    monkeypatch.setenv("PATH", str(tmp_path))

    def add(name, script=""):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    return add


def test_the_one_on_path_comes_first(path):
    path("conda", "exit 1")
    assert path("pulumi") == toolchain.pulumi()


@pytest.mark.parametrize("conda", ["micromamba", "mamba", "conda"])
def test_then_conda_forge(path, conda):
    path(conda, '/bin/mkdir -p "$5"')
    assert toolchain.pulumi() == toolchain.TOOLS / "pulumi-core" / "bin" / "pulumi"


def test_then_pulumis_installer(path, monkeypatch):
    path("conda", "exit 1")
    monkeypatch.setattr(PulumiCommand, "install", lambda root: None)
    assert toolchain.pulumi() == toolchain.TOOLS / "pulumi" / "bin" / "pulumi"


def test_failing_that_the_demo_says_what_to_install(path):
    complaint = demo.main("autopilot-scopes")
    assert all(part in complaint for part in ("Install it", "no micromamba", "no network"))


def test_an_unknown_example_lists_the_others():
    assert "autopilot-scopes" in demo.main("../nowhere")
