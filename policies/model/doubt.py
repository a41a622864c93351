"""A doubt: a loss that the pack can neither confirm nor rule out."""

from enum import Enum, auto
from typing import NamedTuple

from .path import Path
from .prior import Deployed


class DoubtCause(Enum):
    """Why the pack cannot tell whether a resource is replaced."""

    ENCRYPTED = auto()
    UNKNOWN_VALUE = auto()
    PLANNED_ON_AN_UNKNOWN = auto()
    UNKNOWN_SWITCH = auto()
    MAY_ERASE = auto()
    KUBECONFIG_FILE = auto()
    UNLISTED_TYPE = auto()
    UNLISTED_FIELD = auto()
    UNCERTAIN_CHAIN = auto()
    HIDDEN_TRIGGER = auto()
    NO_UID = auto()
    UNRENDERED = auto()
    STILL_UNRENDERED = auto()
    MOVED = auto()
    UNCHANGED_NOT_SHOWN = auto()
    # Why the pack does not know what is in a Namespace or a definition.
    NO_KUBECTL = auto()
    NO_KUBECONFIG = auto()
    NO_ROUTE = auto()
    NO_PERMISSION = auto()
    PROVIDER_GONE = auto()
    PROVIDER_AWAITED = auto()
    # Why an update has no preview.
    INLINE_PROGRAM = auto()
    STALE_PREVIEW = auto()
    OTHER_COMMAND = auto()
    READ_ONCE = auto()
    SECRETS_PROVIDER = auto()
    NO_PROCESS = auto()
    PREVIEW_FAILED = auto()
    PROGRAM_FAILED = auto()
    # The rest are of a Release's upgrade.
    RENDER_FAILED = auto()
    HIDDEN_INPUTS = auto()
    HIDDEN_VALUE = auto()
    PLACEHOLDERS_REFUSED = auto()
    HIDDEN_FIELD = auto()
    OLD_CHART_MISSING = auto()
    MAY_BE_KEPT = auto()
    REUSED_DEFAULTS = auto()
    REUSED_NULL = auto()
    NOT_REPRODUCED = auto()
    POST_RENDERED = auto()
    LOOKS_ITSELF_UP = auto()
    LEFT_TO_THE_CLUSTER = auto()
    FORCED_CLAIM = auto()


class SettledBy(Enum):
    """What would show whether a loss happens."""

    UPDATE = auto()
    """It has the values that this preview lacks, and checks them before anything is lost."""
    PREVIEW = auto()
    """The engine's steps would, and the pack has not asked for them."""
    NOTHING = auto()


_CAUSES_THAT_RISK_NO_LOSS = (
    DoubtCause.HIDDEN_FIELD,
    DoubtCause.OLD_CHART_MISSING,
    DoubtCause.LEFT_TO_THE_CLUSTER,
    DoubtCause.FORCED_CLAIM,
)


NO_PREVIEW: Path = ("previewFirst",)
"""The field of a doubt about a whole update."""


class Doubt(NamedTuple):
    cause: Deployed
    urn: str
    """The cause's URN in the program, or its last one."""
    why: DoubtCause
    paths: tuple[Path, ...] = ()
    at_risk: tuple[Deployed, ...] = ()
    detail: str = ""
    has_left: bool = False
    """The cause is no longer in the program."""
    settled_by: SettledBy = SettledBy.NOTHING

    @property
    def risks_a_loss(self) -> bool:
        """False where an upgrade may fail, but would lose nothing."""
        return self.why not in _CAUSES_THAT_RISK_NO_LOSS
