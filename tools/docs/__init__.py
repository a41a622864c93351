"""Generates what has to stay in step with the rules: their pages, the field table and config/."""

from . import configurations, field_table, key_table, operator_table, rule_pages, store_table


def generated() -> dict[str, str]:
    """path from the repository's root -> content"""
    generators = (rule_pages, field_table, store_table, key_table, operator_table, configurations)
    return {path: content for generator in generators for path, content in generator.generated().items()}
