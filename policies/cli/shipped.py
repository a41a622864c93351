"""The files that come with the pack: beside the package in a clone, and inside it in a wheel."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE if (_PACKAGE / "PulumiPolicy.yaml").exists() else _PACKAGE.parent


def configurations() -> dict[str, Path]:
    return {file.stem: file for file in sorted((_ROOT / "config").glob("*.json"))}


def version() -> str:
    return str(re.findall(r"(?m)^version: (\S+)", (_ROOT / "PulumiPolicy.yaml").read_text(encoding="utf-8"))[0])
