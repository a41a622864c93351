"""The stack as it was deployed before this run."""

import marshal
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..facts.kinds import RELEASE, Kind
from ..facts.version import NEWEST, Version
from .resource import Resource
from .value import Value

_STATEFUL_OBJECTS = ("StatefulSet", "PersistentVolumeClaim", "PersistentVolume")


class StateError(Exception):
    """The prior state cannot be had. The message names the cause."""


def pack(properties: Any) -> bytes:
    """Properties take a tenth of the memory in this form, and most are never read."""
    return marshal.dumps(properties)


@dataclass(eq=False, repr=False, slots=True)
class Deployed:
    urn: str
    kind: Kind
    id: str = ""
    packed_inputs: bytes = pack(None)
    packed_outputs: bytes = pack(None)
    provider: str = ""
    """A URN, or empty."""
    parent: str = ""
    uses: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """top-level property -> the URNs whose outputs it takes"""
    is_component: bool = False
    is_leftover: bool = False
    """The old half of an unfinished replacement, which the next update deletes."""
    is_gone: bool = False
    """It has been deleted ahead of its replacement."""
    failed_to_start: bool = False
    retain_on_delete: bool = False
    tainted: bool = False
    has_replacement_trigger: bool = False
    deleted_with: str = ""
    replace_with: tuple[str, ...] = ()
    replace_on_changes: tuple[str, ...] = ()
    ignore_changes: tuple[str, ...] = ()

    @property
    def inputs(self) -> Value:
        return Value(marshal.loads(self.packed_inputs))

    @property
    def outputs(self) -> Value:
        return Value(marshal.loads(self.packed_outputs))

    @property
    def guarded(self) -> bool:
        if self.kind is RELEASE:
            held = self.outputs["resourceNames"]
            kinds = (key for key, names in held.items() if not names.empty)
            return held.unknown or any(key.replace("/", ".").partition(".")[0] in _STATEFUL_OBJECTS for key in kinds)
        return self.kind.guarded

    @property
    def retained(self) -> bool:
        """Deleting it only takes it out of the state."""
        return self.retain_on_delete or (self.kind.family == "gcp" and self.stored("deletionPolicy").text == "ABANDON")

    def stored(self, *path: str) -> Value:
        """An output, or the input where the provider returned none that can be read."""
        output = self.outputs.at(path)
        if not output.absent and not output.unknown:
            return output
        given = self.inputs.at(path)
        return output if given.absent else given


class PriorState:
    def __init__(
        self, entries: Iterable[Deployed] = (), written_by: Version = NEWEST, only_read: Iterable[str] = ()
    ) -> None:
        self.entries = sorted(entries, key=lambda one: one.urn)
        """Everything that Pulumi manages. A leftover shares its URN with the resource that replaced it."""
        self.resources = {one.urn: one for one in self.entries if not one.is_leftover}
        self.leftovers: dict[str, list[Deployed]] = {}
        for leftover in (one for one in self.entries if one.is_leftover):
            self.leftovers.setdefault(leftover.urn, []).append(leftover)
        self.only_read = frozenset(only_read)
        """The URNs of the resources that the program reads with `.get`."""
        self.written_by = written_by

    def before(self, resource: Resource) -> Deployed | None:
        """The deployed resource that this one continues, by its URN or else by an alias."""
        return next(filter(None, map(self.resources.get, (resource.urn, *resource.options.aliases))), None)
