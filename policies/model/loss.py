"""A loss, a doubt and a refused upgrade: the parts of a ChangeSet."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from ..facts.kinds import DEFINITION, NAMESPACE
from ..facts.traits import Erasure
from .advice import Advice, Explanation, StatefulSetEdit
from .approvable import DELETE, Approvable
from .change import Change
from .doubt import Doubt, SettledBy
from .path import Path
from .prior import Deployed
from .release import address_of, namespace_of_release
from .resource import Resource
from .urn import name_of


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


class Victim(NamedTuple):
    resource: Deployed
    through: Deployed | None = None
    """The last resource on the chain from the cause, if there is one between them."""
    is_nearest: bool = True
    """No other guarded resource is on that chain."""
    rename: Change | None = None
    """For a Release's object, the name that the upgrade gives its successor."""


class Refusal(NamedTuple):
    """Changes to a Release's object that the API server will not make."""

    urn: str
    installed: Deployed
    changes: tuple[Change, ...]
    is_forced: bool = False
    """forceUpdate sends a claim whole, and so without what the cluster has filled in."""
    set_edit: StatefulSetEdit | None = None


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
    protected: tuple[Deployed, ...] = ()
    """Those of its resources that the provider will refuse to delete, which stops the update halfway."""
    is_from_steps: bool = False
    """The engine's own steps show it, where a plain preview might not have shown its cause."""
    settled_by: SettledBy = SettledBy.NOTHING
    """A preview settles one that is predicted from a state which this run's refresh may have changed."""
    is_of_data: bool = False
    """It is for unapproved-data-loss. A cause that takes both kinds of resource makes two losses."""
    erasure: Erasure | None = None
    explanation: Explanation = Explanation()
    advice: Advice = Advice()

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
