"""The witnesses: a prediction from the inputs, the engine's steps, and the outputs."""
