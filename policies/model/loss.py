"""A loss and a refused upgrade: two of the parts of a ChangeSet."""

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
    """How a loss comes about."""

    REPLACED = auto()
    """The cause is replaced, and the new one is created first."""
    DELETED_FIRST = auto()
    """The cause is replaced, and the old one is deleted first."""
    DEFAULT_POOL_REMOVED = auto()
    """Turning on removeDefaultNodePool deletes a cluster's default pool."""
    DELETED = auto()
    """The cause has left the program, or the run is a destroy."""
    LEFTOVER_DELETED = auto()
    """The old half of an unfinished replacement is deleted."""
    CREATED_ANEW = auto()
    """The cause's id or uid shows a replacement."""
    DROPPED = auto()
    """A Release's upgrade no longer renders the victims."""
    WAS_DROPPED = auto()
    """After an update, a Release no longer lists the victims."""
    HOOK_RECREATED = auto()
    """The victims are hooks of a Release, which its upgrade deletes and creates again."""
    ERASED = auto()
    """An edit in place destroys data."""


REPLACEMENTS = (LossKind.REPLACED, LossKind.DELETED_FIRST)
DELETIONS = (LossKind.DELETED, LossKind.LEFTOVER_DELETED)
OF_CONTENTS = (LossKind.DROPPED, LossKind.WAS_DROPPED, LossKind.HOOK_RECREATED)
"""The kinds of loss in which a Release loses objects, and itself stays."""


class Trigger(Enum):
    """What replaces a resource when none of its fields has to. Each value is its name in an approval's paths."""

    TAINT = "taint"
    REPLACE_FLAG = "replace"
    REPLACE_ON_CHANGES = "replaceOnChanges"
    ANOTHER_REPLACEMENT = "replaceWith"
    UNEXPLAINED = "unexplained"


class Victim(NamedTuple):
    """A guarded resource that is lost because another one is, and how the loss reaches it."""

    resource: Deployed
    through: Deployed | None = None
    """The last resource on the chain from the cause, if there is one between them."""
    is_nearest: bool = True
    """No other guarded resource is on the chain from the cause."""
    rename: Change | None = None
    """For a Release's object, the name that the upgrade gives its successor."""


class Refusal(NamedTuple):
    """Changes to a Release's object that the API server will not make."""

    urn: str
    """The URN of the Release."""
    installed: Deployed
    """The object that the upgrade tries to change."""
    changes: tuple[Change, ...]
    is_forced: bool = False
    """forceUpdate sends a claim whole, and so without what the cluster has filled in."""
    set_edit: StatefulSetEdit | None = None
    """The edit, if the object is a StatefulSet whose successor can take over its pods and claims."""


class Loss(NamedTuple):
    """One replacement, deletion or destructive edit, with its cause and the guarded resources that it takes."""

    cause: Deployed
    """The deployed resource at which the loss starts. It need not be guarded itself."""
    urn: str
    """The cause's URN in the program, or its last one."""
    how: LossKind
    victims: tuple[Victim, ...] = ()
    """The guarded resources that go down with the cause."""
    changes: tuple[Change, ...] = ()
    """The differences that bring the loss about."""
    triggers: tuple[Trigger, ...] = ()
    """What replaces the cause apart from its fields, such as a taint."""
    declared: Resource | None = None
    """The cause as the program now declares it, if it does."""
    follows_from: tuple[Approvable, ...] = ()
    """The other losses that this one is a part of, such as the cluster that a pool is moving off."""
    is_repeat: bool = False
    """The loss comes of a replacement that an earlier call found."""
    doubt: Doubt | None = None
    """The doubt that kept the resource pass from telling of this loss, if there was one."""
    protected: tuple[Deployed, ...] = ()
    """The lost resources that the provider will refuse to delete, which stops the update halfway."""
    is_from_steps: bool = False
    """The engine's own steps show the loss, where a plain preview might not have shown its cause."""
    settled_by: SettledBy = SettledBy.NOTHING
    """What could yet disprove the loss. A preview can, if it is predicted from a state that this run's refresh may have
    changed.
    """
    is_of_data: bool = False
    """The loss is for unapproved-data-loss. A cause that takes both kinds of resource makes two losses."""
    erasure: Erasure | None = None
    """For an edit in place that destroys data: the facts about that kind of edit."""
    explanation: Explanation = Explanation()
    advice: Advice = Advice()

    @property
    def is_cause_guarded(self) -> bool:
        """Whether the guard that this loss is for watches the cause itself. Always true for an edit that erases."""
        return self.how is LossKind.ERASED or (self.cause.guarded and self.cause.is_data == self.is_of_data)

    @property
    def destroyed(self) -> tuple[Deployed, ...]:
        """The guarded resources that are lost: the cause, if it is guarded and goes too, and then the victims."""
        victims = tuple(victim.resource for victim in self.victims)
        is_lost = self.is_cause_guarded and self.how not in (*OF_CONTENTS, LossKind.ERASED)
        return (self.cause, *victims) if is_lost else victims

    @property
    def paths(self) -> tuple[Path, ...]:
        """The fields and triggers that bring the loss about, as an approval spells them.

        For a Release that loses objects, they name those objects. A plain deletion has none.
        """
        if self.how in OF_CONTENTS:
            return tuple(_name_in_a_release(victim.resource) for victim in self.victims)
        if self.cause.release:
            return tuple((*_name_in_a_release(self.cause), *change.path) for change in self.changes)
        if Trigger.REPLACE_ON_CHANGES in self.triggers and len(self.triggers) == 1:
            return tuple(change.path for change in self.changes)
        return (*(change.path for change in self.changes), *((trigger.value,) for trigger in self.triggers))

    def name_what_is_lost(self, paths: tuple[Path, ...], resources: Iterable[Deployed]) -> tuple[Path, ...]:
        """Return a path for each thing that is lost, where an approval of `paths` alone could cover more.

        An edit that erases names what it deletes, beneath each of `paths`. A deletion with no paths names `resources`
        beneath `delete`. The loss of a Namespace, a definition or live objects names `resources` beneath one of
        `paths`. Any other loss names nothing.
        """
        if self.how is LossKind.ERASED:
            return tuple((*path, name) for path in paths for name in self.changes[0].lost)
        if self.how in DELETIONS and not paths:
            return tuple((*DELETE, *name_in_an_approval(resource)) for resource in resources)
        holds_more = self.cause.kind in (NAMESPACE, DEFINITION) or any(one.resource.is_live for one in self.victims)
        if holds_more and paths and self.how not in OF_CONTENTS:
            return tuple((*min(paths, key=str), *name_in_an_approval(resource)) for resource in resources)
        return ()


def _name_in_a_release(resource: Deployed) -> Path:
    """Return the path by which an approval of a Release names one object that it has, or that goes with one."""
    return "resourceNames", *name_in_an_approval(resource)


def name_in_an_approval(resource: Deployed) -> Path:
    """Return the resource's kind and name, as the two segments by which an approval's path names it.

    A resource of the stack goes by its logical name. A live object or a Release's object goes by its Kubernetes name,
    with its namespace in front unless its holder or its Release implies that.
    """
    if resource.is_live:
        return resource.type.rpartition(":")[2], resource.live_name
    if resource.release is None:
        return resource.type.rpartition(":")[2], name_of(resource.urn)
    where = address_of(resource)
    is_elsewhere = where.namespace not in ("", namespace_of_release(resource.release))
    name = f"{where.namespace}/{where.name}" if is_elsewhere else where.name
    return where.kind, name
