"""Rules about node pools, separate or inline."""
