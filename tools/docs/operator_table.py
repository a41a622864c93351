"""The page that lists the operators' objects that are guarded."""

import json

from policies.facts.operators import OPERATED, Operated
from policies.facts.traits import Erasure

from .rule_pages import NOTICE

_INTRODUCTION = """\
# Operators

The [guards](guards.md) treat these objects as they do a StatefulSet, in any version of their API. One is lost when it
leaves the program, gets another name or namespace, or its Namespace, definition or cluster is deleted. The same holds
[inside a Helm Release](helm.md). An edit to its `spec` is checked against [a list](#edits-that-destroy-data).

Where the last column is empty, the data stays by default or that was not confirmed. A server is reported even so, as
what runs is still deleted. For other types, see [`guardedTypes`](guards.md#any-other-type).

| Kind | API group | Operator | Deleted with it by default |
|---|---|---|---|"""

_KEPT = """
## Fields that keep the data

Deleting one of these objects is not reported while its deployed `spec` has any of these settings. So deploy the setting
first, and remove the object in a later update. Inside a Helm Release only a render shows the `spec`, so without one the
deletion is reported. The loss of its Namespace or cluster is still reported, as that takes what it leaves.

| Kind | API group | Not reported with |
|---|---|---|"""

_EDITS = """
## Edits that destroy data

Pulumi shows these as plain updates. [unapproved-data-loss](rules/unapproved-data-loss.md) reports them.

| Kind | API group | Edit | What it deletes |
|---|---|---|---|"""

_LIMITS = """
No other edit is reported. In particular:

- `ensure: absent` on a CloudNativePG schema. The operator runs `DROP SCHEMA` without `CASCADE`, which fails unless the
  schema is empty.
- A ClickHouse `shardsCount` or `shards` that is taken out altogether, as the other may take its place."""


def _kind_row(operated: Operated) -> str:
    link = f"[{operated.source}](https://github.com/{operated.source})"
    return f"| `{operated.kind}` | `{operated.group}` | {link} | {operated.takes.capitalize()} |"


def _setting(path: str, value: bool | str | None) -> str:
    if value is None:
        return f"no `{path}`"
    return f"`{path}: {value if isinstance(value, str) else json.dumps(value)}`"


def _kept_row(operated: Operated) -> str:
    settings = ", or ".join(_setting(switch.path, switch.on) for switch in operated.kept_by)
    return f"| `{operated.kind}` | `{operated.group}` | {settings} |"


def _edit_row(operated: Operated, erasure: Erasure) -> str:
    edit = f"`{erasure.path}` {erasure.when}"
    if erasure.when == "becomes":
        edit += f" `{erasure.value}`"
    elif erasure.when == "loses an item":
        edit += f" (by `{erasure.value}`)"
    if erasure.only_if:
        edit += f" with {_setting(*erasure.only_if)}"
    if erasure.doubtful_with:
        words = " or ".join(f"`{word}`" for word in erasure.doubtful_with)
        edit += f". Only `unchecked-change` if the object has {words}"
    return f"| `{operated.kind}` | `{operated.group}` | {edit} | {erasure.deletes.capitalize()} |"


def generated() -> dict[str, str]:
    lines = [
        NOTICE,
        "",
        _INTRODUCTION,
        *map(_kind_row, OPERATED),
        _KEPT,
        *(_kept_row(operated) for operated in OPERATED if operated.kept_by),
        _EDITS,
        *(_edit_row(operated, erasure) for operated in OPERATED for erasure in operated.erasures),
        _LIMITS,
        "",
    ]
    return {"docs/operators.md": "\n".join(lines)}
