"""Renders the charts that the plan asks for."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from ..inputs.chart_source import local_chart
from ..model.chart import Manifest, Rendered, RenderError, RenderRequest
from ..model.loss import DoubtCause
from ..plan.situation import Outcome, Situation

MaybeOutcome = TypeVar("MaybeOutcome", Outcome, Outcome | None)


def with_renders(situation: Situation, ask: Callable[[], MaybeOutcome], program: Path | None) -> MaybeOutcome:
    """Asks the plan until it needs no more. `program` is the program's folder, if it is known."""
    while (outcome := ask()) and outcome.to_render:
        for request in outcome.to_render:
            situation.progress.rendered[request.release] = _rendered(request, program)
    return outcome


def _rendered(request: RenderRequest, program: Path | None) -> Rendered:
    from ..inputs.helm import render  # Only a changed Release pays for the YAML parser.

    manifests: list[Manifest] = []
    try:
        if _is_changed_on_disk(request, program):
            return Rendered(obstacle=DoubtCause.LOCAL_CHART_CHANGED)
        sides = filter(None, (request.before, request.after))
        with ThreadPoolExecutor() as threads:
            for manifest in threads.map(lambda side: render(side, program, request.kinds), sides):
                manifests.append(manifest)
    except RenderError as error:  # The deployed side alone still shows what Helm keeps.
        return Rendered(manifests[0] if manifests else {}, {}, DoubtCause.RENDER_FAILED, str(error))
    return Rendered(manifests[0], manifests[-1])


def _is_changed_on_disk(request: RenderRequest, program: Path | None) -> bool:
    before, after = request.before, request.after
    path = local_chart(after, program) if after and request.is_resolved and before.version != after.version else None
    return path is not None and path == local_chart(before, program)
