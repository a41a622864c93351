"""What the guard says of an edit to a data store. tests/evidence holds the same answers to the real planner."""

import json
import subprocess
import sys

import pytest

from policies.model.value import UNKNOWN
from sandbox.toolchain import ROOT

from .builders import ENCRYPTED, declare
from .replay import BLIND_UPDATE, replay

RULE = "unapproved-data-loss"
LINK = "https://www.googleapis.com/compute/v1/projects"


def disk(**fields):
    return declare("gcp:compute/disk:Disk", "ledger", {"zone": "us-central1-a", "size": 100}, **fields)


def server(sdk=None, live=None, **settings):
    inputs = {"databaseVersion": "POSTGRES_16", "settings": {"tier": "db-f1-micro", "diskSize": 50, **settings}}
    return declare("gcp:sql/databaseInstance:DatabaseInstance", "orders", inputs, sdk=sdk, live=live)


def table(sdk=None, **columns):
    schema = json.dumps([{"name": name, "type": kind} for name, kind in columns.items()])
    return declare("gcp:bigquery/table:Table", "sales", {"datasetId": "shop", "tableId": "sales"}, sdk, schema=schema)


def families(*names):
    inputs = {"instanceName": "events", "columnFamilies": [{"family": name} for name in names]}
    return declare("gcp:bigtable/table:Table", "clicks", inputs)


def redis(version):
    return declare("gcp:redis/instance:Instance", "cache", {"memorySizeGb": 1, "redisVersion": version})


def spanner(*ddls):
    return declare("gcp:spanner/database:Database", "shop", {"instance": "orders", "ddls": list(ddls)})


def from_image(name, deployed):
    return disk(image=name, live={"image": f"{LINK}/{deployed.replace('/', '/global/images/')}"})


GROWN = {"settings": {"diskSize": 80}}
# name -> (what is deployed, the program if it differs, the answer)
CASES = {
    "a disk grows": (disk(), disk(size=200), "safe"),
    "a disk shrinks": (disk(), disk(size=50), "lost"),
    "a disk was grown by hand": (disk(live={"size": 200}), None, "lost"),
    "its size is ignored": (disk(live={"size": 200}, ignore=["size"]), None, "safe"),
    "a snapshot comes back as a link": (
        disk(snapshot="a", live={"snapshot": f"{LINK}/b/global/snapshots/a"}),
        None,
        "safe",
    ),
    "a family comes back as an image": (from_image("debian-12", "debian-cloud/debian-12-bookworm-v1"), None, "safe"),
    "an image is not named after its family": (from_image("golden", "acme/build-1"), None, "lost"),
    "only some releases know the family": (from_image("sles-12", "suse-cloud/sles-15-sp5-v1-x86-64"), None, "doubt"),
    "the image is not known": (from_image("debian-12", "debian-cloud/debian-12-v1"), disk(image=UNKNOWN), "doubt"),
    "an input is in no table": (disk(), disk(fromALaterSdk=True), "doubt"),
    "autoresize has grown the disk": (server(live=GROWN), None, "safe"),
    "the same on an old provider": (server("8.41.0", GROWN), None, "lost"),
    "autoresize is turned off": (server(live=GROWN), server(diskAutoresize=False), "lost"),
    "autoresize is not known": (server(live=GROWN), server(diskAutoresize=UNKNOWN), "doubt"),
    "Redis is upgraded": (redis("REDIS_7_0"), redis("REDIS_7_2"), "safe"),
    "Redis is downgraded": (redis("REDIS_7_2"), redis("REDIS_7_0"), "lost"),
    "a statement is appended": (spanner("a"), spanner("a", "b"), "safe"),
    "a statement is put first": (spanner("a"), spanner("b", "a"), "lost"),
    "a column is added": (table(id="INTEGER"), table(id="INT64", note="STRING"), "safe"),
    "a column is retyped": (table(id="INTEGER"), table(id="STRING"), "lost"),
    "a column is dropped in place": (table(id="DATE", at="DATE"), table(id="DATE"), "lost"),
    "a column family is added": (families("a"), families("b", "a"), "safe"),
    "a column family goes": (families("a", "b"), families("b"), "lost"),
    "a column is renamed": (table(id="INTEGER"), table(key="INTEGER"), "lost"),
    "a column goes on an old provider": (table("7.18.0", id="DATE", at="DATE"), table("7.18.0", id="DATE"), "lost"),
}


def outcome(before, after=None):
    return replay(after or before, before=[before], **BLIND_UPDATE)


@pytest.mark.parametrize("case", CASES)
def test_an_edit_is_safe_a_loss_or_a_doubt(case):
    before, after, answer = CASES[case]
    rules = outcome(before, after).verdicts(RULE, "unchecked-change")
    assert rules == {"safe": [], "lost": [RULE], "doubt": ["unchecked-change"]}[answer]


def test_a_key_that_the_state_encrypts_is_no_doubt_while_the_input_stays():
    keyed = disk(diskEncryptionKey={"rawKey": "a"}, live={"diskEncryptionKey": {"rawKey": ENCRYPTED}})
    assert outcome(keyed).of(RULE, "unchecked-change") == []


def test_drift_is_told_from_an_edit():
    edited, drifted = outcome(disk(size=200), disk()), outcome(disk(live={"size": 200}))
    assert "ignoreChanges" in drifted.text(RULE)
    assert edited.text(RULE) != drifted.text(RULE)


def test_only_the_tables_of_the_stacks_types_are_loaded():
    probe = (
        "from tests.test_data_stores import disk, outcome; from policies.facts.gcp_fields import load_table;"
        "outcome(disk(), disk(size=200)); print(load_table.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], cwd=ROOT, text=True).split() == ["1"]
