"""Finds or installs the real programs that the sandbox drives. Everything lands in `.tools/`."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
NODE_PACKAGES = {
    "@pulumi/pulumi": "3.230.0",
    "@pulumi/gcp": "10.1.0",
    "@pulumi/kubernetes": "4.34.2",
    "ts-node": "10.9.2",
    "typescript": "5.9.3",
}


class MissingProgramError(Exception):
    """A program is not there and could not be installed. The message says what to install."""


def say(text: str) -> None:
    print(f"==> {text}", file=sys.stderr, flush=True)


def _conda() -> str | None:
    return next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)


def _create(prefix: Path, packages: tuple[str, ...], cache: Path) -> None:
    conda = _conda()
    if conda is None:
        raise MissingProgramError(f"Install micromamba, mamba or conda, to get {', '.join(packages)} from conda-forge.")
    command = [conda, "create", "-y", "-q", "-p", str(prefix), "--override-channels", "-c", "conda-forge", *packages]
    done = subprocess.run(command, env=os.environ | {"CONDA_PKGS_DIRS": str(cache)}, capture_output=True, text=True)
    if done.returncode:
        raise MissingProgramError(f"conda-forge did not supply {', '.join(packages)}:\n{done.stderr.strip()}")


def _installed_once(name: str, what: str, install: Callable[[Path], None]) -> Path:
    prefix = TOOLS / name
    finished = prefix / ".installed"
    TOOLS.mkdir(exist_ok=True)
    with (TOOLS / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Tests run in several processes.
        if not finished.exists():
            say(f"Installing {what} into {prefix.relative_to(ROOT)} (once)")
            shutil.rmtree(prefix, ignore_errors=True)
            install(prefix)
            finished.touch()
    return prefix


def from_conda_forge(*packages: str) -> Path:
    """The prefix that holds these packages, installed on first use."""
    return _installed_once(
        packages[0].replace("=", "-"),
        f"{', '.join(packages)} from conda-forge",
        lambda prefix: _create(prefix, packages, TOOLS / "conda-cache"),
    )


class Node(NamedTuple):
    program: Path
    modules: Path
    """The `node_modules` folder that holds NODE_PACKAGES."""


def node() -> Node:
    """Node.js, from PATH or else conda-forge, with TypeScript and Pulumi's SDKs."""
    found = shutil.which("npm") and shutil.which("node")
    program = Path(found) if found else from_conda_forge("nodejs=22") / "bin" / "node"
    packages = [f"{name}@{version}" for name, version in NODE_PACKAGES.items()]

    def install(prefix: Path) -> None:
        # With no scripts, as the SDKs' own would download the real providers.
        command = ["npm", "install", "--prefix", str(prefix), "--ignore-scripts", "--no-audit", "--no-fund", *packages]
        path = os.pathsep.join([str(program.parent), os.environ["PATH"]])
        done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
        if done.returncode:
            raise MissingProgramError(f"npm did not supply {', '.join(packages)}:\n{done.stderr.strip()}")

    name = f"node-packages-{zlib.crc32(' '.join(packages).encode()):08x}"  # So a new pin is installed afresh.
    return Node(program, _installed_once(name, f"{', '.join(packages)} from npm", install) / "node_modules")


def _google_binary(prefix: Path) -> Path:
    return next(prefix.glob("plugins/**/terraform-provider-google_v*"))


def google_provider(version: str = "7.33.0") -> Path:
    return _google_binary(from_conda_forge(f"terraform-provider-google={version}"))


def helm(version: str = "4.2.0") -> Path:
    return from_conda_forge(f"kubernetes-helm={version}") / "bin" / "helm"


def kubectl(version: str = "1.34.3") -> Path:
    return from_conda_forge(f"kubernetes-client={version}") / "bin" / "kubectl"


def actionlint(version: str = "1.7.12") -> Path:
    """Beside it are shellcheck, with which it checks a workflow's shell steps, and jq, which those steps need."""
    return from_conda_forge(f"actionlint={version}", "shellcheck", "jq") / "bin" / "actionlint"


@contextmanager
def borrowed_google_provider(version: str) -> Iterator[Path]:
    """A provider that is deleted after use: `make facts` visits dozens, at up to 180 MB each."""
    TOOLS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=TOOLS) as folder:
        prefix = Path(folder, "prefix")
        _create(prefix, (f"terraform-provider-google={version}",), Path(folder, "cache"))
        yield _google_binary(prefix)


def pulumi() -> Path:
    """The Pulumi CLI: the one on PATH, else conda-forge's, else the one from Pulumi's own installer."""
    if found := shutil.which("pulumi"):
        return Path(found)
    failures = []
    for install in (_pulumi_from_conda_forge, _pulumi_from_its_installer):
        try:
            return install()
        except MissingProgramError as error:
            failures.append(str(error))
    raise MissingProgramError(
        "The Pulumi CLI is not on PATH and could not be installed. Install it (https://www.pulumi.com/docs/install/) "
        "and try again. What was tried:\n- " + "\n- ".join(failures)
    )


def _pulumi_from_conda_forge() -> Path:
    if _conda() is None:
        raise MissingProgramError("conda-forge: there is no micromamba, mamba or conda on PATH.")
    return from_conda_forge("pulumi-core", "pulumi-sdk-python") / "bin" / "pulumi"


def _pulumi_from_its_installer() -> Path:
    from pulumi.automation import PulumiCommand

    root = TOOLS / "pulumi"
    program = root / "bin" / "pulumi"
    if not program.exists():
        say(f"Installing the Pulumi CLI with its own installer into {root.relative_to(ROOT)} (once)")
        try:
            PulumiCommand.install(root=str(root))
        except Exception as error:  # The installer has no error type of its own.
            raise MissingProgramError(f"Pulumi's installer: {error}") from error
    return program
