"""What a chart is rendered from, and what comes of that."""

from collections.abc import Hashable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from .doubt import DoubtCause
from .prior import Deployed
from .release import Address
from .value import Value

PLACEHOLDER_MARK = "gkedriftguard"
PLACEHOLDER = f"{PLACEHOLDER_MARK}placeholder00000000"
"""Stands for a secret or an unknown value. It is a valid name, and long enough for a password."""
PLACEHOLDER_NUMBER = 48611
"""Stands for a secret number, if the chart insists on a number. It is a valid port."""


class ListedSecret(str):
    """The placeholder for an entry of a secret list. One secret makes its whole list secret, so this may be none."""

    text: str | None
    """None for a number."""

    def __new__(cls, text: str | None) -> "ListedSecret":
        placeholder = super().__new__(cls, PLACEHOLDER)
        placeholder.text = text
        return placeholder


class RenderError(Exception):
    """The chart could not be rendered. The message names the cause."""


class NoChartError(RenderError):
    """The chart, or that version of it, is not where the Release says."""


class ValuesRefusedError(RenderError):
    """The chart's templates or its schema stopped the render."""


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
    revision: int = 1
    installed: frozenset[Address] = frozenset()
    """For an upgrade, the guarded objects that `lookup` will find."""

    @property
    def has_placeholders(self) -> bool:
        return PLACEHOLDER in repr(self.values)


Manifest = dict[Address, Value]
"""A field that a placeholder has reached is unknown."""


class RenderRequest(NamedTuple):
    release: Deployed
    objects: frozenset[Address]
    """Those that it has deployed and that matter. Only objects of their kinds are needed."""
    before: ChartInputs
    after: ChartInputs | None = None
    is_resolved: bool = False
    """The new version is the chart's own, and not only what the program asks for."""
    is_forced: bool = False
    is_for_workloads: bool = False
    """`objects` are its StatefulSets and Deployments, and not what is guarded."""

    @property
    def key(self) -> Hashable:
        """Under which its result is kept."""
        return (self.release, self.after is None) if self.is_for_workloads else self.release


class OldChart(Enum):
    """How far the chart at hand is the one that was deployed."""

    PACKAGED = auto()
    FOLDER = auto()
    """Its templates may have been edited since. With no new version, that deploys nothing until the next upgrade."""
    OVERWRITTEN = auto()
    """By a new version at the same path."""
    MISSING = auto()

    @property
    def is_gone(self) -> bool:
        return self in (OldChart.OVERWRITTEN, OldChart.MISSING)


class Rendered(NamedTuple):
    before: Manifest = {}  # noqa: RUF012 (never changed)
    """Where the old chart is gone, this is what the new one makes of the deployed values."""
    after: Manifest = {}  # noqa: RUF012
    is_of_an_upgrade: bool = False
    """Both sides were asked for, and not only the deployed one."""
    hooks_before: Manifest = {}  # noqa: RUF012
    """The claims and volumes that are hooks."""
    hooks_after: Manifest = {}  # noqa: RUF012
    obstacle: DoubtCause | None = None
    """Why these prove nothing of an upgrade."""
    error: str = ""
    old_chart: OldChart = OldChart.PACKAGED
    kept: Mapping[Address, bool] = {}
    """The objects that Helm is told to keep -> whether that is certain to have been deployed."""
    left_out_if_found: frozenset[Address] = frozenset()
    """The objects in `after` that the chart leaves out once `lookup` finds them."""
    looks_up_claims: bool = False
    """The new chart reads live claims. This is found out only if the upgrade is forced."""
    asks_the_cluster: bool = False
    """What the new chart renders may depend on the cluster. Found out only if neither side has a deployed object."""
