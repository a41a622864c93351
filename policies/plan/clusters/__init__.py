"""What the plan asks a cluster about a Namespace or a definition, and as whom it asks."""
