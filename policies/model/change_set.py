"""What a run does to the stack, as data. It is the same whatever the rules' levels and approvals are."""

from collections.abc import Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

from .change import Change
from .cluster import UnseenTenants
from .doubt import Doubt, SettledBy
from .engine import Engine
from .loss import Loss, Refusal
from .outage import Recreation, Stranding, ZoneGivenUp
from .prior import Deployed, PriorState
from .resource import Resource


class Answer(Enum):
    """What a run does to one resource."""

    SAFE = auto()
    LOST = auto()
    UNKNOWN = auto()


class Edit(NamedTuple):
    """A deployed resource, its new declaration and their differences, where the run is not known to replace it."""

    old: Deployed
    new: Resource
    changes: tuple[Change, ...]


class FaultKind(Enum):
    """The kinds of failure that keep the guards from checking a run."""

    UNREADABLE = auto()
    """The prior state could not be read."""
    CONTRADICTED = auto()
    """The run shows a deployed resource that the state lacks."""
    REFRESHED = auto()
    """The update works from a state that it has not saved, and no preview went before it."""
    OTHER_CLUSTER = auto()
    """The Namespace or the definition that the run would delete is not the one that the state records."""
    CRASHED = auto()
    """The plan raised an exception."""


class Fault(NamedTuple):
    """Why the guards cannot check the run."""

    urn: str
    """The resource on which the fault is reported."""
    kind: FaultKind
    detail: str = ""
    """What the message quotes, such as the error from reading the state, or the type of an exception."""
    is_of_data: bool = False
    """The fault puts nothing at risk but data stores."""
    is_of_a_file: bool = False
    """The prior state comes from a file that `priorState` names, and not from the pack's own export."""

    @property
    def settled_by(self) -> SettledBy:
        """What would make up for the fault: a preview for an unreadable or refreshed state, otherwise nothing.

        A preview helps because the engine's steps show the state that the run works from.
        """
        return SettledBy.PREVIEW if self.kind in (FaultKind.UNREADABLE, FaultKind.REFRESHED) else SettledBy.NOTHING


class ChangeSet(NamedTuple):
    """The losses, doubts, outages and faults that one call of the engine shows, with the stack before and after.

    Every guarded resource that it does not name is safe, so far.
    """

    losses: tuple[Loss, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    edits: tuple[Edit, ...] = ()
    """The edits of guarded resources, and of resources that can take one with them. `before` and `after` have the rest.
    """
    refusals: tuple[Refusal, ...] = ()
    """The changes to Releases' objects that the API server will refuse."""
    recreations: tuple[Recreation, ...] = ()
    """The edits in place that recreate nodes."""
    strandings: tuple[Stranding | ZoneGivenUp | UnseenTenants, ...] = ()
    """The workloads and volumes that are, or may be, left with no pool. Set only at the end of the run."""
    fates: Mapping[Deployed, Answer] = MappingProxyType({})
    """Only at the end of the run: the answer for each guarded resource, and for whatever holds one."""
    faults: tuple[Fault, ...] = ()
    failed_rules: tuple[tuple[str, str], ...] = ()
    """Each rule whose part of the plan could not be worked out, with the type of the exception."""
    engine: Engine = Engine()
    before: PriorState = PriorState()
    """The prior state."""
    after: Mapping[str, Resource] = MappingProxyType({})
    """The program so far, by URN."""
    stack_urn: str | None = None
    """The URN of the stack itself. None until the end of the run, when `after` is whole."""
    is_of_an_own_preview: bool = False
    """This comes from a preview that the pack ran for the update, which then does not report the same again."""

    def following(self, earlier: "list[ChangeSet]") -> "ChangeSet":
        """Return a copy of this ChangeSet with what the earlier ones found put in front of its own results.

        Losses, doubts, edits, refusals, recreations, strandings, faults and failed rules are joined. Every other field,
        including `fates`, is this ChangeSet's own.
        """
        parts = [*earlier, self]
        return self._replace(
            losses=tuple(loss for part in parts for loss in part.losses),
            doubts=tuple(doubt for part in parts for doubt in part.doubts),
            edits=tuple(edit for part in parts for edit in part.edits),
            refusals=tuple(refusal for part in parts for refusal in part.refusals),
            recreations=tuple(one for part in parts for one in part.recreations),
            strandings=tuple(one for part in parts for one in part.strandings),
            failed_rules=tuple(one for part in parts for one in part.failed_rules),
            faults=tuple(fault for part in parts for fault in part.faults),
        )
