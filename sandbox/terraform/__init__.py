"""Drives Google's real Terraform provider, the code inside pulumi-gcp, with values in Pulumi's shape."""
