"""A cluster's `nodeConfig` describes its default pool. Once `removeDefaultNodePool` has deleted that pool, GKE returns
no node config, or that of some other pool. The block is create-only, so the provider plans a new cluster on every run.

## Example

```python
gcp.container.Cluster(
    "prod", initial_node_count=1, remove_default_node_pool=True, node_config={"service_account": account.email}
)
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
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ..wording import ignoring, replaced


def check(cluster: Resource) -> Iterator[Finding]:
    config = cluster.inputs["nodeConfig"]
    if cluster.inputs["removeDefaultNodePool"].flag and config.is_map:
        yield Finding(
            cluster.urn,
            "nodeConfig describes the default pool, which is removed. GKE then reports none, or another pool's, "
            f"so every `pulumi up` {replaced(cluster)}",
            "remove nodeConfig, which replaces nothing and never applied to other pools. If creating the cluster "
            f"needs it (the default service account is banned, say), keep it and {ignoring(config.path)}.",
            paths=(config.path,),
            rewritten_by_gke=True,
            replaces_by_itself=True,
        )


RULE = ResourceRule(
    name="removed-default-pool-node-config",
    description="A cluster that removes its default pool must not set nodeConfig.",
    severity="critical",
    tags=("gke", "cluster"),
    remediation="Remove the cluster's `nodeConfig`; node settings belong on a NodePool. "
    "Where the block is needed to create the cluster, keep it and add `nodeConfig` to `ignoreChanges`.",
    kinds=(CLUSTER,),
    check=check,
    finds_replacements=True,
)
