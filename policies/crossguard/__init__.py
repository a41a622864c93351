"""The two adapters between Pulumi and the evaluator: the only code that imports pulumi_policy or grpc."""
