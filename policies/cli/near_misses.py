"""Finds the globs in `guardedTypes` that nearly name a type, and so would guard nothing in silence."""

import re
from difflib import get_close_matches
from fnmatch import fnmatchcase

from ..facts.kinds import KINDS
from ..model.text import quote

_TOKENS = [token for kind in KINDS for token in kind.tokens]
_BRIDGED = re.compile(r"(gcp:[a-z0-9]+)(?:/\w+)?[:/.](\w+)", re.IGNORECASE)


def near_miss(glob: str) -> str | None:
    """The pack has no list of every type, so a glob that is like none that it knows passes."""
    if any(fnmatchcase(token, glob) or fnmatchcase(glob, token) for token in _TOKENS):
        return None
    meant = [token for token in _TOKENS if fnmatchcase(token.lower(), glob.lower())]
    meant += get_close_matches(glob[:200], _TOKENS, n=1, cutoff=0.95)
    if not meant and (parts := _BRIDGED.fullmatch(glob)):  # A GCP type's name is spelt twice.
        module, name = parts.groups()
        spelt = f"{module.lower()}/{name[0].lower()}{name[1:]}:{name[0].upper()}{name[1:]}"
        meant += [spelt] if spelt.lower() != glob.lower() or not glob.rpartition(":")[2][:1].isupper() else []
    return f"{quote(glob)}, which is no type; did you mean {quote(meant[0])}?" if meant else None
