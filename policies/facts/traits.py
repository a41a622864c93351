"""The parts that a type's record is made of."""

from typing import Literal, NamedTuple

from .version import Version


class Protection(NamedTuple):
    """An input under which the provider, or GCP, refuses to delete the resource."""

    path: str
    """Dotted."""
    on: bool | str | None = True
    """None for a path that is left out."""
    off: bool | str = False
    default_since: Version | None = None
    """From this version, the provider turns it on in inputs that leave it out."""


class Naming(NamedTuple):
    """What decides the order of a replacement. Read in the source of pulumi-gcp and of Pulumi's Terraform bridge.

    The bridge asks to delete first only if the program sets an input that it could have generated.
    """

    generated_since: Version | None = ()
    """From this version, Pulumi generates the name if it is left out. None if it never does."""
    also_generated: str = ""
    """Another input that it generates, which counts too."""
    always_deleted_first_since: Version | None = None
    """From this version, the provider asks for that whatever the name."""


FIXED_ID = Naming(generated_since=None)
"""The replacement is created first."""


class Replica(NamedTuple):
    """How to tell that a store is a read-only copy of another."""

    role_field: str
    roles: tuple[str, ...]
    """Those of a copy."""
    primary_field: str
    """The input that names what it copies. It decides only where the state has no role."""


class Erasure(NamedTuple):
    """An edit in place that destroys data."""

    path: str
    """Dotted. A `*` stands for each item of a list, which is known by its `name`, or else by its position."""
    when: Literal[
        "becomes",
        "changes",
        "shrinks",
        "loses an item",
        "loses a column",
        "restores",
        "expires sooner",
        "deletes objects",
        "deletes versions",
        "keeps fewer",
        "starts cleaning",
        "drops tables",
        "drops columns",
        "drops queues",
        "drops change streams",
        "shortens retention",
        "expires rows",
    ]
    """A number or a list can shrink. `plan/diff/store_erasures.py` explains those from "restores" on."""
    deletes: str
    """Completes "This edit deletes ...", such as "the database"."""
    value: str = ""
    """What it becomes, or the dotted path that tells one item of the list from another."""
    default: int | None = None
    """What a number is when it is left out."""
    only_if: tuple[str, bool | str] | None = None
    """A dotted path and its value: in the new object or, for a lost item, in that item."""
    doubtful_with: tuple[str, ...] = ()
    """Keys and values that can make it harmless. With one anywhere in the object, it is only a doubt."""
    needs: str = ""
    """A dotted path without which the object has no such data."""
    rival: str = ""
    """A dotted path that says the same thing in another way."""
    caveat: str = ""
    """A sentence for the finding."""
    steps: tuple[str, ...] = ()
    """How to make the edit safely. Each starts in lower case."""
    commands: tuple[str, ...] = ()
    """They follow the step that ends in a colon. `{field:PLACEHOLDER}` is the deployed field, if it can be shown."""
