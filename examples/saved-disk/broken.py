"""A description can be set only once, so Pulumi deletes the disk and makes an empty one."""

import pulumi_gcp as gcp

gcp.compute.Disk("ledger", name="ledger", zone="us-central1-a", size=100, description="The ledger")
