"""`initialNodeCount` looks like a size but is create-only. Raising it replaces the pool, or the whole cluster when it
is the cluster's own or an inline pool's. A manual resize is reported to change the value that GKE returns, which then
replaces the pool with no edit.

## Example

```python
gcp.container.Cluster("prod", initial_node_count=2)
```

## Silent on

- 1 on a cluster that removes its default pool.
- 0 or 1 on an autoscaled pool.
- Autopilot.

## What it rests on

The real planner, against the fake GKE.
"""

from collections.abc import Iterator

from ...facts.kinds import CLUSTER, NODE_POOL
from ...model.finding import Finding
from ...model.gke import is_autoscaled, pools
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ...model.value import Value
from ..wording import ignoring, replaced


def _sizes_cluster(inputs: Value) -> bool:
    count = inputs["initialNodeCount"]
    if not inputs["enableAutopilot"].off or not (count.unknown or count.number):
        return False
    return inputs["removeDefaultNodePool"].off or (count.number or 0) > 1


def _sizes_pool(pool: Value) -> bool:
    count = pool["initialNodeCount"]
    if is_autoscaled(pool) or pool["autoscaling"].unknown:
        return (count.number or 0) > 1
    return count.unknown or count.number is not None


def check(resource: Resource) -> Iterator[Finding]:
    fixes = []
    if resource.kind is CLUSTER and _sizes_cluster(resource.inputs):
        count = resource.inputs["initialNodeCount"]
        new = "on a new cluster, set it to 1 with removeDefaultNodePool and size a NodePool with nodeCount."
        fixes.append((count, f"{new} On a deployed one, even removing it replaces: {ignoring(count.path)}."))
    for pool in filter(_sizes_pool, pools(resource)):
        count = pool["initialNodeCount"]
        if is_autoscaled(pool):
            fixes.append((count, f"{ignoring(count.path)}, and leave the size to the autoscaler."))
        else:
            fixes.append((count, "remove it and size the pool with nodeCount, which replaces nothing."))
    for count, fix in fixes:
        problem = f"{count.where} is not a size that can change: editing it {replaced(resource)}"
        yield Finding(resource.urn, problem, fix, paths=(count.path,))


RULE = ResourceRule(
    name="initial-node-count",
    description="initialNodeCount should not be used to size a cluster or a pool.",
    severity="medium",
    tags=("gke", "cluster", "node-pool"),
    remediation="Size a pool with `nodeCount`. On an autoscaled pool or a deployed cluster, "
    "add `initialNodeCount` to `ignoreChanges`: removing it from a cluster replaces the cluster.",
    kinds=(CLUSTER, NODE_POOL),
    check=check,
)
