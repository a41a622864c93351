"""An update that fails in the middle of a replacement leaves a mark in the state. Either the resource was deleted and
not created again, or its replacement exists and the old one was not deleted. Running `pulumi up` again often fails in
the same place, and can do more harm.

Only `gke-drift-guard audit` runs this rule, so it never blocks the update that repairs the stack. `baseline` does not
waive it. [Recovery](../recovery.md#an-update-stopped-halfway-through-a-replacement) has the steps in full.

## Example

This, in a node pool's entry in the state:

```json
{"pendingReplacement": true}
```

Use instead:

```json
{}
```

## Silent on

- A preview, an update, `review` and `pulumi policy analyze`.
- A provider, which is nothing in the cloud, and a resource that the program only reads.

## What it rests on

The real engine, with stand-in providers, on a protected cluster whose replacement fails. There is no planner or API
server test, as the marks are the engine's own.
"""

from collections.abc import Iterator

from ...model.finding import Finding
from ...model.fix import Fix
from ...model.rule import StackRule
from ...model.stack import Stack
from ...model.text import quote
from ...model.urn import label

_CREATE_AGAIN = Fix(
    (
        "do not just run `pulumi up`: under a fixed name it can create the resource and then delete it. Instead:",
        "remove what made the update fail. If that was a cluster's deletionProtection, undo the edit that replaces it.",
        'export the state, remove each `"pendingReplacement": true`, and import the state again.',
        "run `pulumi refresh`, which drops what is gone, and then `pulumi up`.",
    ),
    when="If it was deleted first",
)
_DELETE_THE_OLD_ONE = Fix(
    "make sure that nothing still needs the old one, then run `pulumi up`. If deletionProtection refuses that, export "
    'the state, set it to false in the outputs of the entry that has `"delete": true`, and import the state again.',
    when="If the old one is still there",
)


def check(stack: Stack) -> Iterator[Finding]:
    """Yield a finding for each resource that a replacement deleted and did not create again, and for each leftover.

    A leftover is an old resource that still waits to be deleted. A preview yields nothing.
    """
    if stack.preview:  # `review` reads a preview's steps as a stored state.
        return
    for urn, member in stack.members.items():
        if member.is_gone:
            problem = f"An update deleted {label(urn)} to replace it, and stopped before it created the new one."
            yield Finding(urn, problem, _CREATE_AGAIN)
        for identifier in member.leftovers:
            problem = (
                f"An update replaced {label(urn)}, and stopped before it deleted the old one, {quote(identifier)}. "
                "The next update tries again."
            )
            yield Finding(urn, problem, _DELETE_THE_OLD_ONE)


RULE = StackRule(
    name="unfinished-replacement",
    description="A stored state must not hold a replacement that stopped halfway.",
    severity="high",
    tags=("state",),
    fixes=(_CREATE_AGAIN, _DELETE_THE_OLD_ONE),
    kinds=(),
    check=check,
    speaks_in="some runs",
)
