"""Stand-ins for Pulumi's provider plugins, which let the real CLI and the real SDKs run with no cloud.

They import nothing from the pack. The GCP one asks Google's real planner what replaces a resource. The others answer
from tables of their own, so they prove what the engine does and nothing about the real providers.
"""
