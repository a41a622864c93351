"""What an update costs when the pack runs its preview, beside a plain `pulumi up`, which has its own."""

import statistics
import time
from collections.abc import Iterator

from sandbox import toolchain
from sandbox.toolchain import ROOT
from sandbox.workspace import Workspace, workspace

from .report import heading, row

BUDGET = 1.2
_COUNTED = "\nwith open('runs', 'a') as runs:\n    runs.write('.')\n"


def _seconds(stack: Workspace, *flags: str) -> float:
    counter = stack.project / "runs"
    counter.write_text("")
    start = time.perf_counter()
    result = stack.with_pack("up", "--yes", *flags, config=ROOT / "config" / "enforce.json")
    seconds = time.perf_counter() - start
    if result.code or counter.read_text() != "..":  # An update with no preview at all would look cheap.
        raise RuntimeError(f"The update failed, or did not run the program twice:\n{result.output}")
    return seconds


def preview_first(runs: int) -> Iterator[str]:
    heading("An update of", "A plain `pulumi up`", "`--skip-preview` with `previewFirst`", "Time")
    with workspace(toolchain.pulumi(), toolchain.google_provider()) as stack:
        stack.deploy((ROOT / "examples" / "production" / "healthy.py").read_text() + _COUNTED)
        rounds = [(_seconds(stack), _seconds(stack, "--skip-preview")) for _ in range(runs)]
    plain, previewed_first = map(statistics.median, zip(*rounds, strict=True))
    row("examples/production", f"{plain:.2f} s", f"{previewed_first:.2f} s", f"{previewed_first / plain:.2f}x")
    if previewed_first > plain * BUDGET:
        yield "an update with previewFirst"
