"""Rules about providers and which one a resource is on."""
