"""Waivers, which for the guards are approvals, and what became of them in a run."""

from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from .finding import Finding
from .path import Path

STACK_WAIVERS_KEY = "gke-drift-guard:waivers"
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


class Flaw(Enum):
    MALFORMED = auto()
    NOT_PERMITTED = auto()
    LEVEL_UNKNOWN = auto()
    TOO_LONG = auto()
    EXPIRED = auto()
    UNUSED = auto()
    # A waiver with one of these still counts.
    NO_REASON = auto()
    ABOUT_TO_EXPIRE = auto()


class Flawed(NamedTuple):
    waiver: Waiver
    flaw: Flaw
    rule: str = ""
    cause: str = ""
    """What is malformed."""
    max_days: int | None = None


class WaiverOutcomes(NamedTuple):
    """What one call of the engine shows of the waivers."""

    approved: tuple[tuple[Finding, tuple[Waiver, ...]], ...] = ()
    """The losses that were let through."""
    flawed: tuple[Flawed, ...] = ()
    """Only in the stack pass."""
    stack_urn: str = ""
