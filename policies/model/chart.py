"""What a chart is rendered from, and what comes of that."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .loss import DoubtCause
from .prior import Deployed
from .release import Address
from .value import Value

PLACEHOLDER_MARK = "gkedriftguard"
PLACEHOLDER = f"{PLACEHOLDER_MARK}placeholder00000000"
"""Stands for a secret or an unknown value. It is a valid name, and long enough for a password."""


class RenderError(Exception):
    """The chart could not be rendered. The message names the cause."""


class ChartInputs(NamedTuple):
    name: str
    namespace: str
    chart: str
    version: str
    values: Mapping[str, Any]
    repository: Mapping[str, str]
    """repositoryOpts. Any of them may be a secret."""
    is_repository_secret: bool
    is_upgrade: bool
    apis: tuple[str, ...]
    """The APIs that the cluster is known to have, as `--api-versions` spells them."""
    helm_settings: Value
    """The provider's helmReleaseSettings."""


Manifest = dict[Address, Value]
"""A field that a placeholder has reached is unknown."""


class RenderRequest(NamedTuple):
    release: Deployed
    kinds: frozenset[str]
    """Only objects of these kinds are needed."""
    before: ChartInputs
    after: ChartInputs | None = None
    is_resolved: bool = False
    """The new version is the chart's own, and not only what the program asks for."""


class Rendered(NamedTuple):
    before: Manifest = {}  # noqa: RUF012 (never changed)
    after: Manifest = {}  # noqa: RUF012
    obstacle: DoubtCause | None = None
    """Why these prove nothing of an upgrade."""
    error: str = ""
