"""What the stand-ins have created, kept in a folder so that it outlives a plugin's process."""

import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

FOLDER_VARIABLE = "STAND_IN_CLOUD"


class Cloud:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or Path(os.environ[FOLDER_VARIABLE])

    def _file(self, identifier: str) -> Path:
        return self._folder / f"{quote(identifier, safe='')}.json"

    def identifiers(self, prefix: str = "") -> list[str]:
        found = (unquote(file.stem) for file in self._folder.glob("*.json"))
        return sorted(identifier for identifier in found if identifier.startswith(prefix))

    def get(self, identifier: str) -> Any:
        file = self._file(identifier)
        return json.loads(file.read_text()) if file.exists() else None

    def put(self, identifier: str, outputs: Any) -> None:
        self._note("update" if self._file(identifier).exists() else "create", identifier)
        self._file(identifier).write_text(json.dumps(outputs))

    def remove(self, identifier: str) -> None:
        self._note("delete", identifier)
        self._file(identifier).unlink(missing_ok=True)

    def journal(self) -> list[str]:
        """`create NAME`, `update NAME` and `delete NAME`, in the order in which they happened."""
        file = self._folder / "journal"
        return file.read_text().splitlines() if file.exists() else []

    def _note(self, action: str, identifier: str) -> None:
        with (self._folder / "journal").open("a") as journal:
            journal.write(f"{action} {identifier.rpartition('/')[2]}\n")
