"""The witness that a `pulumi destroy` has: its command line, by which everything leaves the stack."""

from collections.abc import Sequence

from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.stack import StackSnapshot
from ..context import PlanContext
from ..merge import Evidence
from .witness import StackWitness


class DestroyWitness(StackWitness):
    def __init__(self, context: PlanContext) -> None:
        super().__init__(context, StackSnapshot(()))

    def testify(self, context: PlanContext, old: Deployed, new: Resource) -> Sequence[Evidence]:
        return []

    def is_kept(self, old: Deployed) -> bool | None:
        return None

    def has_left(self, old: Deployed) -> bool:
        return not self.context.engine.skips(old.urn)

    def rendered(self, chart: str) -> bool | None:
        return True

    def find_further_evidence(self) -> Sequence[Evidence]:
        return []
