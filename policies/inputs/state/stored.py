"""Presents the entries of a stored state, or of a preview, as the engine presents resources to a policy."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from ...facts.kinds import kind_of
from ...model.ignore import IgnoreChanges
from ...model.path import valid_paths
from ...model.prior import StateError
from ...model.resource import Options, Resource, is_default_provider
from ...model.stack import Member, PlannedUpdate
from ...model.urn import type_in
from ...model.value import WITHHELD, Value
from ..json_file import parse
from .export import deployment_in, entries_of, text_in, texts_in

StoredEntry = Mapping[str, Any]
_LEFTOVERS, _UPDATE, _ALIAS = "leftovers", "plannedUpdate", "deployedAs"
"""Keys that this module adds to an entry."""


class StoredMember(Member):
    __slots__ = ("entry",)

    def __init__(self, entry: StoredEntry) -> None:
        self.entry, self.type, self.urn = entry, entry["type"], entry["urn"]

    @property
    def parent(self) -> str:
        return text_in(self.entry.get("parent"))

    @property
    def aliases(self) -> Sequence[str]:
        return texts_in(self.entry.get(_ALIAS))

    def uses(self, field: str) -> tuple[str, ...]:
        used = self.entry.get("propertyDependencies")
        return texts_in(used[field]) if isinstance(used, dict) and field in used else ()

    def outputs(self) -> Value:
        return Value(self.entry.get("outputs"))

    @property
    def is_gone(self) -> bool:
        return bool(self.entry.get("pendingReplacement")) and not _is_provider(self.entry)

    @property
    def leftovers(self) -> tuple[str, ...]:
        return texts_in(self.entry.get(_LEFTOVERS))

    @property
    def planned_update(self) -> PlannedUpdate | None:
        update = self.entry.get(_UPDATE)
        return update if isinstance(update, PlannedUpdate) else None


def entry_after(step: StoredEntry, edited: Container[str]) -> StoredEntry:
    """A step's new state. It carries the update, unless a new or `edited` provider or a failed start may explain it."""
    old: StoredEntry = step.get("oldState") or {}
    new: StoredEntry = step["newState"]
    if old.get("urn", new["urn"]) != new["urn"]:
        new = {**new, _ALIAS: [old["urn"]]}
    if step["op"] != "update" or not old or old.get("initErrors"):
        return new
    before, provider = (text_in(state.get("provider")).rpartition("::")[0] for state in (old, new))
    if provider != before or provider in edited:
        return new
    named = sorted(Value(step.get("detailedDiff")).raw_map) or texts_in(step.get("diffReasons"))
    earlier = (Value((step.get("firstState") or old).get("inputs")), Value(old.get("inputs")))
    update = PlannedUpdate(earlier, Value(old.get("outputs")), tuple(valid_paths(named)))
    return {**new, _UPDATE: update}


def _is_provider(entry: StoredEntry) -> bool:
    return bool(entry["type"].startswith("pulumi:providers:"))


class Program(NamedTuple):
    """Makes the resources of one stack."""

    entries: dict[str, StoredEntry]
    """By URN."""
    providers: dict[str, Resource]
    default_settings: Callable[[str], Any] = lambda package: {}
    """Those of a default provider that has no entry."""

    def resource(self, entry: StoredEntry) -> Resource:
        inputs, provider = Value(entry.get("inputs") or {}), text_in(entry.get("provider")).rpartition("::")[0]
        defaults = inputs.raw_map.get("__defaults")
        options = _options(entry.get("protect") is True, texts_in(entry.get("ignoreChanges")))
        return Resource(
            entry["type"],
            entry["urn"],
            lambda: inputs,
            options._replace(aliases=texts_in(entry[_ALIAS])) if _ALIAS in entry else options,
            self._provider(provider) if provider else None,
            kind_of(entry["type"]).name_field in defaults if isinstance(defaults, list) else None,
        )

    def _provider(self, urn: str) -> Resource:
        if urn not in self.providers:
            provider_type = type_in(urn)
            if urn in self.entries:
                settings = self.entries[urn].get("inputs") or {}
            else:  # A preview leaves out its default providers, and often whatever is unchanged.
                is_default = is_default_provider(urn)
                settings = self.default_settings(provider_type.rpartition(":")[2]) if is_default else WITHHELD
            self.providers[urn] = Resource(provider_type, urn, partial(Value, settings), Options())
        return self.providers[urn]


@lru_cache(maxsize=1024)
def _options(protect: bool, ignored: tuple[str, ...]) -> Options:
    """No state has deleteBeforeReplace. A name is mostly ignored so that this can be turned off."""
    return Options(protect, IgnoreChanges(ignored), False if "name" in ignored else None)


def read_stored_stack(content: bytes) -> list[StoredEntry]:
    """What the program declared, as of the last update."""
    if is_event_stream(content):
        raise StateError("it holds a preview's events, which are for `gke-drift-guard review`")
    document = parse(content)
    if isinstance(document, dict) and ("steps" in document or "diagnostics" in document):
        raise StateError("it is a preview, which is for `gke-drift-guard review`")
    entries = entries_of(deployment_in(document))
    for number, entry in enumerate(entries, 1):
        if any(not isinstance(entry.get(bag) or {}, dict) for bag in ("inputs", "outputs")):
            raise StateError(f"the inputs or outputs of its resource number {number} are not an object")
    return _with_leftovers_folded_in([entry for entry in entries if not entry.get("external")])


def _with_leftovers_folded_in(entries: list[dict[str, Any]]) -> list[StoredEntry]:
    """An old entry that waits for deletion shares its URN with its replacement, and is no part of the program."""
    current = {entry["urn"]: entry for entry in entries if not entry.get("delete")}
    for old in entries:
        if old.get("delete") and not _is_provider(old):
            # Where the replacement has gone too, an entry with no type keeps the other rules away.
            entry = current.setdefault(old["urn"], {"urn": old["urn"], "type": ""})
            entry[_LEFTOVERS] = [*texts_in(entry.get(_LEFTOVERS)), text_in(old.get("id"))]
    return list(current.values())


def is_event_stream(content: bytes) -> bool:
    return b'{"sequence":' in content[:64].replace(b"\0", b"").replace(b" ", b"")


def on_gcp_version(entries: Iterable[StoredEntry], version: str | None) -> list[StoredEntry]:
    """The entries, as if each GCP provider had this version."""

    def upgraded(entry: StoredEntry) -> StoredEntry:
        return {**entry, "inputs": {**(entry.get("inputs") or {}), "version": version}}

    return [upgraded(entry) if version and entry["type"] == "pulumi:providers:gcp" else entry for entry in entries]
