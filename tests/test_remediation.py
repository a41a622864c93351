import pytest

from policies.crossguard.analyzer import MAX_REMEDIATED_BYTES
from policies.model.value import UNKNOWN

from .builders import bare_cluster, pool, secret
from .replay import replay, through_policies, through_serve

RULES = ("node-metadata-drift", "maintenance-time-drift")
CONFIG = {rule: {"enforcementLevel": "remediate"} for rule in RULES}
KEY = {"disable-legacy-endpoints": "true"}

both_adapters = pytest.mark.parametrize("adapter", [through_serve, through_policies])


def cluster_with(added, start):
    metadata = {"token": secret("hush"), "later": UNKNOWN} | added
    return bare_cluster(
        nodePools=[{"__defaults": []}, {"nodeConfig": secret({"__defaults": ["spot"], "metadata": secret(metadata)})}],
        nodeConfig={"metadata": metadata, "serviceAccount": UNKNOWN},
        maintenancePolicy={"maintenanceExclusions": [{"startTime": secret(start), "endTime": UNKNOWN}]},
    )


@both_adapters
def test_both_remediations_keep_secrets_unknowns_and_defaults(adapter):
    outcome = replay(cluster_with({}, "2026-01-01T01:00:00+02:00"), config=CONFIG, adapter=adapter)
    assert outcome.inputs["prod"] == cluster_with(KEY, "2025-12-31T23:00:00Z").checked()
    assert not outcome.of(*RULES)


@both_adapters
def test_nothing_changes_the_second_time(adapter):
    remediated = cluster_with(KEY, "2025-12-31T23:00:00Z")
    assert replay(remediated, config=CONFIG, adapter=adapter).inputs["prod"] == remediated.checked()


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ({}, {"enforcementLevel": "mandatory"}),
        ({"ignore": ["nodeConfig.metadata"]}, {"enforcementLevel": "remediate"}),
        ({}, {"enforcementLevel": "remediate", "waivers": [{"resource": "workers", "reason": "Imported"}]}),
    ],
)
def test_nothing_is_rewritten_at_another_level_or_when_ignored_or_waived(options, settings):
    workers = pool(nodeConfig={"metadata": {"a": "b"}}, **options)
    assert replay(workers, config={RULES[0]: settings}).inputs["workers"] == workers.checked()


def test_a_resource_too_large_to_send_back_is_reported_instead():
    outcome = replay(pool(nodeConfig={"metadata": {"script": "x" * MAX_REMEDIATED_BYTES}}), config=CONFIG)
    assert [one.level for one in outcome.of(*RULES)] == ["mandatory"]
