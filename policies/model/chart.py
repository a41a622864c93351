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
    """The placeholder for an entry of a secret list, which remembers the entry's real text.

    One secret makes its whole list secret, so the entry itself may be no secret.
    """

    text: str | None
    """The entry's real text. None for a number."""

    def __new__(cls, text: str | None) -> "ListedSecret":
        """Make a string that reads as PLACEHOLDER, and keeps the real text in `text`."""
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
    """Everything that `helm template` needs to render one side of a Release, deployed or upgraded."""

    name: str
    """The name of the Helm release."""
    namespace: str
    chart: str
    version: str
    values: Mapping[str, Any]
    repository: Mapping[str, str]
    """The Release's repositoryOpts. Any of them may be a secret."""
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
        """Whether PLACEHOLDER stands for a secret or an unknown anywhere in the values."""
        return PLACEHOLDER in repr(self.values)


Manifest = dict[Address, Value]
"""A render's objects, by address. A field that a placeholder has reached is unknown."""


class RenderRequest(NamedTuple):
    """A request to render a Release's chart as it is deployed and, for an upgrade, as it will be."""

    release: Deployed
    objects: frozenset[Address]
    """The Release's deployed objects that matter. Only objects of their kinds are needed from the render."""
    before: ChartInputs
    after: ChartInputs | None = None
    """The inputs of the upgrade. None asks for the deployed side alone."""
    is_resolved: bool = False
    """The new version is the chart's own, and not only what the program asks for."""
    is_forced: bool = False
    """The upgrade has forceUpdate."""
    is_for_workloads: bool = False
    """`objects` are the Release's StatefulSets and Deployments, and not its guarded objects."""

    @property
    def key(self) -> Hashable:
        """The key under which the result is kept: the Release, and for workloads also whether `after` is missing."""
        return (self.release, self.after is None) if self.is_for_workloads else self.release


class OldChart(Enum):
    """How far the chart at hand is the one that was deployed."""

    PACKAGED = auto()
    """The chart is a package or comes from a repository, and so is taken to be the one that was deployed."""
    FOLDER = auto()
    """The chart is a folder, whose templates may have been edited since. With no new version, such an edit deploys
    nothing until the next upgrade.
    """
    OVERWRITTEN = auto()
    """A new version has taken the deployed chart's place, at the same path."""
    MISSING = auto()
    """The deployed chart is no longer where the state says."""

    @property
    def is_gone(self) -> bool:
        """Whether the deployed chart can no longer be rendered, as it is overwritten or missing."""
        return self in (OldChart.OVERWRITTEN, OldChart.MISSING)


class Rendered(NamedTuple):
    """The result of a RenderRequest: a Release's objects before and after an upgrade, and what limits them."""

    before: Manifest = {}  # noqa: RUF012 (never changed)
    """The objects as deployed. Where the old chart is gone, they are what the new one makes of the deployed values."""
    after: Manifest = {}  # noqa: RUF012
    """The objects that the upgrade renders."""
    is_of_an_upgrade: bool = False
    """Both sides were asked for, and not only the deployed one."""
    hooks_before: Manifest = {}  # noqa: RUF012
    """The claims and volumes that are hooks, as deployed."""
    hooks_after: Manifest = {}  # noqa: RUF012
    """The claims and volumes that are hooks, in the upgrade."""
    obstacle: DoubtCause | None = None
    """Why these renders prove nothing about an upgrade. None if they can be relied on."""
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
