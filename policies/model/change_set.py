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
    """New inputs for a resource that the run is not known to replace."""

    old: Deployed
    new: Resource
    changes: tuple[Change, ...]


class FaultKind(Enum):
    UNREADABLE = auto()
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
    kind: FaultKind
    detail: str = ""
    is_of_data: bool = False
    """It puts nothing at risk but data stores."""
    is_of_a_file: bool = False
    """`priorState` names one."""

    @property
    def settled_by(self) -> SettledBy:
        """The engine's steps show the state that the run works from."""
        return SettledBy.PREVIEW if self.kind in (FaultKind.UNREADABLE, FaultKind.REFRESHED) else SettledBy.NOTHING


class ChangeSet(NamedTuple):
    """What one call of the engine shows. Every guarded resource that it does not name is safe, so far."""

    losses: tuple[Loss, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    edits: tuple[Edit, ...] = ()
    """Of the guarded resources, and of those that can take one with them. `before` and `after` have the others."""
    refusals: tuple[Refusal, ...] = ()
    recreations: tuple[Recreation, ...] = ()
    strandings: tuple[Stranding | ZoneGivenUp | UnseenTenants, ...] = ()
    """Only at the end of the run."""
    fates: Mapping[Deployed, Answer] = MappingProxyType({})
    """Only at the end of the run: the answer for each guarded resource, and for whatever holds one."""
    faults: tuple[Fault, ...] = ()
    failed_rules: tuple[tuple[str, str], ...] = ()
    """Each rule whose part of the plan could not be worked out, with the type of the exception."""
    engine: Engine = Engine()
    before: PriorState = PriorState()
    after: Mapping[str, Resource] = MappingProxyType({})
    """The program so far, by URN."""
    stack_urn: str | None = None
    """Set at the end of the run, when `after` is whole."""
    is_of_an_own_preview: bool = False
    """It comes from a preview that the pack ran for this update, which then does not report the same again."""

    def following(self, earlier: "list[ChangeSet]") -> "ChangeSet":
        """This one, with what these found in front."""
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
