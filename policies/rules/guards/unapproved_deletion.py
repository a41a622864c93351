"""A guarded resource that leaves the stack is as lost as a replaced one, and so is everything in a Namespace that
leaves. The usual cause is a new name, parent or type with no alias. If the program has the same thing under another
URN, the finding names it and [prints the alias](../renames.md). The rule also reports the old half of an unfinished
replacement, which the next update deletes.

As a backstop, it reports a deployed resource whose id or `metadata.uid` shows that the run creates it anew, for a
reason that [unapproved-replacement](unapproved-replacement.md) could not see or only warned of. After an
update, it reports the guarded objects that a Helm Release no longer lists. Where it is the stricter of the two, it also
reports a Helm upgrade that will drop such an object, a replaced Release, and the removal of a default pool.

Only a preview shows a deletion in time. So when this rule is mandatory, the pack [runs the preview](../runners.md) that
an update skips, and refuses the update if it cannot. It also blocks [a doubt](unchecked-change.md) about a deletion.

`retainOnDelete` and `deletionPolicy: ABANDON` keep only the resource that has them. If a Namespace and its objects all
leave the program, each needs its own. A retained resource is still lost with its Namespace or cluster, and can still
start a delete-first chain. Its replacement is reported, because the stack moves to a new, empty one.

## Example

With this deployed:

```python
k8s.apps.v1.StatefulSet("redis", **redis)
```

This:

```python
k8s.apps.v1.StatefulSet("cache", **redis)
```

Use instead:

```python
k8s.apps.v1.StatefulSet("cache", **redis, opts=ResourceOptions(aliases=[pulumi.Alias(name="redis")]))
```

## Silent on

- A rename with an alias.
- An object that its Helm Release leaves behind, as it has `helm.sh/resource-policy: keep`.
- A resource that was only read, or that was deployed with `retainOnDelete` or `deletionPolicy: ABANDON`.
- What goes down with a cluster or a Namespace that is already reported or approved, and what is already gone.
- A replacement that `unapproved-replacement` has reported or had approved, at a level at least as strict.
- The children of a chart that the preview could not render. See [unchecked-change](unchecked-change.md).

## What it rests on

A [differential test](../evidence.md#losses-against-the-engine) against the real engine. That a replaced resource has
no id or uid in a preview was measured on the real plugins.
"""

from collections.abc import Iterator

from ...model.change_set import ChangeSet
from ...model.finding import Finding
from ...model.rule import Guard
from .messages.losses import BRING_BACK, CALL_OFF, DELETE_IT, FINISH, PUT_BACK, REBIND, RESTORE
from .messages.pool_swap import SWAP_THE_POOL
from .messages.renames import ADD_THE_ALIAS, UPGRADE_FIRST
from .messages.safe_ways import FIND_THE_CAUSE
from .selection import select_findings


def check(run: ChangeSet) -> Iterator[Finding]:
    """Yield a finding for each fault, loss and doubt that falls to the deletion guard."""
    return select_findings("unapproved-deletion", run)


RULE = Guard(
    name="unapproved-deletion",
    description="Deleting a cluster, a node pool or something that holds data needs an approval.",
    severity="critical",
    tags=("gke", "kubernetes", "state"),
    fixes=(
        ADD_THE_ALIAS,
        UPGRADE_FIRST,
        DELETE_IT,
        PUT_BACK,
        FINISH,
        SWAP_THE_POOL,
        CALL_OFF,
        FIND_THE_CAUSE,
        RESTORE,
        BRING_BACK,
        REBIND,
    ),
    check=check,
    is_stack_policy=True,
)
