"""For some machine types GKE fills in a create-only block that the program did not write. The provider then wants the
block removed, which replaces the pool on every run.

| Machine type | Block |
|---|---|
| `*-lssd`, `a3-highgpu-*`, `a3-megagpu-*`, `a3-ultragpu-*` | `ephemeralStorageLocalSsdConfig` |
| `ct6e-*` | `advancedMachineFeatures` |

## Example

This:

```python
gcp.container.NodePool("gpu", cluster=cluster.id, node_config={"machine_type": "a3-highgpu-8g"})
```

Use instead:

```python
options = ResourceOptions(ignore_changes=["nodeConfig.ephemeralStorageLocalSsdConfig"])
gcp.container.NodePool("gpu", cluster=cluster.id, node_config={"machine_type": "a3-highgpu-8g"}, opts=options)
```

## Silent on

- The block declared, or for local SSDs `localNvmeSsdBlockConfig`.
- Other machine types. `live-drift` reports any that GKE treats the same way, once they are deployed.

## What it rests on

The real planner, against the fake GKE. That GKE fills the block in is an assumption of the fake, reported for `*-lssd`
in [terraform-provider-google#17068](https://github.com/hashicorp/terraform-provider-google/issues/17068), for
the `a3` types in [cluster-toolkit#2968](https://github.com/GoogleCloudPlatform/cluster-toolkit/pull/2968), and for
`ct6e`.
"""

import re
from collections.abc import Iterator

from ...facts.kinds import CLUSTER, NODE_POOL
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.gke import node_configs
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ..wording import EVERY_UPDATE, quoted_paths, will_replace

_FIX = Fix("add {path:the block} to ignoreChanges, which replaces nothing.")

# machine types -> the block that GKE fills in, then any that it accepts in its place
_FILLED = {
    r".*-lssd|a3-(high|mega|ultra)gpu-.*": ("ephemeralStorageLocalSsdConfig", "localNvmeSsdBlockConfig"),
    r"ct6e-.*": ("advancedMachineFeatures",),
}


def check(resource: Resource) -> Iterator[Finding]:
    for config in node_configs(resource):
        machine = config["machineType"]
        for pattern, blocks in _FILLED.items():
            if re.fullmatch(pattern, machine.text or "") and all(config[block].absent for block in blocks):
                filled = config[blocks[0]]
                why = f"For the machine type {machine.show()} GKE fills in {filled.where}, which the program lacks."
                yield Finding(
                    resource.urn,
                    will_replace(EVERY_UPDATE, resource, why),
                    _FIX.about(path=quoted_paths(filled.path)),
                    paths=(filled.path,),
                    rewritten_by_gke=True,
                    replaces_by_itself=True,
                )


RULE = ResourceRule(
    name="server-filled-node-config",
    description="A node config must declare or ignore the blocks that GKE fills in for its machine type.",
    severity="high",
    tags=("gke", "node-pool"),
    fixes=(_FIX,),
    kinds=(CLUSTER, NODE_POOL),
    needs_one_of=("nodeConfig", "nodePools"),
    check=check,
    foresees_a_loss=True,
    finds_replacements=True,
)
