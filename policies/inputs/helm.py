"""Renders a chart with the user's own `helm`. It is given no cluster, no post-renderer and no secret value."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

from ..model.chart import ChartInputs, Manifest, RenderError
from .chart_source import chart_source
from .manifest import read_manifest
from .program import ProgramError, inherited_environment, running
from .scratch import Scratch, scratch_folder

TIMEOUT_SECONDS = 60
MAX_MANIFEST_BYTES = 32 * 1024 * 1024

_REFUSES_VALUES = "the chart does not render with these values"
_CAUSES = {
    r"execution error|template:|parse error|error converting YAML": _REFUSES_VALUES,
    r"meet the specifications": "the chart's schema does not accept these values",
    r"\b40[13]\b|unauthorized|denied|credential": "the chart's repository refused access",
    r"x509|certificate|tls:": "the certificate of the chart's repository was not accepted",
    r"no such host|connection re|dial tcp|timeout|\b50[0-4]\b": "the chart's repository could not be reached",
    r"missing in charts/": "the chart's dependencies have not been fetched",
    r"kubeVersion": "the chart does not support the Kubernetes version that this `helm` assumes",
    r"release name": "Helm does not accept the Release's name",
    r"not found|no cached repo|no chart|could not find|non-absolute URL|not a valid chart": "the chart was not found",
}


def render(inputs: ChartInputs, program: Path | None, kinds: Collection[str]) -> Manifest:
    """The objects of these kinds. `program` is the program's folder, if it is known."""
    try:
        # An empty folder to run in, as Helm would take a folder of the chart's name for the chart.
        with scratch_folder() as scratch:
            return read_manifest(_template(inputs, program, scratch), inputs.namespace, kinds)
    except ProgramError as error:
        raise RenderError(f"`helm` failed: {error}") from None
    except (OSError, ValueError) as error:
        raise RenderError(f"`helm` could not be run on these inputs ({type(error).__name__})") from None


def _template(inputs: ChartInputs, program: Path | None, scratch: Scratch) -> str:
    if (helm := shutil.which("helm")) is None:
        raise RenderError("there is no `helm` on PATH")
    executable, source = str(Path(helm).absolute()), chart_source(inputs, program, scratch)
    environment = {name: value for name, value in inherited_environment().items() if not name.startswith("HELM_KUBE")}
    environment |= source.environment | {"KUBECONFIG": os.devnull}

    def run(*arguments: str) -> str:
        command, is_update = [executable, *arguments], arguments[0] == "repo"
        with running(
            command, scratch.folder, environment, TIMEOUT_SECONDS, _CAUSES, is_update, max_bytes=MAX_MANIFEST_BYTES
        ) as output:
            return output.read().decode(errors="replace")

    if source.needs_index and "Unable to get an update" in run("repo", "update"):
        run("repo", "update", "--fail-on-repo-update-fail")  # Helm 3 exits with 0 otherwise. Helm 4 has no such flag.
    flags = ["--no-hooks", f"--namespace={inputs.namespace}", *source.flags]
    scratch.write("values.json", inputs.values)
    flags += ("--values=values.json", *(f"--api-versions={api}" for api in inputs.apis))
    subject = ("--", inputs.name, source.reference)
    if inputs.is_upgrade:
        try:
            return run("template", "--is-upgrade", *flags, *subject)
        except ProgramError as error:
            # Many charts refuse an upgrade unless they can look their old passwords up in the cluster.
            if not str(error).startswith(_REFUSES_VALUES):
                raise
    return run("template", *flags, *subject)
