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
    """Where the waiver is to be written."""
    expires: date | None = None
    tag: str = ""
    """The name of the stack tag, for an approval in a tag."""
    tag_entry: str = ""
    """The text to put into that tag."""


class WaiverVerdict(NamedTuple):
    """What the waivers made of a finding."""

    waivers: tuple[Waiver, ...] = ()
    """The waivers that cover the finding between them. Empty if it is not waived."""
    near_misses: tuple[FlawedWaiver, ...] = ()
    """The waivers that would cover the finding, but for their flaws."""
    malformed_tag: str | None = None
    """The name of the approval tag, if its value cannot be parsed."""
    offer: Offer | None = None
    """The waiver that the message suggests, if any."""
    is_premature: bool = False
    """The loss is approved, but the update would stop halfway, so the approval does not count yet."""


class Entry(NamedTuple):
    """A finding, with what is known of its resource. The decision fills in the fields from `blocks` on."""

    rule: Rule
    finding: Finding
    resource: Resource | None = None
    is_deployed: bool | None = None
    """Whether the resource is already deployed. None if that is not known."""
    has_unique_name: bool = False
    """No other resource in the stack has the name of the finding's subject."""
    blocks: bool = False
    """The finding stops the run, unless it is waived."""
    verdict: WaiverVerdict = WaiverVerdict()
    stands_for: tuple["Entry", ...] = ()
    """The other losses that are left out, as they have the same fix. Each needs an approval of its own."""
    is_open_doubt: bool = False
    """The finding is a doubt that a guard would block if it were mandatory, and that has no approval."""
    approved_as: tuple["Entry", ...] = ()
    """For an open doubt that only draws a warning today: the guards' findings, whose approvals it offers."""
    is_avoidable_with_target: bool = False
    """The finding blocks, but would not block the same update with a --target that leaves its resource out."""

    @property
    def stops_the_run(self) -> bool:
        """Whether the finding blocks, and no waiver covers it."""
        return self.blocks and not self.verdict.waivers


class Decision(NamedTuple):
    """The findings of one call of the engine, once levels, waivers and duplicates have been applied."""

    entries: tuple[Entry, ...] = ()
    """What is reported, and what would be but for a waiver."""
    found: Sequence[Entry] = ()
    """The undecided entries from which the decision was made, so that it can be made again."""

    @property
    def stops_the_run(self) -> bool:
        """Whether any entry blocks, with no waiver that covers it."""
        return any(entry.stops_the_run for entry in self.entries)

    def by_rule(self) -> dict[Rule, list[Entry]]:
        """Return the entries grouped by their rule, in their present order."""
        grouped: dict[Rule, list[Entry]] = {}
        for entry in self.entries:
            grouped.setdefault(entry.rule, []).append(entry)
        return grouped
