"""What the `pulumi` process that started the pack says of the run, and how to find it for its folder and flags."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...model.invocation import Invocation

if TYPE_CHECKING:
    import psutil

# The language host, a launcher or a toolchain such as uv may stand between the two.
MAX_GENERATIONS = 6
# Nix calls its executable .pulumi-wrapped.
_CLI = re.compile(r"\.?pulumi(?!-(language|analyzer|resource|watch))([-_.].*)?", re.IGNORECASE)


class EngineProcess(NamedTuple):
    executable: str
    folder: Path
    arguments: tuple[str, ...]
    pid: int | None = None

    def is_running(self) -> bool:
        """An engine that is killed leaves the pack behind."""
        import psutil

        try:
            return psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def identity(self, host_at: str = "") -> tuple[int, float]:
        """An id and a start time, which tell a process from any other. Raises OSError if it has ended.

        With the address of an inline program, they are those of the process that serves it. That is the engine's
        parent, unless a wrapper script stands between them.
        """
        import psutil

        try:
            process = psutil.Process(self.pid)
            if host_at:
                parents, port = process.parents()[:MAX_GENERATIONS] or [process], host_at.rpartition(":")[2]
                process = next((parent for parent in parents if _listens(parent, port)), parents[0])
            return process.pid, process.create_time()
        except psutil.Error:
            raise ProcessLookupError from None

    def environment(self) -> dict[str, str] | None:
        """The engine's own. The pack's has the stack's secrets added, and its own virtualenv."""
        import psutil

        try:
            return psutil.Process(self.pid).environ()
        except (psutil.Error, OSError):
            return None


def _listens(process: "psutil.Process", port: str) -> bool:
    import psutil

    with suppress(psutil.Error):
        return any(one.status == psutil.CONN_LISTEN and str(one.laddr[1]) == port for one in process.net_connections())
    return False


def find_engine() -> EngineProcess | None:
    import psutil  # Only the guards pay for this.

    try:
        process = psutil.Process()
        for _ in range(MAX_GENERATIONS):  # One at a time, as a look at the engine's own parents can be refused.
            if (parent := process.parent()) is None:
                break
            process = parent
            executable = process.exe()
            if _CLI.fullmatch(Path(executable).name):
                return EngineProcess(executable, Path(process.cwd()), tuple(process.cmdline()[1:]), process.pid)
    except (psutil.Error, OSError):
        pass
    return None


def invocation_from_environment() -> Invocation:
    """Every CLI sets these. `pulumi policy analyze` does not, and so counts as the end of an update."""
    organization, project, stack, dry_run = (
        os.environ.get(f"PULUMI_{name}", "") for name in ("ORGANIZATION", "PROJECT", "STACK", "DRY_RUN")
    )
    config = json.loads(os.environ.get("PULUMI_CONFIG") or "{}")
    return Invocation(organization, project, stack, dry_run == "true").with_configuration(config)
