"""What a preview that passed leaves for its update. It has URNs, the names of fields and digests, but no value."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from .path import Path


class Settled(NamedTuple):
    """The preview's answer for a resource whose inputs alone gave none."""

    is_lost: bool
    fields: tuple[Path, ...]
    """Those that were in question, and whose values the preview knew."""
    is_updated: bool | None


class Unrendered(NamedTuple):
    """The charts that a preview could not render, which the update has to settle before it deletes anything."""

    at_risk: Mapping[str, Collection[str]] = {}
    """a chart's URN -> the URNs of the guarded resources that it may drop"""
    shown: Collection[str] = ()
    """The URNs of the other charts' objects."""


class Receipt(NamedTuple):
    settled: Mapping[str, Settled]
    """By URN."""
    unrendered: Unrendered
    conditions: Mapping[str, str]
    """For an inline program: what the update has to share with the preview -> a digest of it."""
    needs_the_steps: bool
    """The preview's outputs left something open, so the update has to start with a preview of its own."""
