"""What levels, approvals and duplicates make of one call's findings."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from .finding import Finding
from .resource import Resource
from .rule import Rule
from .waiver import FlawedWaiver, Origin, Waiver


class Offer(NamedTuple):
    """The narrowest way to accept a finding that the configuration permits."""

    origin: Origin
    expires: date | None = None
    tag: str = ""
    tag_entry: str = ""


class WaiverVerdict(NamedTuple):
    """What the waivers made of a finding."""

    waivers: tuple[Waiver, ...] = ()
    """Those that cover it between them."""
    near_misses: tuple[FlawedWaiver, ...] = ()
    """It would be covered, but for what is wrong with these."""
    malformed_tag: str | None = None
    offer: Offer | None = None
    is_premature: bool = False
    """It is approved, but the update would stop halfway, so the approval does not count yet."""


class Entry(NamedTuple):
    """A finding, with what is known of its resource. The decision fills in the fields from `blocks` on."""

    rule: Rule
    finding: Finding
    resource: Resource | None = None
    is_deployed: bool | None = None
    has_unique_name: bool = False
    """The finding's subject does, in its stack."""
    blocks: bool = False
    """Unless it is waived."""
    verdict: WaiverVerdict = WaiverVerdict()
    stands_for: tuple["Entry", ...] = ()
    """The other losses that are left out, as they have the same fix. Each needs an approval of its own."""
    is_open_doubt: bool = False
    """It is a doubt that a guard would block if it were mandatory, and that has no approval."""
    approved_as: tuple["Entry", ...] = ()
    """For such a doubt that only draws a warning today: the guards' findings, whose approvals it offers."""
    is_avoidable_with_target: bool = False
    """It blocks, but would not block the same update with a --target that leaves its resource out."""

    @property
    def stops_the_run(self) -> bool:
        return self.blocks and not self.verdict.waivers


class Decision(NamedTuple):
    entries: tuple[Entry, ...] = ()
    """What is reported, and what would be but for a waiver."""
    found: Sequence[Entry] = ()
    """What it was made from."""

    @property
    def stops_the_run(self) -> bool:
        return any(entry.stops_the_run for entry in self.entries)

    def by_rule(self) -> dict[Rule, list[Entry]]:
        grouped: dict[Rule, list[Entry]] = {}
        for entry in self.entries:
            grouped.setdefault(entry.rule, []).append(entry)
        return grouped
