"""What the pack costs on the real CLI, on a stack of 1,000 resources in which one StatefulSet's image is edited."""

import statistics
import time
from collections.abc import Iterator

from sandbox import toolchain
from sandbox.toolchain import ROOT
from sandbox.workspace import Workspace, workspace

from .replay import PACKS
from .report import heading, row

RESOURCES = 1_000
COMMANDS = {
    # The command -> its flags, the most that it may take beside the empty pack, and how often it runs the program.
    "preview": (("preview",), 1.15, 1),
    "up": (("up", "--yes"), 1.15, 2),
    "up --skip-preview": (("up", "--yes", "--skip-preview"), 1.7, 2),
}
_PACKS = {
    "No pack": (),
    "Empty pack": ("--policy-pack", str(PACKS / "empty")),
    "This pack": ("--policy-pack", str(ROOT), "--policy-pack-config", str(ROOT / "config" / "enforce.json")),
}
_PROGRAM = """
import pulumi_kubernetes as k8s

for number in range({config_maps}):
    k8s.core.v1.ConfigMap(f"settings-{{number}}", data={{"number": str(number)}})
labels = {{"app": "db"}}
pod = {{"metadata": {{"labels": labels}}, "spec": {{"containers": [{{"name": "db", "image": "db:{tag}"}}]}}}}
spec = {{"serviceName": "db", "selector": {{"matchLabels": labels}}, "template": pod}}
k8s.apps.v1.StatefulSet("db", metadata={{"name": "db"}}, spec=spec)
with open("runs", "a") as runs:
    runs.write(".")
"""


def _time_command(stack: Workspace, *arguments: str) -> tuple[float, int]:
    """Run the CLI on the deployed stack. Return its seconds, and how often it ran the program."""
    with stack.undoing():
        (counter := stack.project / "runs").write_text("")
        start = time.perf_counter()
        stack.must(*arguments)
        return time.perf_counter() - start, len(counter.read_text())


def real_engine(runs: int) -> Iterator[str]:
    heading(f"{RESOURCES:,} resources", *_PACKS, "Beside the empty one", "Limit")
    with workspace(toolchain.pulumi()) as stack:
        stack.deploy(_PROGRAM.format(config_maps=RESOURCES - 1, tag=1))
        stack.use(_PROGRAM.format(config_maps=RESOURCES - 1, tag=2))
        for name, (command, limit, program_runs) in COMMANDS.items():
            rounds = [[_time_command(stack, *command, *pack) for pack in _PACKS.values()] for _ in range(runs)]
            if any(ours[1] != program_runs for *_, ours in rounds):  # With no preview at all, it would look cheap.
                raise RuntimeError(f"`{name}` did not run the program {program_runs} times")
            seconds = [statistics.median(one for one, _ in column) for column in zip(*rounds, strict=True)]
            ratio = seconds[2] / seconds[1]
            row(f"`{name}`", *(f"{one:.1f} s" for one in seconds), f"{ratio:.2f}x", f"{limit}x")
            if ratio > limit:
                yield f"`{name}` on the real engine"
