"""Reads the engine's flags from the three places in which they can be set."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ...facts.engine import FLAGS_FROM_ENVIRONMENT
from ...facts.version import Version
from ...model.engine import Engine, UrnPatterns
from ...model.value import Value
from .process import EngineProcess
from .project import Project, find_project

_SHORT = {
    "C": "cwd",
    "c": "config",
    "d": "debug",
    "f": "skip-preview",
    "j": "json",
    "m": "message",
    "p": "parallel",
    "r": "refresh",
    "s": "stack",
    "t": "target",
    "v": "verbose",
    "x": "exclude",
    "y": "yes",
}
_LISTS = ("replace", "target", "target-replace", "exclude")
_TAKE_A_VALUE = {
    *_LISTS,
    *("client", "color", "config", "config-file", "cwd", "event-log", "exec-agent", "exec-kind", "import-file"),
    *("memprofilerate", "message", "otel-traces", "output", "parallel", "plan", "policy-pack", "policy-pack-config"),
    *("profiling", "save-plan", "secrets-provider", "stack", "tracing", "tracing-header", "verbose"),
}
_SWITCHES = ("refresh", "skip-preview", "target-dependents", "exclude-dependents")
_TRUE = ("true", "t", "1")
_DESTROY = ("destroy", "down", "dn")
_DELETE_NOTHING = ("refresh", "import", "policy")


class Argument(NamedTuple):
    name: str
    """A flag's long name, or empty for a word."""
    value: str | None

    def __str__(self) -> str:
        if not self.name:
            return self.value or ""
        return f"-{'-' * (len(self.name) > 1)}{self.name}{'' if self.value is None else f'={self.value}'}"


BY_THE_PACK = Argument("message", "gke-drift-guard checks an update that is under way")
"""Tells the pack's preview of an inline program from one that its own process called for."""


def _read(arguments: Iterator[str]) -> Iterator[Argument]:
    for argument in takewhile(lambda argument: argument != "--", arguments):
        if argument.startswith("--"):
            name, equals, value = argument[2:].partition("=")
            yield Argument(name, value if equals else next(arguments, "") if name in _TAKE_A_VALUE else None)
        elif argument.startswith("-"):
            yield from _read_letters(argument[1:], arguments)
        else:
            yield Argument("", argument)


def _read_letters(letters: str, rest: Iterator[str]) -> Iterator[Argument]:
    for position, letter in enumerate(letters, 1):
        name, tail = _SHORT.get(letter, letter), letters[position:]
        if tail.startswith("=") or name in _TAKE_A_VALUE:
            yield Argument(name, tail.removeprefix("=") if tail else next(rest, ""))
            return
        yield Argument(name, None)


class CommandLine:
    """Parses as the CLI does. argparse would take `--message --refresh` for two flags."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.given = list(_read(iter(arguments)))
        self.flags: dict[str, list[str]] = defaultdict(list)
        for name, value in self.given:
            self.flags[name].append("true" if value is None else value)
        self.command = next(iter(self.flags.pop("", ())), "")

    @property
    def is_up(self) -> bool:
        return self.command in ("up", "update")

    @property
    def can_lose_anything(self) -> bool:
        """Some commands load a policy pack, but change only the state or nothing at all."""
        return self.command not in _DELETE_NOTHING

    @property
    def inline_program(self) -> str:
        """The address at which the Automation API serves it, or nothing."""
        return "".join(self.flags["client"][-1:])

    @property
    def is_a_call_of_an_inline_program(self) -> bool:
        return bool(self.inline_program) and BY_THE_PACK not in self.given

    def with_variables(self, cli: Version, environment: Mapping[str, str]) -> dict[str, list[str]]:
        """Return each flag's values, with those of its PULUMI_OPTION_ variable in front.

        The CLI adds a list's arguments to the variable's values. Of a switch, the last value counts.
        """
        flags = defaultdict(list, _from_environment(environment) if cli >= FLAGS_FROM_ENVIRONMENT else {})
        for name, values in self.flags.items():
            flags[name] += values
        return flags

    def scope(self, cli: Version, environment: Mapping[str, str]) -> dict[str, list[str]]:
        """Return the flags that say which resources the run takes in, or replaces."""
        flags = self.with_variables(cli, environment)
        return {name: sorted(flags[name]) for name in (*_LISTS, "target-dependents", "exclude-dependents")}


def with_flags(engine: Engine, process: EngineProcess | None, environment: Mapping[str, str]) -> Engine:
    line = CommandLine(process.arguments if process else ())
    flags = line.with_variables(engine.version, environment)

    def is_on(name: str) -> bool:
        return bool(flags[name]) and flags[name][-1].lower() in _TRUE

    has_own_refresh = bool(flags["refresh"] and flags["refresh"][-1]) or line.command == "watch"
    # Without the process, other targets may have been given. With --target-dependents, more is targeted than is named.
    knows_targets = process is not None and not is_on("target-dependents")
    is_targeted = flags["target"] or flags["target-replace"]
    project = find_project(process.folder) if process else Project(Path(), Value())
    always_refreshes = project.settings["options"]["refresh"].text == "always"
    return engine._replace(
        was_found=process is not None,
        runtime=project.runtime,
        destroys=line.command in _DESTROY,
        follows_a_preview=not engine.preview and line.is_up and not is_on("skip-preview"),
        refreshes=is_on("refresh") if has_own_refresh or process is None else always_refreshes,
        skips_checkpoints=not engine.preview and environment.get("PULUMI_SKIP_CHECKPOINTS", "").lower() in _TRUE,
        replaces=UrnPatterns(flags["replace"] + flags["target-replace"]),
        targets=UrnPatterns(flags["target"] + flags["target-replace"] if knows_targets else ()),
        excludes=UrnPatterns(flags["exclude"] if process and not is_targeted else ()),
    )


def variable_of(flag: str) -> str:
    return f"PULUMI_OPTION_{flag.upper().replace('-', '_')}"


def _from_environment(environment: Mapping[str, str]) -> dict[str, list[str]]:
    flags = {}
    for name in (*_LISTS, *_SWITCHES):
        if value := environment.get(variable_of(name)):
            flags[name] = next(csv.reader(value.splitlines()), []) if name in _LISTS else [value]
    return flags
