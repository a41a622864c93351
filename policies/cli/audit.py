"""`gke-drift-guard audit`: one report on many stored stacks."""

import sys
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

from ..facts.version import Version
from ..inputs.invocation import Invocation
from ..inputs.json_file import read_bytes
from ..inputs.stored import Program, on_gcp_version, read_stored_stack
from ..model.settings import Settings
from ..model.text import inert, listing, shorten
from ..report.summary import Summary
from ..rules import RULES
from .bad_input import BadInputError, blamed_on
from .stored_run import evaluate, newest_gcp_provider, notes_on, rows_of, stack_name, without_what_a_file_lacks

# A self-managed backend keeps these beside its stacks.
_NOT_STACKS = {"backups", "history", "locks"}


def audit(names: list[str], settings: Mapping[str, Settings], gcp_version: str | None) -> Summary:
    summary = Summary("audit")
    newest: Version = ()
    files = list(dict.fromkeys(file for name in names for file in _files(name, summary)))
    fed = without_what_a_file_lacks(settings)
    for number, file in enumerate(files, 1):
        _show_progress(f"Auditing {number} of {len(files)}: {inert(shorten(Path(file).name, 40))}")
        try:
            with blamed_on(file):
                newest = max(newest, _add_stack(summary, file, fed, gcp_version))
        except BadInputError as error:
            summary.errors.append(str(error))
    _show_progress("")
    if unfed := [rule.name for rule in RULES if not rule.auditable and settings[rule.name].is_on]:
        summary.notes.append(f"A stored state cannot feed {listing(unfed, len(unfed))}. Only a preview runs those.")
    summary.notes += notes_on(newest)
    return summary


def read_program(file: str, gcp_version: str | None = None) -> Program:
    entries = read_stored_stack(read_bytes(file))
    return Program({entry["urn"]: entry for entry in on_gcp_version(entries, gcp_version)}, {})


def _add_stack(summary: Summary, file: str, settings: Mapping[str, Settings], gcp_version: str | None) -> Version:
    """Only the rows outlive this call, so that memory follows the largest file."""
    program = read_program(file, gcp_version)
    stack = stack_name(program.entries, otherwise=file)
    if stack in summary.stacks:
        stack = f"{stack} ({file})"
    summary.rows += rows_of(evaluate(program, settings, Invocation(), deployed=program.entries), stack, program.entries)
    summary.stacks.append(stack)
    return newest_gcp_provider(program)


def _files(name: str, summary: Summary) -> Iterator[str]:
    folder = Path(name)
    if name == "-" or not folder.is_dir():
        yield name
        return
    found = (path for pattern in ("*.json", "*.json.gz") for path in folder.rglob(pattern) if not path.is_dir())
    stacks = sorted(path for path in found if not _is_beside_the_stacks(path.absolute().parts))
    if not stacks:
        summary.errors.append(f"{inert(name)}: the folder has no .json file in it")
    yield from map(str, stacks)


def _is_beside_the_stacks(parts: tuple[str, ...]) -> bool:
    return any(outer == ".pulumi" and inner in _NOT_STACKS for outer, inner in pairwise(parts))


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
