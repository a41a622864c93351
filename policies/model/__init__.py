"""Resources, values and findings as plain Python. Nothing here knows the policy SDK."""
