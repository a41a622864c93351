"""What a rule reports."""

from typing import NamedTuple

from .path import Path


class Loss(NamedTuple):
    """What an approval of a guard's finding has to match."""

    subject: str
    """The URN of the resource that is replaced or deleted."""
    paths: tuple[Path, ...] = ()
    """The fields that cause it."""
    victims: tuple[str, ...] = ()
    """Where the subject is not itself guarded, the guarded resources lost with it. Approving all of them is enough."""
    leaves: tuple[str, ...] = ()
    """The clusters that the subject is moving off. An approval of their loss covers the move."""


class Finding(NamedTuple):
    urn: str
    """The resource to edit."""
    problem: str
    fix: str
    paths: tuple[Path, ...] = ()
    """The finding is dropped when `ignoreChanges` covers all of these. With none, nothing can ignore it."""
    rewritten_by_gke: bool = False
    """The paths differ because of what GKE returns, so a wildcard does not cover them."""
    replaces_by_itself: bool = False
    edits: tuple[tuple[Path, str], ...] = ()
    """The fix as data, where it is safe to apply unasked."""
    loss: Loss | None = None


class Recorded(NamedTuple):
    rule: str
    finding: Finding
