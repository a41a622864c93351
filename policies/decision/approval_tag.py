"""The stack tag that approves: `prod@2027-01-31, workers-*@2027-02-01, db#9f2c41d07be3a655@2027-01-02`."""

import hashlib
import json
import re
from datetime import date

from ..model.approvable import Approvable
from ..model.urn import name_of
from ..model.waiver import Origin, Waiver, parse_date

_WITH_FINGERPRINT = r"(?a)[\w.-]*#([0-9a-f]{16})((?:\.[0-9a-f]{6})*)"
MAX_MARKS = 25
"""The most lost things that one entry of a tag can name. More would not fit in a tag."""
_MAX_NAME_CHARS = 30


def parse_approval_tag(tag: str, value: str) -> list[Waiver] | None:
    """Parse a stack tag's value into a waiver for each comma-separated `resource@date` entry.

    Return None if any entry is malformed. `tag` is the tag's name. An empty value gives an empty list.
    """
    waivers = []
    for entry in filter(None, map(str.strip, value.split(","))):
        resource, _, until = (part.strip() for part in entry.rpartition("@"))
        if not resource or (expires := parse_date(until)) is None:
            return None
        waivers.append(Waiver(resource, expires, origin=Origin.TAG, place=tag))
    return waivers


def compute_fingerprint(approvable: Approvable) -> str:
    """Return 16 hex digits that stand for the approvable's URN and its set of fields.

    Written out, the URN and the fields would not fit in a tag's 256 characters.
    """
    fields = sorted({json.dumps(path) for path in approvable.paths})
    return hashlib.sha256(json.dumps([approvable.urn, fields]).encode()).hexdigest()[:16]


def read_fingerprint(waiver: Waiver) -> str | None:
    """Return the fingerprint in a tag's entry, or None if the waiver is not from a tag or has no fingerprint."""
    match = re.fullmatch(_WITH_FINGERPRINT, waiver.resource) if waiver.origin is Origin.TAG else None
    return match[1] if match else None


def names_all_that_is_lost(waiver: Waiver, approvable: Approvable) -> bool:
    """Say whether a tag's entry has a mark, which is a short hash, for each thing that is lost.

    An entry with no marks is for the fields as a whole, and always passes. One with marks fails if the approvable names
    nothing as lost.
    """
    marks = set(waiver.resource.partition("#")[2].split(".")[1:])
    return not marks or (bool(approvable.lost) and _compute_marks(approvable) <= marks)


def format_tag_entry(approvable: Approvable, expires: date) -> str:
    """Return the entry of a stack tag that approves this loss until `expires`: `name#fingerprint.marks@date`.

    The name in front is only for people to read, and is cut to 30 safe characters. There is one mark for each thing
    that is lost, and so there may be none.
    """
    name = re.sub(r"[^\w.-]", "_", name_of(approvable.urn), flags=re.ASCII)[:_MAX_NAME_CHARS]
    hashes = ".".join([compute_fingerprint(approvable), *sorted(_compute_marks(approvable))])
    return f"{name}#{hashes}@{expires}"


def _compute_marks(approvable: Approvable) -> set[str]:
    """Return a hash of six hex digits for each thing that the approvable names as lost."""
    return {hashlib.sha256(json.dumps(path).encode()).hexdigest()[:6] for path in approvable.lost}
