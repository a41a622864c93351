"""Stand-ins for Pulumi's provider plugins.

They let the real CLI and the real SDKs run with no cloud. They decide on replacements with the pack's own tables, so
they prove what the engine and the pack do, and nothing about the real providers: tests/evidence is for that.
"""
