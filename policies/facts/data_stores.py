"""The GCP types that hold data, which unapproved-data-loss guards. Read in the beta provider's source."""

from typing import NamedTuple

from .traits import Protection


class Store(NamedTuple):
    noun: str
    token: str
    table: str
    safe_way: str
    """How to reach the end of a replacing edit without the loss. A sentence that starts in lower case."""
    name_field: str = "name"
    named_within: tuple[str, ...] = ("project",)
    """The inputs that tell it from another of its name. What it holds has them too."""
    inside: tuple[str, str] | None = None
    """The token of what holds it, which is listed before it, and the input that names that."""
    protections: tuple[Protection, ...] = ()
    forced_by: Protection | None = None
    """While this is `off`, the provider deletes it only if it is empty."""
    holds_nothing_with: tuple[str, ...] = ()
    """Inputs that make it a view of data that is kept elsewhere."""


PROJECT_TOKEN = "gcp:organizations/project:Project"

STORES = (
    Store(
        "project",
        PROJECT_TOKEN,
        "",
        "to use another project, add it as a second resource, and move the data before you remove this one.",
        name_field="projectId",
        named_within=(),
    ),
    Store(
        "KMS key",
        "gcp:kms/cryptoKey:CryptoKey",
        "CryptoKey",
        "to use another key, add it as a second resource, and re-encrypt the data before you remove this one.",
    ),
)
