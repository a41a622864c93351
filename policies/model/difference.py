"""Finds the part in which two long values differ, so that a message can show that and not their common start."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from operator import eq
from typing import Any

from .path import Path, show_path
from .text import MAX_SHOWN, inert, quote, shorten
from .value import Value

_NAMES_OF_AN_ITEM = ("name", "metadata.name", "id", "family", "key")
_CONTEXT_CHARS = 20
_MAX_ITEM_CHARS = 400


def is_long(value: Value) -> bool:
    """Say whether a message would cut the value short. False for a secret, which is never shown at all."""
    return not value.holds_secret and len(_as_json(value.plain())) > MAX_SHOWN


def show_around_the_difference(old: Any, new: Any) -> tuple[str, str]:
    """Return both plain values as text, starting just before the first place where they differ."""
    before, after = _as_json(old), _as_json(new)
    alike = sum(1 for _ in takewhile(bool, map(eq, before, after)))
    start = max(alike - _CONTEXT_CHARS, 0)
    limit = _MAX_ITEM_CHARS if old is None or new is None else MAX_SHOWN
    ellipsis = "..." if start else ""
    was, now = (inert(ellipsis + shorten(text[start:], limit)) for text in (before, after))
    return was, now


def describe_differences(old: Any, new: Any, path: Path) -> Iterator[str]:
    """Yield a clause for each list item, map entry or scalar that differs between two plain values.

    Text that holds a JSON map or list is compared as that JSON. Each clause names its place, beginning with `path`.
    """
    old, new = _parse_if_json(old), _parse_if_json(new)
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted({*old, *new}):
            yield from describe_differences(old.get(key), new.get(key), (*path, key))
    elif isinstance(old or [], list) and isinstance(new or [], list) and (old or new):
        yield from _describe_items(old or [], new or [], path)
    else:
        was, now = show_around_the_difference(old, new)
        yield f"{show_path(path)} goes from {was} to {now}"


def _describe_items(old: list[Any], new: list[Any], path: Path) -> Iterator[str]:
    """Yield a clause for each item that a list loses or gains, and then for each difference in an item that stays.

    Items are matched by name, and not by position.
    """
    before, after = ({_name_item(item): (index, item) for index, item in enumerate(side)} for side in (old, new))
    yield from (f"{show_path(path)} loses {name}" for name in before if name not in after)
    yield from (f"{show_path(path)} gains {name}" for name in after if name not in before)
    for name, (index, item) in after.items():
        if name in before:
            yield from (
                f"{clause}, in {name}" for clause in describe_differences(before[name][1], item, (*path, index))
            )


def _name_item(item: Any) -> str:
    """Return what a message calls a list item: its name, id or similar field in quotes, or else its shortened JSON."""
    names = (Value(item).dotted(path).text for path in _NAMES_OF_AN_ITEM)
    return next((quote(name) for name in names if name), None) or inert(shorten(_as_json(item), _MAX_ITEM_CHARS))


def _parse_if_json(value: Any) -> Any:
    """Return the map or list that the value spells, if it is such JSON text, and otherwise the value itself."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _as_json(value: Any) -> str:
    """Return a plain value as JSON, or "unset" for None."""
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)
