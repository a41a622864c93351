"""Every pool is a resource of its own. This is the layout for a new cluster.

On a deployed one, only delete `node_pools` and import "main": adding `initial_node_count` would replace the cluster.
"""

import pulumi_gcp as gcp

cluster = gcp.container.Cluster("prod", location="us-central1", initial_node_count=1, remove_default_node_pool=True)

gcp.container.NodePool("main", cluster=cluster.id, node_count=1)
gcp.container.NodePool("workers", cluster=cluster.id, node_count=2)
