"""What the plan is worked out from."""

from collections.abc import Mapping
from typing import NamedTuple

from ..model.prior import PriorState
from ..model.resource import Resource


class Situation(NamedTuple):
    prior: PriorState
    declared: Mapping[str, Resource]
    lost_by: Mapping[str, str]
    """prior URN -> the prior URN whose replacement, approved or not, takes it down in this run"""
    preview: bool
    recent_engine: bool
    """The CLI is known to be 3.170 or later."""
