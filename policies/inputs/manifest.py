"""Reads what `helm template` prints."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import yaml

from ..model.chart import PLACEHOLDER_MARK, Manifest, RenderError
from ..model.release import address, type_of
from ..model.value import UNKNOWN, Value
from . import helm_yaml


def read_manifest(text: str, namespace: str, kinds: Collection[str]) -> Manifest:
    """The objects of these kinds. The others are not parsed, as that can take longer than the render."""
    is_wanted = re.compile(rf"""kind["']?\s*:\s*["']?({"|".join(map(re.escape, kinds))})\b""").search
    manifest: Manifest = {}
    try:
        for document in filter(is_wanted, re.split(r"^---", text, flags=re.MULTILINE)):
            for found in _objects(Value(helm_yaml.load(document))):
                metadata, kind = found["metadata"], found["kind"].text or ""
                if kind in kinds:
                    resource_type = type_of(found["apiVersion"].text or "", kind)
                    where = address(resource_type, metadata["namespace"].text or namespace, metadata["name"].text or "")
                    manifest[where] = Value(_wire_form(dict(found.raw_map)))
    except (yaml.YAMLError, ValueError, RecursionError):
        raise RenderError("what the chart renders is not valid YAML") from None
    return manifest


def _objects(document: Value) -> Iterator[Value]:
    if (document["kind"].text or "").endswith("List"):
        yield from document["items"].elements()
    yield document


def _wire_form(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _wire_form(item) for key, item in node.items()}
    if isinstance(node, list):
        return [_wire_form(item) for item in node]
    if isinstance(node, int | float | None):
        return node
    return UNKNOWN if PLACEHOLDER_MARK in node.lower() else node
