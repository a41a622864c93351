"""What the policy configuration says of one rule."""

from collections.abc import Mapping
from datetime import date
from typing import Literal, NamedTuple

from .guarded_types import GuardedTypes
from .waiver import Flaw, Origin, Waiver

Level = Literal["advisory", "mandatory", "remediate", "disabled"]
DATA_LOSS = "unapproved-data-loss"
AUTO = "auto"
"""The `priorState` that the pack exports for itself."""


class Settings(NamedTuple):
    level: Level = "advisory"
    waivers: tuple[Waiver, ...] = ()
    prior_state: str = AUTO
    approval_tag: str | None = None
    guarded_types: tuple[str, ...] = ()
    preview_first: bool = False
    permits_stack_waivers: bool = True
    max_waiver_days: int | None = None
    mistakes: tuple[str, ...] = ()
    """What was ignored in its entry."""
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

    def flaw_of(self, waiver: Waiver, today: date) -> Flaw | None:
        """What keeps a waiver from counting under these settings."""
        if waiver.origin is Origin.STACK and not self.knows_level:
            return Flaw.LEVEL_UNKNOWN
        if waiver.origin is Origin.STACK and not self.permits_stack_waivers:
            return Flaw.NOT_PERMITTED
        is_limited = waiver.origin is not Origin.POLICY and self.max_waiver_days is not None
        if is_limited and (waiver.expires is None or (waiver.expires - today).days > (self.max_waiver_days or 0)):
            return Flaw.TOO_LONG
        return Flaw.EXPIRED if waiver.expires and waiver.expires < today else None


def guarded_types(settings: Mapping[str, Settings]) -> GuardedTypes:
    """Either guard's list serves both."""
    globs = (glob for of_a_rule in settings.values() for glob in of_a_rule.guarded_types)
    return GuardedTypes(globs, with_data=DATA_LOSS in settings and settings[DATA_LOSS].is_on)
