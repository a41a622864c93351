"""What runs the examples, the tests and the fact generators with no cloud."""
