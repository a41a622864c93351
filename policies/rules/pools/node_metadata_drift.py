"""GKE adds `disable-legacy-endpoints` to a pool's metadata. The map is create-only and is compared whole, so a program
that sets any metadata without that key replaces the pool, or the cluster, on every run.

At the `remediate` level the pack adds the key itself.

## Example

This:

```python
gcp.container.NodePool("workers", cluster=cluster.id, node_config={"metadata": {"team": "data"}})
```

Use instead:

```python
metadata = {"team": "data", "disable-legacy-endpoints": "true"}
gcp.container.NodePool("workers", cluster=cluster.id, node_config={"metadata": metadata})
```

## Silent on

- No `metadata` at all, or metadata that has the key.
- `nodeConfig.metadata.disable-legacy-endpoints` in `ignoreChanges`, spelt with dots.
- `labels` and `resourceLabels`.
- A cluster's own `nodeConfig` on Autopilot or with the default pool removed. Other rules ask for that block to go.

## What it rests on

The real planner, against the fake GKE; it replaces on an empty map too. That GKE adds the key is an assumption of the
fake, from the provider's docs and a deployment recorded by Pulumi. If a pool's outputs lack the key, waive the rule for
it: adding the key would replace that pool.
"""

from collections.abc import Iterator

from ...facts.kinds import CLUSTER, NODE_POOL
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.gke import node_configs
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ...model.text import listing
from ..wording import EVERY_UPDATE, will_replace

_FIX = Fix('add "disable-legacy-endpoints": "true" to the metadata. GKE has that already, so it replaces nothing.')

_KEY = "disable-legacy-endpoints"


def check(resource: Resource) -> Iterator[Finding]:
    ignored, lacking = resource.options.ignore_changes, []
    for config in node_configs(resource):
        metadata = config["metadata"]
        if metadata.is_map and (key := metadata[_KEY]).absent and not ignored.covers_rewrite(key.path):
            lacking.append(metadata)
    if lacking:
        why = f"GKE adds {_KEY} to {listing(metadata.where for metadata in lacking)}, which cannot change in place."
        yield Finding(
            resource.urn,
            will_replace(EVERY_UPDATE, resource, why),
            _FIX,
            paths=tuple(metadata.path for metadata in lacking),
            rewritten_by_gke=True,
            replaces_by_itself=True,
            edits=tuple((metadata[_KEY].path, "true") for metadata in lacking),
        )


RULE = ResourceRule(
    name="node-metadata-drift",
    description="Node metadata must include disable-legacy-endpoints.",
    severity="high",
    tags=("gke", "node-pool"),
    fixes=(_FIX,),
    kinds=(CLUSTER, NODE_POOL),
    needs_one_of=("nodeConfig", "nodePools"),
    check=check,
    foresees_a_loss=True,
    finds_replacements=True,
    remediates=True,
)
