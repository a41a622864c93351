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
    """A source of evidence about what a run does to a resource."""

    @abstractmethod
    def testify(self, context: PlanContext, old: Deployed, new: Resource) -> Sequence[Evidence]:
        """Return the evidence of whether the engine replaces `old` with `new`. Empty if the witness did not see it."""


class StackWitness(Witness):
    """A witness that has seen the whole stack, and so also knows what has left it."""

    sees_everything = True
    """Whether the witness saw every resource. A saved preview may leave out what is unchanged, or end early."""

    def __init__(self, context: PlanContext, stack: StackSnapshot) -> None:
        self.context, self.stack = context, stack

    def successor(self, urn: str) -> Member | None:
        """Return the resource that has this URN after the run, as its own or as an alias, or None if none has."""
        return self.stack.members.get(urn) or self._by_alias.get(urn)

    @cached_property
    def _by_alias(self) -> dict[str, Member]:
        """The stack's resources after the run, by each of their aliases."""
        return {alias: member for member in self.stack.members.values() for alias in member.aliases}

    @abstractmethod
    def is_kept(self, old: Deployed) -> bool | None:
        """Say whether the run keeps the resource: False if it is created anew, and None if the witness cannot tell."""

    @abstractmethod
    def has_left(self, old: Deployed) -> bool:
        """Say whether the run deletes the resource, and creates nothing in its place."""

    def rendered(self, chart: str) -> bool | None:
        """Say whether the preview rendered the chart with this URN. None, the default, if the witness cannot tell."""
        return None

    def moved_to(self, old: Deployed) -> Member | None:
        """Return the resource that a missing one may have become with no alias. None, the default, if there is none."""
        return None

    @abstractmethod
    def find_further_evidence(self) -> Sequence[Evidence]:
        """Return the losses and doubts that arise from what only this kind of witness shows, or fails to show."""


def find_fields_known_in_a_preview(new: Resource) -> Fields:
    """Return the fields for which a preview's plan of this resource can be trusted: all but those that are unknown.

    A provider plans an unknown block as an update, whatever it will hold. A provider with unknown settings is not asked
    at all, so then no field is returned.
    """
    if new.provider and new.provider.inputs.pending_paths:
        return NO_FIELDS
    return all_fields_but(new.inputs.pending_paths)
