"""The result of a run, as data."""

from datetime import date
from typing import NamedTuple

from ..model.finding import Finding
from ..model.resource import Resource
from ..model.rule import Rule
from .settings import Level
from .waivers import Waiver


class Verdict(NamedTuple):
    """What the waivers made of a finding."""

    today: date
    waiver: Waiver | None = None
    """The one that covers it."""
    lapsed_on: date | None = None
    """It would be covered, but for a waiver that ended on this day."""
    approval_tag: str | None = None
    tag_is_malformed: bool = False


class Entry(NamedTuple):
    rule: Rule
    level: Level
    finding: Finding
    resource: Resource | None
    verdict: Verdict
