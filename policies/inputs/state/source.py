"""Gets the prior state, from the Pulumi CLI or from a file, and learns how the engine was started."""

import mmap
import os
import shutil
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO

from ...facts.engine import CONFIGURES_STACK
from ...facts.kinds import CLOUD_PACKAGES, KINDS
from ...facts.version import NEWEST, Version, parse_version
from ...model.engine import Engine
from ...model.invocation import Invocation
from ...model.prior import PriorState, StateError
from ...model.resource import Resource
from ...model.settings import AUTO, Settings, guarded_types, prior_state, reads_prior_state
from ...model.text import quote
from ..engine.flags import CommandLine, with_flags
from ..engine.process import EngineProcess, find_engine
from ..engine.project import find_project
from ..engine.run_pulumi import output_of
from .export import read_export
from .reading import StateReadResult, StateSource

SEARCHED_FIRST_BYTES = 16 * 1024 * 1024
"""An export larger than this is parsed only if it names a guarded type."""


class LiveSource(StateSource):
    """Of a run that is under way. It reads on a thread of its own, so that the program can start meanwhile."""

    def __init__(self, settings: Mapping[str, Settings], invocation: Invocation) -> None:
        self._location, self._types, self._invocation = prior_state(settings), guarded_types(settings), invocation
        self._is_wanted = reads_prior_state(settings)
        self.is_a_file = self._location != AUTO
        self._process: EngineProcess | None = None
        self._mentions_cloud = False
        self._reading: Future[StateReadResult] = Future()

    def start(self) -> None:
        if self._is_wanted and not self.is_started:
            self.is_started = True
            threading.Thread(target=lambda: self._reading.set_result(self._load()), daemon=True).start()

    def read(self) -> StateReadResult:
        return self._result

    @cached_property
    def _result(self) -> StateReadResult:
        return self._reading.result()

    def read_again(self) -> PriorState | None:
        if (self._process or not self.is_a_file) and not self.engine.skips_checkpoints:
            with suppress(StateError):
                return self._exported()
        return None

    @property
    def engine(self) -> Engine:
        return self.read().engine if self.is_started else self._engine_alone

    @property
    def deployed_urns(self) -> Collection[str]:
        return prior.resources if (prior := self.read().prior) else ()

    def is_deployed(self, resource: Resource) -> bool | None:
        if not self.is_started or (reading := self.read()).prior is None:
            return None
        if reading.prior.before(resource):
            return True
        # An export made without the engine's process may be another backend's, and lack it for that reason. And by the
        # time that anyone reads an update's warning, it may have created the resource.
        return False if (reading.is_trusted or self.is_a_file) and self._invocation.preview else None

    @cached_property
    def _engine_alone(self) -> Engine:
        """Where no state is read. The version is not asked for, so only flags that any CLI obeys are known."""
        engine = Engine(self._invocation.preview, version=())
        with suppress(StateError), _blamed_on("the engine's flags"):
            return with_flags(engine, find_engine(), {})
        return engine

    def _load(self) -> StateReadResult:
        engine = Engine(self._invocation.preview)
        try:
            with _blamed_on("the engine's process"):
                self._process = find_engine()
            if self._location == AUTO and self._process and not CommandLine(self._process.arguments).can_lose_anything:
                return StateReadResult(engine, PriorState(), is_trusted=True)
            try:
                prior, error = self._exported() if self._location == AUTO else self._saved(), ""
            except StateError as cause:
                prior, error = None, str(cause)
            with _blamed_on("the engine's flags"):
                engine = with_flags(engine._replace(version=self._version(prior)), self._process, os.environ)
                folder = find_project(self._process.folder).program_folder if self._process else None
            is_trusted = self._location == AUTO and engine.was_found
            return StateReadResult(engine, prior, error, is_trusted, self._mentions_cloud, folder, self._process)
        except StateError as cause:
            return StateReadResult(engine, None, str(cause))

    def _version(self, prior: PriorState | None) -> Version:
        if self._process and (prior is None or any(entry.kind.guarded or entry.guarded for entry in prior.entries)):
            with suppress(StateError), output_of(self._process.executable, self._process.folder, "version") as output:
                if (version := parse_version(output.read(100).decode(errors="replace"))) != NEWEST:
                    return version
        # The engine is probably no older than the one that wrote the state.
        return max(prior.written_by if prior else NEWEST, CONFIGURES_STACK if self._invocation.recent_engine else ())

    def _saved(self) -> PriorState:
        path = Path(self._location)
        shown = quote(self._location if len(self._location) < 100 else f"...{self._location[-100:]}")
        where = "" if path.is_absolute() else " (relative to the policy pack's folder)"
        with _blamed_on(f"the file {shown}{where}"):
            if not path.is_file():
                raise StateError("it is not a regular file" if path.exists() else "it does not exist")
            with path.open("rb") as file:
                return self._parsed(file)

    def _exported(self) -> PriorState:
        with _blamed_on("`pulumi stack export`"):
            if not self._invocation.project or not self._invocation.stack:
                raise StateError("the engine did not say which stack this is")
            executable = self._process.executable if self._process else shutil.which("pulumi")
            folder = self._process.folder if self._process else None
            if executable is None:
                raise StateError("the engine's process was not found, and there is no `pulumi` on PATH")
            name = self._invocation.stack_name(is_in_project=folder is not None)
            with output_of(executable, folder, "stack", "export", f"--stack={name}", "--non-interactive") as export:
                if not self._types.globs and _is_large_and_guards_nothing(export):
                    return PriorState()
                return self._parsed(export)

    def _parsed(self, export: IO[bytes]) -> PriorState:
        project, stack = self._invocation.project, self._invocation.stack
        try:
            return read_export(export, project, stack, self._types)
        except (StateError, MemoryError):
            providers = (f"{stack}::{project}::pulumi:providers:{package}::" for package in CLOUD_PACKAGES)
            self._mentions_cloud = _has_any(export, providers)
            raise


@contextmanager
def _blamed_on(origin: str) -> Iterator[None]:
    """Whatever goes wrong becomes a StateError. An unforeseen error may quote a secret: only its type is shown."""
    try:
        yield
    except StateError as error:
        raise StateError(f"{origin}: {error}") from None
    except OSError as error:
        raise StateError(f"{origin}: {error.strerror or type(error).__name__}") from None
    except MemoryError:
        raise StateError(f"{origin}: there is not enough memory to read it") from None
    except Exception as error:
        raise StateError(f"{origin}: reading it failed with {type(error).__name__}") from None


def _is_large_and_guards_nothing(export: IO[bytes]) -> bool:
    if os.fstat(export.fileno()).st_size <= SEARCHED_FIRST_BYTES:
        return False
    tokens = (
        token.partition("*")[0]
        for kind in KINDS
        if kind.guarded or kind.store or kind.holds_others
        for token in kind.tokens
    )
    return _has_any(export, ['"deployment"']) and not _has_any(export, tokens)


def _has_any(file: IO[bytes], texts: Iterable[str]) -> bool:
    if not os.fstat(file.fileno()).st_size:  # An empty file cannot be mapped.
        return False
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(text.encode()) >= 0 for text in texts)
