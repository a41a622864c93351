"""The committed tables, and the one function that reads them. tests/evidence holds both to the real planner."""

import json
import re
import subprocess
import sys
from importlib.metadata import distribution
from types import SimpleNamespace

import pytest

from policies.facts.gcp_fields import load_table, record_at, replacing_fields
from policies.facts.kinds import CLUSTER, KINDS, NODE_POOL
from policies.facts.version import NEWEST, parse_version
from policies.rules.options.property_paths import exists
from sandbox.toolchain import ROOT
from tools.facts.property_paths import Wheel
from tools.facts.replacement_tables import histories, with_source_fields

from .builders import bare_cluster, pool
from .replay import BLIND_UPDATE, GUARDS, replay

TABLED = [kind for kind in KINDS if kind.table]


@pytest.mark.parametrize(
    ("kind", "path", "last_to_replace", "first_to_update"),
    [
        ("NodePool", "nodeConfig.taints.key", "7.0.0", "7.1.0"),
        ("NodePool", "nodeConfig.machineType", "7.3.1", "7.4.0"),
        ("NodePool", "nodeConfig.gcfsConfig.enabled", "8.0.0", "8.1.0"),
        ("NodePool", "nodeConfig.gvnic.enabled", "8.28.0", "8.29.0"),
        ("NodePool", "nodeConfig.storagePools", "8.31.0", "8.32.0"),
        ("Cluster", "nodeConfig.labels", "8.7.0", "8.8.0"),
        ("Cluster", "userManagedKeysConfig", "8.40.0", "8.41.0"),
        ("Cluster", "privateClusterConfig.enablePrivateNodes", "9.6.0", "9.7.0"),
        ("SqlInstance", "settings.timeZone", "8.4.0", "8.5.0"),
        ("SqlInstance", "settings.diskType", "9.34.1", "9.35.0"),
        ("MemorystoreInstance", "nodeType", "8.23.0", "8.24.0"),
        ("FilestoreInstance", "directoryServices.ldap.domain", "9.6.0", "9.7.0"),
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


@pytest.mark.parametrize("table", [kind.table for kind in TABLED])
def test_every_record_says_where_it_came_from(table):
    for first, *later in load_table(table).values():
        assert ("since" in first) != ("basis" in first)
        assert all("since" in record for record in later)


@pytest.mark.parametrize("table", [kind.table for kind in TABLED])
def test_the_records_that_were_read_are_those_of_the_source_fields(table):
    asked = {
        path: [record for record in history if "basis" not in record] for path, history in load_table(table).items()
    }
    probed = {path: history for path, history in asked.items() if history}
    assert with_source_fields(table, probed) == load_table(table)


@pytest.fixture(scope="module")
def installed_sdk():
    installed = distribution("pulumi-gcp")
    return Wheel("gcp", SimpleNamespace(read=lambda path: installed.locate_file(path).read_bytes()))


def input_paths(sdk, token):
    """The dotted paths of a resource's inputs, as on the wire, read in the SDK's `Args` classes."""
    _, module, file, name = re.split("[:/]", token)
    types = {}
    sdk.collect(types, name, module, f"{name}Args", re.sub("([A-Z])", r"_\1", file).lower() + ".py")

    def below(shape, above=""):
        for field, child in types.get(shape, {}).items():
            yield above + field
            yield from below(child.strip("[]"), f"{above}{field}.")

    return set(below(name))


@pytest.mark.parametrize("kind", TABLED, ids=lambda kind: kind.table)
def test_every_input_of_the_sdk_is_in_the_table_or_known_to_be_missing(installed_sdk, kind):
    inputs = input_paths(installed_sdk, kind.tokens[0])
    missing = json.loads((ROOT / "tools" / "facts" / "missing_fields.json").read_text()).get(kind.table, [])
    assert kind.name_field in inputs
    # Equal, so that a path cannot stay on the list once a table has it or the SDK has dropped it.
    assert inputs - set(load_table(kind.table)) == set(missing)


def with_inline_pool(**fields):
    return bare_cluster(nodePools=[{"name": "inline", **fields}])


@pytest.mark.parametrize("declare", [pool, with_inline_pool])
@pytest.mark.parametrize(("old", "new"), [(None, True), (False, True), (True, False), (True, None)])
def test_turning_best_effort_provisioning_on_or_off_is_a_replacement(declare, old, new):
    before, after = (
        declare(**({} if on is None else {"bestEffortProvisioning": {"enabled": on}})) for on in (old, new)
    )
    outcome = replay(after, before=[before], **BLIND_UPDATE)
    assert outcome.names("unapproved-replacement") == [after.name]
    assert "bestEffortProvisioning" in outcome.text("unapproved-replacement")
    assert replay(after, before=[after], **BLIND_UPDATE).of(*GUARDS, "unchecked-change") == []


def test_a_history_has_a_record_only_where_the_behaviour_changed():
    verdicts = {"7.0.0": "replace", "7.1.0": "replace", "8.0.0": "update"}
    sweeps = [(release, {("Network", "mtu"): {"change": change}}) for release, change in verdicts.items()]
    assert [record["since"] for record in histories(sweeps)["Network"]["mtu"]] == ["7.0.0", "8.0.0"]


def test_starting_the_pack_loads_no_table_and_no_provider_sdk():
    probe = (
        "import sys, policies; policies.policies(); from policies.facts.gcp_fields import load_table;"
        "print(load_table.cache_info().currsize, {'pulumi_gcp', 'pulumi_kubernetes'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], cwd=ROOT, text=True).split() == ["0", "set()"]
