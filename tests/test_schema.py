"""The schema that the engine checks a configuration against, before the pack sees it."""

import pytest

from policies import policies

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
    "priorState": TEXT | {"default": "auto"},
    "approvalTag": TEXT,
    "guardedTypes": {"type": "array", "items": TEXT},
}


@pytest.mark.parametrize(
    ("rule", "required", "more"),
    [
        ("autopilot-node-config", ["resource", "reason"], {}),
        ("unchecked-change", ["resource", "reason"], {}),
        ("unapproved-replacement", ["resource", "reason", "expires"], OF_GUARDS),
        ("unapproved-deletion", ["resource", "reason", "expires"], OF_GUARDS),
    ],
)
def test_a_rule_publishes_its_keys(rule, required, more):
    waiver = {"type": "object", "properties": WAIVER_KEYS, "required": required, "additionalProperties": False}
    (policy,) = (policy for policy in policies() if policy.name == rule)
    assert policy.config_schema.properties == {"waivers": {"type": "array", "items": waiver}} | SELF_SERVICE | more
