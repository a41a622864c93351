"""The stack that holds a cluster often holds its database, buckets and disks too. This rule reports a
[data store](../data-stores.md) that is replaced or deleted, with whatever it holds. It names the field, says whether an
edit or drift changed it, and says what the provider's own protection will do.

It also reports an edit in place that destroys data:

- [In a store](../data-stores.md#edits-in-place-that-destroy-data): a restore over a live instance, a dropped table or
  column, or a new or tighter expiry. The finding gives the safe steps, and its approval names only that field.
- A scale-down under `whenScaled: Delete`, in a program, inside a Helm Release, or by a `*Patch` that is added, edited
  or removed.
- [Some edits to an operator's object](../operators.md).

One [approval](../waivers.md) covers a replacement and a deletion alike. The rule reads the same
[prior state](../guards.md#the-prior-state) as the other two guards, and also works with both of those disabled.

## Example

With this deployed:

```python
gcp.compute.Disk("ledger", zone="us-central1-a", size=100)
```

This:

```python
gcp.compute.Disk("ledger", zone="us-central1-a", size=100, description="The ledger")
```

Use instead:

```python
gcp.compute.Disk("ledger", zone="us-central1-a", size=100, labels={"purpose": "ledger"})
```

## Silent on

- A type in `guardedTypes`, which the other two guards report.
- A Cloud SQL read replica, and an expiry that is relaxed, removed or part of a new store.
- A BigQuery view, and the deletion of a store that was deployed with `retainOnDelete` or `deletionPolicy: ABANDON`.
- Everything, if the other two guards are disabled, and this one is advisory and has no key. Pulumi does not tell that
  from the default, so give it any key, such as `"stackWaivers": true`. `review` needs none.

## What it rests on

For what replaces a store, the real planner, on every field. For an edit in place to one, the provider's source and
Google's docs. For a scale-down, Kubernetes' docs. For the operators, their source and docs. Nothing has run on GCP.
"""

from collections.abc import Iterator

from ...model.change_set import ChangeSet
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.rule import Guard
from .messages.erasures import COPY_FIRST, SWITCH_OFF
from .messages.losses import PUT_BACK, RESTORE
from .selection import select_findings

_REPLACED = Fix(
    "undo the change. To make it anyway, add a second resource, copy the data to it, and then remove the first.",
    when="For a replacement. The finding gives the way for its type",
)


def check(run: ChangeSet) -> Iterator[Finding]:
    """Yield a finding for each fault, loss and doubt that puts a data store, or data in place, at risk."""
    return select_findings("unapproved-data-loss", run)


RULE = Guard(
    name="unapproved-data-loss",
    description="Destroying a data store, or the data behind a workload, needs an approval.",
    severity="critical",
    tags=("gcp", "kubernetes", "state"),
    fixes=(_REPLACED, PUT_BACK, COPY_FIRST, SWITCH_OFF, RESTORE),
    check=check,
    shares_approvals=False,
)
