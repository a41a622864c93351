"""GKE reports every pool of a cluster under `nodePools`, whoever made it. With a separate NodePool, that list is longer
than the one in the program, and a change of its length replaces the cluster. It shows once the cluster is next read:
after a refresh, or after any update to it.

## Example

This:

```python
cluster = gcp.container.Cluster("prod", location="us-central1", node_pools=[{"name": "main", "node_count": 1}])
gcp.container.NodePool("workers", cluster=cluster.id, node_count=2)
```

Use instead:

```python
cluster = gcp.container.Cluster("prod", location="us-central1")  # A new one also removes its default pool.
gcp.container.NodePool("main", cluster=cluster.name, location=cluster.location, node_count=1)  # Imported.
gcp.container.NodePool("workers", cluster=cluster.id, node_count=2)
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
from ..wording import USE_NODE_POOLS, will_replace


def check(stack: Stack) -> Iterator[Finding]:
    separate: dict[Resource, list[Resource]] = defaultdict(list)
    for pool, cluster in pools_with_clusters(stack):
        separate[cluster].append(pool)
    for cluster, pools in separate.items():
        if inline_pools(cluster):
            why = (
                f"GKE lists {listing(pool.label for pool in pools)} in nodePools beside the inline pools, "
                "and the length of that list cannot change."
            )
            yield Finding(
                cluster.urn,
                will_replace("After the next refresh, `pulumi up`", cluster, why),
                USE_NODE_POOLS,
                paths=(("nodePools",),),
                rewritten_by_gke=True,
                replaces_by_itself=True,
            )


RULE = StackRule(
    name="mixed-node-pools",
    description="A cluster must not have both inline nodePools and NodePool resources.",
    severity="critical",
    tags=("gke", "cluster"),
    fixes=(USE_NODE_POOLS,),
    kinds=(CLUSTER, NODE_POOL),
    check=check,
    foresees_a_loss=True,
    finds_replacements=True,
)
