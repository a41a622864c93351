"""The previews behind an update: its own, by the receipt that that left, or those that the pack runs for it."""

from collections.abc import Mapping

from ..facts.kinds import WARN_IF_UNRENDERED
from ..inputs.state.reading import StateReadResult
from ..model.change_set import ChangeSet
from ..model.engine import Engine, Phase
from ..model.guarded_types import GuardedTypes
from ..model.invocation import Invocation
from ..model.loss import NO_PREVIEW, OF_A_FAILURE, Doubt, DoubtCause, LossKind
from ..model.prior import Deployed
from ..model.receipt import Receipt, Unrendered
from ..model.resource import Resource
from ..plan.evidence.charts import is_rendered, left_unrendered
from ..plan.evidence.earlier_preview import EarlierPreview
from ..plan.evidence.witness import Witness
from ..plan.merge import ALL_FIELDS, Answer
from .tracker import SavedPreviewTracker, Tracker


class Previews:
    def __init__(self, update: Tracker, reading: StateReadResult, types: GuardedTypes, invocation: Invocation) -> None:
        self._update, self._reading, self._types, self._invocation = update, reading, types, invocation
        self._unrendered = Unrendered()
        self._latest: Witness | None = None
        self._failure: tuple[DoubtCause, str] | None = None
        """Why no preview can be had. The pack does not try twice."""

    def accept(self, receipt: Receipt | None, conditions: Mapping[str, str]) -> None:
        """The receipt of the update's own preview, if it left one. Only an inline program has conditions."""
        changed = [name for name in conditions if receipt and receipt.conditions.get(name) != conditions[name]]
        if changed:
            self._failure = DoubtCause.STALE_PREVIEW, f"this update has {' and '.join(changed)}"
        elif conditions and receipt is None:  # Nothing has shown that its process can run it twice.
            self._failure = DoubtCause.INLINE_PROGRAM, ""
        if receipt is None or changed or receipt.needs_the_steps:
            self._update.enter(Phase.UPDATE_WITHOUT_PREVIEW)
        else:
            self._stand_on(EarlierPreview(receipt.settled), receipt.unrendered)

    def first(self, urn: str) -> ChangeSet:
        """Runs the preview that the update skipped. One that fails still shows the losses that it got as far as."""
        changes = self._run(is_midway=False)
        if self._failure or self._latest is None:
            self._update.enter(Phase.UPDATE_THAT_CANNOT_BE_PREVIEWED)
        else:
            self._stand_on(self._latest, left_unrendered(changes))
        return _less_what_secrets_hide(changes)._replace(stack_urn=urn)

    def missing(self, urn: str) -> tuple[Doubt, ...]:
        """After `first`: the doubt about the whole update, if it still has no preview."""
        if self._failure is None:
            return ()
        why, detail = self._failure
        guarded = tuple(old for old in self._update.context.prior.entries if old.guarded)
        return (Doubt(guarded[0], urn, why, (NO_PREVIEW,), guarded, detail),)

    def calling_it_safe(self, old: Deployed, new: Resource) -> Witness | None:
        """For a resource in doubt: a preview that knew all its values, and does not replace it.

        The earlier steps have run, so a new preview knows what the first did not.
        """

        def answers() -> list[Answer]:
            evidence = self._latest.testify(self._update.context, old, new) if self._latest else ()
            return [one.answer for one in evidence if one.knew == ALL_FIELDS]

        if not answers():
            self._run(is_midway=True)
        return self._latest if answers() == [Answer.SAFE] else None

    def of_a_chart_rendered_since(self, resource: Resource) -> ChangeSet | None:
        """What such a chart drops, found by previewing again. Pulumi deletes only after the program's last resource."""
        if not self._shows_a_render(resource):
            return None
        waiting, changes = self._still_at_risk(), self._run(is_midway=True) if self._still_at_risk() else ChangeSet()
        if not self._failure:
            self._unrendered = left_unrendered(changes)
        doubts = [doubt for doubt in changes.doubts if doubt.has_left and is_rendered(doubt.cause.urn)]
        if self._shows_a_render(resource):
            self._unrendered = Unrendered()
            doubts += (
                Doubt(olds[0], chart, DoubtCause.STILL_UNRENDERED, at_risk=olds) for chart, olds in waiting.items()
            )
        # The rest of that preview is of a half-finished update, and the first has told of it.
        dropped = (loss for loss in changes.losses if loss.how is LossKind.DELETED and is_rendered(loss.cause.urn))
        engine = changes.engine._replace(phase=Phase.PREVIEW)
        return ChangeSet(tuple(dropped), tuple(doubts), engine=engine, stack_urn=resource.urn)

    def _shows_a_render(self, resource: Resource) -> bool:
        """A chart that its provider renders is registered once its values are known. Of any other, its objects are."""
        at_risk, shown = self._unrendered
        if resource.urn in at_risk:
            return resource.type in WARN_IF_UNRENDERED
        return bool(at_risk) and resource.urn not in shown and is_rendered(resource.urn)

    def _still_at_risk(self) -> dict[str, tuple[Deployed, ...]]:
        context = self._update.context
        undeclared = {old.urn: old for old in context.graph.guarded if old not in context.progress.declared}
        at_risk = self._unrendered.at_risk.items()
        by_chart = {chart: tuple(undeclared[urn] for urn in urns if urn in undeclared) for chart, urns in at_risk}
        return {chart: olds for chart, olds in by_chart.items() if olds}

    def _stand_on(self, preview: Witness, unrendered: Unrendered) -> None:
        self._update.enter(Phase.UPDATE_AFTER_PREVIEW)
        self._update.witnesses.append(preview)
        self._unrendered = unrendered

    def _run(self, is_midway: bool) -> ChangeSet:
        from ..inputs.preview.skipped import PreviewError, run_skipped_preview  # Few runs pay for reading a preview.
        from ..inputs.preview.steps import engine_plan, program_in

        if self._failure:
            return ChangeSet()
        try:
            preview = run_skipped_preview(self._reading, self._invocation, is_midway)
        except PreviewError as error:
            self._failure = error.why, error.detail
            return ChangeSet()
        plan = engine_plan(preview, program_in(preview), self._types, self._update.context.prior.entries)
        update = self._update.context.engine
        engine = Engine(Phase.PREVIEW, runtime=update.runtime, is_previewed_again=update.is_previewed_again)
        tracker = SavedPreviewTracker(plan, engine, self._reading.program_folder)
        if preview.is_incomplete:
            self._failure = DoubtCause.PREVIEW_FAILED, "it ended with an error"
        else:
            self._latest = tracker.steps
        return tracker.whole()


def _less_what_secrets_hide(preview: ChangeSet) -> ChangeSet:
    """A preview prints no secret. The update is about to show each one, in time to stop a Release's own step."""

    def is_hidden(doubt: Doubt) -> bool:
        release = preview.after.get(doubt.urn)
        has_secrets = release is not None and release.kind.family.installs_objects and release.inputs.holds_secret
        return has_secrets and (doubt.why in OF_A_FAILURE or preview.leaves_for_the_update(doubt))

    return preview._replace(doubts=tuple(doubt for doubt in preview.doubts if not is_hidden(doubt)))
