"""Reads the kubeconfig in a Kubernetes provider's settings. Nothing read here may be printed."""

import json
from functools import lru_cache
from typing import Any

from .value import Value

MAX_KUBECONFIG_CHARS = 1_000_000
CONNECTION_SETTINGS = ("kubeconfig", "context", "cluster")


@lru_cache(maxsize=16)
def _parse(text: str) -> Any:
    if len(text) > MAX_KUBECONFIG_CHARS:
        return None
    try:
        return json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        import yaml  # Only stacks with a YAML kubeconfig pay for this.

        try:
            # BaseLoader builds nothing but strings, lists and maps.
            return yaml.load(text, yaml.BaseLoader)
        except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
            return None


def _document(settings: Value) -> Value:
    """Empty for a path: the file is relative to a program that the pack cannot locate."""
    given = settings["kubeconfig"]
    return Value(_parse(given.text) if given.text else given.plain(), secret=True)


def is_path(settings: Value) -> bool:
    return bool(settings["kubeconfig"].text) and not _document(settings).is_map


def _named(entries: Value, name: str | None, field: str) -> Value:
    return next((entry[field] for entry in entries.elements() if name and entry["name"].text == name), Value())


def _context(settings: Value, document: Value) -> Value:
    override = settings["context"]
    return _named(document["contexts"], (document["current-context"] if override.empty else override).text, "context")


def active_user(settings: Value) -> Value:
    document = _document(settings)
    users = document["users"]
    if len(users.elements()) == 1 and document["contexts"].empty:
        return users[0]["user"]
    return _named(users, _context(settings, document)["user"].text, "user")


def active_cluster(settings: Value) -> dict[str, Any] | None:
    """The scalar settings of the cluster entry that the provider connects to, if it can be found."""
    document = _document(settings)
    context, override = _context(settings, document), settings["cluster"]
    entry = _named(document["clusters"], (context["cluster"] if override.empty else override).text, "cluster")
    if not context.is_map or not entry.is_map:
        return None
    return {
        key: value.flag or value.text for key, value in entry.items() if value.flag or (value.text and not value.off)
    }
