"""What happens to one resource: predicted from its inputs, observed in its outputs, or read in the engine's steps."""
