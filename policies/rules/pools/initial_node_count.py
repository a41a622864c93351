"""`initialNodeCount` looks like a size but is create-only. Raising it replaces the pool, or the whole cluster when it
is the cluster's own or an inline pool's. A manual resize is reported to change the value that GKE returns, which then
replaces the pool with no edit.

## Example

This:

```python
gcp.container.NodePool("workers", cluster=cluster.id, initial_node_count=3)
```

Use instead:

```python
gcp.container.NodePool("workers", cluster=cluster.id, node_count=3)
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
from ...model.fix import Fix
from ...model.gke import is_autoscaled, pools
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ...model.value import Value
from ..wording import quoted_paths, will_replace

_FOR_A_CLUSTER = Fix(
    if_new="set initialNodeCount: 1 and removeDefaultNodePool: true, and add a NodePool with a nodeCount.",
    if_deployed='add "initialNodeCount" to ignoreChanges. Do not remove it: that replaces the cluster too. '
    "For more nodes, add a NodePool with a nodeCount.",
    when="On a cluster",
)
_FOR_A_POOL = Fix(
    "remove {initialNodeCount}, and set nodeCount to the number of nodes in each zone. That replaces nothing.",
    when="On a pool",
)
_FOR_AN_AUTOSCALED_POOL = Fix(
    'add {path:"initialNodeCount"} to ignoreChanges, and leave the size to the autoscaler.',
    when="On an autoscaled pool",
)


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
    found = [(resource.inputs, _FOR_A_CLUSTER)] if resource.kind is CLUSTER and _sizes_cluster(resource.inputs) else []
    for pool in filter(_sizes_pool, pools(resource)):
        found.append((pool, _FOR_AN_AUTOSCALED_POOL if is_autoscaled(pool) else _FOR_A_POOL))
    for holder, fix in found:
        count = holder["initialNodeCount"]
        yield Finding(
            resource.urn,
            will_replace(f"Any edit to {count.where}", resource, "It looks like a size, but can be set only once."),
            fix.about(initialNodeCount=count.where, path=quoted_paths(count.path)),
            paths=(count.path,),
        )


RULE = ResourceRule(
    name="initial-node-count",
    description="initialNodeCount should not be used to size a cluster or a pool.",
    severity="medium",
    tags=("gke", "cluster", "node-pool"),
    fixes=(
        _FOR_A_CLUSTER,
        _FOR_A_POOL,
        _FOR_AN_AUTOSCALED_POOL,
    ),
    kinds=(CLUSTER, NODE_POOL),
    needs_one_of=("initialNodeCount", "nodePools"),
    check=check,
    foresees_a_loss=True,
)
