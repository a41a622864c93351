"""Pulumi's wire form of a property bag, for the stand-ins. They share no code with the pack that they test."""

from typing import Any

Json = dict[str, Any]

UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
SIGNATURE, SECRET = "4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270"
DEFAULTS = "__defaults"
"""The bridge's list of the inputs that it filled in. Other nested keys that begin with `__` are the user's."""


def has_unknown(value: Any) -> bool:
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return bool(value == UNKNOWN) if inside is None else any(map(has_unknown, inside))


def revealed(value: Any) -> Any:
    return value["value"] if isinstance(value, dict) and value.get(SIGNATURE) == SECRET else value


def at(value: Any, path: str) -> Any:
    """What is at a dotted path, or None. Everything inside an unknown value is unknown."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else UNKNOWN if value == UNKNOWN else None
    return value


def laid_over(base: Any, over: Any) -> Any:
    """`over` on top of `base`, map by map, without the bridge's lists of defaults."""
    if isinstance(over, list):
        return [laid_over(None, item) for item in over]
    if not isinstance(over, dict):
        return base if over is None else over
    base = base if isinstance(base, dict) else {}
    return base | {key: laid_over(base.get(key), item) for key, item in over.items() if key != DEFAULTS}
