"""Generates the tables in policies/facts/tables."""
