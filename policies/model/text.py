"""Puts users' text into a message so that it stays text."""

import json
import re
from collections.abc import Iterable

MAX_SHOWN = 120
MAX_LISTED = 6
PASTE = "    "
"""The start of a line that has to stay as it is."""
_ASTRAL = re.compile("([\U00010000-\U0010ffff])")
_LOG_COMMAND = re.compile(r"##(?=\w*\[)|^\s*::")


def inert(text: str) -> str:
    """Escape control characters and Pulumi's colour directives. The escapes are JSON's, so JSON stays valid."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)
    text = without_log_commands(text)
    return text.replace("\x7f", "\\u007f").replace("<{%", "<{\\u0025").replace("%}>", "\\u0025}>")


def without_log_commands(text: str) -> str:
    """Escape what GitHub, Azure or TeamCity would obey as a command in a job's log, with JSON's escapes."""
    if "##" not in text and "::" not in text:
        return text
    return _LOG_COMMAND.sub(lambda start: f"{start[0][:-1]}\\u{ord(start[0][-1]):04x}", text)


def shorten(text: str, limit: int = MAX_SHOWN) -> str:
    """Return the text, cut after `limit` characters and followed by "..." if it is longer."""
    return text if len(text) <= limit else f"{text[:limit]}..."


def quote(text: str, limit: int = MAX_SHOWN) -> str:
    """Return the text in double quotes for a message, shortened to `limit` and escaped."""
    return inert(json.dumps(shorten(text, limit), ensure_ascii=False))


def as_line(value: object) -> str:
    """Return the value as one line of escaped JSON that YAML reads too, for a user to paste.

    YAML has no pairs of surrogates, so a character that would need one stays as it is.
    """
    return "".join(
        part if _ASTRAL.fullmatch(part) else inert(part)
        for part in _ASTRAL.split(json.dumps(value, ensure_ascii=False))
    )


def listing(items: Iterable[str], most: int = MAX_LISTED) -> str:
    """Join the items as `a, b and c`, without repeats.

    A list of more than `most` is cut to that many parts, of which the last is a count: `and 4 more`.
    """
    words = list(dict.fromkeys(items))
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
