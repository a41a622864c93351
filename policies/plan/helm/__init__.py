"""What a Helm Release is rendered from, and what its upgrade drops or fails to change."""
