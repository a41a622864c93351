"""Reads what `helm template` prints."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

import yaml

from ...model.chart import PLACEHOLDER, PLACEHOLDER_MARK, Manifest, RenderError
from ...model.release import HOOK, RESOURCE_POLICY, address, type_of
from ...model.value import UNKNOWN, Value
from . import helm_yaml

_HOOKS_WITH_DATA = ("PersistentVolumeClaim", "PersistentVolume")


def read_manifest(
    text: str, namespace: str, kinds: Collection[str], hidden: Collection[str] = ()
) -> tuple[Manifest, Manifest]:
    """Return the objects of these kinds, and the hooks that hold data.

    The others are not parsed, as that can take longer than the render.
    The `hidden` words were given to Helm in the place of placeholders, and are read as placeholders again.
    """
    hide = _hiding(hidden)
    wanted = "|".join(map(re.escape, (*kinds, *_HOOKS_WITH_DATA)))
    is_wanted = re.compile(rf"""kind["']?\s*:\s*["']?({wanted})\b""").search
    manifest: Manifest = {}
    hooks: Manifest = {}
    try:
        for document in filter(is_wanted, re.split(r"^---", text, flags=re.MULTILINE)):
            for found in _objects(Value(helm_yaml.load(document))):
                metadata, kind = found["metadata"], found["kind"].text or ""
                is_hook = not metadata["annotations"][HOOK].absent
                if kind in (_HOOKS_WITH_DATA if is_hook else kinds):
                    resource_type = type_of(found["apiVersion"].text or "", kind)
                    own_namespace, name = (hide(metadata[key].text or "") for key in ("namespace", "name"))
                    where = address(resource_type, own_namespace or namespace, name)
                    (hooks if is_hook else manifest)[where] = Value(_wire_form(dict(found.raw_map), hide))
    except (yaml.YAMLError, ValueError, RecursionError):
        raise RenderError("what the chart renders is not valid YAML") from None
    return manifest, hooks


def _objects(document: Value) -> Iterator[Value]:
    if (document["kind"].text or "").endswith("List"):
        yield from document["items"].elements()
    yield document


def _hiding(words: Collection[str]) -> Callable[[str], str]:
    pattern = re.compile(rf"(?<![A-Za-z0-9])({'|'.join(map(re.escape, words))})(?![A-Za-z0-9])")
    return (lambda text: pattern.sub(PLACEHOLDER, text)) if words else str


def _wire_form(node: Any, hide: Callable[[str], str]) -> Any:
    if isinstance(node, dict):
        # A hidden word can be "keep" by chance, and Helm keeps the object all the same.
        return {key: _wire_form(item, str if key == RESOURCE_POLICY else hide) for key, item in node.items()}
    if isinstance(node, list):
        return [_wire_form(item, hide) for item in node]
    return UNKNOWN if PLACEHOLDER_MARK in hide(str(node)).lower() else node
