"""Runs the Pulumi CLI: with no shell and no prompt, for a limited time, and never for longer than the pack lives."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..model.prior import StateError
from . import tether

TIMEOUT_SECONDS = 120
MAX_COMPLAINT_BYTES = 64 * 1024

# What the CLI prints can hold a secret in any form, so none of it is ever quoted.
_CAUSES = {
    r"no stack named|stack .* not found": "the backend has no such stack",
    r"PULUMI_ACCESS_TOKEN|pulumi login|not logged in|\b401\b|unauthorized|invalid access token": "it is not logged in",
    r"\b403\b|forbidden|permission denied|access ?denied": "it is not permitted to read the state",
    r"passphrase|secrets manager": "the stack's secrets provider refused it",
    r"no such host|connection re|dial tcp|timeout|\b50[0-4]\b": "it could not reach the backend",
    r"unable to open|could not open|problem logging in|unable to check if": "it could not open the backend",
    r"fully qualified|organization name|Pulumi\.yaml": "the backend does not accept the stack's name from this folder",
    r"out of memory|cannot allocate": "it ran out of memory",
}


@contextmanager
def output_of(executable: str, folder: Path | None, *arguments: str) -> Iterator[IO[bytes]]:
    """Yields what the CLI printed, in a temporary file."""
    # PULUMI_OPTION_ variables are the run's flags, and one of them decrypts the state. PULUMI_CONFIG holds secrets.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PULUMI_OPTION_") and name != "PULUMI_CONFIG"
    }
    # Files, because a pipe stays open for as long as any process that the CLI started.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as complaint:
        with subprocess.Popen(
            [sys.executable, "-I", "-S", tether.__file__, executable, *arguments],
            cwd=folder,
            env=environment | {"PULUMI_SKIP_UPDATE_CHECK": "true"},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=complaint,
            start_new_session=True,
        ) as child:
            try:
                status = child.wait(TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                raise StateError(f"it timed out after {TIMEOUT_SECONDS} seconds") from None
        if status:
            complaint.seek(0)
            raise StateError(_cause(status, complaint.read(MAX_COMPLAINT_BYTES).decode(errors="replace")))
        output.seek(0)
        yield output


def _cause(status: int, complaint: str) -> str:
    if status == tether.CANNOT_START and not complaint:
        return "the CLI could not be started"
    errors = complaint[max(complaint.find("error:"), 0) :]
    cause = next((cause for pattern, cause in _CAUSES.items() if re.search(pattern, errors, re.IGNORECASE)), None)
    return f"{cause or 'it failed'} (exit status {status})"
