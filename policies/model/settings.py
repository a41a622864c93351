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
    """One rule's enforcement level, waivers and other keys, as the policy configuration gives them."""

    level: Level = "advisory"
    waivers: tuple[Waiver, ...] = ()
    prior_state: str = AUTO
    approval_tag: str | None = None
    """The name of the stack tag that may hold approvals, if any."""
    guarded_types: tuple[str, ...] = ()
    preview_first: bool | None = None
    """The `previewFirst` key. None if it is not set."""
    read_cluster: bool | None = None
    """The `readCluster` key. None if it is not set."""
    allows_unchecked: bool = False
    """The `allowUnchecked` key: the guard does not block doubts."""
    permits_stack_waivers: bool = True
    max_waiver_days: int | None = None
    """How far ahead a waiver from the stack or a tag may expire. None sets no limit."""
    mistakes: tuple[str, ...] = ()
    """What was ignored in the rule's entry."""
    has_keys: bool = False
    """The rule's entry has more than a level."""
    knows_level: bool = True
    """The pack has learnt the rule's level. If not, `level` is a guess, and the rule may block."""

    @property
    def is_on(self) -> bool:
        """Whether the rule is not disabled."""
        return self.level != "disabled"

    @property
    def blocks(self) -> bool:
        """Whether the level is mandatory or remediate. What a remediation leaves behind blocks, as in the SDK."""
        return self.level in ("mandatory", "remediate")

    @property
    def may_block(self) -> bool:
        """Whether the rule blocks, or might because its level is not known."""
        return self.blocks or not self.knows_level

    @property
    def blocks_doubts(self) -> bool:
        """Whether the guard blocks, and `allowUnchecked` does not exempt doubts from that."""
        return self.blocks and not self.allows_unchecked

    def flaw_of(self, waiver: Waiver, today: date) -> Flaw | None:
        """Return the first flaw that keeps a waiver from counting today under these settings, or None if it counts."""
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
    """Return what the configuration guards: the listed types, and whether data stores and holders' contents count.

    Either guard's `guardedTypes` serves both. The contents of a Namespace or a definition count only if the replacement
    or deletion guard is on, and the pack may read the cluster.
    """
    globs = (glob for of_a_rule in settings.values() for glob in of_a_rule.guarded_types)
    with_data = DATA_LOSS in settings and settings[DATA_LOSS].is_on
    is_either_guard_on = any(settings[guard].is_on for guard in (REPLACEMENT, DELETION) if guard in settings)
    return GuardedTypes(globs, with_data, with_contents=is_either_guard_on and reads_clusters(settings))


def reads_clusters(settings: Mapping[str, Settings]) -> bool:
    """Say whether the pack may ask a cluster. Any `false` wins, and a saved prior state turns the default off."""
    chosen = [one.read_cluster for one in settings.values() if one.read_cluster is not None]
    return all(chosen) if chosen else prior_state(settings) == AUTO


def prior_state(settings: Mapping[str, Settings]) -> str:
    """Return the run's one `priorState`: a file's path, or AUTO for the pack's own export.

    Of the replacement and deletion guards, the stricter one that is on decides, then one that has keys. If they still
    disagree, the export wins. With both off, a file that either names is used.
    """
    named = [settings[guard] for guard in (REPLACEMENT, DELETION) if guard in settings]
    if on := [one for one in named if one.is_on]:
        return max(on, key=lambda one: (one.may_block, one.has_keys, one.prior_state == AUTO)).prior_state
    return next((one.prior_state for one in named if one.prior_state != AUTO), AUTO)


def previews_first(settings: Mapping[str, Settings]) -> bool:
    """Say whether the pack runs the preview that an update lacks.

    `previewFirst: true` on any guard turns it on, and otherwise `false` on any turns it off. By default it is on if a
    guard may block, or stranded-workload does, which also needs the whole program.
    """
    guards = [settings[guard] for guard in GUARDS if guard in settings]
    chosen = [one.preview_first for one in guards if one.preview_first is not None]
    return any(chosen) if chosen else any(one.may_block for one in guards) or _is_any_blocking(settings, STRANDED)


def previews_again(settings: Mapping[str, Settings]) -> bool:
    """Say whether an update is sure to preview again before it lets a resource in doubt through.

    That takes `previews_first`, and a guard that is known to block.
    """
    return previews_first(settings) and _is_any_blocking(settings, *GUARDS)


def reads_prior_state(settings: Mapping[str, Settings]) -> bool:
    """Say whether a run reads the prior state, as it does if a guard is on or an outage rule blocks.

    Pulumi does not tell a default level from one that was chosen. So where the first two guards are disabled,
    unapproved-data-loss counts only if it may block or has a key: someone who disables those two mostly wants no
    export.
    """
    on = {guard: settings[guard] for guard in GUARDS if guard in settings and settings[guard].is_on}
    is_needed = (guard != DATA_LOSS or one.may_block or one.has_keys for guard, one in on.items())
    return any(is_needed) or _is_any_blocking(settings, *OUTAGES)


def may_stop_on_the_plan(settings: Mapping[str, Settings]) -> bool:
    """Say whether the ChangeSet can stop the run, as a guard may block or an outage rule does."""
    return any(settings[guard].may_block for guard in GUARDS if guard in settings) or _is_any_blocking(
        settings, *OUTAGES
    )


def _is_any_blocking(settings: Mapping[str, Settings], *rules: str) -> bool:
    """Say whether any of these rules is at a level that blocks."""
    return any(settings[rule].blocks for rule in rules if rule in settings)
