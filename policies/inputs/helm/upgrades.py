"""Renders a Release's chart as it is deployed and, for an upgrade, as it will be."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...facts.kinds import CLAIM
from ...model.chart import (
    ChartInputs,
    Manifest,
    NoChartError,
    OldChart,
    Rendered,
    RenderError,
    RenderRequest,
    ValuesRefusedError,
)
from ...model.doubt import DoubtCause
from ...model.release import RESOURCE_POLICY, Address
from .chart_source import local_chart
from .demands import Demands
from .template import Render, render, text_of

_LOOKS_UP_CLAIMS = r'lookup\s+"v1"\s+"PersistentVolumeClaim"'
_ASKS_THE_CLUSTER = r"\{\{[^}]*(\blookup\s|\.Capabilities\b)"
_SPEAKS_OF_KEEPING = re.compile(r"keep|retain|resource-?policy", re.IGNORECASE).search


def render_request(request: RenderRequest, program: Path | None) -> Rendered:
    """Render what the request asks for. `program` is the program's folder, if it is known."""
    if request.after and not request.objects and not _has_hooks_with_data(request.after, program):
        return Rendered(is_of_an_upgrade=True)
    return _render_sides(request, program)._replace(is_of_an_upgrade=request.after is not None)


def _has_hooks_with_data(chart: ChartInputs, program: Path | None) -> bool:
    """Look for the only thing that a Release with no guarded object can lose."""
    with suppress(RenderError):
        return bool(render(chart, program, ()).hooks)
    return False


def _render_sides(request: RenderRequest, program: Path | None) -> Rendered:
    deployed, upgraded, kinds = request.before, request.after, frozenset(where.kind for where in request.objects)
    old_chart = _old_chart(request, program)
    before, *rest = _render_alike([side for side in (deployed, upgraded) if side], program, kinds)
    if upgraded and isinstance(before, NoChartError) and not isinstance(rest[0], RenderError):
        old_chart, deployed = OldChart.MISSING, upgraded._replace(values=deployed.values, revision=deployed.revision)
        before, *rest = _render_alike([deployed, upgraded], program, kinds)
    was, old_hooks = ({}, {}) if isinstance(before, RenderError) else (before.manifest, before.hooks)
    kept = {} if request.is_for_workloads else _kept(was, deployed, old_chart, program, kinds)
    if old_chart.is_gone and RESOURCE_POLICY in str(deployed.values):  # It may have put that on any of its objects.
        kept = dict.fromkeys(request.objects, False) | kept
    rendered = Rendered(was, old_chart=old_chart, kept=kept)  # The deployed side alone still shows what Helm keeps.
    if upgraded is None:
        return rendered
    if isinstance(after := rest[0], RenderError):
        return rendered._replace(obstacle=_why(after, upgraded), error=str(after))
    if isinstance(before, RenderError) and not old_chart.is_gone:
        return Rendered(obstacle=_why(before, deployed), error=f"{before}. That is the old chart, which is deployed")
    is_claim_forced = request.is_forced and CLAIM.noun in kinds
    is_unexplained = bool(request.objects - was.keys() - after.manifest.keys()) and not old_chart.is_gone
    return rendered._replace(
        after=after.manifest,
        hooks_before=old_hooks,
        hooks_after=after.hooks,
        left_out_if_found=after.left_out_if_found,
        looks_up_claims=is_claim_forced and _may_say(_LOOKS_UP_CLAIMS, upgraded, program),
        asks_the_cluster=is_unexplained and _may_say(_ASKS_THE_CLUSTER, upgraded, program),
    )


def _kept(
    manifest: Manifest, deployed: ChartInputs, old_chart: OldChart, program: Path | None, kinds: frozenset[str]
) -> dict[Address, bool]:
    """In a folder, only an annotation that the deployed values bring about is sure to have been deployed."""
    annotated = _annotated(manifest)
    if old_chart is OldChart.PACKAGED or not annotated:
        return dict.fromkeys(annotated, True)
    unasked = annotated
    if (values := _without_keeping(deployed.values)) != deployed.values:
        with suppress(RenderError):
            unasked = _annotated(render(deployed._replace(values=values), program, kinds).manifest)
    return {where: where not in unasked for where in annotated}


def _annotated(manifest: Manifest) -> set[Address]:
    return {where for where, one in manifest.items() if one["metadata"]["annotations"][RESOURCE_POLICY].text == "keep"}


def _without_keeping(node: Any) -> Any:
    if isinstance(node, list):
        return list(map(_without_keeping, node))
    if not isinstance(node, dict):
        return node
    entries = ((key, item) for key, item in node.items() if not _SPEAKS_OF_KEEPING(key) and item != "keep")
    return {key: _without_keeping(item) for key, item in entries}


def _may_say(pattern: str, side: ChartInputs, program: Path | None) -> bool:
    """In its chart or its values."""
    with suppress(RenderError):
        return re.search(pattern, f"{text_of(side, program)}\n{side.values}") is not None
    return True


def _render_alike(sides: list[ChartInputs], program: Path | None, kinds: frozenset[str]) -> list[Render | RenderError]:
    """What one side insists on is given to both, so that they differ by the edit alone."""

    def attempt(side: ChartInputs, met: Demands | None = None) -> Render | RenderError:
        try:
            return render(side, program, kinds, met)
        except RenderError as error:
            return error

    with ThreadPoolExecutor() as threads:
        results = list(threads.map(attempt, sides))
    met = frozenset(demand for result in results if isinstance(result, Render) for demand in result.demands)
    for index, result in enumerate(results):
        if isinstance(result, Render) and result.demands != met:
            results[index] = attempt(sides[index], met)
    return results


def _why(error: RenderError, side: ChartInputs) -> DoubtCause:
    may_be_the_packs_doing = isinstance(error, ValuesRefusedError) and side.has_placeholders
    return DoubtCause.PLACEHOLDERS_REFUSED if may_be_the_packs_doing else DoubtCause.RENDER_FAILED


def _old_chart(request: RenderRequest, program: Path | None) -> OldChart:
    before, after = request.before, request.after
    with suppress(RenderError):  # The render says which side is missing.
        if (path := local_chart(before, program)) is not None:
            is_new_version = after and request.is_resolved and before.version != after.version
            if is_new_version and after and path == local_chart(after, program):
                return OldChart.OVERWRITTEN
            return OldChart.FOLDER if path.is_dir() else OldChart.PACKAGED
    return OldChart.PACKAGED
