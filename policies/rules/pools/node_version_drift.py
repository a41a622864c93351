"""The provider compares a node version with GKE's as text. A partial one, such as `1.31` or `latest`, never equals the
full version that GKE returns. A full one differs once auto-upgrade has run, and the next update asks for the old
version. One that is looked up, as with `getEngineVersions`, moves the nodes whenever the look-up changes.

A cluster's `nodeVersion` is of its default pool, so the provider refuses it beside `removeDefaultNodePool`.

## Example

This:

```python
gcp.container.NodePool("workers", cluster=cluster.id, version="1.31")
```

Use instead:

```python
gcp.container.NodePool("workers", cluster=cluster.id)
```

## Silent on

- A full version with `management.autoUpgrade` off, which GKE may refuse on a release channel.
- `minMasterVersion`, which is not read back.

## What it rests on

The real planner, against the fake GKE, for a pool's `version` and a cluster's `nodeVersion`. That GKE completes a
partial version and upgrades a pool is an assumption of the fake, from the provider's docs.
"""

import re
from collections.abc import Iterator

from ...facts.kinds import CLUSTER, NODE_POOL
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.gke import pools
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ...model.value import Value

_FIX = Fix("remove {field:the version}, and leave upgrades to GKE. Deployed nodes stay as they are.")

_FULL_VERSION = r"\d+\.\d+\.\d+-gke\.\d+"


def _auto_upgrades(pool: Value) -> bool:
    setting = pool["management"]["autoUpgrade"]
    return setting.absent or setting.flag is True


def check(resource: Resource) -> Iterator[Finding]:
    versions = [(pool["version"], _auto_upgrades(pool)) for pool in pools(resource)]
    if resource.kind is CLUSTER:
        versions.append((resource.inputs["nodeVersion"], not versions or any(upgrades for _, upgrades in versions)))
    for version, upgrades in versions:
        if version.absent:
            continue
        if version.path == ("nodeVersion",) and resource.inputs["removeDefaultNodePool"].flag:
            problem = (
                f"Creating {resource.label} will fail, and so will any later change to its nodeVersion. "
                "That is the version of the default pool, which removeDefaultNodePool deletes."
            )
        elif version.text and not re.fullmatch(_FULL_VERSION, version.text):
            problem = (
                f"Every `pulumi up` will show a change to {resource.label}. "
                f"Its {version.where} is {version.show()}, and GKE always returns a full version."
            )
        elif upgrades and (version.text or version.unknown):
            problem = (
                f"`pulumi up` will try to change the nodes of {resource.label} whenever GKE's version differs from "
                f"the program's. Both auto-upgrade and {version.where} decide the version, so that can be a rollback, "
                "or an upgrade that nobody planned."
            )
        else:
            continue
        yield Finding(
            resource.urn,
            problem,
            _FIX.about(field=version.where),
            paths=(version.path,),
            rewritten_by_gke=True,
        )


RULE = ResourceRule(
    name="node-version-drift",
    description="A node version should be left to GKE, or be a full version with auto-upgrade off.",
    severity="medium",
    tags=("gke", "node-pool"),
    fixes=(_FIX,),
    kinds=(CLUSTER, NODE_POOL),
    needs_one_of=("version", "nodeVersion", "nodePools"),
    check=check,
)
