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
    """Where a waiver is written: in the policy's configuration, in the stack's, or in a stack tag."""

    POLICY = "policy"
    STACK = "stack"
    TAG = "tag"


class Waiver(NamedTuple):
    """An entry that accepts a rule's findings on a resource. For a guard, it is an approval."""

    resource: str
    expires: date | None = None
    paths: tuple[Path, ...] | None = None
    """The fields that the waiver is limited to. None sets no limit."""
    reason: str = ""
    origin: Origin = Origin.POLICY
    place: str = ""
    """The entry or the tag in which the waiver is written."""
    is_secret: bool = False
    """Nothing that the waiver says may be printed."""
    is_approval: bool = False

    @property
    def lacks_a_reason(self) -> bool:
        """Whether the reason is still the placeholder that a finding offered. False for an empty reason."""
        return self.reason.strip().upper() == ASK_WHY


def parse_date(text: object) -> date | None:
    """Return the date that the text spells as YYYY-MM-DD, or None for anything else.

    No other form counts, whatever this Python's `fromisoformat` takes.
    """
    if not isinstance(text, str) or not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def describe_approval(waiver: Waiver) -> str:
    """Return a sentence that says where an approval is written, until when it holds, and why.

    A tag gives no reason. Of a secret approval, the sentence gives only the place.
    """
    if waiver.origin is Origin.TAG:
        return f"Approved until {waiver.expires} by {quote(waiver.resource)} in the stack tag {quote(waiver.place)}."
    place = f"{waiver.place} in the {waiver.origin.value}'s configuration"
    if waiver.is_secret:
        return f"Approved by {place}, which is secret."
    return f"Approved until {waiver.expires} by {place}, for the reason {quote(waiver.reason, _MAX_REASON_CHARS)}."


class Flaw(Enum):
    """What is wrong with a waiver."""

    MALFORMED = auto()
    NOT_PERMITTED = auto()
    """It is in the stack's configuration, and the policy does not permit that for its rule."""
    LEVEL_UNKNOWN = auto()
    """It is in the stack's configuration, and the pack has not learnt its rule's level."""
    TOO_LONG = auto()
    """It lasts longer than the policy allows."""
    EXPIRED = auto()
    UNUSED = auto()
    """No finding needs it."""
    SPENT = auto()
    """It is an approval that no loss needs any more."""
    UNEXPLAINED_APPROVAL = auto()
    """It is an approval whose reason is still the placeholder."""
    # A waiver with one of these still counts.
    NO_REASON = auto()
    ABOUT_TO_EXPIRE = auto()


class FlawedWaiver(NamedTuple):
    """A waiver, with what is wrong with it and the name of its rule."""

    waiver: Waiver
    flaw: Flaw
    rule: str = ""
    cause: str = ""
    """What is malformed."""
    max_days: int | None = None
    """The policy's limit on how long the waiver may last, if any."""


class StackWaivers(NamedTuple):
    """The waivers in a stack's own configuration: each valid one with its rule's name, and the malformed ones."""

    rule_of: Mapping[Waiver, str]
    malformed: tuple[FlawedWaiver, ...] = ()


class WaiverOutcomes(NamedTuple):
    """What one call of the engine shows of the waivers."""

    approved: tuple[tuple[Finding, tuple[Waiver, ...]], ...] = ()
    """The losses that were let through, each with its approvals."""
    flawed: tuple[FlawedWaiver, ...] = ()
    """The waivers that have something wrong with them. Set only in the stack pass."""
    stack_urn: str = ""
