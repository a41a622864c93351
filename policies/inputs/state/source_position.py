"""Where a program declares a resource."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from ...model.value import Value
from .stored import StoredEntry

_POSITION = re.compile(r"project:///(?P<file>[^#]+)#(?P<line>[1-9][0-9]{0,8})(,[0-9]+)?")
_NOT_THE_PROJECTS = {"..", "site-packages", "node_modules"}


class SourcePosition(NamedTuple):
    file: str
    """From the project's folder."""
    line: int


def source_of(entry: StoredEntry) -> SourcePosition | None:
    """The innermost place that is in the project. A library's component declares its children elsewhere."""
    frames = (frame["sourcePosition"] for frame in Value(entry.get("stackTrace")).elements())
    for position in (Value(entry.get("sourcePosition")), *frames):
        if match := _POSITION.fullmatch(position.text or ""):
            file = PurePosixPath(unquote(match["file"]).replace("\\", "/"))
            if not file.is_absolute() and _NOT_THE_PROJECTS.isdisjoint(file.parts):
                return SourcePosition(str(file), int(match["line"]))
    return None
