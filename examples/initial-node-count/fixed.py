"""The cluster's count is frozen, and more nodes come from a pool that resizes in place."""

import pulumi
import pulumi_gcp as gcp

cluster = gcp.container.Cluster(
    "prod",
    location="us-central1",
    initial_node_count=1,
    opts=pulumi.ResourceOptions(ignore_changes=["initialNodeCount"]),
)

gcp.container.NodePool("workers", cluster=cluster.id, node_count=1)
