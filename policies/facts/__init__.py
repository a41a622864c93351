"""What the providers and the engine do: one record for each resource type, and the generated tables."""
