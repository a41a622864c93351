"""This deploys, and the second `pulumi up` wants to replace the cluster with no edit."""

import pulumi_gcp as gcp

gcp.container.Cluster(
    "prod",
    location="us-central1",
    enable_autopilot=True,
    node_config={"oauth_scopes": ["https://www.googleapis.com/auth/cloud-platform"]},
)
