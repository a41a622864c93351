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

from ...facts.kinds import AUTOSCALER, CLUSTER, KINDS, KUBERNETES_PROVIDER
from ...model.change import Change
from ...model.finding import Finding, Loss
from ...model.gke import under_deletion_protection
from ...model.history import History
from ...model.prior import Deployed, StateError
from ...model.resource import Resource, is_default_provider
from ...model.rule import ResourceGuard
from ...model.text import listing
from ...model.urn import name_of
from ...model.value import Value
from ...plan.changes import replacing_changes
from ...plan.fallout import lost_with
from ..wording import protection_warning
from .wording import describe, in_place_way, takes_with_it, unreadable_state


def _move_of_provider(resource: Resource, old: Deployed, history: History) -> list[Change]:
    """On another Kubernetes provider, the engine replaces a resource without asking about the resource itself."""
    prior = history.read_prior()
    was = prior.resources.get(old.provider)
    now = resource.provider and history.declared.get(resource.provider.urn, resource.provider)
    if was is None or now is None or was.urn in (now.urn, *now.options.aliases):
        return []
    always = not history.recent_engine and prior.written_by < (3, 151, 0)
    both_default = now.is_default_provider and is_default_provider(was.urn)
    if (always and not both_default) or replacing_changes(now, was.inputs, was.outputs):
        return [Change(Value(name_of(was.urn), ("provider",)), Value(now.name, ("provider",)))]
    return []


def _is_deleted_first(resource: Resource, changes: list[Change]) -> bool:
    moves = (("provider",), ("metadata", "name"), ("metadata", "namespace"))
    if resource.options.delete_before_replace is None and resource.kind.family != "gcp":
        return resource.is_deleted_first and not any(change.path in moves for change in changes)
    return resource.is_deleted_first


def check(resource: Resource, history: History) -> Iterator[Finding]:
    try:
        prior, old = history.read_prior(), history.before(resource)
    except StateError as error:
        if resource.kind.guarded:
            yield unreadable_state(resource.urn, error, f"a replacement of {resource.label}")
        return
    if old is None or history.condemned.get(old.urn, old.urn) != old.urn:
        return
    if not (old.guarded or old.urn in prior.users or old.urn in prior.contents):
        return
    changes = _move_of_provider(resource, old, history) or replacing_changes(resource, old.inputs, old.outputs)
    if not changes:
        return
    deleted_first = _is_deleted_first(resource, changes)
    lost = lost_with(prior, old, deleted_first)
    guarded = [one for one in lost.values() if one.guarded]
    if not old.guarded and not guarded:
        return
    history.condemned.update(dict.fromkeys((old.urn, *lost), old.urn))

    order = "The old one is deleted first." if deleted_first else "The old one is deleted after the new one exists."
    problem = f"This replaces {resource.label}: {listing(map(describe, changes))}. {order}{takes_with_it(guarded)}"
    if old.kind is CLUSTER and under_deletion_protection(old.outputs, resource.provider_version):
        problem += protection_warning(deleted_first)
    way = in_place_way(old.kind, changes)
    indirect = {urn for one in guarded if one.kind is CLUSTER for urn in lost_with(prior, one, False)}
    moves_off = old.kind is KUBERNETES_PROVIDER or any(change.path == ("cluster",) for change in changes)
    yield Finding(
        resource.urn,
        problem,
        f"undo the change, and {way}." if way else "undo the change.",
        loss=Loss(
            resource.urn,
            paths=tuple(change.public_path for change in changes),
            victims=() if old.guarded else tuple(one.urn for one in guarded if one.urn not in indirect),
            leaves=tuple(prior.clusters.get(old.urn, ())) if moves_off else (),
        ),
    )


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
