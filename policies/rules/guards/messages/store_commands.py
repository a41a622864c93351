"""Fills a store's names into the `gcloud` commands that a fix shows."""

import re

from ....model.prior import Deployed
from ....model.text import PASTE

_BLANK = re.compile(r"\{(\w+):([A-Z_]+)\}")
# GCP's names fit this. Any other text could be read as a flag, a wildcard or shell syntax, so it is not shown.
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.:-]{0,221}")
_KEY_RING = re.compile(r"(?:projects/)?(?P<project>[^/]+)/(?:locations/)?(?P<location>[^/]+)/(?:keyRings/)?[^/]+")


def add_commands(text: str, commands: tuple[str, ...], store: Deployed) -> str:
    """Return the text, with the commands on lines of their own if it ends in the colon that announces them.

    Each `{field:BLANK}` in a command becomes the store's name for that field, or BLANK if that cannot be shown.
    """
    if not text.endswith(":"):
        return text
    lines = (_BLANK.sub(lambda blank: _find_name(store, blank[1]) or blank[2], command) for command in commands)
    return f"\n{PASTE}".join((text, *lines))


def _find_name(store: Deployed, field: str) -> str | None:
    """Return the last part of the name in a deployed field, or None if that is unset, secret or no plain name."""
    text = _read_public_text(store, field)
    # A key has no project or location of its own.
    if not text and (ring := _KEY_RING.fullmatch(_read_public_text(store, "keyRing"))):
        text = ring.groupdict().get(field, "")
    name = text.rpartition("/")[2]
    return name if _PLAIN_NAME.fullmatch(name) else None


def _read_public_text(store: Deployed, field: str) -> str:
    """Return the text of a deployed field. Empty if it is no known string, or is secret as an input or an output."""
    if store.inputs[field].secret or store.outputs[field].secret:
        return ""
    return store.stored(field).text or ""
