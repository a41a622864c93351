"""Feeds the plan: gets the prior state, and remembers what earlier calls found."""

from collections.abc import Mapping

from ..inputs.source import StateSource
from ..model.loss import Plan
from ..model.prior import StateError
from ..model.resource import Resource
from ..model.stack import StackSnapshot
from ..plan.resource_pass import plan_resource, resource_without_state
from ..plan.situation import Situation
from ..plan.stack_pass import plan_stack, stack_without_state
from .invocation import Invocation


class Planner:
    def __init__(
        self, location: str, invocation: Invocation, declared: Mapping[str, Resource], lost_by: dict[str, str]
    ) -> None:
        self.source = StateSource(location, invocation.organization, invocation.project, invocation.stack)
        self._invocation, self._declared, self._lost_by = invocation, declared, lost_by

    def resource(self, resource: Resource) -> Plan:
        try:
            plan = plan_resource(self._situation(), resource)
        except StateError as error:
            return resource_without_state(resource, error)
        self._lost_by.update(plan.taken)
        return plan

    def stack(self, snapshot: StackSnapshot) -> Plan:
        try:
            return plan_stack(self._situation(), snapshot)
        except StateError as error:
            return stack_without_state(snapshot, error)

    def _situation(self) -> Situation:
        invocation = self._invocation
        return Situation(
            self.source.read(), self._declared, self._lost_by, invocation.preview, invocation.recent_engine
        )
