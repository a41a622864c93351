"""The suffix does not follow the SSD count. Changing it keeps the name, and the update fails with "already exists"."""

import pulumi
import pulumi_gcp as gcp
import pulumi_random as random

spot, local_ssds = True, 1

cluster = gcp.container.Cluster("prod", location="us-central1", initial_node_count=1, remove_default_node_pool=True)
suffix = random.RandomId("suffix", byte_length=2, keepers={"spot": str(spot)})

gcp.container.NodePool(
    "workers",
    name=suffix.hex.apply("workers-{}".format),
    cluster=cluster.id,
    node_count=2,
    node_config={"spot": spot, "local_ssd_count": local_ssds},
    opts=pulumi.ResourceOptions(delete_before_replace=False),
)
