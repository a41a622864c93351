"""The table of keys in docs/configuration.md, whose other text is not generated."""

import re

from policies.inputs.configuration_keys import GUARD_KEYS, keys
from sandbox.toolchain import ROOT

_PAGE = "docs/configuration.md"
_AFTER_THE_LEVEL = re.compile(r"(^\| `enforcementLevel` .*\n)(?:\|.*\n)*", re.MULTILINE)


def generated() -> dict[str, str]:
    rows = "".join(
        f"| `{key.name}` | {'The guards' if key in GUARD_KEYS else 'Every rule'} | {key.meaning} |\n"
        for key in keys(of_a_guard=True)
    )
    return {_PAGE: _AFTER_THE_LEVEL.sub(lambda level: level[1] + rows, (ROOT / _PAGE).read_text(encoding="utf-8"))}
