"""Runs another program: with no shell and no prompt, for a limited time, and never for longer than the pack lives."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from . import tether

MAX_COMPLAINT_BYTES = 64 * 1024
_SECONDS_BETWEEN_LOOKS = 0.02


class ProgramError(Exception):
    """The message names the cause. What a program prints can hold a secret in any form, so it is never quoted."""


def inherited_environment() -> dict[str, str]:
    """PULUMI_OPTION_ variables are the run's flags, and one of them decrypts the state. PULUMI_CONFIG holds secrets."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PULUMI_OPTION_") and name != "PULUMI_CONFIG"
    }


@contextmanager
def running(
    command: Sequence[str],
    folder: Path | None,
    environment: Mapping[str, str],
    seconds: float,
    causes: dict[str, str],
    complains_on_stdout: bool = False,
    reports_failure: bool = False,
    max_bytes: int | None = None,
    is_wanted: Callable[[], bool] = lambda: True,
) -> Iterator[IO[bytes]]:
    """Yields what the program printed, in a temporary file.

    `causes` puts patterns in its errors into our own words. With `reports_failure`, whatever it prints is its answer.
    It is stopped once it has printed more than `max_bytes`, errors included, or is no longer wanted.
    """
    # Files, because a pipe stays open for as long as any process that the program started.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as complaint:
        with subprocess.Popen(
            [sys.executable, "-I", "-S", tether.__file__, os.pathsep.join(sys.path), *command],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=complaint,
            start_new_session=True,
        ) as child:
            status = _wait(child, seconds, (output, complaint), max_bytes, is_wanted)
        has_printed = os.fstat(output.fileno()).st_size > 0
        if status and not (reports_failure and has_printed):
            said = output if complains_on_stdout and has_printed else complaint
            said.seek(0)
            raise ProgramError(_cause(status, said.read(MAX_COMPLAINT_BYTES).decode(errors="replace"), causes))
        output.seek(0)
        yield output


def _wait(
    child: "subprocess.Popen[bytes]",
    seconds: float,
    files: Sequence[IO[bytes]],
    max_bytes: int | None,
    is_wanted: Callable[[], bool],
) -> int:
    waiting = threading.Thread(target=child.wait, daemon=True)  # wait() is late when it is given a time limit.
    waiting.start()
    deadline = time.monotonic() + seconds
    while True:
        waiting.join(_SECONDS_BETWEEN_LOOKS)
        status: int | None = child.returncode
        if max_bytes is not None and sum(os.fstat(file.fileno()).st_size for file in files) > max_bytes:
            raise ProgramError(f"it printed more than the limit of {max_bytes // 2**20} MB")
        if status is not None:
            return status
        if not is_wanted():
            raise ProgramError("the run has ended")
        if time.monotonic() >= deadline:
            raise ProgramError(f"it timed out after {seconds} seconds")


def _cause(status: int, complaint: str, causes: dict[str, str]) -> str:
    if status == tether.CANNOT_START and not complaint:
        return "the CLI could not be started"
    errors = complaint[max(complaint.lower().find("error:"), 0) :]
    cause = next((cause for pattern, cause in causes.items() if re.search(pattern, errors, re.IGNORECASE)), None)
    return f"{cause or 'it failed'} (exit status {status})"
