"""Runs the preview that an update skipped: the same CLI, in the same folder, with the same flags and environment."""

import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...facts.engine import RUN_INLINE_PROGRAMS_AT_ONCE
from ...model.doubt import DoubtCause
from ...model.invocation import Invocation
from ...model.prior import StateError
from ...model.text import quote
from ..engine.flags import BY_THE_PACK, Argument, CommandLine, variable_of
from ..engine.run_pulumi import CAUSES, NO_PASSPHRASE
from ..json_file import refuse_if_too_large
from ..program import ProgramError, running
from ..state.reading import StateReadResult
from .document import Preview, read_preview

TIMEOUT_SECONDS = 3600

# Any other flag is passed on. If it is new and changes the plan, the preview has to have it, or else fail.
_LEFT_OUT = frozenset(
    (
        *("continue-on-error", "plan", "secrets-provider", "skip-preview", "strict", "yes"),  # Only `up` has these.
        *("config", "config-path", "cwd"),  # The engine has saved these values to the stack's file, and changed folder.
        *("attach-debugger", "color", "copilot", "debug", "diff", "event-log", "expect-no-changes", "json", "message"),
        *("logflow", "logtostderr", "memprofilerate", "neo", "neo-task-on-failure", "otel-traces", "profiling"),
        *("output", "show-full-output", "show-replacement-steps", "show-sames", "show-secrets"),
        *("tracing", "tracing-header", "verbose"),
    )
)
_VARIABLES_LEFT_OUT = ("PULUMI_DEBUG_GRPC", "PULUMI_ENABLE_STREAMING_JSON_PREVIEW")
_PACK_FLAGS = ("policy-pack", "policy-pack-config")
_NAME_A_FILE = ("config-file", "policy-pack-config")
_START_OF_THE_DOCUMENT = re.compile(rb"^\{", re.MULTILINE)
"""Before CLI 3.194, a message from Pulumi Cloud can come first."""
_DESCRIPTORS = ("/dev/fd/", "/dev/stdin", "/proc/self/")
_ADDED = ("--json", "--show-sames", "--show-replacement-steps", "--non-interactive")


class PreviewError(Exception):
    def __init__(self, why: DoubtCause, detail: str = "") -> None:
        self.why, self.detail = why, detail


def run_skipped_preview(
    reading: StateReadResult, invocation: Invocation, is_midway: bool, needs_the_pack: bool, only: str = ""
) -> Preview:
    """Run a preview of the update that is under way, and read what it prints.

    Midway, it starts from the steps so far, and does not replace again what --replace names. `only` is the URN of a
    resource to target, with whatever depends on it.
    """
    if (process := reading.process) is None or (inherited := process.environment()) is None:
        raise PreviewError(DoubtCause.NO_PROCESS)
    line = CommandLine(process.arguments)
    if line.command == "neo":  # It updates the whole stack in its own process, and its flags are not those of `up`.
        line = CommandLine(["up"])
    if not line.is_up:
        raise PreviewError(DoubtCause.OTHER_COMMAND, quote(line.command)[1:-1])
    if line.inline_program and reading.engine.runtime not in RUN_INLINE_PROGRAMS_AT_ONCE:
        raise PreviewError(DoubtCause.INLINE_PROGRAM)
    left_out = _LEFT_OUT | ({"replace", "target-replace"} if is_midway else set())
    given = line.given if needs_the_pack else _without_this_pack(line, process.folder, inherited)
    _refuse_pipes(given, process.folder)
    passed_on = [str(argument) for argument in given if argument.name not in left_out]
    if is_midway:
        flags = line.with_variables(reading.engine.version, inherited)
        passed_on += (f"--target={urn}" for urn in flags["target-replace"])
    passed_on += [f"--target={only}", "--target-dependents"] if only else []
    passed_on += [str(BY_THE_PACK)] if line.inline_program else []
    passed_on.remove(line.command)
    stack = [] if line.flags["stack"] else [f"--stack={invocation.stack_name(is_in_project=True)}"]
    command = [process.executable, "preview", *passed_on, *stack, *_ADDED]
    unset = {*map(variable_of, left_out), *_VARIABLES_LEFT_OUT}
    environment = {name: value for name, value in inherited.items() if name not in unset}
    environment["PULUMI_SKIP_UPDATE_CHECK"] = "true"
    try:
        with running(
            command,
            process.folder,
            environment,
            TIMEOUT_SECONDS,
            CAUSES,
            reports_failure=True,
            is_wanted=process.is_running,
        ) as output:
            refuse_if_too_large(output.seek(0, 2))
            output.seek(0)
            content = output.read()
            start = _START_OF_THE_DOCUMENT.search(content)
            return read_preview(content[start.start() if start else 0 :])
    except ProgramError as error:
        why = DoubtCause.SECRETS_PROVIDER if str(error).startswith(NO_PASSPHRASE) else DoubtCause.PREVIEW_FAILED
        raise PreviewError(why, str(error)) from None
    except (StateError, OSError, MemoryError):
        raise PreviewError(DoubtCause.PREVIEW_FAILED, "what it printed could not be read") from None


def log_errors(preview: Preview) -> None:
    """Write a failed preview's errors to standard error, which the engine copies to the run's log.

    The CLI has masked the stack's secrets in them, as it does when the program fails in the update itself.
    """
    if preview.errors:
        print(
            "The preview that gke-drift-guard ran for this update failed:",
            *preview.errors,
            sep="\n",
            file=sys.stderr,
            flush=True,
        )


def _refuse_pipes(given: Sequence[Argument], folder: Path) -> None:
    """Raise if a flag names something that the update has read already, and that cannot be read twice."""
    for name, value in given:
        if name in _NAME_A_FILE and value and (value.startswith(_DESCRIPTORS) or (folder / value).is_fifo()):
            raise PreviewError(DoubtCause.READ_ONCE, f"--{name}")


def _without_this_pack(line: CommandLine, folder: Path, environment: Mapping[str, str]) -> list[Argument]:
    """Leave this pack and its configuration out of the arguments. To load it again would add time, and no step.

    Any other pack stays, as it may remediate. The CLI pairs packs and configurations by their order, so nothing is
    left out where a variable adds to either list.
    """
    if any(environment.get(variable_of(flag)) for flag in _PACK_FLAGS):
        return line.given
    here = Path.cwd().resolve()
    is_ours = [(folder / pack).resolve() == here for pack in line.flags["policy-pack"]]
    marks = {flag: iter(is_ours) for flag in _PACK_FLAGS}
    return [argument for argument in line.given if not (argument.name in marks and next(marks[argument.name], False))]
