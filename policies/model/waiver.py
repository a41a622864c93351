"""Waivers, which for the guards are approvals, and what became of them in a run."""

import re
from collections.abc import Mapping
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from .finding import Finding
from .path import Path
from .text import quote

STACK_WAIVERS_KEY = "gke-drift-guard:waivers"
_MAX_REASON_CHARS = 500
ASK_WHY = "SAY WHY"
"""The reason in a waiver that a finding offers."""


class Origin(Enum):
    POLICY = "policy"
    STACK = "stack"
    TAG = "tag"


class Waiver(NamedTuple):
    resource: str
    expires: date | None = None
    paths: tuple[Path, ...] | None = None
    reason: str = ""
    origin: Origin = Origin.POLICY
    place: str = ""
    """The entry or the tag in which it is written."""
    is_secret: bool = False
    """Nothing that it says may be printed."""
    is_approval: bool = False

    @property
    def lacks_a_reason(self) -> bool:
        return self.reason.strip().upper() == ASK_WHY


def parse_date(text: object) -> date | None:
    """Only YYYY-MM-DD, whatever else this Python's `fromisoformat` takes."""
    if not isinstance(text, str) or not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def describe_approval(waiver: Waiver) -> str:
    """Who approved a loss, and why, in a sentence."""
    if waiver.origin is Origin.TAG:
        return f"Approved until {waiver.expires} by {quote(waiver.resource)} in the stack tag {quote(waiver.place)}."
    place = f"{waiver.place} in the {waiver.origin.value}'s configuration"
    if waiver.is_secret:
        return f"Approved by {place}, which is secret."
    return f"Approved until {waiver.expires} by {place}, for the reason {quote(waiver.reason, _MAX_REASON_CHARS)}."


class Flaw(Enum):
    MALFORMED = auto()
    NOT_PERMITTED = auto()
    LEVEL_UNKNOWN = auto()
    TOO_LONG = auto()
    EXPIRED = auto()
    UNUSED = auto()
    SPENT = auto()
    UNEXPLAINED_APPROVAL = auto()
    # A waiver with one of these still counts.
    NO_REASON = auto()
    ABOUT_TO_EXPIRE = auto()


class FlawedWaiver(NamedTuple):
    waiver: Waiver
    flaw: Flaw
    rule: str = ""
    cause: str = ""
    """What is malformed."""
    max_days: int | None = None


class StackWaivers(NamedTuple):
    """Those in a stack's own configuration."""

    rule_of: Mapping[Waiver, str]
    malformed: tuple[FlawedWaiver, ...] = ()


class WaiverOutcomes(NamedTuple):
    """What one call of the engine shows of the waivers."""

    approved: tuple[tuple[Finding, tuple[Waiver, ...]], ...] = ()
    """The losses that were let through."""
    flawed: tuple[FlawedWaiver, ...] = ()
    """Only in the stack pass."""
    stack_urn: str = ""
