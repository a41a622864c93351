"""Someone wants a second node and raises the wrong count. The guard stops the update before it touches the cluster."""

import pulumi_gcp as gcp

cluster = gcp.container.Cluster(
    "prod", location="us-central1", initial_node_count=2, remove_default_node_pool=True, deletion_protection=False
)
gcp.container.NodePool("workers", cluster=cluster.id, node_count=1)
