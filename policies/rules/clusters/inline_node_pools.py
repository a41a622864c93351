"""`nodePools` is part of the cluster. Adding, removing or reordering an entry, or editing a create-only field in one,
replaces the whole cluster and not just that pool.

## Example

```python
gcp.container.Cluster("prod", node_pools=[{"name": "main", "node_count": 1}])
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
from ..wording import DROP_INLINE_POOLS, replaced


def check(cluster: Resource) -> Iterator[Finding]:
    if inline_pools(cluster):
        yield Finding(
            cluster.urn,
            f"Adding, removing or reshaping an entry of nodePools {replaced(cluster)}",
            "on a new cluster, use NodePool resources, with removeDefaultNodePool and initialNodeCount: 1. "
            f"On a deployed one, set neither: {DROP_INLINE_POOLS}",
            paths=(("nodePools",),),
        )


RULE = ResourceRule(
    name="inline-node-pools",
    description="Node pools should be NodePool resources, not entries of the cluster's nodePools.",
    severity="medium",
    tags=("gke", "cluster"),
    remediation="Use NodePool resources. On a deployed cluster, delete `nodePools` and import each pool as a NodePool. "
    "Do not add `initialNodeCount` there: that replaces the cluster.",
    kinds=(CLUSTER,),
    check=check,
)
