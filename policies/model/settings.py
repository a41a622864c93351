"""What the policy configuration says of one rule."""

from collections.abc import Mapping
from datetime import date
from typing import Literal, NamedTuple

from .guarded_types import GuardedTypes
from .waiver import Flaw, Origin, Waiver

Level = Literal["advisory", "mandatory", "remediate", "disabled"]
GUARDS = REPLACEMENT, DELETION, DATA_LOSS = "unapproved-replacement", "unapproved-deletion", "unapproved-data-loss"
OUTAGES = RECREATION, STRANDED = "node-recreation", "stranded-workload"
AUTO = "auto"
"""The `priorState` that the pack exports for itself."""


class Settings(NamedTuple):
    level: Level = "advisory"
    waivers: tuple[Waiver, ...] = ()
    prior_state: str = AUTO
    approval_tag: str | None = None
    guarded_types: tuple[str, ...] = ()
    preview_first: bool | None = None
    read_cluster: bool | None = None
    allows_unchecked: bool = False
    permits_stack_waivers: bool = True
    max_waiver_days: int | None = None
    mistakes: tuple[str, ...] = ()
    """What was ignored in its entry."""
    has_keys: bool = False
    """Its entry has more than a level."""
    knows_level: bool = True
    """If not, `level` is a guess, and the rule may block."""

    @property
    def is_on(self) -> bool:
        return self.level != "disabled"

    @property
    def blocks(self) -> bool:
        """What a remediation leaves behind blocks, as it does in the SDK."""
        return self.level in ("mandatory", "remediate")

    @property
    def may_block(self) -> bool:
        return self.blocks or not self.knows_level

    @property
    def blocks_doubts(self) -> bool:
        return self.blocks and not self.allows_unchecked

    def flaw_of(self, waiver: Waiver, today: date) -> Flaw | None:
        """What keeps a waiver from counting under these settings."""
        if waiver.origin is Origin.STACK and not self.knows_level:
            return Flaw.LEVEL_UNKNOWN
        if waiver.origin is Origin.STACK and not self.permits_stack_waivers:
            return Flaw.NOT_PERMITTED
        is_limited = waiver.origin is not Origin.POLICY and self.max_waiver_days is not None
        if is_limited and (waiver.expires is None or (waiver.expires - today).days > (self.max_waiver_days or 0)):
            return Flaw.TOO_LONG
        if waiver.is_approval and waiver.lacks_a_reason:
            return Flaw.UNEXPLAINED_APPROVAL
        return Flaw.EXPIRED if waiver.expires and waiver.expires < today else None


def guarded_types(settings: Mapping[str, Settings]) -> GuardedTypes:
    """Either guard's list serves both."""
    globs = (glob for of_a_rule in settings.values() for glob in of_a_rule.guarded_types)
    with_data = DATA_LOSS in settings and settings[DATA_LOSS].is_on
    is_heard = any(settings[guard].is_on for guard in (REPLACEMENT, DELETION) if guard in settings)
    return GuardedTypes(globs, with_data, with_contents=is_heard and reads_clusters(settings))


def reads_clusters(settings: Mapping[str, Settings]) -> bool:
    """Say whether the pack may ask a cluster. Any `false` wins, and a saved prior state turns the default off."""
    chosen = [one.read_cluster for one in settings.values() if one.read_cluster is not None]
    return all(chosen) if chosen else prior_state(settings) == AUTO


def prior_state(settings: Mapping[str, Settings]) -> str:
    """A run has one prior state: that of the strictest guard, and the export if two as strict disagree."""
    named = [settings[guard] for guard in (REPLACEMENT, DELETION) if guard in settings]
    if on := [one for one in named if one.is_on]:
        return max(on, key=lambda one: (one.may_block, one.has_keys, one.prior_state == AUTO)).prior_state
    return next((one.prior_state for one in named if one.prior_state != AUTO), AUTO)


def previews_first(settings: Mapping[str, Settings]) -> bool:
    """`true` on any guard turns it on, and otherwise `false` on any turns it off.

    By default it is on if a guard blocks, or the other rule that needs the whole program does.
    """
    guards = [settings[guard] for guard in GUARDS if guard in settings]
    chosen = [one.preview_first for one in guards if one.preview_first is not None]
    return any(chosen) if chosen else any(one.may_block for one in guards) or _blocks(settings, STRANDED)


def previews_again(settings: Mapping[str, Settings]) -> bool:
    """Whether an update is sure to preview again before it lets a resource in doubt through."""
    return previews_first(settings) and _blocks(settings, *GUARDS)


def is_guarded(settings: Mapping[str, Settings]) -> bool:
    """Whether a run reads the prior state.

    Pulumi does not tell a default level from one that was chosen. So where the first two guards are disabled, the third
    counts only if it blocks or has a key: someone who disables those two mostly wants no export.
    """
    on = {guard: settings[guard] for guard in GUARDS if guard in settings and settings[guard].is_on}
    is_needed = (guard != DATA_LOSS or one.may_block or one.has_keys for guard, one in on.items())
    return any(is_needed) or _blocks(settings, *OUTAGES)


def may_stop_on_the_plan(settings: Mapping[str, Settings]) -> bool:
    return any(settings[guard].may_block for guard in GUARDS if guard in settings) or _blocks(settings, *OUTAGES)


def _blocks(settings: Mapping[str, Settings], *rules: str) -> bool:
    return any(settings[rule].blocks for rule in rules if rule in settings)
