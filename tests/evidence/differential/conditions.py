"""What holds for a whole stack, and so for each case in it: a refresh, or a resource that fails."""

from typing import NamedTuple


class Conditions(NamedTuple):
    name: str
    seeds: range
    """Its share of each hundred."""
    refreshes: bool = False
    fails_in: str = ""
    """One more resource cannot be created, in "updates" or in "every run". The update goes on past it."""

    @property
    def update_flags(self):
        return (*self.preview_flags, *["--continue-on-error"] * bool(self.fails_in))

    @property
    def preview_flags(self):
        return ("--refresh",) * self.refreshes


CONDITIONS = (
    Conditions("plain", range(40)),
    Conditions("refresh", range(40, 80), refreshes=True),
    Conditions("failing-update", range(80, 92), fails_in="updates"),
    Conditions("failing-preview", range(92, 100), fails_in="every run"),
)
