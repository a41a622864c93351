"""The server rewrites `core/v1`, so Redis always needs replacing. `protect` makes that an error, and the path that
should have ignored it is in snake_case."""

import pulumi
import pulumi_kubernetes as k8s

labels = {"app": "redis"}
data = {
    "api_version": "core/v1",
    "metadata": {"name": "data"},
    "spec": {"access_modes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
}

k8s.apps.v1.StatefulSet(
    "redis",
    metadata={"name": "redis"},
    spec={
        "service_name": "redis",
        "selector": {"match_labels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "redis", "image": "redis:7"}]}},
        "volume_claim_templates": [data],
    },
    opts=pulumi.ResourceOptions(protect=True, ignore_changes=["spec.volume_claim_templates"]),
)
