"""Compares each resource's new inputs with the prior state, as its provider and the engine would, and reports a change
that replaces a [guarded resource](../guards.md#what-is-guarded), or a [Helm upgrade](../helm.md) that drops or renames
one. When mandatory it stops the step before it runs, even under `pulumi up --skip-preview`.

The finding is on the cause. That is the guarded resource itself, its provider, its Namespace, or a resource of any type
that is deleted first and takes it along. It says whether an edit or drift brought the change about.

A resource is replaced by:

- A change to a [create-only field](../fields.md), by an edit or by drift.
- A change of provider. From CLI 3.151, only one that reaches another cluster.
- A taint, `--replace`, a deployed `replaceOnChanges` or `replaceWith`, and from CLI 3.260 `deletedWith`.
- A delete-first chain.

For a StatefulSet, the finding says whether its claims are deleted. It names them from the state's replica count, so
those left by an earlier scale-down are not named.

## Delete-first chains

Pulumi deletes some resources before it replaces them, such as those with a fixed name. Before that, it deletes each
dependant that would be replaced if the whole top-level property that uses the resource's output changed. So an edit to
a fixed-name ConfigMap deletes a StatefulSet whose `spec` uses the ConfigMap's name output.

Break a chain in an update of its own. If one update removes the dependency and makes the edit, the outcome depends on
which resource registers first, and may differ from the preview (measured on CLI 3.125).

## Example

With this deployed:

```python
gcp.container.NodePool("workers", cluster=cluster.id)
```

This:

```python
gcp.container.NodePool("workers", cluster=cluster.id, node_config={"spot": True})
```

Use instead:

```python
gcp.container.NodePool("workers", cluster=cluster.id)
gcp.container.NodePool("spot", cluster=cluster.id, node_config={"spot": True})  # Then drain the old nodes.
```

## Silent on

- New resources, changes made in place, and approved changes.
- What goes down with a cause that is already reported or approved, and the re-creation of what is already gone.
- [A doubt](unchecked-change.md), unless this rule is mandatory. It then blocks those that the update will not settle.

## What it rests on

For GCP, the real planner: the comparison agrees with it on every single-field change (but for the name, which Pulumi
generates, and `enableTpu`, on which the GA and beta providers differ) and on seeded random multi-field ones. For
Kubernetes and `random`, the providers' source and docs. For chains and options, a [differential
test](../evidence.md#losses-against-the-engine) against the real engine.
"""

from collections.abc import Iterator

from ...model.change_set import ChangeSet
from ...model.finding import Finding
from ...model.rule import Guard
from .messages.losses import KEEP_THE_NAME, LET_GO, RETIRE_THE_POOL, UNHOOK
from .messages.renames import SOURCE_MAY_BE_RENAMED
from .messages.safe_ways import SAFE_WAYS
from .messages.state_faults import STATE_FIXES
from .selection import select_findings


def check(run: ChangeSet) -> Iterator[Finding]:
    """Yield a finding for each fault, loss and doubt that falls to the replacement guard."""
    return select_findings("unapproved-replacement", run)


RULE = Guard(
    name="unapproved-replacement",
    description="Replacing a cluster, a node pool or something that holds data needs an approval.",
    severity="critical",
    tags=("gke", "kubernetes", "state"),
    fixes=(*SAFE_WAYS, SOURCE_MAY_BE_RENAMED, RETIRE_THE_POOL, KEEP_THE_NAME, LET_GO, UNHOOK, *STATE_FIXES),
    check=check,
)
