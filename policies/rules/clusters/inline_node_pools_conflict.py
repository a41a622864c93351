"""The length of `nodePools` is create-only, and two settings change it behind the program's back. Node
auto-provisioning adds pools of its own. `removeDefaultNodePool` deletes an inline pool that is called `default-pool`.

## Example

```python
gcp.container.Cluster("prod", cluster_autoscaling={"enabled": True}, node_pools=[{"name": "main"}])
```

## Silent on

- `clusterAutoscaling` that sets only a profile, or is not enabled.
- An inline `default-pool` that is kept.

## What it rests on

The real planner, against the fake GKE. That an auto-provisioned pool is listed like any other is an assumption of the
fake; no report of this variant was found. The provider itself deletes `default-pool`.
"""

from collections.abc import Iterator

from ...facts.kinds import CLUSTER
from ...model.finding import Finding
from ...model.gke import inline_pools
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ..wording import DROP_INLINE_POOLS, replaced


def check(cluster: Resource) -> Iterator[Finding]:
    pools = inline_pools(cluster)
    if cluster.inputs["removeDefaultNodePool"].flag and any(pool["name"].text == "default-pool" for pool in pools):
        cause = 'removeDefaultNodePool deletes the inline pool "default-pool", so every'
    elif pools and cluster.inputs["clusterAutoscaling"]["enabled"].flag:
        cause = "Auto-provisioning adds pools that nodePools does not list. Once a refresh has seen one,"
    else:
        return
    yield Finding(
        cluster.urn,
        f"{cause} `pulumi up` {replaced(cluster)}",
        DROP_INLINE_POOLS,
        paths=(("nodePools",),),
        rewritten_by_gke=True,
        replaces_by_itself=True,
    )


RULE = ResourceRule(
    name="inline-node-pools-conflict",
    description="Inline nodePools must not be combined with settings that add or remove pools.",
    severity="critical",
    tags=("gke", "cluster"),
    remediation="Delete `nodePools`, which replaces nothing, and import the pools that exist as NodePool resources.",
    kinds=(CLUSTER,),
    check=check,
    finds_replacements=True,
)
