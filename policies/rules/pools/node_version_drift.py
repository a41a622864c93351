"""The provider compares a node version with GKE's as text. A partial one, such as `1.31` or `latest`, never equals the
full version that GKE returns. A full one differs once auto-upgrade has run, and the next update asks for the old
version.

## Example

```python
gcp.container.NodePool("workers", cluster=cluster.name, version="1.31")
```

## Silent on

- A full version with `management.autoUpgrade` off.
- `minMasterVersion`, which is not read back.

## What it rests on

The real planner, against the fake GKE, for a pool's `version` and a cluster's `nodeVersion`. That GKE completes a
partial version and upgrades a pool is an assumption of the fake, from the provider's docs.
"""

import re
from collections.abc import Iterator

from ...facts.kinds import CLUSTER, NODE_POOL
from ...model.finding import Finding
from ...model.gke import pools
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ...model.value import Value

_FULL_VERSION = re.compile(r"\d+\.\d+\.\d+-gke\.\d+")


def _auto_upgrades(pool: Value) -> bool:
    setting = pool["management"]["autoUpgrade"]
    return setting.absent or setting.flag is True


def check(resource: Resource) -> Iterator[Finding]:
    versions = [(pool["version"], _auto_upgrades(pool)) for pool in pools(resource)]
    if resource.kind is CLUSTER:
        versions.append((resource.inputs["nodeVersion"], not versions or any(upgrades for _, upgrades in versions)))
    for version, upgrades in versions:
        if version.text and not _FULL_VERSION.fullmatch(version.text):
            problem = f"{version.where} is {version.show()} but GKE reports it in full, so every `pulumi up` changes"
        elif upgrades and (version.text or version.unknown):
            problem = f"{version.where} is pinned under auto-upgrade. After an upgrade, `pulumi up` tries to roll back"
        else:
            continue
        yield Finding(
            resource.urn,
            f"{problem} {resource.label}.",
            f"remove {version.where}, which changes nothing on deployed nodes.",
            paths=(version.path,),
            rewritten_by_gke=True,
        )


RULE = ResourceRule(
    name="node-version-drift",
    description="A node version should be left to GKE, or be a full version with auto-upgrade off.",
    severity="medium",
    tags=("gke", "node-pool"),
    remediation="Remove the version. To pin one, give it in full and turn `management.autoUpgrade` off.",
    kinds=(CLUSTER, NODE_POOL),
    check=check,
)
