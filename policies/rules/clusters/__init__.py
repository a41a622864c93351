"""Rules about a cluster's own fields."""
