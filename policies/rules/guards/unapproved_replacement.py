"""Compares each resource's new inputs with the prior state, as its provider would, and reports a change that replaces a
guarded resource: a Cluster, NodePool, StatefulSet or PersistentVolumeClaim, or a Helm Release that holds one of the
last two. When mandatory it stops the step before it runs, even under `pulumi up --skip-preview`.

The finding is on the cause. That is the guarded resource itself, its Kubernetes provider, its Namespace, or a
fixed-name ConfigMap, Secret, StorageClass, Service, Network or Subnetwork that is deleted first and takes it along.

It starts disabled. [Guards](../guards.md) covers approvals, the prior state, and what is not prevented.

## Example

```python
gcp.container.Cluster("prod", initial_node_count=2, remove_default_node_pool=True)  # deployed with 1
```

## Silent on

- New resources, changes made in place, and approved changes.
- What goes down with a cause that is already reported or approved.
- A value that is unknown in the preview, or encrypted in the state.

## What it rests on

For GCP, the real planner: the comparison agrees with it on every single-field change (but for `name`, which Pulumi
generates, and `enableTpu`, on which the GA and beta providers differ) and on seeded random multi-field ones. For
Kubernetes, the provider's source. That the step is stopped was measured on the real CLI with a stand-in provider.
"""

from collections.abc import Iterator

from ...facts.kinds import AUTOSCALER, CLUSTER, KINDS
from ...model.finding import Finding
from ...model.gke import under_deletion_protection
from ...model.loss import How, Plan
from ...model.rule import ResourceGuard
from ...model.text import listing
from ...model.urn import label
from ..wording import protection_warning
from .wording import describe, in_place_way, takes_with_it, unreadable_state


def check(plan: Plan) -> Iterator[Finding]:
    for urn, error in plan.unchecked:
        yield unreadable_state(urn, error, f"a replacement of {label(urn)}")
    for loss in plan.losses:
        deleted_first, old = loss.how is How.DELETED_FIRST, loss.cause
        order = "The old one is deleted first." if deleted_first else "The old one is deleted after the new one exists."
        problem = f"This replaces {label(loss.urn)}: {listing(map(describe, loss.changes))}. {order}"
        problem += takes_with_it(loss.victims)
        if (
            old.kind is CLUSTER
            and loss.declared
            and under_deletion_protection(old.outputs, loss.declared.provider_version)
        ):
            problem += protection_warning(deleted_first)
        way = in_place_way(old.kind, list(loss.changes))
        yield Finding(loss.urn, problem, f"undo the change, and {way}." if way else "undo the change.", loss=loss)


RULE = ResourceGuard(
    name="unapproved-replacement",
    description="Replacing a cluster, node pool, StatefulSet or claim needs an approval.",
    severity="critical",
    tags=("gke", "kubernetes", "state"),
    remediation="Undo the change, or approve it with the waiver that the finding offers.",
    kinds=[kind for kind in KINDS if kind.tokens and kind.family != "renderer" and kind is not AUTOSCALER],
    check=check,
    auditable=False,
)
