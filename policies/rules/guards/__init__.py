"""The rules that put the plan into words."""
