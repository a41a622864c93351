"""Autopilot decides some create-only fields itself, and the provider does not refuse another value for them. The
cluster then comes back with Autopilot's value, which differs from the program's, so every run replaces it.

| Field | Autopilot uses |
|---|---|
| `datapathProvider` | `ADVANCED_DATAPATH`, even for `DATAPATH_PROVIDER_UNSPECIFIED` |
| `networkingMode` | `VPC_NATIVE` |

## Example

This:

```python
gcp.container.Cluster(
    "prod", location="us-central1", enable_autopilot=True, datapath_provider="DATAPATH_PROVIDER_UNSPECIFIED"
)
```

Use instead:

```python
gcp.container.Cluster("prod", location="us-central1", enable_autopilot=True)
```

## Silent on

- The value that Autopilot uses, or none.
- `nodeConfig`, which is for [autopilot-node-config](autopilot-node-config.md).

## What it rests on

The real planner, against the fake GKE. The provider sets `networkingMode` itself. That Autopilot answers
`ADVANCED_DATAPATH` is an assumption of the fake, from
[a report](https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/1446) of the
unspecified value. GKE may instead refuse `LEGACY_DATAPATH`; the fix is the same.
"""

from collections.abc import Iterator

from ...facts.kinds import CLUSTER
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ..wording import EVERY_UPDATE, will_replace

_AUTOPILOT_USES = {"datapathProvider": "ADVANCED_DATAPATH", "networkingMode": "VPC_NATIVE"}
_FIX = Fix("remove {field:the field}, which replaces nothing.")


def check(cluster: Resource) -> Iterator[Finding]:
    if not cluster.inputs["enableAutopilot"].flag:
        return
    for field, used in _AUTOPILOT_USES.items():
        written = cluster.inputs[field]
        if written.text and written.text != used:
            why = f'Its {field} is {written.show()}, but Autopilot always uses "{used}".'
            yield Finding(
                cluster.urn,
                will_replace(EVERY_UPDATE, cluster, why),
                _FIX.about(field=field),
                paths=(written.path,),
                rewritten_by_gke=True,
                replaces_by_itself=True,
            )


RULE = ResourceRule(
    name="autopilot-overridden-field",
    description="An Autopilot cluster must not set a create-only field to a value that Autopilot overrides.",
    severity="critical",
    tags=("gke", "cluster"),
    fixes=(_FIX,),
    kinds=(CLUSTER,),
    needs_one_of=("enableAutopilot",),
    check=check,
    foresees_a_loss=True,
    finds_replacements=True,
)
