"""Carries a receipt from a preview to its update, for which the engine starts the pack anew.

An update that finds no receipt, or cannot read it, counts as one that has had no preview.
"""

import hashlib
import json
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from ...model.invocation import Invocation
from ...model.receipt import Receipt, UnrenderedCharts
from .flags import CommandLine
from .process import EngineProcess

MAX_SECONDS = 3600
_PREFIX = "gke-drift-guard-receipt-"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]


def leave_receipt(process: EngineProcess, invocation: Invocation, receipt: Receipt) -> None:
    """It also deletes those that no update came for."""
    with suppress(OSError):
        path = _file_of(process, invocation)
        for stale in path.parent.glob(f"{_PREFIX}*"):
            with suppress(OSError):
                if _has_expired(stale):
                    stale.unlink()
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            json.dump(receipt, file, default=list)


def take_receipt(process: EngineProcess, invocation: Invocation) -> Receipt | None:
    """Deletes the file, so that it serves one update."""
    with suppress(OSError, ValueError):
        path = _file_of(process, invocation)
        # Anyone can make a file in the temporary folder. Windows has no uids, and a folder for each user.
        if not hasattr(os, "getuid") or path.lstat().st_uid == os.getuid():
            written, has_expired = path.read_bytes(), _has_expired(path)
            path.unlink()
            return None if has_expired else _parsed(written)
    return None


def _has_expired(file: Path) -> bool:
    return time.time() - file.lstat().st_mtime > MAX_SECONDS


def _parsed(written: bytes) -> Receipt:
    conditions, is_complete, salt, digests, (at_risk, shown) = json.loads(written)
    return Receipt(conditions, is_complete, salt, digests, UnrenderedCharts(at_risk, frozenset(shown)))


def _file_of(process: EngineProcess, invocation: Invocation) -> Path:
    """An inline program's preview and update have an engine each, and share only the process that hosts the program.

    That may deploy several stacks, and an engine can run several packs, each in its own folder.
    """
    owner = process.identity(host_at=CommandLine(process.arguments).inline_program)
    stack = (invocation.organization, invocation.project, invocation.stack)
    return Path(tempfile.gettempdir(), f"{_PREFIX}{digest([owner, stack, Path.cwd()])}.json")
