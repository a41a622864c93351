"""Deploys seeded cases, many to a stack for speed, and runs their edits on the real engine."""

import json
import os
from collections import Counter
from math import inf
from pathlib import Path
from unittest import mock

import pytest

from sandbox.standins.plugin import LENIENT_VARIABLE

from ... import command
from .cases import SHARED_PROVIDER, Case
from .conditions import CONDITIONS
from .nodes import Node
from .shapes import FAILING, PROVIDER
from .verdict import GUARDS, UNCHECKED, Run

FILES = Path(__file__).parent
FIRST_SEED = int(os.environ.get("DIFFERENTIAL_FIRST", 0))
"""Set to run a long sweep in pieces."""
CASES = int(os.environ.get("DIFFERENTIAL_CASES", 1000))
CASES_PER_STACK = 50
# CLI 3.125 trips over its own state when an alias meets deletedWith or a delete-first chain.
UNCHECKED_STATE = "--disable-integrity-checking"
# To write the whole state after each step takes most of an update's time.
NO_CHECKPOINTS = {"PULUMI_EXPERIMENTAL": "true", "PULUMI_SKIP_CHECKPOINTS": "true"}


def seeds_by_test():
    for conditions in CONDITIONS:
        seeds = [seed for seed in range(FIRST_SEED, FIRST_SEED + CASES) if seed % 100 in conditions.seeds]
        for first in range(0, len(seeds), CASES_PER_STACK):
            yield pytest.param(seeds[first : first + CASES_PER_STACK], conditions, id=f"{conditions.name}-{first}")


def play_one_stack(stack, helm, seeds, conditions, play, record_property):
    """`play` returns what went wrong, and adds to the totals."""
    stack.use_chart(FILES / "chart", helm)
    # Each case registers in a fixed order, so that the steps of one run are the truth for another.
    stack.env |= {LENIENT_VARIABLE: "true", "PULUMI_DEBUG_COMMANDS": "true", "REGISTER_IN_ORDER": "true"}
    cli, totals = stack.cli_version(), Counter()
    cases = [Case(seed, cli, conditions.refreshes) for seed in seeds]
    faults = play(Stage(stack, cases, conditions), cli, totals)
    for name, count in totals.items():
        record_property(name, count)
    return faults


class Stage:
    """One deployed stack, on which each way of running is tried in turn."""

    def __init__(self, stack, cases, conditions):
        self.stack, self.cases, self.conditions = stack, cases, conditions
        self.log = stack.folder / "events.json"
        self._edited, self._live = cases, {}

    def _use(self, nodes):
        declared = [node.as_json() for node in (SHARED_PROVIDER, *nodes) if node.shape.type]
        (self.stack.project / "nodes.json").write_text(json.dumps(declared))

    def deploy(self):
        stack = self.stack
        self._use([node for case in self.cases for node in case.before])
        stack.deploy((FILES / "program.py").read_text())
        entries = json.loads(stack.must("stack", "export"))["deployment"]["resources"]
        deployed = {entry["urn"].rpartition("::")[2]: entry for entry in entries}
        if tainted := [deployed[name]["urn"] for case in self.cases for name in case.tainted]:
            stack.must("state", "taint", "--yes", *tainted)
        for case, name in [(one, name) for one in self.cases for name in one.drift]:
            package, _, kind = deployed[name]["type"].split(":")
            identifier = f"{kind}/" * (package == "kubernetes") + deployed[name]["id"]
            drifted = Node(None, name, stack.cloud.get(identifier))
            drifted.put(*case.drift[name])
            self._live[case] = identifier, stack.cloud.get(identifier), drifted.inputs

    def edit(self, cases):
        """The other cases stay as they are deployed, and do not drift."""
        for case, (identifier, deployed, drifted) in self._live.items():
            self.stack.cloud.put(identifier, drifted if case in cases else deployed)
        self._edited, fails_in = cases, self.conditions.fails_in
        nodes = [node for case in self.cases for node in (case.after if case in cases else case.before)]
        self._use(nodes + [Node(FAILING, "failing", {"failsIn": fails_in})] * bool(fails_in))

    def flags(self):
        replaced = (f"--replace=**::{name}" for case in self._edited for name in case.replaced)
        return [*replaced, f"--event-log={self.log}"]

    def _check_the_exit(self, result, fails):
        assert bool(result.code) == fails, result.output.partition("Diagnostics:")[2] or result.output[-4000:]

    def preview(self):
        """One run gives the pack's findings, the events and the document."""
        as_json = ("--json", "--show-sames", "--show-replacement-steps", *self.conditions.preview_flags)
        result = self.stack.with_pack("preview", *as_json, *self.flags(), UNCHECKED_STATE)
        self._check_the_exit(result, self.conditions.fails_in == "every run")
        document = self.stack.folder / "preview.json"
        document.write_text(result.output[: result.output.rindex("\n}") + 2])
        played = Run(self.log.read_text(), is_preview=True)
        return played, *(played.as_reviewed(self._review(file)) for file in (document, self.log))

    def _review(self, file):
        with mock.patch.dict(os.environ, PATH=self.stack.env["PATH"], HOME=self.stack.env["HOME"]):
            ran = command.run("review", file, "--format=json", "--source-root", self.stack.project)
        assert ran.status or self.conditions.fails_in != "every run"
        return ran.of(*GUARDS, UNCHECKED)

    def up(self, *flags):
        """The log holds only the update, even where a preview went before it."""
        with self.stack.undoing():
            words = ("up", "--yes", *flags, *self.conditions.update_flags, *self.flags(), UNCHECKED_STATE)
            self._check_the_exit(self.stack.with_pack(*words), bool(self.conditions.fails_in))
        return Run(self.log.read_text(), is_preview=False, has_preview=not flags)

    def automate(self, level):
        config = {guard: {"enforcementLevel": level, "previewFirst": True, "allowUnchecked": True} for guard in GUARDS}
        more = {"up": [*self.flags(), *self.conditions.update_flags], "": [UNCHECKED_STATE]}
        done = self.stack.cloud.journal()
        with self.stack.undoing():
            result = self.stack.automate("up", config, flags=more)
            played = Run(self.log.read_text(), is_preview=False)
            is_stopped = level == "mandatory" and bool(played.told)
            self._check_the_exit(result, is_stopped or bool(self.conditions.fails_in))
            has_changed = played.first_change < inf or self.stack.cloud.journal() != done
        if is_stopped and has_changed and any(map(played.flagged, self._edited)):
            played.failures.append("a run that was stopped changed something")
        return played


def deletes_a_provider_first(preview, case):
    return any(node.shape is PROVIDER and node.name in preview.deleted_first for node in case.before)
