"""The schema that the engine checks a configuration against, before the pack sees it."""

import pytest
from pulumi.runtime.proto.analyzer_pb2 import AnalyzerInfo
from pulumi_policy import ResourceValidationPolicy

from policies import policies

from .replay import through_policies, through_serve

TEXT = {"type": "string", "pattern": r"\S"}
WAIVER_KEYS = {
    "resource": TEXT,
    "reason": TEXT,
    "expires": {"type": "string", "format": "date"},
    "paths": {"type": "array", "items": TEXT, "minItems": 1},
}
SELF_SERVICE = {
    "stackWaivers": {"type": "boolean"},
    "maxWaiverDays": {"type": "integer", "minimum": 0, "maximum": 36500},
}
OF_GUARDS = {
    "previewFirst": {"type": "boolean"},
    "allowUnchecked": {"type": "boolean"},
    "readCluster": {"type": "boolean"},
    "priorState": TEXT | {"default": "auto"},
    "approvalTag": TEXT,
    "guardedTypes": {"type": "array", "items": TEXT},
}


@pytest.mark.parametrize(
    ("rule", "required", "more"),
    [
        ("autopilot-node-config", ["resource", "reason"], {}),
        ("unchecked-change", ["resource", "reason"], {}),
        ("stranded-workload", ["resource", "reason"], {"readCluster": {"type": "boolean"}}),
        ("unapproved-replacement", ["resource", "reason", "expires"], OF_GUARDS),
        ("unapproved-deletion", ["resource", "reason", "expires"], OF_GUARDS),
    ],
)
def test_a_rule_publishes_its_keys(rule, required, more):
    waiver = {"type": "object", "properties": WAIVER_KEYS, "required": required, "additionalProperties": False}
    (policy,) = (policy for policy in policies() if policy.name == rule)
    assert policy.config_schema.properties == {"waivers": {"type": "array", "items": waiver}} | SELF_SERVICE | more


def test_serve_describes_each_rule_as_the_sdk_does():
    ours, stock = (
        AnalyzerInfo.FromString(calls()["GetAnalyzerInfo"](b"")) for calls in (through_serve, through_policies)
    )
    assert list(ours.policies) == list(stock.policies)
    assert (ours.name, ours.version, ours.supportsConfig) == ("gke-drift-guard", stock.version, True)


def test_an_extra_policy_is_described_after_the_rules():
    extra = ResourceValidationPolicy("own", "A team's own.", lambda args, report: None)
    info = AnalyzerInfo.FromString(through_serve(extra=[extra])["GetAnalyzerInfo"](b""))
    assert (info.name, len(info.policies), info.policies[-1].name) == ("gke-drift-guard", len(policies()) + 1, "own")


@pytest.mark.parametrize("extra", [[], [ResourceValidationPolicy("own", "A team's own.", lambda args, report: None)]])
def test_serve_describes_the_pack_for_its_page_in_pulumi_cloud(extra):
    info = AnalyzerInfo.FromString(through_serve(extra=extra)["GetAnalyzerInfo"](b""))
    assert (info.displayName, info.provider, info.tags) == ("GKE Drift Guard", "gcp", ["gke", "kubernetes"])
    assert info.readme.startswith("# GKE Drift Guard\n")
    row = "| `protect-deadlock` | high | A protected resource must not need replacing with no edit. |"
    assert row in info.readme.splitlines()
    assert {line.count("|") for line in info.readme.splitlines()} == {0, 4}
