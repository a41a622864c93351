"""A property value that may be unknown, secret, absent or of the wrong type. Reading one never raises."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from .path import Path, show_path
from .text import inert, shorten

SIGNATURE = "4dabf18193072939515e22adb298388d"
SECRET = "1b47061264138c4ac30d75fd1eb44270"
UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
WITHHELD = "5f1c6a0e-withheld-from-the-pack"
"""The pack's own marker, for a value that the engine knows: an encrypted secret, an asset or a reference."""
# The engine has one marker for each type.
UNKNOWN_MARKERS = frozenset(
    {
        UNKNOWN,
        WITHHELD,
        "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
        "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
        "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
        "030794c1-ac77-496b-92df-f27374a8bd58",
        "e48ece36-62e2-4504-bad9-02848725956a",
        "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
    }
)
HIDDEN = "[hidden]"
_FLAGS = {"true": True, "false": False}
_allocate = object.__new__


def _unwrap(wrapper: dict[str, Any]) -> Any:
    """Return what an object with Pulumi's signature holds, or WITHHELD if it is not a secret that can be read."""
    if wrapper[SIGNATURE] == SECRET and "value" in wrapper:
        return wrapper["value"]
    try:
        return json.loads(wrapper["plaintext"])
    except (KeyError, TypeError, ValueError, RecursionError):
        return WITHHELD


def _is_plain(raw: Any) -> bool:
    """Say whether a wire value holds neither an unknown nor a signed object, such as a secret, at any depth."""
    if isinstance(raw, dict):
        return SIGNATURE not in raw and all(map(_is_plain, raw.values()))
    if isinstance(raw, list):
        return all(map(_is_plain, raw))
    return not (isinstance(raw, str) and raw in UNKNOWN_MARKERS)


