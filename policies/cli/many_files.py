"""Goes through the files and folders that a command is given. One bad file does not hide the others."""

import sys
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

from ..model.text import inert, shorten
from .bad_input import BadInputError, blamed_on

# A self-managed backend keeps these beside its stacks.
_NOT_STACKS = {"backups", "history", "locks"}


def for_each_file(names: list[str], doing: str, errors: list[str], read: Callable[[str], None]) -> None:
    files = list(dict.fromkeys(file for name in names for file in _files(name, errors)))
    for number, file in enumerate(files, 1):
        _show_progress(f"{doing} {number} of {len(files)}: {inert(shorten(Path(file).name, 40))}")
        try:
            with blamed_on(file):
                read(file)
        except BadInputError as error:
            errors.append(str(error))
    _show_progress("")


def _files(name: str, errors: list[str]) -> Iterator[str]:
    folder = Path(name)
    if name == "-" or not folder.is_dir():
        yield name
        return
    found = (path for pattern in ("*.json", "*.json.gz") for path in folder.rglob(pattern) if not path.is_dir())
    stacks = sorted(path for path in found if not _is_beside_the_stacks(path.absolute().parts))
    if not stacks:
        errors.append(f"{inert(name)}: the folder has no .json file in it")
    yield from map(str, stacks)


def _is_beside_the_stacks(parts: tuple[str, ...]) -> bool:
    return any(outer == ".pulumi" and inner in _NOT_STACKS for outer, inner in pairwise(parts))


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
