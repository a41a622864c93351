"""Loads a generated table. Nothing is read until a rule needs it."""

import json
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load_table(name: str) -> dict[str, Any]:
    table: dict[str, Any] = json.loads((Path(__file__).parent / "tables" / f"{name}.json").read_bytes())
    return table
