"""Writes a table so that the same facts give the same bytes, and a changed fact is one changed line."""

import json
from typing import Any

from sandbox.toolchain import ROOT, say

FOLDER = ROOT / "policies" / "facts" / "tables"


def write_table(name: str, rows: dict[str, Any]) -> None:
    lines = [f"{json.dumps(key)}:{json.dumps(rows[key], separators=(',', ':'))}" for key in sorted(rows)]
    path = FOLDER / f"{name}.json"
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8", newline="\n")
    say(f"Wrote {path.relative_to(ROOT)} ({len(rows)} rows)")
