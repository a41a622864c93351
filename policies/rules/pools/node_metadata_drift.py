"""GKE adds `disable-legacy-endpoints` to a pool's metadata. The map is create-only and is compared whole, so a program
that sets any metadata without that key replaces the pool, or the cluster, on every run.

At the `remediate` level the pack adds the key itself.

## Example

```python
gcp.container.NodePool("workers", cluster=cluster.name, node_config={"metadata": {"team": "data"}})
```

## Silent on

- No `metadata` at all, or metadata that has the key.
- `labels` and `resourceLabels`.

## What it rests on

The real planner, against the fake GKE; it replaces on an empty map too. That GKE adds the key is an assumption of the
fake, from the provider's docs and a deployment recorded by Pulumi. If a pool's outputs lack the key, waive the rule for
it: adding the key would replace that pool.
"""

from collections.abc import Iterator

from ...model.finding import Finding
from ...model.gke import node_configs, replaced
from ...model.kinds import GKE_KINDS
from ...model.resource import Resource
from ...model.rule import ResourceRule

_KEY = "disable-legacy-endpoints"


def check(resource: Resource) -> Iterator[Finding]:
    for config in node_configs(resource):
        metadata = config["metadata"]
        if metadata.is_map and metadata[_KEY].absent:
            yield Finding(
                resource.urn,
                f"GKE adds {_KEY} to {metadata.where}, so every `pulumi up` {replaced(resource)}",
                f'add "{_KEY}": "true" there. It matches what GKE has, so it replaces nothing.',
                paths=(metadata.path,),
                rewritten_by_gke=True,
                replaces_by_itself=True,
                edits=((metadata[_KEY].path, "true"),),
            )


RULE = ResourceRule(
    name="node-metadata-drift",
    description="Node metadata must include disable-legacy-endpoints.",
    severity="high",
    tags=("gke", "node-pool"),
    remediation='Add `"disable-legacy-endpoints": "true"` to the metadata. GKE has it already, so nothing changes.',
    kinds=GKE_KINDS,
    check=check,
    remediates=True,
)
