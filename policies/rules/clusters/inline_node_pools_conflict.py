"""The length of `nodePools` is create-only, and two settings change it behind the program's back. Node
auto-provisioning adds pools of its own. `removeDefaultNodePool` deletes an inline pool that is called `default-pool`.

## Example

This:

```python
gcp.container.Cluster(
    "prod", location="us-central1", cluster_autoscaling={"enabled": True}, node_pools=[{"name": "main"}]
)
```

Use instead:

```python
cluster = gcp.container.Cluster("prod", location="us-central1", cluster_autoscaling={"enabled": True})
gcp.container.NodePool("main", cluster=cluster.name, location=cluster.location)  # Imported.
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
from ..wording import EVERY_UPDATE, USE_NODE_POOLS, will_replace


def check(cluster: Resource) -> Iterator[Finding]:
    pools = inline_pools(cluster)
    if cluster.inputs["removeDefaultNodePool"].flag and any(pool["name"].text == "default-pool" for pool in pools):
        event = EVERY_UPDATE
        why = 'removeDefaultNodePool deletes the inline pool "default-pool", so nodePools never matches GKE.'
    elif pools and cluster.inputs["clusterAutoscaling"]["enabled"].flag:
        event = "Once auto-provisioning has added a pool and a refresh has seen it, `pulumi up`"
        why = "GKE lists that pool in nodePools, and the length of that list cannot change."
    else:
        return
    yield Finding(
        cluster.urn,
        will_replace(event, cluster, why),
        USE_NODE_POOLS,
        paths=(("nodePools",),),
        rewritten_by_gke=True,
        replaces_by_itself=True,
    )


RULE = ResourceRule(
    name="inline-node-pools-conflict",
    description="Inline nodePools must not be combined with settings that add or remove pools.",
    severity="critical",
    tags=("gke", "cluster"),
    fixes=(USE_NODE_POOLS,),
    kinds=(CLUSTER,),
    needs_one_of=("nodePools",),
    check=check,
    foresees_a_loss=True,
    finds_replacements=True,
)
