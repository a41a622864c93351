"""Generates the tables of what replaces a GCP resource, by asking the planner of each provider release."""

import itertools
import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from sandbox import loopback
from sandbox.terraform.provider import RESOURCES, running
from sandbox.terraform.schema import dotted
from sandbox.toolchain import borrowed_google_provider, say
from sandbox.wire import Json

from .probe import Prober
from .tables import write_table

Sweep = dict[tuple[str, str], Json]
"""(kind, path) -> record"""

HERE = Path(__file__).parent
RELEASES: dict[str, str] = json.loads((HERE / "releases.json").read_text())["releases"]

# Where conda-forge lacks the release that made a change, the planner only sees it in a later one.
# (end of the path, release in which the planner first sees it) -> release in which the source has it
_EXACT_RELEASES = {
    ("guestAccelerators.gpuDriverInstallationConfig", "7.37.0"): "7.35.0",
    ("nodeConfig.confidentialNodes", "8.30.0"): "8.28.0",
    ("nodeConfig.confidentialNodes.enabled", "8.30.0"): "8.28.0",
    ("nodeConfig.gvnic", "8.30.0"): "8.29.0",
    ("nodeConfig.gvnic.enabled", "8.30.0"): "8.29.0",
    ("networkConfig.subnetwork", "9.17.0"): "9.16.0",
}
# The source shows that these changed and changed back within a major, so they are probed in every release.
_NEVER_SETTLED = {("Cluster", "userManagedKeysConfig")}


def sweep(release: str, settled: frozenset[tuple[str, str]] = frozenset()) -> Sweep:
    """Probe every settable field of one release, but for the settled ones."""
    records: Sweep = {}
    with (
        borrowed_google_provider(RELEASES[release]) as binary,
        loopback.serving() as api,
        running(binary, api) as provider,
    ):
        for kind in RESOURCES:
            prober = Prober(provider, kind)
            for chain in provider.schemas[kind].walk():
                if (kind, dotted(chain)) not in settled:
                    records[kind, dotted(chain)] = prober.record(chain)
    say(f"pulumi-gcp {release} (provider {RELEASES[release]}): probed {len(records)} fields")
    return records


def sweep_major(releases: list[str]) -> list[tuple[str, Sweep]]:
    """Sweep the last release; then walk up from the first, until each field behaves as it does in the last."""
    last = sweep(releases[-1])
    settled: set[tuple[str, str]] = set()
    sweeps = []
    for release in releases[:-1]:
        records = sweep(release, frozenset(settled))
        settled |= {key for key, record in records.items() if record == last.get(key)} - _NEVER_SETTLED
        sweeps.append((release, records))
    return [*sweeps, (releases[-1], last)]


def histories(sweeps: list[tuple[str, Sweep]]) -> dict[str, dict[str, list[Json]]]:
    """kind -> path -> one record for each release in which the field began to behave differently"""
    tables: dict[str, dict[str, list[Json]]] = {kind: {} for kind in RESOURCES}
    latest: Sweep = {}
    for release, records in sweeps:
        for (kind, path), record in records.items():
            if latest.get((kind, path)) != record:
                latest[kind, path] = record
                exact = [to for (end, seen), to in _EXACT_RELEASES.items() if seen == release and path.endswith(end)]
                tables[kind].setdefault(path, []).append({"since": exact[0] if exact else release, **record})
    return tables


def with_source_fields(kind: str, probed: dict[str, list[Json]]) -> dict[str, list[Json]]:
    """Add the records of source_fields.json. Their basis is the source unless they name another."""
    records = json.loads((HERE / "source_fields.json").read_text()).get(kind, {})
    return probed | {path: [{"basis": "source", **record}] for path, record in records.items()}


def generate() -> None:
    majors = [list(group) for _, group in itertools.groupby(RELEASES, lambda release: release.split(".")[0])]
    say(f"Asking the planner of {len(RELEASES)} provider releases about every field (about ten minutes)")
    with ProcessPoolExecutor(len(majors), get_context("spawn")) as pool:
        tables = histories([one for major in pool.map(sweep_major, majors) for one in major])
    for kind, table in tables.items():
        write_table(kind, with_source_fields(kind, table))
