"""Finds a Release's chart as pulumi-kubernetes does (read in 4.32.0), with no credential on a command line."""

import base64
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from ...model.chart import ChartInputs, NoChartError, RenderError
from ..scratch import Scratch

_ALIAS = "release"
_TLS_FLAGS = {"caFile": "--ca-file", "certFile": "--cert-file", "keyFile": "--key-file"}
# helmReleaseSettings -> the provider's variable for it, and Helm's
_SETTINGS = {
    "pluginsPath": ("PULUMI_K8S_HELM_PLUGINS_PATH", "HELM_PLUGINS"),
    "registryConfigPath": ("PULUMI_K8S_HELM_REGISTRY_CONFIG_PATH", "HELM_REGISTRY_CONFIG"),
    "repositoryConfigPath": ("PULUMI_K8S_HELM_REPOSITORY_CONFIG_PATH", "HELM_REPOSITORY_CONFIG"),
    "repositoryCache": ("PULUMI_K8S_HELM_REPOSITORY_CACHE", "HELM_REPOSITORY_CACHE"),
}


class ChartSource(NamedTuple):
    reference: str
    flags: list[str]
    environment: dict[str, str]
    needs_index: bool = False
    """`helm repo update` has to run first."""


def local_chart(inputs: ChartInputs, program: Path | None) -> Path | None:
    url, name = _resolved(inputs)
    if url or "://" in name:
        return None
    if program is None and name.startswith("."):
        raise RenderError("its chart has a relative path, and the engine's process was not found to say from where")
    path = (program or Path(os.devnull)) / name
    if path.is_file() or (path / "Chart.yaml").is_file():
        return path
    if name.startswith(".") or Path(name).is_absolute():
        raise NoChartError("there is no chart at its path")
    return None


def chart_source(inputs: ChartInputs, program: Path | None, scratch: Scratch) -> ChartSource:
    """`program` is the program's folder, if it is known. Credentials are written to files in `scratch`."""
    if path := local_chart(inputs, program):
        return ChartSource(str(path.absolute()), [], {})
    (url, name), options, folder = _resolved(inputs), inputs.repository, program or scratch.folder
    if _may_hold_credentials(name):
        raise RenderError("its chart's URL may hold a credential, which the pack will not put on a command line")
    tls = {key: str(folder / options[key]) for key in _TLS_FLAGS if options.get(key)}
    flags = [f"--version={inputs.version}"] * bool(inputs.version)
    flags += (f"{_TLS_FLAGS[key]}={path}" for key, path in tls.items())
    environment = _helm_settings(inputs, folder)
    login = {key: options[key] for key in ("username", "password") if options.get(key)}
    if name.startswith("oci://") and len(login) == 2:
        token = base64.b64encode(":".join(login.values()).encode()).decode()
        logins = {"auths": {urlsplit(name).netloc: {"auth": token}}}
        environment["HELM_REGISTRY_CONFIG"] = scratch.write("registry.json", logins)
    elif url and (login or inputs.is_repository_secret or _may_hold_credentials(url)):
        environment |= _only_repository({"url": url, **login, **tls}, scratch)
        return ChartSource(f"{_ALIAS}/{name}", flags, environment, needs_index=True)
    elif url:
        flags.append(f"--repo={url}")
    elif "://" in name and len(login) == 2:
        # For a chart's URL, Helm uses the login of a repository whose index lists it.
        environment |= _only_repository({"url": name, **login, **tls}, scratch)
        entry = {"name": _ALIAS, "version": "0.0.0", "urls": [name]}
        scratch.write(f"{_ALIAS}-index.yaml", {"apiVersion": "v1", "entries": {_ALIAS: [entry]}})
    return ChartSource(name, flags, environment)


def _only_repository(entry: dict[str, str], scratch: Scratch) -> dict[str, str]:
    config = scratch.write("repositories.yaml", {"repositories": [{"name": _ALIAS, **entry}]})
    return {"HELM_REPOSITORY_CONFIG": config, "HELM_REPOSITORY_CACHE": str(scratch.folder)}


def _resolved(inputs: ChartInputs) -> tuple[str, str]:
    """(the repository's URL, the chart). `repo` can also be the name of a repository that Helm has been told of."""
    name, repository = inputs.chart.strip(), inputs.repository.get("repo", "")
    if name.startswith("oci://") or not repository:
        return "", name
    if "://" in repository:
        return repository, name
    return "", name if "/" in name else f"{repository}/{name}"


def _may_hold_credentials(url: str) -> bool:
    parts = urlsplit(url)
    return "@" in parts.netloc or bool(parts.query)


def _helm_settings(inputs: ChartInputs, folder: Path) -> dict[str, str]:
    paths = {
        ours: inputs.helm_settings[key].text or os.environ.get(theirs) for key, (theirs, ours) in _SETTINGS.items()
    }
    return {name: str(folder / path) for name, path in paths.items() if path}
