"""What each command prints, and its exit status."""

import errno
import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, timezone
from pathlib import Path, PurePosixPath

from .. import OBJECTS_BETWEEN_COLLECTIONS
from ..model.settings import Settings
from ..model.text import inert, without_log_commands
from ..report.as_json import as_json
from ..report.markdown import as_markdown
from ..report.sarif import as_sarif
from ..report.summary import Summary
from ..report.terminal import as_text
from .arguments import argument_parser
from .audit import audit
from .bad_input import BadInputError, blamed_on
from .baseline import Baseline
from .configuration import check_configuration, read_configuration
from .explain import explain
from .many_files import for_each_file
from .review import review
from .shipped import configurations
from .status import BAD_INPUT, CLEAN, FINDINGS, ONLY_APPROVED, complain
from .waivers import waivers_under

_FORMATS = {"text": as_text, "json": as_json, "markdown": as_markdown, "sarif": as_sarif}


def run(arguments: Sequence[str] | None) -> int:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    options = argument_parser(list(_FORMATS)).parse_args(arguments)
    try:
        return _COMMANDS[options.command](options)
    except BadInputError as error:
        return _ended([str(error)])


def _audit(options: Namespace) -> int:
    return _reported(audit(options.files, _settings(options), options.gcp_version), options)


def _review(options: Namespace) -> int:
    summary = review(options.files, _settings(options), Path(options.source_root))
    status = _reported(summary, options)
    return ONLY_APPROVED if status == CLEAN and options.fail_on_approved and summary.approved_losses() else status


def _baseline(options: Namespace) -> int:
    baseline = Baseline(_settings(options), options.reason, options.expires, options.form, _today())
    errors: list[str] = []
    for_each_file(options.files, "StateReadResult", errors, baseline.add)
    _print(baseline.lines() if baseline.stacks else ())
    for remark in baseline.remarks():
        complain(remark)
    return _ended(errors)


def _waivers(options: Namespace) -> int:
    errors: list[str] = []
    found, today = waivers_under(options.paths, errors), _today()
    _print([listed.line(today) for listed in found] or ([] if errors else ["No waivers."]))
    is_due = options.expiring is not None and any(listed.days_left(today) <= options.expiring for listed in found)
    return _ended(errors, FINDINGS if is_due else CLEAN)


def _config(options: Namespace) -> int:
    _print(configurations()[options.name].read_text(encoding="utf-8").splitlines())
    return CLEAN


def _check_config(options: Namespace) -> int:
    with blamed_on(options.file):
        mistakes = [f"{inert(options.file)}: {mistake}" for mistake in check_configuration(options.file)]
    _print([] if mistakes else ["The pack understands every entry."])
    return _ended(mistakes)


def _explain(options: Namespace) -> int:
    with blamed_on("explain"):
        lines = list(explain(options.rule))
    _print(lines)
    return CLEAN


_COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "audit": _audit,
    "review": _review,
    "baseline": _baseline,
    "waivers": _waivers,
    "config": _config,
    "check-config": _check_config,
    "explain": _explain,
}


def _settings(options: Namespace) -> dict[str, Settings]:
    with blamed_on(options.config or ""):
        return read_configuration(options.config)


def _today() -> date:
    return datetime.now(timezone.utc).date()


def _reported(summary: Summary, options: Namespace) -> int:
    summary.source_root = PurePosixPath(Path(os.path.relpath(options.source_root)).as_posix())
    _print(_FORMATS[options.format](summary))
    for note in summary.notes if options.format == "json" else ():
        complain(note)
    has_findings = summary.fails_on(options.fail_on)
    status = _ended(summary.errors, FINDINGS if has_findings else CLEAN)
    # A preview fails when `protect` stops it. The loss is then the news, and not the file.
    return FINDINGS if has_findings and len(summary.errors) == summary.explained_errors else status


def _ended(errors: list[str], otherwise: int = CLEAN) -> int:
    for error in errors:
        complain(error)
    return BAD_INPUT if errors else otherwise


def _print(lines: Iterable[str]) -> None:
    if sys.stdout is None:
        raise OSError(errno.EBADF, "standard output is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.writelines(f"{without_log_commands(line)}\n" for line in lines)
    sys.stdout.flush()
