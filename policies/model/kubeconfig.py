"""Reads the kubeconfig in a Kubernetes provider's settings. Nothing read here may be printed."""

import json
from functools import lru_cache
from typing import Any

from .value import Value

MAX_KUBECONFIG_CHARS = 1_000_000
CONNECTION_SETTINGS = ("kubeconfig", "context", "cluster")


@lru_cache(maxsize=16)
def _parse_kubeconfig(text: str) -> Any:
    """Parse a kubeconfig's text as JSON, or else as YAML. Return None if it is too long or is neither."""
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


def _read_document(settings: Value) -> Value:
    """Return the provider's kubeconfig, parsed if it is text, as a secret Value.

    For a path the result is no map: the file is relative to a program that the pack cannot locate.
    """
    given = settings["kubeconfig"]
    return Value(_parse_kubeconfig(given.text) if given.text else given.plain(), secret=True)


def is_path(settings: Value) -> bool:
    """Say whether the provider's kubeconfig is text that does not parse to a map, and so is taken for a file's path."""
    return bool(settings["kubeconfig"].text) and not _read_document(settings).is_map


def _find_named_entry(entries: Value, name: str | None, field: str) -> Value:
    """Return `field` of the first list entry that has this name, or an absent Value if there is none."""
    return next((entry[field] for entry in entries.elements() if name and entry["name"].text == name), Value())


def _find_active_context(settings: Value, document: Value) -> Value:
    """Return the context that the provider's `context` setting names, or else the kubeconfig's current one.

    The Value is absent if the kubeconfig has no such context.
    """
    override = settings["context"]
    name = document["current-context"] if override.empty else override
    return _find_named_entry(document["contexts"], name.text, "context")


def active_user(settings: Value) -> Value:
    """Return the `user` block with which the provider signs in, or an absent Value if it cannot be found.

    That is the active context's user, or the only user of a kubeconfig that has no contexts.
    """
    document = _read_document(settings)
    users = document["users"]
    if len(users.elements()) == 1 and document["contexts"].empty:
        return users[0]["user"]
    return _find_named_entry(users, _find_active_context(settings, document)["user"].text, "user")


def active_cluster(settings: Value) -> dict[str, Any] | None:
    """Return the scalar settings of the cluster entry that the provider connects to, without empty or false ones.

    Return None if the kubeconfig does not show the active context or that entry.
    """
    document = _read_document(settings)
    context, override = _find_active_context(settings, document), settings["cluster"]
    name = context["cluster"] if override.empty else override
    entry = _find_named_entry(document["clusters"], name.text, "cluster")
    if not context.is_map or not entry.is_map:
        return None
    return {
        key: value.flag or value.text for key, value in entry.items() if value.flag or (value.text and not value.off)
    }
