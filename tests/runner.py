"""Plays an update that skips its preview, with a script that stands in for the CLI."""

import json
import shlex
from unittest import mock

from policies.inputs.engine.process import EngineProcess

from .replay import replay

UP = "up --yes --skip-preview"


class Runner:
    def __init__(self, folder):
        self.folder, self.cli = folder, folder / "pulumi"

    def update(self, *resources, before, steps=(), more=None, script=None, flags=UP, **how):
        document = {"steps": list(steps), "changeSummary": {}} | (more or {})
        (self.folder / "preview.json").write_text(json.dumps(document))
        for number, later in enumerate(how.pop("previews", ()), 1):  # What each call prints, if they differ.
            (self.folder / f"{number}.json").write_text(json.dumps(later))
            script = 'cat "$(grep -c . calls).json"'
        answer = script or f"cat preview.json; exit {int(bool(more))}"
        record = 'echo "$@" >> calls; printf "%s\\n" "$@" > arguments; env > env'
        self.cli.write_text(f'#!/bin/sh\n[ "$1" = preview ] || exit 1\n{record}\n{answer}\n')
        self.cli.chmod(0o755)
        process = EngineProcess(str(self.cli), self.folder, tuple(shlex.split(flags)))
        with mock.patch("tests.replay.EngineProcess", return_value=process):
            return replay(*resources, before=before, command=flags, **{"preview": False} | how)

    @property
    def last_arguments(self):
        return (self.folder / "arguments").read_text().splitlines()

    @property
    def calls(self):
        file = self.folder / "calls"
        return file.read_text().splitlines() if file.exists() else []
