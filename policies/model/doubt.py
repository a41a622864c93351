"""A doubt: a loss, or a failed Helm upgrade, that the pack can neither confirm nor rule out."""

from enum import Enum, auto
from typing import NamedTuple

from .path import Path
from .prior import Deployed


class DoubtCause(Enum):
    """Why the pack cannot tell whether a run loses something, or whether a Helm upgrade fails.

    The loss may be a replacement, a deletion, or data that an edit destroys in place. Three places say what a cause
    means for a run, so check each when you add one:

    `_CAUSES_THAT_RISK_NO_LOSS`, below, decides whether the doubt can block at all. A cause that is listed there never
    makes a guard block. Any other can.

    plan/settlement.py says what would settle the doubt: the update, a preview, or nothing. From that,
    decision/levels.py works out whether a mandatory guard blocks it in this run.

    rules/guards/messages/doubt_causes.py has the message and the fix. Every cause needs an entry there.
    """

    ENCRYPTED = auto()
    """A deployed value is encrypted in the state, so an edit to it cannot be seen."""
    UNKNOWN_VALUE = auto()
    """A field that forces a replacement has a value that is not known yet."""
    PLANNED_ON_AN_UNKNOWN = auto()
    """A preview planned a replacement while a block was unknown, and no later one has shown that the resource stays."""
    UNKNOWN_SWITCH = auto()
    """Whether the edit is a replacement depends on a setting that is not known yet."""
    MAY_ERASE = auto()
    """An edit in place may destroy data."""
    KUBECONFIG_FILE = auto()
    """A provider may now point at another cluster, and its kubeconfig is a file that the pack does not read."""
    UNLISTED_TYPE = auto()
    """The pack does not know which fields replace the edited type."""
    UNLISTED_FIELD = auto()
    """The pack's tables do not say whether the edited field forces a replacement."""
    UNCERTAIN_CHAIN = auto()
    """A resource is deleted, and the pack cannot tell what goes with it."""
    HIDDEN_TRIGGER = auto()
    """A policy cannot see whether replacementTrigger or replaceUnready fires."""
    NO_UID = auto()
    """An edited object has no uid in the preview: it is replaced, or the credentials are read-only."""
    UNRENDERED = auto()
    """The preview could not render a chart, and so does not show which of its objects stay."""
    STILL_UNRENDERED = auto()
    """The values of an unrendered chart are known now, but the update could not preview it again."""
    MOVED = auto()
    """A resource has left the program, and a new URN has its id."""
    UNCHANGED_NOT_SHOWN = auto()
    """The preview leaves out unchanged resources, and so does not show what a deleted holder has in it."""
    # Why the pack does not know what is in a Namespace or a definition.
    NO_KUBECTL = auto()
    """There is no `kubectl` on PATH."""
    NO_KUBECONFIG = auto()
    """No usable kubeconfig has a context for the cluster."""
    NO_ROUTE = auto()
    """The cluster gave no usable answer."""
    NO_PERMISSION = auto()
    """The account is not signed in, or may not read the cluster."""
    PROVIDER_GONE = auto()
    """The holder's provider leaves, moves or registers too late in this run."""
    PROVIDER_AWAITED = auto()
    """The provider's settings are not known yet, so the cluster is read in the update."""
    # Why an update has no preview.
    INLINE_PROGRAM = auto()
    """The program is inline, and its process has not just run a preview that passed."""
    STALE_PREVIEW = auto()
    """The last preview of an inline program no longer counts."""
    OTHER_COMMAND = auto()
    """The command is one that the pack cannot preview, such as `pulumi watch`."""
    READ_ONCE = auto()
    """A flag names a pipe, which can be read only once."""
    SECRETS_PROVIDER = auto()
    """The pack's preview has no way to decrypt the stack's secrets."""
    NO_PROCESS = auto()
    """The pack cannot see the `pulumi` process that started it."""
    PREVIEW_FAILED = auto()
    """The pack's preview did not finish."""
    PROGRAM_FAILED = auto()
    """The program itself failed in the preview that the pack ran before the update."""
    # The rest are of a Release's upgrade.
    RENDER_FAILED = auto()
    """`helm template` is missing or failed."""
    HIDDEN_INPUTS = auto()
    """The chart, its version or the whole of its values is secret or unknown."""
    HIDDEN_VALUE = auto()
    """An object's name, or whether it is rendered, may depend on a secret or unknown value."""
    PLACEHOLDERS_REFUSED = auto()
    """The chart refuses the placeholders that stand for secret and unknown values."""
    HIDDEN_FIELD = auto()
    """An unchangeable field comes from a secret or unknown value."""
    OLD_CHART_MISSING = auto()
    """The deployed chart is gone, so unchangeable fields cannot be compared."""
    MAY_BE_KEPT = auto()
    """The upgrade drops an object, which may have been deployed with the annotation that keeps it."""
    REUSED_DEFAULTS = auto()
    """With reuseValues the new chart gets the old chart's defaults, which the pack cannot render."""
    REUSED_NULL = auto()
    """The last upgrade had reuseValues and a null, so Helm may hold a value that the state lacks."""
    NOT_REPRODUCED = auto()
    """The deployed inputs do not render the objects that the Release has."""
    POST_RENDERED = auto()
    """The objects pass through a post-renderer, which the pack never runs."""
    LOOKS_ITSELF_UP = auto()
    """The chart leaves an object out once `lookup` finds it, and Helm then deletes it."""
    LEFT_TO_THE_CLUSTER = auto()
    """The upgrade sets a claim's class or volume, which the cluster has already chosen."""
    FORCED_CLAIM = auto()
    """forceUpdate overwrites a claim, and may leave out what the cluster has filled in."""


class SettledBy(Enum):
    """What would show whether a loss happens."""

    UPDATE = auto()
    """The update has the values that this preview lacks, and checks them before anything is lost."""
    PREVIEW = auto()
    """The engine's steps would show it, and the pack has not asked for them."""
    NOTHING = auto()
    """No later check would show it, so a person has to look."""


_CAUSES_THAT_RISK_NO_LOSS = (
    DoubtCause.HIDDEN_FIELD,
    DoubtCause.OLD_CHART_MISSING,
    DoubtCause.LEFT_TO_THE_CLUSTER,
    DoubtCause.FORCED_CLAIM,
)
"""The causes for which an upgrade may fail halfway, but would lose nothing. No guard blocks such a doubt."""


NO_PREVIEW: Path = ("previewFirst",)
"""The field of a doubt about a whole update."""


class Doubt(NamedTuple):
    """A loss, or a failed Helm upgrade, that the pack can neither confirm nor rule out."""

    cause: Deployed
    """The resource whose edit or deletion is in question. The reason for the doubt is in `why`."""
    urn: str
    """The cause's URN in the program, or its last one."""
    why: DoubtCause
    paths: tuple[Path, ...] = ()
    """The fields in question, or NO_PREVIEW for a doubt about a whole update."""
    at_risk: tuple[Deployed, ...] = ()
    """The guarded resources that may be lost. If it is empty, the cause itself is at risk."""
    detail: str = ""
    """The text that fills `{detail}` in the message for `why`."""
    has_left: bool = False
    """The cause is no longer in the program."""
    settled_by: SettledBy = SettledBy.NOTHING

    @property
    def risks_a_loss(self) -> bool:
        """Whether something may be lost, without which no guard blocks the doubt.

        False where an upgrade may fail, but would lose nothing.
        """
        return self.why not in _CAUSES_THAT_RISK_NO_LOSS
