"""What helps a reader to understand a loss and to deal with it. None of it decides whether a run is blocked."""

from enum import Enum, auto
from typing import NamedTuple

from .approvable import Approvable
from .outage import Swap
from .prior import Deployed
from .rename import Rename
from .value import Value


class DataFate(Enum):
    CLAIMS_DELETED = auto()
    CLAIMS_FOUND = auto()
    """They stay, and the new StatefulSet finds them."""
    CLAIMS_ORPHANED = auto()
    """They stay, but the new StatefulSet looks for others."""
    CLAIMS_STAY = auto()
    """No successor is known."""
    MOUNTS_CLAIMS = auto()
    """It has none of its own."""
    NO_VOLUME = auto()
    VOLUME_RETAINED = auto()
    UNKNOWN = auto()


class Volumes(NamedTuple):
    """What a loss means for the data of one StatefulSet or claim."""

    owner: Deployed
    fate: DataFate
    names: tuple[str, ...] = ()
    """Of its claims, or of its volume. Empty if they are secret."""

    @property
    def survive(self) -> bool:
        return self.fate not in (DataFate.CLAIMS_DELETED, DataFate.UNKNOWN)


class StatefulSetEdit(NamedTuple):
    """An edit that needs a new StatefulSet, which can take over the old one's pods and claims."""

    name: Value
    namespace: Value
    fields: frozenset[str]
    """Those of its spec that change."""
    growth: tuple[tuple[Value, tuple[str, ...]], ...]
    """For each claim template that grows: its new size, and its claims."""
    pods: tuple[str, ...] = ()
    """In the order of their ordinals. Empty if they are secret."""
    adds_a_template: bool = False
    removes_a_template: bool = False


class Explanation(NamedTuple):
    """What a finding says about how a loss comes about, and about how much the pack could see."""

    is_import: bool = False
    """The cause is imported in this same run."""
    fed_by: tuple[Approvable, ...] = ()
    """The resources, with their edits, that the cause's new values come from."""
    lacks_the_old_chart: bool = False
    """The deployed chart is gone, so only the names of a Release's objects were compared."""
    takes_workloads: bool = False
    """A cluster or a Namespace goes with whatever other stacks have in it, and the pack has not looked at that."""


class Advice(NamedTuple):
    """What helps a reader to deal with a loss. The loss stands without any of it."""

    volumes: tuple[Volumes, ...] = ()
    set_edit: StatefulSetEdit | None = None
    swap: Swap | None = None
    """For a NodePool."""
    rename: Rename | None = None
    """The program has the deleted resource under another URN."""
    may_be_made_in_apply: bool = False
    """The run changes something else, whose unknown outputs would keep an `apply` from creating the resource."""
