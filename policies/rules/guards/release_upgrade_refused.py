"""Pulumi previews any change to a Helm Release's values as a plain update. If the chart then changes a field that the
API server will not update, the upgrade fails halfway: other objects have been changed, and the state no longer says
what is deployed. The pack [renders the chart](../helm.md) before and after, and compares these fields.

| Object | Cannot be changed |
|---|---|
| StatefulSet | `volumeClaimTemplates` (even the size, or a label), `selector`, `serviceName`, `podManagementPolicy` |
| PersistentVolumeClaim | Anything in `spec` but a larger size and `volumeAttributesClassName` |
| PersistentVolume | Its source, such as `csi` or `nfs`, `volumeMode`, and `nodeAffinity` once that is set |

With `forceUpdate`, Helm sends every object whole. The API server refuses that for a bound claim, even an unchanged one,
unless the chart names the claim's volume and class.

## Example

With this deployed:

```python
k8s.helm.v3.Release("orders", name="orders", chart=chart, values={"size": "8Gi"})
```

This:

```python
k8s.helm.v3.Release("orders", name="orders", chart=chart, values={"size": "16Gi"})
```

Use instead:

```python
k8s.helm.v3.Release("orders", name="orders", chart=chart, values={"size": "8Gi"})  # Then see the steps below.
```

## Silent on

- Changes made in place, a default that is spelt out, and the same size in other units.
- A claim that grows. Whether its StorageClass allows that cannot be seen.
- Everything, while the guards are disabled.

## What it rests on

Real `helm upgrade` runs on the real API server, over seeded changes of values.
"""

from collections.abc import Iterator

from ...facts.kinds import CLAIM, VOLUME
from ...model.change_set import ChangeSet
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.loss import Refusal
from ...model.rule import PlanRule
from ...model.text import listing
from ...model.urn import label
from .messages.changes import describe_change
from .messages.safe_ways import UNDO, advise_second_copy
from .messages.stateful_set_steps import CHANGE_IN_A_RELEASE, GROW_IN_A_RELEASE, advise_stateful_set_steps

_UNFORCE = Fix("remove forceUpdate. Helm then sends only what has changed.", when="For forceUpdate")


def check(run: ChangeSet) -> Iterator[Finding]:
    """Yield a finding for each object of a Release whose change the API server will refuse."""
    for refusal in run.refusals:
        yield Finding(
            refusal.urn,
            f"The upgrade of {label(refusal.urn)} will fail halfway. {_describe_refusal(refusal)}, "
            "and the API server does not allow that.",
            _advise_on_refusal(refusal),
            fields=tuple(change.public_path for change in refusal.changes) or (("forceUpdate",),),
        )


def _describe_refusal(refusal: Refusal) -> str:
    """Return a clause that says what the upgrade does to the object: its changed fields, or a forced overwrite."""
    name = refusal.installed.label_in_release
    if refusal.is_forced:
        return f"With forceUpdate, Helm overwrites {name}, which removes the volume or class that the cluster gave it"
    return f"In {name}, {listing(map(describe_change, refusal.changes))}"


def _advise_on_refusal(refusal: Refusal) -> Fix:
    """Return the fix: remove forceUpdate, follow the steps for a StatefulSet, or else undo and add a second copy."""
    if refusal.is_forced:
        return _UNFORCE
    if refusal.set_edit:
        return advise_stateful_set_steps(refusal.installed, refusal.set_edit)
    return UNDO.then(advise_second_copy(refusal.installed.kind))


RULE = PlanRule(
    name="release-upgrade-refused",
    description="A Helm Release's upgrade must not change a field that the API server refuses to update.",
    severity="high",
    tags=("kubernetes", "helm", "state"),
    fixes=(GROW_IN_A_RELEASE, CHANGE_IN_A_RELEASE, advise_second_copy(CLAIM), advise_second_copy(VOLUME), _UNFORCE),
    check=check,
)
