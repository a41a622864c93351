"""The result of a run, as data."""

from datetime import date
from typing import NamedTuple

from ..model.finding import Finding
from ..model.resource import Resource
from ..model.rule import Rule
from ..model.waiver import Flawed, Origin, Waiver


class Offer(NamedTuple):
    """The narrowest way to accept a finding that the configuration permits."""

    origin: Origin
    expires: date | None = None
    tag: str = ""
    tag_entry: str = ""


class Verdict(NamedTuple):
    """What the waivers made of a finding."""

    waivers: tuple[Waiver, ...] = ()
    """Those that cover it between them."""
    near_misses: tuple[Flawed, ...] = ()
    """It would be covered, but for what is wrong with these."""
    malformed_tag: str | None = None
    offer: Offer | None = None
    is_premature: bool = False
    """It is approved, but the update would stop halfway, so the approval does not count yet."""


class Entry(NamedTuple):
    rule: Rule
    blocks: bool
    finding: Finding
    resource: Resource | None
    verdict: Verdict
    is_deployed: bool | None = None
    has_unique_name: bool = False
    """The finding's subject does, in its stack."""
