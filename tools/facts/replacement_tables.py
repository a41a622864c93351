"""Generates the tables of what replaces a GCP resource, by asking the planner of each provider release."""

import itertools
import json
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from sandbox import loopback
from sandbox.terraform.provider import running
from sandbox.terraform.resources import RESOURCES
from sandbox.terraform.schema import dotted
from sandbox.toolchain import borrowed_google_provider, say
from sandbox.wire import Json

from .probe import Prober
from .tables import write_table

Key = tuple[str, str]
"""(kind, path)"""
Sweep = dict[Key, Json]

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
    ("settings.diskType", "8.30.0"): "8.29.0",
    ("networkConfig.subnetwork", "9.17.0"): "9.16.0",
}
# The source shows that these changed and changed back within a major, so they are probed in every release.
_NEVER_SETTLED = {("Cluster", "userManagedKeysConfig")}

# These are probed in every release until they settle. The fields of the others seldom change, and are bisected.
_WALKED = (
    "Cluster",
    "NodePool",
    "Network",
    "Subnetwork",
    "Address",
    "GlobalAddress",
    "Account",
    "KeyRing",
    "CryptoKey",
)
# Bisection needs a field at both ends. The source shows fields that came and then changed within a major, and each of
# these releases lies between the two: Memorystore's nodeType, and a regional disk's provisionedThroughput.
_WAYPOINTS = ("8.22.0", "8.39.0")


def sweep(release: str, kinds: Sequence[str], is_wanted: Callable[[Key], bool] = lambda key: True) -> Sweep:
    """Probe the settable fields that one release has."""
    records: Sweep = {}
    with (
        borrowed_google_provider(RELEASES[release]) as binary,
        loopback.serving() as api,
        running(binary, api) as provider,
    ):
        for kind in (kind for kind in kinds if kind in provider.schemas):
            prober = Prober(provider, kind)
            for chain in provider.schemas[kind].walk():
                if is_wanted((kind, dotted(chain))):
                    records[kind, dotted(chain)] = prober.record(chain)
    say(f"pulumi-gcp {release} (provider {RELEASES[release]}): probed {len(records)} fields")
    return records


def walk(kinds: Sequence[str], releases: list[str]) -> list[tuple[str, Sweep]]:
    """Sweep the last release; then walk up from the first, until each field behaves as it does in the last."""
    last = sweep(releases[-1], kinds)
    settled: set[Key] = set()
    sweeps = []
    for release in releases[:-1]:
        records = sweep(release, kinds, lambda key: key not in settled)  # noqa: B023 (called at once)
        settled |= {key for key, record in records.items() if record == last.get(key)} - _NEVER_SETTLED
        sweeps.append((release, records))
    return [*sweeps, (releases[-1], last)]


def bisect(kinds: Sequence[str], releases: list[str]) -> list[tuple[str, Sweep]]:
    """Sweep both ends and the waypoints; then halve each stretch over which a field's answer differs."""
    stops = [index for index, release in enumerate(releases) if release in (releases[0], *_WAYPOINTS, releases[-1])]
    sweeps = {index: sweep(releases[index], kinds) for index in stops}
    stretches = list(itertools.pairwise(stops))
    while stretches:
        low, high = stretches.pop()
        changed = {key for key, record in sweeps[low].items() if sweeps[high].get(key, record) != record}
        if changed and high - low > 1:
            middle = (low + high) // 2
            sweeps[middle] = sweep(releases[middle], kinds, changed.__contains__)
            stretches += [(low, middle), (middle, high)]
    return [(releases[index], sweeps[index]) for index in sorted(sweeps)]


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
    table = dict(probed)
    for path, read in json.loads((HERE / "source_fields.json").read_text()).get(kind, {}).items():
        records = [{"basis": "source", **record} for record in (read if isinstance(read, list) else [read])]
        table[path] = [*probed[path], *records] if "since" in records[0] else records
    return table


def generate(kinds: Sequence[str] = tuple(RESOURCES)) -> None:
    majors = [list(group) for _, group in itertools.groupby(RELEASES, lambda release: release.split(".")[0])]
    searches = {
        walk: [kind for kind in kinds if kind in _WALKED],
        bisect: [kind for kind in kinds if kind not in _WALKED],
    }
    for search, chosen in searches.items():
        if chosen:
            say(f"Asking the planner about {', '.join(chosen)} (some minutes)")
            with ProcessPoolExecutor(len(majors), get_context("spawn")) as pool:
                tables = histories([found for major in pool.map(partial(search, chosen), majors) for found in major])
            for kind in chosen:
                write_table(kind, with_source_fields(kind, tables[kind]))
