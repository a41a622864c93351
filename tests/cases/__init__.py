"""Hazards and their safe twins, by rule."""

from . import clusters, options, pools, providers, state, statefulsets

CASES = [
    (rule, case)
    for module in (clusters, pools, statefulsets, providers, options, state)
    for rule, cases in module.CASES.items()
    for case in cases
]
