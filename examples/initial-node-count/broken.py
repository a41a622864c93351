"""To get a second node someone will change the 1 to 2, which replaces the whole cluster."""

import pulumi_gcp as gcp

gcp.container.Cluster("prod", location="us-central1", initial_node_count=1)
