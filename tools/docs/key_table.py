"""The table of keys in docs/configuration.md, whose other text is not generated."""

import re

from policies.inputs.configuration.keys import GUARD_KEYS, READ_CLUSTER, STATE_KEYS, Key, keys
from policies.rules.guards import unapproved_deletion
from sandbox.toolchain import ROOT

_PAGE = "docs/configuration.md"
_AFTER_THE_LEVEL = re.compile(r"(^\| `enforcementLevel` .*\n)(?:\|.*\n)*", re.MULTILINE)


def _rules_with(key: Key) -> str:
    if key is READ_CLUSTER:
        return "The guards and `stranded-workload`"
    if key in STATE_KEYS:
        return "`unapproved-replacement` and `unapproved-deletion`"
    return "The guards" if key in GUARD_KEYS else "Every rule"


def generated() -> dict[str, str]:
    rows = "".join(f"| `{key.name}` | {_rules_with(key)} | {key.meaning} |\n" for key in keys(unapproved_deletion.RULE))
    return {_PAGE: _AFTER_THE_LEVEL.sub(lambda level: level[1] + rows, (ROOT / _PAGE).read_text(encoding="utf-8"))}
