"""What happens to one resource: predicted from its inputs, observed in its outputs, or read in the engine's steps."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ...facts.traits import Erasure
from ...model.change import Change
from ...model.chart import RenderRequest
from ...model.loss import Approvable, DoubtCause, LossKind, Refusal, Trigger
from ...model.path import Path
from ...model.prior import Deployed
from ...model.resource import Resource
from ..reach.effects import Effect


class Cause(NamedTuple):
    """The ledger works out what goes with it, and whether that is news. `Loss` and `Doubt` explain most fields."""

    old: Deployed
    urn: str
    how: LossKind | DoubtCause
    starts: tuple[Effect, ...]
    """Its direct effects. Those of a doubt are not certain."""
    changes: tuple[Change, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    declared: Resource | None = None
    follows_from: tuple[Approvable, ...] = ()
    was_predicted: bool = False
    is_import: bool = False
    fed_by: tuple[Approvable, ...] = ()
    has_hindsight: bool = False
    erasure: Erasure | None = None
    renames: Mapping[Deployed, Change | None] = MappingProxyType({})
    paths: tuple[Path, ...] = ()
    detail: str = ""
    outputs_can_settle: bool = False
    """A preview leaves its doubt to the stack pass."""
    is_overruled: bool = False
    """This run's preview knew better, and has had its say."""


class Causes(NamedTuple):
    """What a planner finds in one go."""

    causes: Sequence[Cause] = ()
    refusals: tuple[Refusal, ...] = ()
    to_render: tuple[RenderRequest, ...] = ()
    awaits_outputs: bool = False
