"""GKE lists both pools under `nodePools`, so after a refresh Pulumi wants to replace the cluster."""

import pulumi_gcp as gcp

cluster = gcp.container.Cluster("prod", location="us-central1", node_pools=[{"name": "main", "node_count": 1}])

gcp.container.NodePool("workers", cluster=cluster.id, node_count=2)
