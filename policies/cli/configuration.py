"""Reads a policy configuration file as the engine does."""

from typing import Any, get_args

from ..inputs.configuration_keys import ConfigurationError, read_settings, refuse_unknown
from ..inputs.json_file import parse, read_bytes
from ..model.settings import Level, Settings
from ..model.text import listing
from ..rules import RULES


def read_configuration(file: str | None) -> dict[str, Settings]:
    document = parse(read_bytes(file)) if file else {}
    if isinstance(document, dict) and "policies" in document:  # Pulumi's second format, which adds exceptions.
        document = document["policies"]
    if not isinstance(document, dict):
        raise ConfigurationError("it must be an object whose keys are the names of rules")
    refuse_unknown(document, ["all", "environments", *(rule.name for rule in RULES)], "there is no rule")
    default, for_all = _entry(document, "all", "advisory")
    refuse_unknown(for_all, (), "all: only enforcementLevel reaches the rules, not")
    settings = {rule.name: read_settings(rule, *_entry(document, rule.name, default)) for rule in RULES}
    for mistake in (mistake for of_a_rule in settings.values() for mistake in of_a_rule.mistakes):
        raise ConfigurationError(mistake)
    return settings


def _entry(document: dict[str, Any], name: str, default: Level) -> tuple[Level, dict[str, Any]]:
    entry = document.get(name, {})
    properties = dict(entry) if isinstance(entry, dict) else {"enforcementLevel": entry}
    level = properties.pop("enforcementLevel", default)
    if level not in get_args(Level):
        raise ConfigurationError(f"{name}: enforcementLevel must be one of {listing(get_args(Level))}")
    return level, properties
