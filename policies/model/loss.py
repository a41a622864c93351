"""What a run does to the guarded resources, as data. It is the same whatever the rules' levels and approvals are."""

from enum import Enum, auto
from typing import NamedTuple

from .change import Change
from .path import Path
from .prior import Deployed, StateError
from .resource import Resource


class How(Enum):
    REPLACED = auto()
    DELETED_FIRST = auto()
    DELETED = auto()
    CREATED_ANEW = auto()


class Loss(NamedTuple):
    cause: Deployed
    how: How
    urn: str
    """The cause's URN in the program, or its last one."""
    victims: tuple[Deployed, ...] = ()
    """The guarded resources that go down with the cause."""
    changes: tuple[Change, ...] = ()
    declared: Resource | None = None
    approvable_by: tuple[str, ...] = ()
    """Where the cause is not itself guarded, approving all of these is enough."""
    leaves: tuple[str, ...] = ()
    """The clusters that the cause is moving off."""

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(change.public_path for change in self.changes)


class Unchecked(NamedTuple):
    """A resource, or the stack, that could not be compared with the prior state."""

    urn: str
    error: StateError


class Plan(NamedTuple):
    """What one call of the engine adds to what is known."""

    losses: tuple[Loss, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    taken: tuple[tuple[str, str], ...] = ()
    """(prior URN, the prior URN whose replacement takes it down)"""
    preview: bool = False
    stack_urn: str = ""
