"""The ready configurations. Each names every rule, in the object form that Pulumi Cloud also accepts."""

import json
from collections.abc import Callable

from policies.model.rule import Rule
from policies.rules import RULES

_LEVELS: dict[str, Callable[[Rule], str]] = {
    "advisory": lambda rule: "advisory",
    "enforce": lambda rule: "mandatory" if rule.severity in ("critical", "high") else "advisory",
    "audit": lambda rule: "advisory" if rule.auditable else "disabled",
}


def generated() -> dict[str, str]:
    files = {}
    for name, level in _LEVELS.items():
        lines = (f'  "{rule.name}": {json.dumps({"enforcementLevel": level(rule)})}' for rule in RULES)
        files[f"config/{name}.json"] = "{\n" + ",\n".join(lines) + "\n}\n"
    return files
