"""What a session needs of the world before a run: from a live engine, or from a file that has been read already."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ...model.engine import Engine
from ...model.prior import PriorState
from ...model.resource import Resource
from ...model.steps import EnginePlan
from ..engine.process import EngineProcess


class StateReadResult(NamedTuple):
    engine: Engine
    prior: PriorState | None = None
    error: str = ""
    """Why there is no prior state."""
    is_trusted: bool = False
    """It is the state that the run uses: the engine's own executable exported it from the engine's own folder."""
    mentions_cloud: bool = False
    """The state could not be read, but its text names a GCP or a Kubernetes provider."""
    program_folder: Path | None = None
    process: EngineProcess | None = None
    plan: EnginePlan | None = None
    """A saved preview has one."""


class StateSource(ABC):
    is_started = False
    is_a_file = False
    """`priorState` names one."""

    @abstractmethod
    def start(self) -> None:
        """Starts reading, unless that has been done."""

    @abstractmethod
    def read(self) -> StateReadResult:
        """Waits for what `start` began."""

    def read_again(self) -> PriorState | None:
        """The state with the steps that this update has taken so far, if that can be had."""
        return None

    @property
    def engine(self) -> Engine:
        return self.read().engine

    @property
    @abstractmethod
    def deployed_urns(self) -> Collection[str]: ...

    @abstractmethod
    def is_deployed(self, resource: Resource) -> bool | None: ...


class SavedSource(StateSource):
    def __init__(self, reading: StateReadResult, deployed: Collection[str]) -> None:
        """`deployed` has the URNs of what is."""
        self._reading, self._deployed, self.is_started = reading, deployed, True

    def start(self) -> None:
        pass

    def read(self) -> StateReadResult:
        return self._reading

    @property
    def deployed_urns(self) -> Collection[str]:
        return self._deployed

    def is_deployed(self, resource: Resource) -> bool | None:
        return any(urn in self._deployed for urn in (resource.urn, *resource.options.aliases))
