"""Holds the rules to Google's real provider and to a real Kubernetes API server. Run with `make evidence`."""

# pulumi-gcp release -> the Google provider behind it
PLANNERS = {"7.38.0": "5.42.0", "8.41.1": "6.49.2", "9.24.0": "7.33.0"}
