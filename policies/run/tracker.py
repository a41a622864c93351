"""Feeds the plan: gets the prior state, and is the only place that remembers what earlier calls found."""

import threading
from collections.abc import Callable

from ..facts.kinds import RELEASE
from ..inputs.source import StateSource
from ..model.engine import Engine
from ..model.loss import Fault, Loss, Plan, StateFault
from ..model.resource import Resource
from ..model.stack import StackSnapshot
from ..plan.causes.observed import plan_stack
from ..plan.causes.outputs import Outputs
from ..plan.causes.predicted import plan_resource
from ..plan.reach.already_gone import is_gone, is_probably_gone
from ..plan.situation import ResourceOutcome, Situation, situation_at_start
from ..plan.without_state import resource_without_state, stack_without_state
from .releases import Releases


class Tracker:
    """One for each source of the prior state."""

    def __init__(self, source: StateSource) -> None:
        self._source = source
        self._situation: Situation | None = None
        self._has_planned = False
        self._lock = threading.RLock()

    @property
    def engine(self) -> Engine:
        return self._source.read().engine

    def is_deployed(self, resource: Resource) -> bool | None:
        """An export made without the engine's process may be another backend's, and lack it for that reason."""
        reading = self._source.read()
        if reading.prior and reading.prior.before(resource):
            return True
        return False if reading.prior and (reading.is_trusted or self._source.is_a_file) else None

    def resource(self, resource: Resource, stack_shows_cloud: bool, blocks: Callable[[Plan], bool]) -> Plan:
        """`blocks` says whether a plan's findings would stop the run."""
        with self._lock:
            if (situation := self._started()) is None:
                reading, types = self._source.read(), self._source.types
                return resource_without_state(reading.engine, types, resource, reading.error, stack_shows_cloud)
            plan, engine = Plan(situation.engine), situation.engine
            if step := self._step(situation, resource):
                plan = step.plan
                if not engine.preview and plan.losses and blocks(plan) and self._is_too_late(situation, plan.losses[0]):
                    situation.progress.too_late += plan.losses
                    plan = plan._replace(losses=())
                situation.progress.record(step)
            if not self._has_planned and engine.refreshes and engine.skips_preview and situation.graph.guarded:
                plan = plan._replace(faults=(StateFault(resource.urn, Fault.REFRESHED),))
            self._has_planned = True
            return plan

    def stack(self, snapshot: StackSnapshot) -> Plan:
        with self._lock:
            situation, reading = self._started(), self._source.read()
            if situation is None:
                return stack_without_state(reading.engine, self._source.types, snapshot, reading.error)
            outputs, progress = Outputs(situation, snapshot), situation.progress
            confirmed: list[Plan] = []
            for old in progress.awaiting_outputs:
                if not outputs.is_kept(old) and (step := self._step(situation, progress.declared[old], True)):
                    progress.record(step)
                    confirmed.append(step.plan)
            self._releases.prepare_stack_pass(outputs)
            return plan_stack(situation, snapshot, outputs, reading.is_trusted).after(confirmed)

    def _step(self, situation: Situation, resource: Resource, is_confirmed: bool = False) -> ResourceOutcome | None:
        if resource.kind is RELEASE:
            return self._releases.plan(resource, is_confirmed)
        return plan_resource(situation, resource, is_confirmed)

    def _started(self) -> Situation | None:
        if self._situation is None and (reading := self._source.read()).prior is not None:
            self._situation = situation_at_start(reading.prior, reading.engine)
            self._releases = Releases(self._situation, reading.program_folder)
        return self._situation

    def _is_too_late(self, situation: Situation, loss: Loss) -> bool:
        """A chain that the plan could not follow may have deleted it. To block now would only stop its re-creation."""
        if not (any(loss.cause.uses.values()) or loss.cause.replace_with or loss.cause.deleted_with):
            return False
        now = self._source.read_again()
        return is_probably_gone(situation, loss) if now is None else is_gone(now, situation.engine, loss)
