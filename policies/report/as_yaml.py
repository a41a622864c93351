"""Writes a waiver as YAML, for a stack's configuration file."""

import re
import sys

import yaml

from ..model.text import inert

_IS_PLAIN = re.compile(r"[A-Za-z][\w.-]*|SAY WHY", re.ASCII).fullmatch


class _Dumper(yaml.SafeDumper):
    """Puts users' text in double quotes, the one style in which `inert` can escape what a log would obey."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Pulumi's parser also reads these two as true and false.
        is_plain = _IS_PLAIN(data) and data.lower() not in ("y", "n")
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=None if is_plain else '"')


_Dumper.add_representer(str, _Dumper.represent_str)


def as_yaml_line(value: object) -> str:
    """Return the value as one line of YAML."""
    text = yaml.dump(
        value, Dumper=_Dumper, default_flow_style=True, sort_keys=False, allow_unicode=True, width=sys.maxsize
    )
    return inert(text.strip())
