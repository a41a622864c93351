"""A provider's schema, and the translation of values between Terraform's shape and Pulumi's."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgpack

from ..wire import UNKNOWN, Json
from .protocol import NESTING_SET

_NOT_KNOWN = msgpack.ExtType(0, b"\0")
_TAKES_ES = ("access", "matchesStorageClass", "matchesPrefix", "matchesSuffix")


@dataclass
class Field:
    terraform_name: str
    type: str
    """string, number, bool, list, set, map; or block, blocks, blockset"""
    required: bool = False
    settable: bool = True
    computed: bool = False
    element: str = "string"
    is_attribute: bool = True
    """Provider 5 declares some blocks as attributes, for which unset is null and not an empty list."""
    children: dict[str, "Field"] = field(default_factory=dict)
    """By Pulumi name."""

    @property
    def is_block(self) -> bool:
        return self.type.startswith("block")

    @property
    def name(self) -> str:
        """The name that Pulumi's bridge gives the field."""
        name = re.sub(r"_(.)", lambda match: match[1].upper(), self.terraform_name)
        if self.type not in ("list", "set", "blocks", "blockset"):
            return name
        if name in _TAKES_ES:
            return f"{name}es"
        return name if name.endswith("s") else re.sub(r"(?<=[^aeiou])y$", "ie", name) + "s"

    def walk(self, above: tuple["Field", ...] = ()) -> Iterator[tuple["Field", ...]]:
        """Every settable field below this one, each as the chain of fields that leads to it."""
        for child in self.children.values():
            if child.settable:
                yield (*above, child)
                yield from child.walk((*above, child))


def dotted(chain: tuple[Field, ...]) -> str:
    return ".".join(link.name for link in chain)


def read_block(block: Any, name: str = "", kind: str = "block", required: bool = False) -> Field:
    children = []
    for attribute in block.attributes:
        child = _read_type(attribute.name, json.loads(attribute.type), "blocks")
        child.required, child.computed = attribute.required, attribute.computed
        child.settable = (attribute.required or attribute.optional) and attribute.name != "id"
        children.append(child)
    for nested in block.blocks:
        many = "blockset" if nested.nesting == NESTING_SET else "blocks"
        child = read_block(nested.block, nested.name, "block" if nested.max_items == 1 else many, nested.min_items > 0)
        if nested.name == "timeouts":
            child = Field(nested.name, "string", settable=False)
        children.append(child)
    return Field(name, kind, required, is_attribute=False, children={child.name: child for child in children})


def _read_type(name: str, cty_type: Any, block_kind: str) -> Field:
    if isinstance(cty_type, str):
        return Field(name, cty_type)
    container, element = cty_type
    if isinstance(element, str) or element[0] != "object":
        return Field(name, container, element=str(element))
    # The protocol hides an attribute's item limit. Those nested in another attribute all have a limit of one.
    children = [_read_type(key, child, "block") for key, child in sorted(element[1].items())]
    for child in children:  # It also hides what is required, which for accelerators is every leaf but one.
        child.required = not child.is_block and child.terraform_name != "gpu_partition_size"
    return Field(name, block_kind, children={child.name: child for child in children})


def to_terraform(block: Field, value: Json) -> Json:
    """Every field of the block, spelt out. A key that this provider lacks is an error."""
    if unknown := value.keys() - block.children.keys():
        raise KeyError(f"this provider has no {sorted(unknown)} in {block.terraform_name or 'the resource'}")
    result = {}
    for name, child in block.children.items():
        item: Any = value.get(name)
        if not child.is_block or item == UNKNOWN:
            item = _with_unknowns(item)
        elif item is None:
            item = None if child.is_attribute else []
        else:
            item = [to_terraform(child, one) for one in ([item] if child.type == "block" else item)]
        result[child.terraform_name] = item
    return result


def _with_unknowns(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_unknowns(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_unknowns(item) for item in value]
    return _NOT_KNOWN if value == UNKNOWN else value


def to_pulumi(block: Field, value: Json) -> Json:
    result = {}
    for name, child in block.children.items():
        item = value.get(child.terraform_name)
        if child.is_block and isinstance(item, list):
            item = [to_pulumi(child, one or {}) for one in item]
            if child.type == "block":
                item = item[0] if item else None
        result[name] = item
    return result


def proposed(block: Field, prior: Json, config: Json) -> Json:
    """Terraform's proposed new state: the configuration, with what it leaves to the provider taken from before."""
    result = dict(config)
    for child in block.children.values():
        key = child.terraform_name
        if child.computed and config[key] is None:
            result[key] = prior.get(key)
        elif child.is_block and not child.is_attribute and child.type != "blockset" and config[key] != _NOT_KNOWN:
            before = prior.get(key) or []
            result[key] = [
                proposed(child, before[index] if index < len(before) else {}, one)
                for index, one in enumerate(config[key])
            ]
    return result
