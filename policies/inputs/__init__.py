"""What the pack reads from outside the engine's calls."""
