"""Gets the prior state, once: from the Pulumi CLI or from a file."""

import os
import re
import shutil
import subprocess
import tempfile
import threading
from concurrent.futures import Future
from pathlib import Path

from ..model.prior import PriorState, StateError
from ..model.text import inert, quote, shorten
from .export import read_export

AUTO = "auto"
EXPORT_TIMEOUT_SECONDS = 120


class StateSource:
    """Starts reading at once, on a thread of its own, so that a preview need not wait for the CLI."""

    def __init__(self, location: str, organization: str, project: str, stack: str) -> None:
        self._location = location
        self._organization, self._project, self._stack = organization, project, stack
        self._state: Future[PriorState] = Future()
        threading.Thread(target=self._load, daemon=True).start()

    def wait(self) -> None:
        self._state.exception()

    def read(self) -> PriorState:
        error = self._state.exception()
        if isinstance(error, StateError):
            raise StateError(*error.args)  # A new one: raising the same one again would lengthen its traceback.
        return self._state.result()

    def _load(self) -> None:
        origin = "`pulumi stack export`" if self._location == AUTO else f"the file {self._shown_path()}"
        try:
            self._state.set_result(self._from_cli() if self._location == AUTO else self._from_file())
        except StateError as error:
            self._state.set_exception(StateError(f"{origin}: {error}"))
        except OSError as error:
            self._state.set_exception(StateError(f"{origin}: {error.strerror}"))
        except Exception as error:  # Whoever waits must be woken, and gets this as a rule that failed.
            self._state.set_exception(error)

    def _shown_path(self) -> str:
        shown = quote(self._location if len(self._location) < 100 else f"...{self._location[-100:]}")
        return shown if Path(self._location).is_absolute() else f"{shown} (relative to the policy pack's folder)"

    def _from_file(self) -> PriorState:
        path = Path(self._location)
        if not path.is_file():
            raise StateError("it is not a regular file" if path.exists() else "it does not exist")
        with path.open("rb") as file:
            return read_export(file, self._project, self._stack)

    def _from_cli(self) -> PriorState:
        if not self._project or not self._stack:
            raise StateError("the engine did not say which stack this is")
        cli = shutil.which("pulumi")
        if cli is None:
            raise StateError("there is no `pulumi` on PATH")
        stack = f"{self._organization or 'organization'}/{self._project}/{self._stack}"
        with tempfile.TemporaryFile() as export:
            try:
                done = subprocess.run(
                    [cli, "stack", "export", f"--stack={stack}", "--non-interactive", "--color=never"],
                    stdin=subprocess.DEVNULL,
                    stdout=export,
                    stderr=subprocess.PIPE,
                    env=os.environ | {"PULUMI_SKIP_UPDATE_CHECK": "true"},
                    timeout=EXPORT_TIMEOUT_SECONDS,
                )
            except subprocess.TimeoutExpired:
                raise StateError(f"it timed out after {EXPORT_TIMEOUT_SECONDS} seconds") from None
            if done.returncode:
                raise StateError(f"it exited with status {done.returncode}: {_complaint(done.stderr)}")
            return read_export(export, self._project, self._stack)


def _complaint(stderr: bytes) -> str:
    """The CLI's error line, without the credentials that a backend's URL can hold."""
    lines = stderr.decode(errors="replace").strip().splitlines() or ["it printed no reason"]
    line = next((line for line in lines if line.startswith("error:")), lines[0]).removeprefix("error: ")
    line = re.sub(r"(://[^\s?]*)\?\S*", r"\1", re.sub(r"://\S*@", "://", line[:2000]))
    return inert(shorten(line.rstrip("."), 240))
