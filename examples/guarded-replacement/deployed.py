"""What is running."""

import pulumi_gcp as gcp

cluster = gcp.container.Cluster(
    "prod", location="us-central1", initial_node_count=1, remove_default_node_pool=True, deletion_protection=False
)
gcp.container.NodePool("workers", cluster=cluster.id, node_count=1)
