"""When a pool names a placement policy, GKE returns no `type` for it. The provider requires one, so every run shows a
change that never takes effect.

## Example

```python
gcp.container.NodePool("workers", placement_policy={"type": "COMPACT", "policy_name": "close"})
```

## Silent on

- `type` without `policyName`, or an empty `type`.

## What it rests on

The real planner, against the fake GKE. That GKE returns no type is an assumption of the fake, from reports.
"""

from collections.abc import Iterator

from ...facts.kinds import CLUSTER, NODE_POOL
from ...model.finding import Finding
from ...model.gke import pools
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ..wording import ignoring


def check(resource: Resource) -> Iterator[Finding]:
    for pool in pools(resource):
        policy = pool["placementPolicy"]
        kind = policy["type"]
        if kind.text and not policy["policyName"].empty:
            yield Finding(
                resource.urn,
                f"With policyName set, GKE returns no {kind.where}, so every `pulumi up` changes {resource.label}.",
                f"{ignoring(kind.path)}. Keep policyName: removing it is a replacement.",
                paths=(kind.path,),
                rewritten_by_gke=True,
            )


RULE = ResourceRule(
    name="placement-policy-drift",
    description="A placement policy that has a policyName should have its type ignored.",
    severity="medium",
    tags=("gke", "node-pool"),
    remediation="Add `placementPolicy.type` to `ignoreChanges`.",
    kinds=(CLUSTER, NODE_POOL),
    check=check,
)
