"""Gets and reads a stack's prior state."""
