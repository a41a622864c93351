"""Works out each call's ChangeSet: from the prior state if there is one, and otherwise the fault that says why not."""

from collections.abc import Callable, Mapping
from functools import cached_property

from ..inputs.engine.receipts import leave_receipt, take_receipt
from ..inputs.state.reading import Source
from ..model.change_set import ChangeSet, Fault, FaultKind
from ..model.engine import Phase
from ..model.invocation import Invocation
from ..model.loss import Loss
from ..model.prior import PriorState
from ..model.receipt import Receipt
from ..model.resource import Resource
from ..model.settings import Settings, guarded_types, previews_again
from ..model.stack import StackSnapshot
from ..plan import faults
from ..plan.already_gone import is_gone, may_be_gone
from ..plan.evidence.charts import left_unrendered
from ..plan.evidence.destroy import Destroy
from ..plan.evidence.earlier_preview import settled_by
from ..plan.evidence.outputs import Outputs
from .previews import Previews
from .receipts import conditions_of, ends_in_an_update, has_a_receipt
from .tracker import SavedPreviewTracker, Tracker


class RunPlanner:
    """Each method waits for the prior state."""

    def __init__(self, source: Source, settings: Mapping[str, Settings], invocation: Invocation) -> None:
        self._source, self._settings, self._invocation = source, settings, invocation
        self._types = guarded_types(settings)
        self.stack_shows_cloud = self._types.are_configured(invocation.configured_packages) or bool(invocation.waivers)
        self._program: dict[str, Resource] = {}
        self._receipt: Receipt | None = None

    @cached_property
    def _tracker(self) -> Tracker:
        reading = self._source.read()
        if reading.plan:
            return SavedPreviewTracker(reading.plan, reading.engine, reading.program_folder)
        # A destroy is judged before its first step, as a preview would be.
        engine = reading.engine._replace(phase=Phase.PREVIEW) if reading.engine.destroys else reading.engine
        engine = engine._replace(is_previewed_again=previews_again(self._settings) and ends_in_an_update(reading))
        return Tracker(reading.prior or PriorState(), engine, reading.program_folder)

    @cached_property
    def _previews(self) -> Previews:
        return Previews(self._tracker, self._source.read(), self._types, self._invocation)

    def begin(self, urn: str) -> ChangeSet | None:
        """At the first call. It finds a destroy's losses, and takes the receipt of an earlier preview."""
        reading = self._source.read()
        if reading.prior is None or reading.plan:
            return None
        return self._completed(urn, lambda: self._destroyed(urn) if reading.engine.destroys else self._take_receipt())

    def unsaved_refresh(self, urn: str) -> ChangeSet | None:
        """None unless this is an update with no preview, whose stack has something to lose."""

        def ask() -> ChangeSet | None:
            context = self._tracker.context
            is_blind = context.engine.lacks_a_preview and context.graph.guarded
            return ChangeSet(faults=faults.unsaved_refresh(context, urn)) if is_blind else None

        return self._completed(urn, ask)

    def preview(self, urn: str) -> ChangeSet:
        """Runs the preview that the update skipped, which is then one of its witnesses."""
        return self._unless_it_crashes(urn, lambda: self._previews.first(urn)) or ChangeSet()

    def missing_preview(self, urn: str) -> ChangeSet | None:
        return self._completed(
            urn, lambda: ChangeSet(doubts=doubts) if (doubts := self._previews.missing(urn)) else None
        )

    def resource(self, resource: Resource, may_preview: bool) -> ChangeSet | None:
        """With `may_preview`, an update asks the engine again before it gives a doubt, or a loss that may be stale."""
        self._program[resource.urn] = resource
        if (reading := self._source.read()).prior is None:
            found = faults.resource_without_state(reading.engine, self._types, resource, self._shows_cloud)
            return self._unreadable(found) if found else None
        return (
            None
            if reading.engine.destroys
            else self._completed(resource.urn, lambda: self._planned(resource, may_preview))
        )

    def chart_rendered_since(self, resource: Resource) -> ChangeSet | None:
        """In an update: what a chart drops, if this resource shows that one can now be rendered."""
        return self._unless_it_crashes(resource.urn, lambda: self._previews.of_a_chart_rendered_since(resource))

    def finish(self, stack: StackSnapshot) -> ChangeSet | None:
        if (reading := self._source.read()).prior is None:
            return self._unreadable(faults.stack_without_state(self._types, stack, self._shows_cloud), stack.urn)
        if reading.engine.destroys and not reading.plan:
            return None
        changes = self._completed(stack.urn, lambda: self._finished(stack))
        return changes and changes._replace(stack_urn=stack.urn)

    def leave_receipt(self) -> None:
        """After a preview that has passed."""
        if self._receipt and (process := self._source.read().process):
            leave_receipt(process, self._invocation, self._receipt)

    def came_too_late(self, loss: Loss) -> bool:
        """Whether this update has deleted the resource already. If so, the end of the run reports it."""
        if self._invocation.preview or not may_be_gone(loss.cause):
            return False
        context = self._tracker.context
        if is_gone(context, loss, self._source.read_again()):
            context.progress.too_late.add(loss.cause)
        return loss.cause in context.progress.too_late

    def _destroyed(self, urn: str) -> ChangeSet:
        return self._tracker.finish(Destroy(self._tracker.context), {})._replace(stack_urn=urn)

    def _take_receipt(self) -> None:
        """A preview takes it too, so that one which fails leaves no earlier one standing."""
        process, context = self._source.read().process, self._tracker.context
        if process and has_a_receipt(process, context):
            receipt = take_receipt(process, self._invocation)
            if not self._invocation.preview:
                self._previews.accept(receipt, conditions_of(process, context, self._invocation, self._settings))

    def _planned(self, new: Resource, may_preview: bool) -> ChangeSet | None:
        if (old := (tracker := self._tracker).deployed_as(new)) is None:
            return None
        result = tracker.plan(old, new)
        # No step shows what is inside a Release.
        is_in_doubt = (
            result.changes and result.changes.doubts and not (result.lost_by or old.kind.family.installs_objects)
        )
        # The refresh may have found the new values deployed, which only a preview that knows them shows.
        is_stale = tracker.context.engine.refreshes and old in result.lost_by and bool(old.kind.table)
        is_in_doubt = is_in_doubt or (is_stale and tracker.is_only_predicted(old, new))
        if may_preview and is_in_doubt and (witness := self._previews.calling_it_safe(old, new)):
            result = tracker.plan(old, new, witness)
        return tracker.record(old, new, result)

    def _finished(self, stack: StackSnapshot) -> ChangeSet:
        tracker, reading = self._tracker, self._source.read()
        if isinstance(tracker, SavedPreviewTracker):
            return tracker.finish(tracker.steps, self._program)
        changes = tracker.finish(outputs := Outputs(tracker.context, stack), self._program)
        if not reading.is_trusted and (contradicted := faults.contradictions(outputs)):
            return changes._replace(faults=contradicted)
        if self._invocation.preview and reading.process and has_a_receipt(reading.process, tracker.context):
            self._receipt = Receipt(
                settled_by(outputs, changes.doubts),
                left_unrendered(changes._replace(after=self._program)),
                conditions_of(reading.process, tracker.context, self._invocation, self._settings),
                outputs.needs_the_steps,
            )
        return changes

    @property
    def _shows_cloud(self) -> bool:
        return self.stack_shows_cloud or self._source.read().mentions_cloud

    def _unreadable(self, urns: list[str], stack_urn: str | None = None) -> ChangeSet:
        reading = self._source.read()
        found = (Fault(urn, FaultKind.UNREADABLE, reading.error, is_of_a_file=self._source.is_a_file) for urn in urns)
        return ChangeSet(faults=tuple(found), engine=reading.engine, after=self._program, stack_urn=stack_urn)

    def _completed(self, urn: str, ask: Callable[[], ChangeSet | None]) -> ChangeSet | None:
        """The answer, with this run's engine, state and program."""
        changes = self._unless_it_crashes(urn, ask)
        if changes is None or any(fault.kind is FaultKind.CRASHED for fault in changes.faults):
            return changes
        context = self._tracker.context
        found = tuple(fault._replace(is_of_a_file=self._source.is_a_file) for fault in changes.faults)
        return changes._replace(faults=found, engine=context.engine, before=context.prior, after=self._program)

    def _unless_it_crashes(self, urn: str, ask: Callable[[], ChangeSet | None]) -> ChangeSet | None:
        """An exception could quote a secret, so only its type is kept."""
        try:
            return ask()
        except Exception as error:
            fault = Fault(urn, FaultKind.CRASHED, type(error).__name__)
            return ChangeSet(faults=(fault,), engine=self._source.read().engine)
