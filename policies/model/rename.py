"""A deletion whose resource the program now has under another URN, and the aliases that would keep it."""

from enum import Enum, auto
from typing import NamedTuple

from .prior import Deployed


class Likeness(Enum):
    """How a new resource is known to be a deployed one."""

    NAME = auto()
    """The new resource has the same name, in the same place."""
    INPUTS = auto()
    """The new resource has no name of its own, and the same inputs."""
    CHART = auto()
    """A chart renders the new resource, which differs only in that chart's name."""


class Alias(NamedTuple):
    """What to add to one resource of the program, so that it continues the deployed resource `old`."""

    urn: str
    old: Deployed
    is_inherited: bool = False
    """The resource gets the alias itself from its parent, and needs only what the fields below ask for."""
    needs_its_release_name: bool = False
    """It is a chart whose objects are named after it."""
    needs_no_prefix: bool = False
    """It is a chart or a manifest that puts its name in front of its objects' logical names, as the old one did not."""
    resource_prefix: str = ""
    """What a v3 Chart's resourcePrefix has put in front of the logical name that the program gave it."""


class Rename(NamedTuple):
    """The resource that takes a deleted one's place under another URN, and the aliases that would keep the old one."""

    successor: str
    """The URN that the resource now has in the program."""
    likeness: Likeness
    aliases: tuple[Alias, ...]
    """The aliases for the successor, for what goes with it or that it depends on, and for what has moved with it but is
    not guarded.
    """
    generated_name: str = ""
    """The deployed name, if Pulumi generated it."""
    keeps: tuple[Deployed, ...] = ()
    """What is lost in this deletion, and in the others that have exactly the same fix."""
