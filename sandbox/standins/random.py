"""A stand-in for pulumi-random's RandomId."""

import secrets

from policies.facts.kinds import RANDOM
from policies.model.resource import Resource

from .plugin import Json, StandIn


class Random(StandIn):
    def replaces(self, resource: Resource, old_inputs: Json, state: Json) -> list[str]:
        changed = resource.kind is RANDOM and old_inputs.get("keepers") != resource.inputs["keepers"].plain()
        return ["keepers"] if changed else []

    def write(self, resource: Resource, inputs: Json, state: Json | None, preview: bool) -> tuple[str, Json]:
        digits = secrets.token_hex(int(inputs["byteLength"]))
        return digits, inputs if preview else inputs | {"hex": digits}
