"""A label says the same, and changes in place."""

import pulumi_gcp as gcp

gcp.compute.Disk("ledger", name="ledger", zone="us-central1-a", size=100, labels={"purpose": "ledger"})
