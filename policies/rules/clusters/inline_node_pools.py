"""`nodePools` is part of the cluster. Adding, removing or reordering an entry, or editing a create-only field in one,
replaces the whole cluster and not just that pool.

## Example

This:

```python
gcp.container.Cluster("prod", location="us-central1", node_pools=[{"name": "main", "node_count": 1}])
```

Use instead:

```python
cluster = gcp.container.Cluster("prod", location="us-central1")  # A new one also removes its default pool.
gcp.container.NodePool("main", cluster=cluster.name, location=cluster.location, node_count=1)  # Imported.
```

## Silent on

- Separate NodePool resources, although a deployed cluster's outputs list them under `nodePools`.

## What it rests on

The real planner, against the fake GKE.
"""

from collections.abc import Iterator

from ...facts.kinds import CLUSTER
from ...model.finding import Finding
from ...model.gke import inline_pools
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ..wording import USE_NODE_POOLS, will_replace


def check(cluster: Resource) -> Iterator[Finding]:
    if inline_pools(cluster):
        event = "Adding a pool to nodePools, removing one, or editing a create-only field in one"
        problem = will_replace(event, cluster, "Inline pools are part of the cluster itself.")
        yield Finding(cluster.urn, problem, USE_NODE_POOLS, paths=(("nodePools",),))


RULE = ResourceRule(
    name="inline-node-pools",
    description="Node pools should be NodePool resources, not entries of the cluster's nodePools.",
    severity="medium",
    tags=("gke", "cluster"),
    fixes=(USE_NODE_POOLS,),
    kinds=(CLUSTER,),
    needs_one_of=("nodePools",),
    check=check,
    foresees_a_loss=True,
)
