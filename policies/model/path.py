"""Pulumi's property paths, as `ignoreChanges` spells them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from .text import inert, shorten

Path = tuple[str | int, ...]
"""The keys and indexes that lead to a property, outermost first."""
WILDCARD = "*"

_SEGMENT = re.compile(
    r"""\["(?P<quoted>(?:\\"|\\(?!")|[^"\\])*)"\] | \[(?P<index>[+-]?[0-9]{1,18})\] | \[(?P<every>\*)\]
    | (?P<name>[^.\[]+) | \.""",
    re.VERBOSE,
)
# The grammar cannot quote a key that ends in a backslash, so one that can go without brackets does.
_NEEDS_BRACKETS = re.compile(r'[.\[]|^$|["\]](?!.*\\\Z)', re.DOTALL)


class PathError(ValueError):
    """The engine cannot parse this path."""


@lru_cache(maxsize=1024)
def parse_path(text: str) -> Path:
    """Split a property path into its keys and indexes, or raise PathError if the engine would reject it.

    Like the engine, this lets a doubled dot and a dot before a bracket pass.
    """
    if text.startswith("."):
        raise PathError("it starts with a dot")
    if text.endswith("."):
        raise PathError("it ends with a dot")
    segments: list[str | int] = []
    position = 0
    while position < len(text):
        match = _SEGMENT.match(text, position)
        if match is None:
            raise PathError("brackets must hold an index, a * or a key in double quotes")
        if match.lastgroup == "index":
            segments.append(int(match["index"]))
        elif match.lastgroup == "quoted":
            segments.append(match["quoted"].replace('\\"', '"'))
        elif match.lastgroup:
            segments.append(match[match.lastgroup])
        position = match.end()
    return tuple(segments)


def valid_paths(texts: Iterable[str]) -> list[Path]:
    """Parse each text as a property path, and leave out any that cannot be parsed, as the engine does."""
    paths = []
    for text in texts:
        with suppress(PathError):
            paths.append(parse_path(text))
    return paths


def format_path(path: Path, before_key: str = "") -> str:
    """Return the path in Pulumi's usual spelling, such as `a.b[0]["c.d"]`.

    `before_key` goes in front of each bracketed key.
    """
    text = ""
    for segment in path:
        if isinstance(segment, int) or segment == WILDCARD:
            text += f"[{segment}]"
        elif _NEEDS_BRACKETS.search(segment):
            text += before_key + '["' + segment.replace('"', '\\"') + '"]'
        else:
            text += f".{segment}" if text else segment
    return text


def show_path(path: Path) -> str:
    """Return the path as text for a message: formatted, shortened and escaped."""
    return inert(shorten(format_path(path), 200))


def covers(pattern: Path, path: Path) -> bool:
    """Say whether the pattern names the path or one of its parents.

    A `*` in the pattern matches any one segment. An empty pattern covers nothing.
    """
    return 0 < len(pattern) <= len(path) and all(
        wanted in (WILDCARD, segment) for wanted, segment in zip(pattern, path, strict=False)
    )
