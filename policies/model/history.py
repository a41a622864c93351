"""What the guards know: the prior state, and what this run has done to it so far."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from .prior import Deployed, PriorState
from .resource import Resource


class History(NamedTuple):
    read_prior: Callable[[], PriorState]
    """Raises StateError."""
    declared: Mapping[str, Resource]
    condemned: dict[str, str]
    """prior URN -> the prior URN whose replacement, approved or not, takes it down in this run"""
    recent_engine: bool
    """The CLI is known to be 3.170 or later."""

    def before(self, resource: Resource) -> Deployed | None:
        """The deployed resource that this one continues, by its URN or else by an alias."""
        deployed = self.read_prior().resources
        return next((deployed[urn] for urn in (resource.urn, *resource.options.aliases) if urn in deployed), None)
