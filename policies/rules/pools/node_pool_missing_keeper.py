"""A pool that takes a random suffix gets a new name only when one of the suffix's `keepers` changes. If a create-only
field is not among them, editing it replaces the pool under its old name: the update fails with "already exists" or,
if the pool is deleted first, there is an outage. Which fields are create-only depends on the provider's version:
`gcfsConfig` counts before pulumi-gcp 8.1.

## Example

This:

```python
suffix = random.RandomId("suffix", byte_length=2, keepers={"machine_type": "e2-medium"})
gcp.container.NodePool(
    "workers",
    name=suffix.hex.apply("workers-{}".format),
    cluster=cluster.id,
    node_config={"spot": True},
    opts=ResourceOptions(delete_before_replace=False),
)
```

Use instead:

```python
gcp.container.NodePool("workers", cluster=cluster.id, node_config={"spot": True})
```

## Silent on

- A keeper that matches by its key, in any case or spelling, or by a distinctive value. A boolean is never distinctive.
- A keeper that cannot be read, such as a hash or an unknown value.
- Fields at their default, and `cluster`, `location` and `project`.

## What it rests on

The tables that the real planner gave, and the real provider against the fake GKE for the failed create. That a changed
keeper makes a new suffix is the documented purpose of `keepers`; the random provider was not run. The fix for a
deployed pool was followed on the real CLI, with stand-in providers.
"""

from collections.abc import Iterator

from ...facts.kinds import NODE_POOL, RANDOM_VALUE
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.rule import StackRule
from ...model.stack import Stack
from ...model.text import listing
from ..wording import REMOVE_NAME, RENAME_AND_REMOVE_NAME, once_unprotected, use_a_generated_name
from .create_only import create_only_values
from .keepers import Keepers

_FIX = Fix(
    if_new="add {fields:the fields} to the keepers. Or remove name: a generated name needs no keepers.",
    if_deployed=f"do not add to the keepers: that replaces the pool. Instead, {REMOVE_NAME.way}",
    when="Usually",
)

# A pool that moves cannot collide with its predecessor.
_NEED_NO_KEEPER = ("name", "namePrefix", "cluster", "location", "project")


def check(stack: Stack) -> Iterator[Finding]:
    for pool in stack.of_kind(NODE_POOL):
        suffixes = stack.sources(pool, "name", RANDOM_VALUE)
        if not suffixes or (keepers := Keepers(suffixes)).opaque:
            continue
        missing = [
            value
            for value in create_only_values(pool)
            if value.path[0] not in _NEED_NO_KEEPER
            and not keepers.track(value)
            and not pool.options.ignore_changes.covers_edit(value.path)
        ]
        if missing:
            fields, fix = listing(value.where for value in missing), use_a_generated_name(pool)
            if pool.is_deleted_first:
                outcome = f"will delete {pool.label} before its successor exists"
            else:
                outcome = f'will fail with "already exists", as it replaces {pool.label} under the same name'
            yield Finding(
                pool.urn,
                f"An edit to {fields} {outcome}. The pool gets a new name only when the keepers of "
                f"{listing(suffix.quoted for suffix in suffixes)} change, and that edit leaves them as they are."
                + once_unprotected(pool),
                _FIX.about(fields=fields) if fix is REMOVE_NAME else fix,
                fields=tuple(value.path for value in missing),
            )


RULE = StackRule(
    name="node-pool-missing-keeper",
    description="The keepers behind a node pool's name should hold every create-only field that it sets.",
    severity="medium",
    tags=("gke", "node-pool"),
    fixes=(
        _FIX,
        RENAME_AND_REMOVE_NAME,
    ),
    kinds=(NODE_POOL, RANDOM_VALUE),
    check=check,
)
