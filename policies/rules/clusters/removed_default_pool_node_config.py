"""A cluster's `nodeConfig` describes its default pool. Once `removeDefaultNodePool` has deleted that pool, GKE returns
no node config, or that of some other pool. The block is create-only, so the provider plans a new cluster on every run.

## Example

This:

```python
gcp.container.Cluster(
    "prod", location="us-central1", initial_node_count=1, remove_default_node_pool=True, node_config={"spot": True}
)
```

Use instead:

```python
cluster = gcp.container.Cluster("prod", location="us-central1", initial_node_count=1, remove_default_node_pool=True)
gcp.container.NodePool("workers", cluster=cluster.id, node_config={"spot": True})
```

## Silent on

- A `nodeConfig` on a cluster that keeps its default pool.
- `nodePoolDefaults`, `nodePoolAutoConfig` and `clusterAutoscaling.autoProvisioningDefaults`.

## What it rests on

The real planner, against the fake GKE. A deployment recorded by Pulumi shows that GKE returns no node config once the
pool is gone. That it later returns another pool's is an assumption of the fake, from reports.
"""

from collections.abc import Iterator

from ...facts.kinds import CLUSTER
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ..wording import EVERY_UPDATE, will_replace

_WHY = "Its nodeConfig describes the default pool, which is removed, so it never matches what GKE returns."
_FIX = Fix(
    "remove nodeConfig, which replaces nothing. It has never applied to the other pools. If creating the cluster needs "
    'it (the default service account is banned, say), keep it and add "nodeConfig" to ignoreChanges.'
)


def check(cluster: Resource) -> Iterator[Finding]:
    config = cluster.inputs["nodeConfig"]
    if cluster.inputs["removeDefaultNodePool"].flag and config.is_map:
        yield Finding(
            cluster.urn,
            will_replace(EVERY_UPDATE, cluster, _WHY),
            _FIX,
            paths=(config.path,),
            rewritten_by_gke=True,
            replaces_by_itself=True,
        )


RULE = ResourceRule(
    name="removed-default-pool-node-config",
    description="A cluster that removes its default pool must not set nodeConfig.",
    severity="critical",
    tags=("gke", "cluster"),
    fixes=(_FIX,),
    kinds=(CLUSTER,),
    needs_one_of=("nodeConfig",),
    check=check,
    foresees_a_loss=True,
    finds_replacements=True,
)
