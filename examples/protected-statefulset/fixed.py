"""The template says what the server holds, and the path is in camelCase. `protect` stays."""

import pulumi
import pulumi_kubernetes as k8s

labels = {"app": "redis"}
data = {
    "api_version": "v1",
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
    opts=pulumi.ResourceOptions(protect=True, ignore_changes=["spec.volumeClaimTemplates"]),
)
