"""Generates the table of valid property paths from the wheels of the pulumi-gcp and pulumi-kubernetes SDKs."""

import ast
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from sandbox.toolchain import say

from .tables import write_table

# Oldest first. A field that any of these has is valid, so that nobody on an older major draws a false alarm.
SDKS = {"gcp": ("7.38.0", "8.41.1", "9.37.1", "10.2.0"), "kubernetes": ("4.1.0", "4.34.2")}

# kind -> (package, module, class that holds its inputs and outputs, file that declares it)
_ROOTS = {
    "Cluster": ("gcp", "container", "_ClusterState", "cluster.py"),
    "NodePool": ("gcp", "container", "_NodePoolState", "node_pool.py"),
    "StatefulSet": ("kubernetes", "apps.v1", "StatefulSetArgs", "_inputs.py"),
}

Types = dict[str, dict[str, str]]
"""type -> property -> shape: "" a scalar, "*" anything, "[x]" a list, "{x}" a map, or the name of a type"""


class Wheel:
    def __init__(self, package: str, archive: zipfile.ZipFile) -> None:
        self._package = package
        self._archive = archive
        self._classes: dict[str, dict[str, ast.ClassDef]] = {}

    def collect(self, types: Types, key: str, module: str, name: str, file: str = "_inputs.py") -> None:
        """Add a class's properties to `types`, and those of every class that it refers to."""
        properties = types.setdefault(key, {})
        for method in self._declared(module, file)[name].body:
            if isinstance(method, ast.FunctionDef) and method.returns and (wire_name := _wire_name(method)):
                properties[wire_name] = self._shape(types, module, ast.unparse(method.returns))

    def _declared(self, module: str, file: str) -> dict[str, ast.ClassDef]:
        path = f"pulumi_{self._package}/{module.replace('.', '/')}/{file}"
        if path not in self._classes:
            tree = ast.parse(self._archive.read(path))
            self._classes[path] = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
        return self._classes[path]

    def _shape(self, types: Types, module: str, annotation: str) -> str:
        shape = "*" if re.search(r"\bAny\b", annotation) else ""
        if reference := re.search(r"'(?:_([\w.]+)\.)?(\w+)Args'", annotation):
            owner, name = reference[1] or module, reference[2]
            shape = f"{owner}.{name}"
            if shape not in types:
                self.collect(types, shape, owner, f"{name}Args")
        for container in reversed(re.findall(r"\b(Sequence|Mapping)\[", annotation)):
            shape = f"[{shape}]" if container == "Sequence" else f"{{{shape}}}"
        return shape


def _wire_name(method: ast.FunctionDef) -> str | None:
    for decorator in map(ast.unparse, method.decorator_list):
        if getter := re.fullmatch(r"pulumi\.getter(?:\(name='(.+)'\))?", decorator):
            return getter[1] or method.name
    return None


def _download(package: str, version: str, folder: str) -> Path:
    say(f"Reading the pulumi-{package} {version} SDK")
    options = ["-q", "--no-deps", "--only-binary", ":all:", "-d", folder]
    subprocess.run([sys.executable, "-m", "pip", "download", *options, f"pulumi-{package}=={version}"], check=True)
    return next(Path(folder).glob("*.whl"))


def generate() -> None:
    merged: Types = {}
    for package, versions in SDKS.items():
        for version in versions:
            types: Types = {}
            with (
                tempfile.TemporaryDirectory() as folder,
                zipfile.ZipFile(_download(package, version, folder)) as zipped,
            ):
                wheel = Wheel(package, zipped)
                for kind, (owner, module, name, file) in _ROOTS.items():
                    if owner == package:
                        wheel.collect(types, kind, module, name, file)
            for name, properties in types.items():
                merged[name] = dict(sorted((merged.get(name, {}) | properties).items()))
    write_table("property_paths", {"@newest": {package: versions[-1] for package, versions in SDKS.items()}, **merged})
