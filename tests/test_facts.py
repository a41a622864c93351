"""The committed tables, and the one function that reads them. tests/evidence holds both to the real planner."""

import subprocess
import sys

import pytest

from policies.facts.gcp_fields import record_at, replacing_fields
from policies.facts.kinds import CLUSTER, KINDS, NODE_POOL
from policies.facts.table_files import load_table
from policies.facts.version import NEWEST, parse_version
from policies.rules.options.property_paths import exists
from sandbox.toolchain import ROOT
from tools.facts.replacement_tables import histories


@pytest.mark.parametrize(
    ("kind", "path", "last_to_replace", "first_to_update"),
    [
        ("NodePool", "nodeConfig.taints.key", "7.0.0", "7.1.0"),
        ("NodePool", "nodeConfig.machineType", "7.3.1", "7.4.0"),
        ("NodePool", "nodeConfig.gcfsConfig.enabled", "8.0.0", "8.1.0"),
        ("NodePool", "nodeConfig.gvnic.enabled", "8.28.0", "8.29.0"),
        ("NodePool", "nodeConfig.storagePools", "8.31.0", "8.32.0"),
        ("Cluster", "nodeConfig.labels", "8.7.0", "8.8.0"),
        ("Cluster", "privateClusterConfig.enablePrivateNodes", "9.6.0", "9.7.0"),
    ],
)
def test_the_release_at_which_a_field_stopped_replacing(kind, path, last_to_replace, first_to_update):
    releases = (last_to_replace, first_to_update, "99.0.0")
    verdicts = [record_at(load_table(kind)[path], parse_version(release))["change"] for release in releases]
    assert verdicts == ["replace", "update", "update"]


@pytest.mark.parametrize("kind", [CLUSTER, NODE_POOL])
def test_every_field_that_replaces_has_the_name_that_the_sdk_gives_it(kind):
    def paths(fields, above=()):
        for name, field in fields.items():
            yield (*above, name)
            yield from paths(field.children, (*above, name, *([] if field.type == "block" else [0])))

    assert [path for path in paths(replacing_fields(kind, NEWEST)) if not exists(kind, path)] == []


@pytest.mark.parametrize("table", [kind.table for kind in KINDS if kind.table])
def test_every_record_says_where_it_came_from(table):
    assert all(
        ("since" in record) != ("basis" in record) for history in load_table(table).values() for record in history
    )


def test_a_history_has_a_record_only_where_the_behaviour_changed():
    verdicts = {"7.0.0": "replace", "7.1.0": "replace", "8.0.0": "update"}
    sweeps = [(release, {("Network", "mtu"): {"change": change}}) for release, change in verdicts.items()]
    assert [record["since"] for record in histories(sweeps)["Network"]["mtu"]] == ["7.0.0", "8.0.0"]


def test_starting_the_pack_loads_no_table_and_no_provider_sdk():
    probe = (
        "import sys, policies; policies.policies(); from policies.facts.table_files import load_table;"
        "print(load_table.cache_info().currsize, {'pulumi_gcp', 'pulumi_kubernetes'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], cwd=ROOT, text=True).split() == ["0", "set()"]
