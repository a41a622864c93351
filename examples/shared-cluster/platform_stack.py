"""The first stack: the cluster and its pools. Setting `dbRole` relabels the pool that databases select."""

import pulumi
import pulumi_gcp as gcp

role = pulumi.Config().get("dbRole", "db")

cluster = gcp.container.Cluster("prod", location="us-central1", initial_node_count=1, remove_default_node_pool=True)
for name, labels in (("general", {"role": "general"}), ("db", {"role": role})):
    gcp.container.NodePool(
        name,
        cluster=cluster.id,
        node_count=1,
        node_locations=["us-central1-a"],
        node_config={"labels": labels},
    )
