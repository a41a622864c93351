"""A loss, a doubt and a refused upgrade: the parts of a ChangeSet."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from ..facts.kinds import DEFINITION, NAMESPACE
from ..facts.traits import Erasure
from .change import Change
from .outage import Swap
from .path import Path, covers
from .prior import Deployed
from .release import address_of, namespace_of_release
from .rename import Rename
from .resource import Resource
from .urn import name_of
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


class LossKind(Enum):
    REPLACED = auto()
    DELETED_FIRST = auto()
    DEFAULT_POOL_REMOVED = auto()
    DELETED = auto()
    LEFTOVER_DELETED = auto()
    CREATED_ANEW = auto()
    """Its id or uid shows a replacement."""
    DROPPED = auto()
    """A Release's upgrade no longer renders the victims."""
    WAS_DROPPED = auto()
    """After an update, a Release no longer lists them."""
    HOOK_RECREATED = auto()
    """The victims are hooks of a Release, which its upgrade deletes and creates again."""
    ERASED = auto()
    """An edit in place destroys data."""


REPLACEMENTS = (LossKind.REPLACED, LossKind.DELETED_FIRST)
DELETIONS = (LossKind.DELETED, LossKind.LEFTOVER_DELETED)
OF_CONTENTS = (LossKind.DROPPED, LossKind.WAS_DROPPED, LossKind.HOOK_RECREATED)
"""The cause itself stays."""


class Trigger(Enum):
    """What replaces a resource when none of its fields has to. Each value is its name in an approval's paths."""

    TAINT = "taint"
    REPLACE_FLAG = "replace"
    REPLACE_ON_CHANGES = "replaceOnChanges"
    ANOTHER_REPLACEMENT = "replaceWith"
    UNEXPLAINED = "unexplained"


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


_OF_A_FAILURE = (
    DoubtCause.HIDDEN_FIELD,
    DoubtCause.OLD_CHART_MISSING,
    DoubtCause.LEFT_TO_THE_CLUSTER,
    DoubtCause.FORCED_CLAIM,
)
DELETE: Path = ("delete",)
"""Stands in an approval's paths for a deletion, which no field brings about."""
NO_PREVIEW: Path = ("previewFirst",)
"""The field of a doubt about a whole update."""


class Victim(NamedTuple):
    resource: Deployed
    through: Deployed | None = None
    """The last resource on the chain from the cause, if there is one between them."""
    is_nearest: bool = True
    """No other guarded resource is on that chain."""
    rename: Change | None = None
    """For a Release's object, the name that the upgrade gives its successor."""


class Approvable(NamedTuple):
    """A loss that an approval can match: a resource, and the fields that bring it about."""

    urn: str
    paths: tuple[Path, ...] = ()
    lost: tuple[Path, ...] = ()
    """What is lost, by name. Each is beneath one of the paths, or beneath `delete`."""

    @property
    def needed(self) -> tuple[Path, ...]:
        """What an approval with paths has to cover. One of a field covers whatever is lost beneath it."""
        return (*self.lost, *(path for path in self.paths if not any(covers(path, one) for one in self.lost)))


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
        return self.why not in _OF_A_FAILURE


class Refusal(NamedTuple):
    """Changes to a Release's object that the API server will not make."""

    urn: str
    installed: Deployed
    changes: tuple[Change, ...]
    is_forced: bool = False
    """forceUpdate sends a claim whole, and so without what the cluster has filled in."""
    set_edit: StatefulSetEdit | None = None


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


class Loss(NamedTuple):
    cause: Deployed
    urn: str
    """The cause's URN in the program, or its last one."""
    how: LossKind
    victims: tuple[Victim, ...] = ()
    """The guarded resources that go down with the cause."""
    changes: tuple[Change, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    declared: Resource | None = None
    follows_from: tuple[Approvable, ...] = ()
    """The other losses that this one is a part of, such as the cluster that a pool is moving off."""
    is_repeat: bool = False
    """It comes of a replacement that an earlier call found."""
    doubt: Doubt | None = None
    """What kept the resource pass from telling."""
    is_import: bool = False
    """The cause is imported in this same run."""
    fed_by: tuple[Approvable, ...] = ()
    """The resources, with their edits, that its new values come from."""
    protected: tuple[Deployed, ...] = ()
    """Those of its resources that the provider will refuse to delete, which stops the update halfway."""
    is_from_steps: bool = False
    """The engine's own steps show it, where a plain preview might not have shown its cause."""
    settled_by: SettledBy = SettledBy.NOTHING
    """A preview settles one that is predicted from a state which this run's refresh may have changed."""
    is_of_data: bool = False
    """It is for unapproved-data-loss. A cause that takes both kinds of resource makes two losses."""
    lacks_the_old_chart: bool = False
    """So only the names of a Release's objects were compared."""
    erasure: Erasure | None = None
    advice: Advice = Advice()
    takes_workloads: bool = False
    """A cluster or a Namespace goes with whatever other stacks have in it, and the pack has not looked at that."""

    @property
    def is_cause_guarded(self) -> bool:
        """By the guard that this loss is for."""
        return self.how is LossKind.ERASED or (self.cause.guarded and self.cause.is_data == self.is_of_data)

    @property
    def destroyed(self) -> tuple[Deployed, ...]:
        """Its guarded resources: the victims, after the cause if that goes too."""
        victims = tuple(victim.resource for victim in self.victims)
        is_lost = self.is_cause_guarded and self.how not in (*OF_CONTENTS, LossKind.ERASED)
        return (self.cause, *victims) if is_lost else victims

    @property
    def paths(self) -> tuple[Path, ...]:
        """The fields that bring it about, as an approval spells them."""
        if self.how in OF_CONTENTS:
            return tuple(_place_of(victim.resource) for victim in self.victims)
        if self.cause.release:
            return tuple((*_place_of(self.cause), *change.path) for change in self.changes)
        if Trigger.REPLACE_ON_CHANGES in self.triggers and len(self.triggers) == 1:
            return tuple(change.path for change in self.changes)
        return (*(change.path for change in self.changes), *((trigger.value,) for trigger in self.triggers))

    def name_what_is_lost(self, paths: tuple[Path, ...], resources: Iterable[Deployed]) -> tuple[Path, ...]:
        """Return a path for each thing that is lost, where an approval of these fields alone could cover more."""
        if self.how is LossKind.ERASED:
            return tuple((*path, name) for path in paths for name in self.changes[0].lost)
        if self.how in DELETIONS and not paths:
            return tuple((*DELETE, *name_in_an_approval(resource)) for resource in resources)
        holds_more = self.cause.kind in (NAMESPACE, DEFINITION) or any(one.resource.is_live for one in self.victims)
        if holds_more and paths and self.how not in OF_CONTENTS:
            return tuple((*min(paths, key=str), *name_in_an_approval(resource)) for resource in resources)
        return ()


def _place_of(resource: Deployed) -> Path:
    """Return the path by which an approval of a Release names one object that it has, or that goes with one."""
    return "resourceNames", *name_in_an_approval(resource)


def name_in_an_approval(resource: Deployed) -> Path:
    """Return the resource's kind and name."""
    if resource.is_live:
        return resource.type.rpartition(":")[2], resource.live_name
    if resource.release is None:
        return resource.type.rpartition(":")[2], name_of(resource.urn)
    _, kind, namespace, name = address_of(resource)
    is_elsewhere = namespace not in ("", namespace_of_release(resource.release))
    return kind, f"{namespace}/{name}" if is_elsewhere else name
