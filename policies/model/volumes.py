"""What a loss means for the data of one StatefulSet or claim."""

from enum import Enum, auto
from typing import NamedTuple

from .prior import Deployed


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
    owner: Deployed
    fate: DataFate
    names: tuple[str, ...] = ()
    """Of its claims, or of its volume. Empty if they are secret."""

    @property
    def survive(self) -> bool:
        return self.fate not in (DataFate.CLAIMS_DELETED, DataFate.UNKNOWN)
