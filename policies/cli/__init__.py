"""The command line: the same rules, run on files. It needs no Pulumi CLI or login."""
