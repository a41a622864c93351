"""Finds the `pulumi` process that started the pack. No call or variable carries its folder or its flags."""

import re
from pathlib import Path
from typing import NamedTuple

# The language host, a launcher or a toolchain such as uv may stand between the two.
MAX_GENERATIONS = 6
_CLI = re.compile(r"pulumi(?!-(language|analyzer|resource|watch))([-_.].*)?", re.IGNORECASE)


class EngineProcess(NamedTuple):
    executable: str
    folder: Path
    arguments: tuple[str, ...]


def find_engine() -> EngineProcess | None:
    import psutil  # Only the guards pay for this.

    try:
        for process in psutil.Process().parents()[:MAX_GENERATIONS]:
            executable = process.exe()
            if _CLI.fullmatch(Path(executable).name):
                return EngineProcess(executable, Path(process.cwd()), tuple(process.cmdline()[1:]))
    except (psutil.Error, OSError):
        pass
    return None
