"""The witness that a `pulumi destroy` has: its command line, by which everything leaves the stack."""

from collections.abc import Sequence

from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.stack import StackSnapshot
from ..context import PlanContext
from ..merge import Evidence
from .witness import StackWitness


class DestroyWitness(StackWitness):
    """The witness of a `pulumi destroy`, by which every resource that the command does not skip leaves the stack."""

    def __init__(self, context: PlanContext) -> None:
        super().__init__(context, StackSnapshot(()))

    def testify(self, context: PlanContext, old: Deployed, new: Resource) -> Sequence[Evidence]:
        """Return no evidence, as a destroy replaces nothing."""
        return []

    def is_kept(self, old: Deployed) -> bool | None:
        """Return None, for "cannot tell": a destroy creates nothing anew, and `has_left` says what it deletes."""
        return None

    def has_left(self, old: Deployed) -> bool:
        """Say whether the destroy deletes the resource, which it does unless a flag such as --target skips it."""
        return not self.context.engine.skips(old.urn)

    def rendered(self, chart: str) -> bool | None:
        """Return True for every chart, so that a missing object counts as deleted and not as unrendered."""
        return True

    def find_further_evidence(self) -> Sequence[Evidence]:
        """Return no evidence, as the command line shows nothing but what is deleted."""
        return []
