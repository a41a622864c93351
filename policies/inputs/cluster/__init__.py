"""Reads a cluster with the user's own `kubectl`. It only ever gets, and never a Secret or a ConfigMap."""
