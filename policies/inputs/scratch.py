"""A private folder for files that may hold a credential. They do not outlive the pack, however it ends."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from . import janitor

# Helm reads JSON as YAML, which refuses these or takes them for the end of a line.
_NEEDS_ESCAPE = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"


class Scratch:
    def __init__(self, folder: Path, open_files: ExitStack) -> None:
        self.folder, self._open_files = folder, open_files

    def write(self, name: str, content: object) -> str:
        """Writes JSON, and returns the file's path."""
        text = re.sub(_NEEDS_ESCAPE, lambda found: f"\\u{ord(found[0]):04x}", json.dumps(content, ensure_ascii=False))
        return self.write_text(name, text)

    def write_text(self, name: str, text: str) -> str:
        """Write the text as it is, and return the file's path."""
        file = self.folder / name
        file.unlink(missing_ok=True)
        self._link_to_memory(file)
        file.write_text(text, encoding="utf-8")
        return str(file)

    def _link_to_memory(self, file: Path) -> None:
        """Where Linux allows it. Then nothing is left even if the janitor is killed too."""
        if sys.platform == "linux":
            with suppress(OSError, AttributeError):  # Some builds of Python lack the call.
                descriptor = os.memfd_create(file.name)
                self._open_files.callback(os.close, descriptor)
                in_memory = Path("/proc/self").resolve() / "fd" / str(descriptor)
                if os.path.samestat(in_memory.stat(), os.fstat(descriptor)):
                    file.symlink_to(in_memory)


@contextmanager
def scratch_folder() -> Iterator[Scratch]:
    command = [sys.executable, "-I", "-S", janitor.__file__]
    pipe, silent = subprocess.PIPE, subprocess.DEVNULL
    with (
        subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=silent, start_new_session=True) as child,
        ExitStack() as open_files,
    ):
        if not (child.stdin and child.stdout and child.stdout.read(1)):
            raise OSError("no temporary folder could be made")
        private = tempfile.TemporaryDirectory(prefix="gke-drift-guard-", ignore_cleanup_errors=True)
        folder = open_files.enter_context(private)
        child.stdin.write(os.fsencode(folder))
        yield Scratch(Path(folder), open_files)
