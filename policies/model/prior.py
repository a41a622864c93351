"""The stack as it was deployed before this run."""

import marshal
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ..facts.kinds import NAMESPACE, Kind
from ..facts.traits import Protection
from ..facts.version import NEWEST, Version
from .resource import Resource, protection_of
from .text import inert, quote
from .urn import label
from .value import Value


class StateError(Exception):
    """The prior state cannot be had. The message names the cause."""


def pack(properties: Any) -> bytes:
    """Serialize a resource's properties, for a Deployed to hold.

    Properties take a tenth of the memory in this form, and most are never read.
    """
    return marshal.dumps(properties)


@lru_cache(maxsize=4)  # One resource's are read several times over, and then no more.
def _unpack_properties(packed: bytes) -> Value:
    """Return the Value of properties that `pack` has serialized."""
    return Value(marshal.loads(packed))


@dataclass(eq=False, repr=False, slots=True)
class Deployed:
    """One deployed resource: an entry of the state, an object of a Helm Release, or one read from the cluster.

    Two instances are equal only if they are the same object.
    """

    urn: str
    kind: Kind
    id: str = ""
    packed_inputs: bytes = pack(None)
    packed_outputs: bytes = pack(None)
    provider: str = ""
    """The URN of the resource's provider, or empty."""
    parent: str = ""
    uses: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each top-level property, the URNs of the resources whose outputs it takes."""
    is_component: bool = False
    is_leftover: bool = False
    """The old half of an unfinished replacement, which the next update deletes."""
    is_gone: bool = False
    """The resource has been deleted ahead of its replacement."""
    failed_to_start: bool = False
    """The state records `initErrors` for the resource."""
    never_started: bool = False
    """Its creation has just failed, and it holds nothing older than itself. To take it away again loses nothing."""
    protect: bool = False
    retain_on_delete: bool = False
    tainted: bool = False
    has_replacement_trigger: bool = False
    deleted_with: str = ""
    replace_with: tuple[str, ...] = ()
    replace_on_changes: tuple[str, ...] = ()
    ignore_changes: tuple[str, ...] = ()
    type: str = ""
    is_listed: bool = False
    """`guardedTypes` names its type."""
    is_data: bool = False
    """It is a data store, which is guarded by unapproved-data-loss alone."""
    release: "Deployed | None" = None
    """For an object that is not in the state itself, the Helm Release that installed it."""
    is_live: bool = False
    """It was read from the cluster. Its id is its uid."""
    holder: "Deployed | None" = None
    """For a live object, or for the entry that stands for all of them: the Namespace or the definition that has it."""

    @property
    def inputs(self) -> Value:
        """The inputs with which the resource was last deployed."""
        return _unpack_properties(self.packed_inputs)

    @property
    def outputs(self) -> Value:
        """The outputs that its provider last returned."""
        return _unpack_properties(self.packed_outputs)

    @property
    def guarded(self) -> bool:
        """Whether some guard watches this resource: its type is guarded or listed, or it is a data store.

        One that never started is not guarded. A Release is guarded only if it is listed or hides its objects.
        """
        if self.never_started:
            return False
        if self.kind.family.installs_objects:  # Its objects are guarded in its place, if the state shows them.
            return self.is_listed or self.hides_its_objects
        return self.kind.guarded or self.is_listed or self.is_data

    @property
    def hides_its_objects(self) -> bool:
        """Whether a Release's `resourceNames` is secret or unknown, so that the state does not show its objects."""
        return not self.outputs["resourceNames"].fully_known

    @property
    def is_hub(self) -> bool:
        """Whether this is no resource, but stands in the graph for all the holders that something may be in."""
        return not self.urn

    @property
    def owner(self) -> "Deployed":
        """The resource that stands for this one in the program: its holder's owner, its Release, or else itself."""
        if self.holder:
            return self.holder.owner
        return self.release or self

    @property
    def label(self) -> str:
        """The resource's name in a message, such as `node pool "workers"`. A Release's object names its Release too."""
        if self.is_live:
            return inert(f"{self._noun} {quote(self.live_name)}")
        if self.holder:
            return f"whatever {self.holder.label} holds"
        return f"{self.label_in_release} of {label(self.release.urn)}" if self.release else label(self.urn)

    @property
    def label_in_release(self) -> str:
        """The noun and quoted Kubernetes name of a Release's object, for a message that already names the Release."""
        return inert(f"{self._noun} {quote(self.inputs['metadata']['name'].text or '')}")

    @property
    def live_name(self) -> str:
        """A live object's name. Its namespace is in front, unless that is its holder."""
        name, namespace = (self.inputs["metadata"][key].text or "" for key in ("name", "namespace"))
        is_plain = not namespace or (self.holder is not None and self.holder.kind is NAMESPACE)
        return name if is_plain else f"{namespace}/{name}"

    @property
    def _noun(self) -> str:
        """What a message calls this kind of resource. For a type that the pack does not know, its last part."""
        return self.kind.noun if self.kind.tokens else self.type.rpartition(":")[2]

    @property
    def is_replica(self) -> bool:
        """Whether this data store is a read-only copy, whose data stays in its primary.

        False for a type in `guardedTypes`, which is guarded all the same.
        """
        replica = self.kind.store.replica if self.kind.store and not self.is_listed else None
        if replica is None:
            return False
        role = self.stored(replica.role_field)
        if role.empty:
            return not self.stored(replica.primary_field).empty
        return role.text in replica.roles

    def is_promoted_by(self, new: Resource | None) -> bool:
        """Say whether this is a replica that the new declaration makes a primary, and so counts on its data."""
        replica = self.kind.store.replica if self.kind.store and self.is_replica else None
        if new is None or replica is None:
            return False
        role = new.inputs[replica.role_field].text
        return bool(role) and role not in replica.roles

    @property
    def leaves_its_data(self) -> bool:
        """Whether the data outlives the resource: it is a replica, or a deployed setting says to keep the data.

        No such setting counts for a type in `guardedTypes`, or for a Release's object, of which only a render tells.
        """
        switches = () if self.is_listed or self.release else self.kind.kept_by
        return self.is_replica or any(self.stored(*switch.path.split(".")).plain() == switch.on for switch in switches)

    @property
    def retained(self) -> bool:
        """Whether deleting the resource destroys no data: it only leaves the state, or it leaves its data behind.

        It only leaves the state if it was deployed with retainOnDelete or `deletionPolicy: ABANDON`.
        """
        if self.retain_on_delete or self.leaves_its_data:
            return True
        return self.kind.family.is_bridged and self.stored("deletionPolicy").text == "ABANDON"

    @property
    def protection(self) -> Protection | None:
        """The deployed setting under which the provider will refuse to delete the resource.

        None if no such setting is on, or the resource is retained.
        """
        return None if self.retained else protection_of(self.kind, lambda switch: self.stored(*switch.path.split(".")))

    def stored(self, *path: str) -> Value:
        """Return the deployed output at this path, or the input where the provider returned none that can be read."""
        output = self.outputs.at(path)
        if not output.absent and not output.unknown:
            return output
        given = self.inputs.at(path)
        return output if given.absent else given


class PriorState:
    """The resources that were deployed before this run, with indexes by URN."""

    def __init__(
        self, entries: Iterable[Deployed] = (), written_by: Version = NEWEST, only_read: Iterable[str] = ()
    ) -> None:
        self.entries = sorted(entries, key=lambda entry: entry.urn)
        """What Pulumi and its Releases manage. A leftover shares its URN with the resource that replaced it."""
        self.resources = {entry.urn: entry for entry in self.entries if not entry.is_leftover and entry.owner is entry}
        """The state's own entries by URN, without leftovers and without Releases' objects."""
        self.leftovers: dict[str, list[Deployed]] = {}
        for leftover in (entry for entry in self.entries if entry.is_leftover):
            self.leftovers.setdefault(leftover.urn, []).append(leftover)
        self.only_read = frozenset(only_read)
        """The URNs of the resources that the program reads with `.get`."""
        self.written_by = written_by
        """The version of the Pulumi CLI that wrote the state."""

    def before(self, resource: Resource) -> Deployed | None:
        """Return the deployed resource that this one continues, by its URN or else by an alias. None if it is new."""
        for urn in (resource.urn, *resource.options.aliases):
            if old := self.resources.get(urn):
                return old
        return None
