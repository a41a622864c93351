"""Data flows one way through the pack, so its imports point the other."""

import ast
import re
from importlib.util import resolve_name

import pytest

from sandbox.toolchain import ROOT

MAY_IMPORT = {
    "facts": set(),
    "model": {"facts"},
    "inputs": {"facts", "model"},
    "plan": {"facts", "model"},
    "rules": {"facts", "model", "plan"},
    "run": {"facts", "model", "inputs", "plan"},
    "report": {"facts", "model", "run"},
    "cli": {"facts", "model", "inputs", "plan", "rules", "run", "report"},
    "crossguard": {"facts", "model", "inputs", "rules", "run", "report"},
}


def imports(folder):
    """The full name of each module that the folder's files import."""
    for path in (ROOT / folder).rglob("*.py"):
        package = ".".join(path.relative_to(ROOT).parent.parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{module}.{alias.name}" for alias in node.names)


def test_every_folder_has_its_place():
    assert {path.parent.name for path in (ROOT / "policies").glob("*/__init__.py")} == MAY_IMPORT.keys()


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_one_way(layer):
    used = {name.split(".")[1] for name in imports(f"policies/{layer}") if name.startswith("policies.")}
    assert used & MAY_IMPORT.keys() <= {layer, *MAY_IMPORT[layer]}


@pytest.mark.parametrize("layer", sorted(MAY_IMPORT.keys() - {"crossguard"}))
def test_only_the_adapters_import_the_sdk_or_grpc(layer):
    assert [name for name in imports(f"policies/{layer}") if name.startswith(("pulumi", "grpc", "google"))] == []


def test_no_stand_in_imports_the_pack():
    assert [name for name in imports("sandbox") if name.startswith("policies")] == []


def test_one_module_touches_the_sdks_private_parts():
    private = re.compile(r"pulumi_policy\.\w|_PolicyAnalyzerServicer|__target|Policy\.__init__")
    touching = [path.name for path in (ROOT / "policies").rglob("*.py") if private.search(path.read_text())]
    assert touching == ["sdk_servicer.py"]


def test_only_the_ledger_builds_a_loss_or_a_doubt():
    builds = re.compile(r"(?<!class )\b(Loss|Doubt)\(")
    assert [path.name for path in (ROOT / "policies").rglob("*.py") if builds.search(path.read_text())] == ["ledger.py"]


def test_the_plan_has_no_clock_process_or_file():
    outside = {name.partition(".")[0] for name in imports("policies/plan")} - {"policies"}
    assert outside.isdisjoint({"datetime", "time", "os", "pathlib", "subprocess", "threading", "concurrent", "random"})
