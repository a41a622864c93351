"""What the provider does with a BigQuery table whose schema changes. None stands for an answer that is not known."""

import json
from typing import Any

from ...facts.version import Version
from ...model.value import Value

Columns = dict[str, dict[str, Any]]

_DROPS_IN_PLACE = (7, 19, 0)
_SYNONYMS = {"INT64": "INTEGER", "FLOAT64": "FLOAT", "BOOL": "BOOLEAN"}


def schema_replaces(old: Value, new: Value, version: Version, is_external: bool) -> bool | None:
    before, after = _parsed(old), _parsed(new)
    if before is None or after is None:
        return True if old.empty else None
    if version >= _DROPS_IN_PLACE and not is_external and after.keys() <= before.keys():
        before = {name: before[name] for name in after}  # With a new column beside it, a drop may be a rename.
    return _any_replaces(before, after)


def external_schema_replaces(old: Value, new: Value) -> bool | None:
    """Releases differ in what else they overlook."""
    before, after = _parsed(old), _parsed(new)
    if before is None or after is None or before.keys() != after.keys():
        return True
    return False if list(before.items()) == list(after.items()) else None


def _parsed(schema: Value) -> Columns | None:
    try:
        return _by_name(json.loads(schema.text or "") or [])
    except (ValueError, RecursionError):
        return None


def _by_name(columns: Any) -> Columns | None:
    if isinstance(columns, list) and all(
        isinstance(item, dict) and isinstance(item.get("name"), str) for item in columns
    ):
        return {column["name"]: column for column in columns}
    return None


def _any_replaces(old: Columns, new: Columns) -> bool | None:
    if old.keys() - new.keys() or any(new[name].get("mode") == "REQUIRED" for name in new.keys() - old.keys()):
        return True
    answers = {_column_replaces(column, new[name]) for name, column in old.items() if column != new[name]}
    return True if True in answers else None if None in answers else False


def _column_replaces(old: dict[str, Any], new: dict[str, Any]) -> bool | None:
    if any("foreignTypeDefinition" in column or "type" not in column for column in (old, new)):
        return None
    types = (str(column["type"]).upper() for column in (old, new))
    was, now = (str(column.get("mode") or "NULLABLE").upper() for column in (old, new))
    is_retyped = len({_SYNONYMS.get(name, name) for name in types}) > 1
    replaces = is_retyped or (was != now and (was, now) != ("REQUIRED", "NULLABLE"))
    if "fields" not in old and "fields" not in new:
        return replaces
    before, after = _by_name(old.get("fields")), _by_name(new.get("fields"))
    nested = True if before is None or after is None else _any_replaces(before, after)
    # The provider visits a record's keys in a random order, and stops at `fields`.
    return None if replaces and not nested else nested
