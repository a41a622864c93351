import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sandbox import engine, toolchain
from sandbox.toolchain import ROOT
from sandbox.wire import Json
from sandbox.workspace import workspace

from . import stacks
from .replay import PACKS, calls_for, measure, medians

BUDGET = 1.25
SHORT_RUN_FACTOR = 5
"""Short replays are the noisy ones, so they are repeated this many times more."""


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def against_an_empty_server(runs: int, with_stock: bool) -> bool:
    heading("Stack", "Empty server", "This pack", "Time", "Memory", "Stock `PolicyPack`")
    within_budget = True
    workloads = {f"{size:,} resources": stacks.mixed(size) for size in (200, 2_000, 20_000)}
    for name, resources in (workloads | {"Fifty 500 KB CRDs": stacks.large_definitions()}).items():
        calls = calls_for(resources)
        empty, ours = medians([PACKS / "empty", ROOT], calls, runs * (1 if len(calls) > 10_000 else SHORT_RUN_FACTOR))
        ratios = [mine / least for mine, least in zip(ours, empty, strict=True)]
        within_budget &= max(ratios) <= BUDGET
        stock = measure(PACKS / "stock", calls) if with_stock else "not run"
        row(name, empty, ours, *(f"{ratio:.2f}x" for ratio in ratios), stock)
    return within_budget


@contextmanager
def guarded_by(deployed: list[engine.Declared]) -> Iterator[tuple[dict[str, Json], Path]]:
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder, "state.json")
        state.write_text(json.dumps(engine.export(deployed), indent=4))
        yield {f"unapproved-{loss}": {"priorState": str(state)} for loss in ("replacement", "deletion")}, state


def growth(runs: int) -> None:
    heading("An update with the guards on", "Empty server", "This pack")
    for clusters in (250, 500, 1_000):
        resources = stacks.fleet(clusters)
        with guarded_by(resources) as (config, _):
            costs = medians([PACKS / "empty", ROOT], calls_for(resources, config), runs, preview=False)
        row(f"{clusters:,} clusters, {clusters * 5:,} pools", *costs)


def large_exports(runs: int) -> None:
    heading("Prior state", "Starting the pack and reading it")
    for size in (8_500, 17_000, 34_000):
        with guarded_by(stacks.mixed(size)) as (config, state):
            row(f"{state.stat().st_size / 1e6:.0f} MB", *medians([ROOT], calls_for([], config), runs))


def real_previews(runs: int) -> None:
    heading("`pulumi preview` of examples/production", "Median", "Added")
    with workspace(toolchain.pulumi(), toolchain.google_provider()) as stack:
        stack.deploy((ROOT / "examples" / "production" / "healthy.py").read_text())
        pack = ("--policy-pack", str(ROOT))
        variants = {
            "No pack": (),
            "Empty server": ("--policy-pack", str(PACKS / "empty")),
            "This pack": pack,
            "This pack, guards on": (*pack, "--policy-pack-config", str(ROOT / "config" / "advisory.json")),
        }
        times: dict[str, list[float]] = {name: [] for name in variants}
        for _ in range(runs):
            for name, arguments in variants.items():
                start = time.perf_counter()
                stack.must("preview", *arguments)
                times[name].append(time.perf_counter() - start)
    for name, seconds in times.items():
        median = statistics.median(seconds)
        row(name, f"{median:.2f} s", f"{median - statistics.median(times['No pack']):+.2f} s")


def main() -> str | None:
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description="Measure what the pack costs.")
    parser.add_argument("--runs", type=int, default=3, help="how many runs each median is of")
    parser.add_argument("--no-stock", action="store_true", help="skip the stock PolicyPack, which takes many minutes")
    options = parser.parse_args()
    toolchain.say(f"Medians of {options.runs} runs or more; the stock PolicyPack runs once. Allow half an hour.")
    within_budget = against_an_empty_server(options.runs, not options.no_stock)
    growth(options.runs)
    large_exports(options.runs)
    real_previews(options.runs * 3)
    return None if within_budget else f"The pack took more than {BUDGET} times the empty server's time or memory."


if __name__ == "__main__":
    sys.exit(main())
