"""How the pack and its rules describe themselves to Pulumi."""

from typing import Any

from pulumi_policy import EnforcementLevel, PolicyConfigSchema, Severity

from ..inputs.configuration_keys import schema
from ..model.rule import Rule
from ..report.fixes import on_a_page

PACK_NAME = "gke-drift-guard"
PACK_DESCRIPTION = "Catches what replaces GKE clusters, node pools and StatefulSets before it happens."
PLACEHOLDER_VERSION = "0.0.1"
"""What the SDK always reports. The CLI puts the version from PulumiPolicy.yaml in its place."""


def describe(rule: Rule) -> dict[str, Any]:
    """The arguments that both kinds of SDK policy take."""
    return {
        "name": rule.name,
        "description": rule.description,
        "enforcement_level": EnforcementLevel.ADVISORY,
        "config_schema": PolicyConfigSchema(schema(rule)),
        "severity": Severity(rule.severity),
        "tags": list(rule.tags),
        "remediation_steps": on_a_page(rule.fixes),
    }
