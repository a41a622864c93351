"""Renders a chart with the user's own `helm`. It is given no cluster, no post-renderer and no secret value."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...model.chart import ChartInputs, Manifest, NoChartError, RenderError, ValuesRefusedError
from ...model.release import Address
from ..program import ProgramError, inherited_environment, running
from ..scratch import Scratch, scratch_folder
from .chart_source import ChartSource, chart_source
from .chart_text import chart_text
from .demands import Demands, least_that_renders, meeting, stand_ins
from .manifest import read_manifest
from .rewritten import with_lookups, with_revision

TIMEOUT_SECONDS = 60
MAX_MANIFEST_BYTES = 32 * 1024 * 1024

_REFUSES_VALUES = "the chart does not render with these values"
_SCHEMA_REFUSES = "the chart's schema does not accept these values"
_NOT_FOUND = "the chart was not found"
_ERRORS: dict[str, type[RenderError]] = {
    _REFUSES_VALUES: ValuesRefusedError,
    _SCHEMA_REFUSES: ValuesRefusedError,
    _NOT_FOUND: NoChartError,
}
_CAUSES = {
    r"execution error|template:|parse error|error converting YAML": _REFUSES_VALUES,
    r"meet the specifications": _SCHEMA_REFUSES,
    r"\b40[13]\b|unauthorized|denied|credential": "the chart's repository refused access",
    r"x509|certificate|tls:": "the certificate of the chart's repository was not accepted",
    r"no such host|connection re|dial tcp|timeout|\b50[0-4]\b": "the chart's repository could not be reached",
    r"missing in charts/": "the chart's dependencies have not been fetched",
    r"kubeVersion": "the chart does not support the Kubernetes version that this `helm` assumes",
    r"release name": "Helm does not accept the Release's name",
    r"not found|no cached repo|no chart|could not find|non-absolute URL|not a valid chart": _NOT_FOUND,
}


class Render(NamedTuple):
    manifest: Manifest
    hooks: Manifest
    demands: Demands
    """What the chart would not render without."""
    left_out_if_found: frozenset[Address] = frozenset()
    """The objects that an upgrade no longer renders once `lookup` finds them."""


def render(inputs: ChartInputs, program: Path | None, kinds: Collection[str], met: Demands | None = None) -> Render:
    """The objects of these kinds. `program` is the program's folder, if it is known.

    Unless `met` says which demands to meet, they are as few as the chart allows.
    """
    with _helm(inputs, program) as helm:
        if inputs.revision > 1:
            helm.set_revision(inputs.revision)
        text, met = _on_its_own_terms(helm, inputs) if met is None else (helm.template(meeting(met, inputs)), met)
        manifest, hooks = read_manifest(text, inputs.namespace, kinds, stand_ins(met))
        found = {where: one for where, one in manifest.items() if where in inputs.installed}
        with suppress(RenderError):  # The chart reads more of a live object than the pack can make up.
            if found and helm.let_lookup_find(found, inputs):
                again, _ = read_manifest(helm.template(meeting(met, inputs)), inputs.namespace, kinds, stand_ins(met))
                return Render(manifest, hooks, met, frozenset(found.keys() - again.keys()))
    return Render(manifest, hooks, met)


def text_of(inputs: ChartInputs, program: Path | None) -> str:
    with _helm(inputs, program) as helm:
        return chart_text(helm.fetch())


def _on_its_own_terms(helm: "_Helm", inputs: ChartInputs) -> tuple[str, Demands]:
    def renders(demands: Demands) -> bool:
        with suppress(ValuesRefusedError):
            helm.template(meeting(demands, inputs))
            return True
        return False

    try:
        return helm.template(inputs), frozenset()
    except ValuesRefusedError:
        if (least := least_that_renders(inputs, chart_text(helm.fetch()), renders)) is None:
            raise
    return helm.template(meeting(least, inputs)), least


@contextmanager
def _helm(inputs: ChartInputs, program: Path | None) -> Iterator["_Helm"]:
    try:
        # An empty folder to run in, as Helm would take a folder of the chart's name for the chart.
        with scratch_folder() as scratch:
            yield _Helm(inputs, program, scratch)
    except (OSError, ValueError) as error:
        raise RenderError(f"`helm` could not be run on these inputs ({type(error).__name__})") from None


class _Helm:
    """Runs `helm` on one chart."""

    def __init__(self, inputs: ChartInputs, program: Path | None, scratch: Scratch) -> None:
        if (helm := shutil.which("helm")) is None:
            raise RenderError("there is no `helm` on PATH")
        self._executable, self._scratch = str(Path(helm).absolute()), scratch
        self._source = chart_source(inputs, program, scratch)
        inherited = {name: text for name, text in inherited_environment().items() if not name.startswith("HELM_KUBE")}
        self._environment = inherited | self._source.environment | {"KUBECONFIG": os.devnull}
        if self._source.needs_index and "Unable to get an update" in self._run("repo", "update"):
            self._run("repo", "update", "--fail-on-repo-update-fail")  # Helm 3 exits with 0 otherwise. 4 has no flag.

    def template(self, inputs: ChartInputs) -> str:
        self._scratch.write("values.json", inputs.values)
        flags = [f"--namespace={inputs.namespace}", *self._source.flags]
        flags += ("--values=values.json", *(f"--api-versions={api}" for api in inputs.apis))
        subject = ("--", inputs.name, self._source.reference)
        if inputs.is_upgrade:
            # Many charts refuse an upgrade unless they can look their old passwords up in the cluster.
            with suppress(ValuesRefusedError):
                return self._run("template", "--is-upgrade", *flags, *subject)
        return self._run("template", *flags, *subject)

    def fetch(self) -> Path:
        """The chart on disk. Later renders use that copy."""
        if not Path(self._source.reference).is_absolute():
            self._run("pull", *self._source.flags, "--", self._source.reference)
            if (archive := next(self._scratch.folder.glob("*.tgz"), None)) is None:
                raise RenderError("`helm pull` left no archive")
            self._source = ChartSource(str(archive), [], {})
        return Path(self._source.reference)

    def set_revision(self, revision: int) -> None:
        """Have later renders use this revision. `helm template` has no flag for it, so the chart is copied."""
        chart = with_revision(self.fetch(), revision, self._scratch.folder)
        self._source = self._source._replace(reference=str(chart))

    def let_lookup_find(self, objects: Manifest, inputs: ChartInputs) -> bool:
        """Have later renders find these objects with `lookup`. Return whether the chart looks for any."""
        if chart := with_lookups(self.fetch(), inputs, objects, self._scratch.folder):
            self._source = self._source._replace(reference=str(chart))
        return chart is not None

    def _run(self, *arguments: str) -> str:
        command, folder, is_update = [self._executable, *arguments], self._scratch.folder, arguments[0] == "repo"
        try:
            with running(
                command, folder, self._environment, TIMEOUT_SECONDS, _CAUSES, is_update, max_bytes=MAX_MANIFEST_BYTES
            ) as output:
                return output.read().decode(errors="replace")
        except ProgramError as error:
            sort = next((sort for cause, sort in _ERRORS.items() if str(error).startswith(cause)), RenderError)
            raise sort(f"`helm` failed: {error}") from None
