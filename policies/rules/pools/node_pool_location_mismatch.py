"""When a pool's `cluster` is an id, the provider takes the project and the location from that id, ignores the pool's
own, and writes the id's back. Both fields are create-only, so any other value replaces the pool on every run.

## Example

This:

```python
cluster_id = "projects/acme/locations/us-central1/clusters/prod"
gcp.container.NodePool("workers", cluster=cluster_id, location="us-central1-a")
```

Use instead:

```python
cluster_id = "projects/acme/locations/us-central1/clusters/prod"
gcp.container.NodePool("workers", cluster=cluster_id)
```

## Silent on

- A cluster that is given by its name, for which the pool needs a `location`.
- An id that is not known yet, as in a first preview. The update reports it, before it creates the pool.

## What it rests on

The real planner, against the fake GKE, and the provider's source. It was reported in
[pulumi-gcp#1117](https://github.com/pulumi/pulumi-gcp/issues/1117).
"""

import re
from collections.abc import Iterator

from ...facts.kinds import NODE_POOL
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ...model.value import Value
from ..wording import EVERY_UPDATE, will_replace

# The provider does not take the older form, with `zones`, for an id.
_CLUSTER_ID = r"projects/(?P<project>[^/]+)/locations/(?P<location>[^/]+)/clusters/[^/]"
_FIX = Fix("remove {field:location or project} from the pool, which replaces nothing.")
_ZONES = Fix("to choose the zones of its nodes, set nodeLocations.")


def check(pool: Resource) -> Iterator[Finding]:
    cluster = pool.inputs["cluster"]
    if not (in_the_id := re.search(_CLUSTER_ID, cluster.text or "")):
        return
    for field, actual in in_the_id.groupdict().items():
        written = pool.inputs[field]
        if written.text and written.text != actual:
            shown = Value(actual, secret=cluster.secret).show()
            why = f"Its {field} is {written.show()}, but the provider takes {shown} from the cluster's id instead."
            yield Finding(
                pool.urn,
                will_replace(EVERY_UPDATE, pool, why),
                (_FIX.then(_ZONES) if field == "location" else _FIX).about(field=field),
                paths=(written.path,),
                rewritten_by_gke=True,
                replaces_by_itself=True,
            )


RULE = ResourceRule(
    name="node-pool-location-mismatch",
    description="A node pool's location and project must be those in its cluster's id.",
    severity="high",
    tags=("gke", "node-pool"),
    fixes=(_FIX, _ZONES),
    kinds=(NODE_POOL,),
    needs_one_of=("location", "project"),
    check=check,
    foresees_a_loss=True,
    finds_replacements=True,
)