class Value:
    """A property value in Pulumi's wire form, with its path in the resource and whether it is secret or unknown.

    Indexing never raises. A missing key gives an absent Value, and whatever is inside an unknown or a secret Value is
    unknown or secret too. A value that is withheld from the pack, such as an encrypted one, counts as unknown.
    """

    __slots__ = ("_raw", "path", "secret", "unknown")

    def __init__(self, raw: Any = None, path: Path = (), secret: bool = False) -> None:
        while isinstance(raw, dict) and SIGNATURE in raw:
            raw, secret = _unwrap(raw), True
        self._raw = raw
        self.path = path
        self.secret = secret
        self.unknown = raw.__class__ is str and raw in UNKNOWN_MARKERS

    def __getitem__(self, key: str | int) -> "Value":
        raw = self._raw
        item: Any
        if isinstance(raw, dict):
            item = raw.get(key)
        elif isinstance(raw, list) and isinstance(key, int):
            item = raw[key] if 0 <= key < len(raw) else None
        else:
            item = raw if self.unknown else None
        path = self.path + (key,)  # noqa: RUF005 (the hottest line of the pack)
        if item.__class__ is dict and SIGNATURE in item:
            return Value(item, path, self.secret)
        child = _allocate(Value)  # Calling __init__ would cost a tenth of a run.
        child._raw, child.path, child.secret = item, path, self.secret
        child.unknown = item.__class__ is str and item in UNKNOWN_MARKERS
        return child

    __iter__ = None  # Without this, Python would iterate for ever through __getitem__.

    def at(self, path: Path) -> "Value":
        """Return the value at this path beneath this one. It is absent if there is none."""
        value = self
        for key in path:
            value = value[key]
        return value

    def dotted(self, path: str) -> "Value":
        """Return the value at a path of keys that are joined by dots, such as `metadata.name`."""
        return self.at(tuple(path.split(".")))

    @property
    def absent(self) -> bool:
        """Whether the value is unset or null."""
        return self._raw is None

    @property
    def empty(self) -> bool:
        """Whether the value is absent, false, zero, or has nothing in it. An unknown value is not empty."""
        return not self._raw

    @property
    def is_map(self) -> bool:
        """Whether the value is known to be a map."""
        return isinstance(self._raw, dict)

    @property
    def is_list(self) -> bool:
        """Whether the value is known to be a list."""
        return isinstance(self._raw, list)

    @property
    def raw_map(self) -> Mapping[str, Any]:
        """A map's entries in their wire form, to skip those that are the same quickly. Empty for anything else."""
        return self._raw if isinstance(self._raw, dict) else {}

    @property
    def text(self) -> str | None:
        """The value if it is a known string, even a secret one. Otherwise None."""
        return self._raw if isinstance(self._raw, str) and not self.unknown else None

    @property
    def number(self) -> float | None:
        """The value if it is a number, and otherwise None. A bool is no number."""
        raw = self._raw
        return raw if isinstance(raw, int | float) and not isinstance(raw, bool) else None

    @property
    def flag(self) -> bool | None:
        """The value as a bool, or None if it is not one.

        The strings "true" and "false" count, as a provider's settings arrive in that form.
        """
        if isinstance(self._raw, bool):
            return self._raw
        return _FLAGS.get(self._raw) if isinstance(self._raw, str) else None

    @property
    def off(self) -> bool:
        """Whether the value is known to be false or unset."""
        return self.absent or self.flag is False

    def items(self) -> list[tuple[str, "Value"]]:
        """Return a map's entries in the order of their keys, without Pulumi's own. Empty for anything but a map."""
        keys = sorted(self._raw) if isinstance(self._raw, dict) else ()
        return [(key, self[key]) for key in keys if not (key.startswith("__") and self._is_pulumis(key))]

    def _is_pulumis(self, key: str) -> bool:
        """Say whether a key of this map that starts with `__` is Pulumi's own.

        Pulumi keeps `__` keys at the top level, and a list of `__defaults` in any map. All others are users' data.
        """
        return not self.path or (key == "__defaults" and isinstance(self._raw[key], list))

    def elements(self) -> list["Value"]:
        """Return a list's items. Empty for anything but a list."""
        return [self[index] for index in range(len(self._raw))] if isinstance(self._raw, list) else []

    def walk(self) -> Iterator["Value"]:
        """Yield this value and then everything in it, depth first."""
        yield self
        for child in self.elements() or [child for _, child in self.items()]:
            yield from child.walk()

    @property
    def fully_known(self) -> bool:
        """Whether neither the value nor anything in it is unknown or withheld from the pack."""
        return _is_plain(self._raw) or not any(value.unknown for value in self.walk())

    @property
    def pending_paths(self) -> list[Path]:
        """The paths, at or beneath this value, of what even the engine does not know yet."""
        return [] if _is_plain(self._raw) else [one.path for one in self.walk() if one.unknown and one._raw != WITHHELD]

    def is_plainly(self, other: "Value") -> bool:
        """Say whether the two wire forms are equal, and hold no unknown or wrapped secret.

        True is a quick proof that the values are the same. False proves nothing.
        """
        return bool(self._raw == other._raw) and _is_plain(self._raw)

    @property
    def holds_secret(self) -> bool:
        """Whether the value, or anything in it, is secret."""
        return any(value.secret for value in self.walk())

    def plain(self) -> Any:
        """Return the value as plain Python data with its secrets unwrapped: for comparing, never for printing.

        Maps lose their null entries and Pulumi's own keys, and whole floats become ints. An unknown stays its marker.
        """
        if self.is_map:
            return {key: child.plain() for key, child in self.items() if not child.absent}
        if self.is_list:
            return [child.plain() for child in self.elements()]
        return int(self._raw) if isinstance(self._raw, float) and self._raw.is_integer() else self._raw

    @property
    def where(self) -> str:
        """The value's path, as text for a message."""
        return show_path(self.path)

    def show(self) -> str:
        """Return the value as shortened, escaped JSON for a message.

        An absent value reads "unset", one that holds any secret "[hidden]", and each unknown part "[unknown]".
        """
        if self.absent:
            return "unset"
        if self.holds_secret:
            return HIDDEN
        text = json.dumps(self.plain(), ensure_ascii=False)
        for marker in UNKNOWN_MARKERS:
            text = text.replace(f'"{marker}"', "[unknown]").replace(marker, "[unknown]")
        return inert(shorten(text))
