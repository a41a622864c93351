"""What every witness can be asked."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.stack import Member, StackSnapshot
from ..context import PlanContext
from ..merge import NO_FIELDS, Evidence, Fields, all_fields_but


class Witness(ABC):
    @abstractmethod
    def testify(self, context: PlanContext, old: Deployed, new: Resource) -> Sequence[Evidence]:
        """Whether the engine replaces this resource. Nothing, if the witness did not see it."""


class StackWitness(Witness):
    """A witness that has seen the whole stack, and so also knows what has left it."""

    sees_everything = True
    """A saved preview may leave out what is unchanged, or end early."""

    def __init__(self, context: PlanContext, stack: StackSnapshot) -> None:
        self.context, self.stack = context, stack

    def successor(self, urn: str) -> Member | None:
        return self.stack.members.get(urn) or self._by_alias.get(urn)

    @cached_property
    def _by_alias(self) -> dict[str, Member]:
        return {alias: member for member in self.stack.members.values() for alias in member.aliases}

    @abstractmethod
    def is_kept(self, old: Deployed) -> bool | None:
        """False if it is created anew, and None if the witness cannot tell."""

    @abstractmethod
    def has_left(self, old: Deployed) -> bool:
        """Whether the run deletes it, and creates nothing in its place."""

    def rendered(self, chart: str) -> bool | None:
        """Whether the preview rendered the chart with this URN, if the witness can tell."""
        return None

    def moved_to(self, old: Deployed) -> Member | None:
        """The resource that one which has left may have become, with no alias."""
        return None

    @abstractmethod
    def find_further_evidence(self) -> Sequence[Evidence]:
        """What only this kind of witness shows, or fails to show."""


def find_fields_known_in_a_preview(new: Resource) -> Fields:
    """A provider plans an unknown block as an update, whatever it will hold. One with unknown settings is not asked."""
    if new.provider and new.provider.inputs.pending_paths:
        return NO_FIELDS
    return all_fields_but(new.inputs.pending_paths)
