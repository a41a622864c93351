"""GKE turns on internal load balancer subsetting for a dual-stack cluster. The setting cannot be turned off, so a
program that says `false` replaces the cluster on every run. Before pulumi-gcp 9.7, leaving it out also meant `false`.

## Example

This:

```python
gcp.container.Cluster(
    "prod", **basics, ip_allocation_policy={"stack_type": "IPV4_IPV6"}, enable_l4_ilb_subsetting=False
)
```

Use instead:

```python
gcp.container.Cluster("prod", **basics, ip_allocation_policy={"stack_type": "IPV4_IPV6"}, enable_l4_ilb_subsetting=True)
```

## Silent on

- An IPv4 cluster.
- Leaving the field out, from pulumi-gcp 9.7.

## What it rests on

The real planner, against the fake GKE. That dual stack turns subsetting on is an assumption of the fake, from reports.
"""

from collections.abc import Iterator

from ...facts.gcp_fields import replacing_fields
from ...facts.kinds import CLUSTER
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ..wording import EVERY_UPDATE, will_replace

_WHY = "GKE turns enableL4IlbSubsetting on for a dual-stack cluster, and only a new cluster can have it off."
_FIX = Fix("set enableL4IlbSubsetting: true. GKE has that already, so it replaces nothing.")


def check(cluster: Resource) -> Iterator[Finding]:
    subsetting = cluster.inputs["enableL4IlbSubsetting"]
    if cluster.inputs["ipAllocationPolicy"]["stackType"].text != "IPV4_IPV6" or not subsetting.off:
        return
    field = replacing_fields(CLUSTER, cluster.provider_version)["enableL4IlbSubsetting"]
    if not (subsetting.absent and field.drop == "keep"):
        yield Finding(
            cluster.urn,
            will_replace(EVERY_UPDATE, cluster, _WHY),
            _FIX,
            paths=(subsetting.path,),
            rewritten_by_gke=True,
            replaces_by_itself=True,
        )


RULE = ResourceRule(
    name="l4-subsetting-drift",
    description="A dual-stack cluster must not have enableL4IlbSubsetting off.",
    severity="high",
    tags=("gke", "cluster"),
    fixes=(_FIX,),
    kinds=(CLUSTER,),
    needs_one_of=("ipAllocationPolicy",),
    check=check,
    foresees_a_loss=True,
    finds_replacements=True,
)
