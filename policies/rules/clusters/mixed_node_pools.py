"""GKE reports every pool of a cluster under `nodePools`, whoever made it. With a separate NodePool, that list is longer
than the one in the program, and a change of its length replaces the cluster. It shows once the cluster is next read:
after a refresh, or after any update to it.

## Example

```python
cluster = gcp.container.Cluster("prod", node_pools=[{"name": "main", "node_count": 1}])
gcp.container.NodePool("workers", cluster=cluster.name, node_count=2)
```

## Silent on

- A NodePool of another cluster. A pool is linked to its cluster by dependency, by name or by id.
- Pools that are only in the cluster's outputs.

## What it rests on

The real planner, against the fake GKE. The provider's source shows that it reads back every pool.
"""

from collections import defaultdict
from collections.abc import Iterator

from ...facts.kinds import CLUSTER, NODE_POOL
from ...model.finding import Finding
from ...model.gke import inline_pools, pools_with_clusters
from ...model.resource import Resource
from ...model.rule import StackRule
from ...model.stack import Stack
from ...model.text import listing
from ..wording import DROP_INLINE_POOLS, replaced


def check(stack: Stack) -> Iterator[Finding]:
    separate: dict[Resource, list[Resource]] = defaultdict(list)
    for pool, cluster in pools_with_clusters(stack):
        separate[cluster].append(pool)
    for cluster, pools in separate.items():
        if inline_pools(cluster):
            yield Finding(
                cluster.urn,
                f"GKE will list {listing(pool.label for pool in pools)} in nodePools beside the inline pools, "
                f"so after the next refresh `pulumi up` {replaced(cluster)}",
                DROP_INLINE_POOLS,
                paths=(("nodePools",),),
                rewritten_by_gke=True,
                replaces_by_itself=True,
            )


RULE = StackRule(
    name="mixed-node-pools",
    description="A cluster must not have both inline nodePools and NodePool resources.",
    severity="critical",
    tags=("gke", "cluster"),
    remediation="Delete `nodePools`, which replaces nothing, and import each inline pool as a NodePool. "
    "Until then, add `nodePools` to the cluster's `ignoreChanges`.",
    kinds=(CLUSTER, NODE_POOL),
    check=check,
    finds_replacements=True,
)
