"""On Autopilot, scopes belong to auto-provisioning."""

import pulumi_gcp as gcp

gcp.container.Cluster(
    "prod",
    location="us-central1",
    enable_autopilot=True,
    cluster_autoscaling={
        "auto_provisioning_defaults": {"oauth_scopes": ["https://www.googleapis.com/auth/cloud-platform"]},
    },
)
