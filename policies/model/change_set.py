"""What a run does to the stack, as data. It is the same whatever the rules' levels and approvals are."""

from collections.abc import Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

from .change import Change
from .engine import Engine
from .loss import Doubt, DoubtCause, Loss, Refusal
from .outage import Recreation, Stranding, ZoneGivenUp
from .prior import Deployed, PriorState
from .resource import Resource

_OF_AN_UNKNOWN = (DoubtCause.UNKNOWN_VALUE, DoubtCause.UNKNOWN_SWITCH, DoubtCause.UNRENDERED)
_OF_A_HIDDEN_INPUT = (
    *(DoubtCause.ENCRYPTED, DoubtCause.MAY_ERASE, DoubtCause.UNLISTED_TYPE, DoubtCause.UNLISTED_FIELD),
    *(DoubtCause.HIDDEN_INPUTS, DoubtCause.HIDDEN_VALUE, DoubtCause.PLACEHOLDERS_REFUSED),
)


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


class ChangeSet(NamedTuple):
    """What one call of the engine shows. Every guarded resource that it does not name is safe, so far."""

    losses: tuple[Loss, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    edits: tuple[Edit, ...] = ()
    """Of the guarded resources, and of those that can take one with them. `before` and `after` have the others."""
    refusals: tuple[Refusal, ...] = ()
    recreations: tuple[Recreation, ...] = ()
    strandings: tuple[Stranding | ZoneGivenUp, ...] = ()
    """Only at the end of the run."""
    faults: tuple[Fault, ...] = ()
    failed_rules: tuple[tuple[str, str], ...] = ()
    """Each rule whose part of the plan could not be worked out, with the type of the exception."""
    engine: Engine = Engine()
    before: PriorState = PriorState()
    after: Mapping[str, Resource] = MappingProxyType({})
    """The program so far, by URN."""
    stack_urn: str | None = None
    """Set at the end of the run, when `after` is whole."""

    def leaves_for_the_update(self, doubt: Doubt) -> bool:
        """Whether the doubt comes of a value that this preview lacks. The update has it, and checks again in time."""
        urns = [doubt.urn] * (doubt.why in _OF_A_HIDDEN_INPUT)
        if doubt.why is DoubtCause.ENCRYPTED and doubt.cause.kind.family.is_provider:
            urns += (old.urn for old in doubt.at_risk)  # Only their ids show whether it has moved.
        lacks_an_input = any(
            new.unchecked or not new.inputs.fully_known for new in filter(None, map(self.after.get, urns))
        )
        return self.engine.preview and (doubt.why in _OF_AN_UNKNOWN or lacks_an_input)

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
