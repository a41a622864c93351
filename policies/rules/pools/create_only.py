"""The create-only fields that a GCP resource sets."""

from collections.abc import Iterator

from ...facts.gcp_fields import Field, replacing_fields
from ...model.resource import Resource
from ...model.value import Value


def create_only_values(resource: Resource) -> Iterator[Value]:
    """Each create-only leaf that is not at its default, and each block whose presence alone is create-only."""
    return _within(replacing_fields(resource.kind, resource.provider_version), resource.inputs)


def _within(fields: dict[str, Field], holder: Value) -> Iterator[Value]:
    for name, field in fields.items():
        value = holder[name]
        if not field.is_block:
            if not value.absent and value.plain() != field.default and (field.default or not value.empty):
                yield value
        elif not value.absent:
            blocks = [value] if field.type == "block" else value.elements()
            inner = [found for block in blocks if not block.unknown for found in _within(field.children, block)]
            yield from inner or ([value] if field.drop == "replace" and (blocks or value.unknown) else [])
