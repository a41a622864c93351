"""A stand-in for pulumi-random's RandomId."""

import secrets
from collections.abc import Sequence

from ..wire import Json
from .plugin import StandIn, Urn, Verdict, edited_paths


class Random(StandIn):
    def diff(self, urn: Urn, old: Json, state: Json, new: Json, ignored: Sequence[str]) -> Verdict:
        return Verdict([path for path in edited_paths(old, new) if path not in ignored])

    def write(self, urn: Urn, inputs: Json, state: Json | None, preview: bool) -> tuple[str, Json]:
        if state:
            return state["hex"], state
        digits = secrets.token_hex(4 if preview else int(inputs["byteLength"]))
        return digits, inputs if preview else inputs | {"hex": digits}
