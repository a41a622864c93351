"""Generators of the facts and the docs, and the benchmark."""
