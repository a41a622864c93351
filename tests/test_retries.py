"""After a run that ended badly, the same run again and the last good program both pass."""

from dataclasses import replace as changed
from datetime import datetime, timedelta, timezone

import pytest

from sandbox.engine import export

from .builders import cluster, core, declare, kubernetes_provider, pool, stateful_set, template, uid
from .previews import same, step
from .replay import DATA_LOSS, VERDICTS, replay
from .test_releases import CLAIM, SET, sized, store

REPLACEMENT, DELETION, _ = VERDICTS
FAILED = {"status": "failed", "revision": 2}
TIMED_OUT = {"initErrors": ["timed out"]}


def ago(**time):
    return (datetime.now(timezone.utc) - timedelta(**time)).strftime("%Y-%m-%dT%H:%M:%S.123456789Z")


def failed_create(created=None, **more):
    created = created or ago(minutes=10)
    return TIMED_OUT | {"created": created, "modified": created} | more


def blocked(outcome):
    return [one.rule for one in outcome.findings if one.level == "mandatory"]


@pytest.mark.parametrize(
    ("failed", "now", "holds"),
    [
        ({"image": "typo"}, {"image": "typo"}, SET),
        ({"image": "typo"}, {"image": "b"}, SET),
        ({"image": "typo"}, None, SET),
        ({"size": "2Gi"}, None, SET),
        ({"labels": {"v": "2"}}, None, SET),
        (sized("2Gi"), sized("1Gi"), CLAIM),
    ],
)
@pytest.mark.parametrize("in_state", [TIMED_OUT, {}], ids=["as it failed", "after a refresh"])
def test_a_release_that_keeps_its_names_passes_in_silence(renders, failed, now, holds, in_state):
    before = store(failed, holds, FAILED, in_state=in_state)
    assert replay(store(now, holds), before=[before]).findings == []


def test_a_retry_that_drops_a_name_is_a_loss(renders):
    outcome = replay(store({"name": "other"}), before=[store({"image": "typo"}, SET, FAILED, in_state=TIMED_OUT)])
    assert blocked(outcome) == [REPLACEMENT]
    assert "The last upgrade failed" in outcome.text()


def test_a_first_install_that_failed_can_be_renamed_or_taken_away(renders):
    failed = store({"image": "typo"}, SET, FAILED | {"revision": 1}, in_state=failed_create())
    assert blocked(replay(store({"name": "other"}), before=[failed])) == []
    assert blocked(replay(before=[failed])) == []


NEW = {
    "a StatefulSet": (stateful_set(), stateful_set(spec={"volumeClaimTemplates": [template("2Gi")]})),
    "a pool": (pool(), pool(maxPodsPerNode=8)),
    "a cluster": (cluster(deletionProtection=False), cluster(location="us-east1")),
    "a claim": (
        core("PersistentVolumeClaim", "files", spec={"storageClassName": "typo"}),
        core("PersistentVolumeClaim", "files", spec={"storageClassName": "fast"}),
    ),
    "a disk": (
        declare("gcp:compute/disk:Disk", "a", {"zone": "a"}),
        declare("gcp:compute/disk:Disk", "a", {"zone": "b"}),
    ),
}


@pytest.mark.parametrize(("failed", "corrected"), NEW.values(), ids=NEW)
def test_what_has_just_failed_to_be_created_can_be_corrected_or_taken_away(failed, corrected):
    before = [changed(failed, in_state=failed_create())]
    assert blocked(replay(corrected, before=before)) == []
    assert blocked(replay(before=before)) == []
    assert blocked(replay(before=[failed])) in ([DELETION], [DATA_LOSS])


DELETES_CLAIMS = {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}}


@pytest.mark.parametrize(
    "old",
    [
        stateful_set(in_state=failed_create(modified=ago(minutes=1))),
        stateful_set(in_state=failed_create(ago(hours=25))),
        stateful_set(in_state=TIMED_OUT),
        stateful_set(in_state=failed_create(), live={"metadata": {"creationTimestamp": "2020-01-01T00:00:00Z"}}),
        stateful_set(in_state=failed_create(), spec=DELETES_CLAIMS),
        core("PersistentVolumeClaim", "files", spec={"volumeName": "old"}, in_state=failed_create()),
        core("PersistentVolume", "old", in_state=failed_create()),
    ],
    ids=["a failed update", "days ago", "no dates", "taken over", "older claims", "an older volume", "a volume"],
)
def test_what_may_hold_data_stays_guarded_after_a_failure(old):
    assert blocked(replay(before=[old])) == [DELETION]


def test_a_refresh_does_not_hide_that_it_never_started(runner):
    prod, failed = cluster(live={}), stateful_set(in_state=failed_create())
    steps = [same(prod), step("delete", stateful_set())]
    assert blocked(runner.update(prod, before=[prod, failed], steps=steps, flags="up -rf")) == []


@pytest.mark.parametrize("operation", ["creating", "updating", "deleting"])
def test_an_operation_that_an_interrupt_left_pending_blocks_nothing(operation):
    redis = stateful_set(live=uid())
    state = export([redis])
    state["deployment"]["pending_operations"] = [{"type": operation, "resource": state["deployment"]["resources"][-1]}]
    assert replay(redis, before=state).findings == []


def test_a_provider_with_no_inputs_is_not_taken_for_an_edited_one():
    bare = kubernetes_provider(version=None, kubeconfig=None)
    redis = stateful_set(provider=bare, live=uid())
    state = export([redis])
    del state["deployment"]["resources"][0]["inputs"]
    assert replay(redis, before=state, preview=False, preview_first=False).of(*VERDICTS) == []
