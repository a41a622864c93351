"""The pool has a fixed name, so turning `preemptible` on deletes the cluster's only nodes before new ones exist."""

import pulumi_gcp as gcp

cluster = gcp.container.Cluster("prod", location="us-central1", initial_node_count=1, remove_default_node_pool=True)

gcp.container.NodePool("workers", name="workers", cluster=cluster.id, node_count=2, node_config={"preemptible": False})
