"""The ready configurations. Each names every rule, in the object form that Pulumi Cloud also accepts."""

import json
from collections.abc import Callable

from policies.model.rule import Rule, WaiverRule, self_service_days
from policies.rules import RULES


def _level(level: str) -> dict[str, object]:
    return {"enforcementLevel": level}


def _enforced(rule: Rule) -> dict[str, object]:
    return _level("mandatory" if rule.severity in ("critical", "high") else "advisory")


def _self_service(rule: Rule) -> dict[str, object]:
    if isinstance(rule, WaiverRule):  # They keep the record, so a stack cannot silence them.
        return _enforced(rule) | {"stackWaivers": False}
    return _enforced(rule) | {"stackWaivers": True, "maxWaiverDays": self_service_days(rule)}


_ENTRIES: dict[str, Callable[[Rule], dict[str, object]]] = {
    "advisory": lambda rule: _level("advisory"),
    "enforce": _enforced,
    "self-service": _self_service,
    "audit": lambda rule: _level("advisory" if rule.auditable else "disabled"),
}


def generated() -> dict[str, str]:
    files = {}
    for name, entry in _ENTRIES.items():
        lines = (f'  "{rule.name}": {json.dumps(entry(rule))}' for rule in RULES)
        files[f"config/{name}.json"] = "{\n" + ",\n".join(lines) + "\n}\n"
    return files
