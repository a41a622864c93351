"""Runs a command, and turns whatever stops it into one line and an exit status that no result has."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

BAD_INPUT, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        from .commands import run  # Loading takes long enough for a Ctrl-C.

        return run(arguments)
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except OSError as error:
        with suppress(OSError, AttributeError):  # Python would try the output again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        complain(f"the output could not be written: {error.strerror}")
        return BAD_INPUT


def complain(text: str) -> None:
    with suppress(OSError):
        print(f"gke-drift-guard: {text}", file=sys.stderr)
