"""An approval makes a guard silent, so this rule puts the loss on record in the run's output: what is lost, why that
was approved, and where the approval is written. It never blocks, whatever its level, and a stack cannot waive it unless
the policy sets `stackWaivers` on it.

## Example

With this deployed:

```python
gcp.container.NodePool("workers", cluster=cluster.id)
```

This, with the approval below:

```python
gcp.container.NodePool("workers", cluster=cluster.id, node_config={"spot": True})
```

```yaml
config:
  gke-drift-guard:waivers:
    - {rule: unapproved-replacement, resource: workers, reason: Moving to spot nodes, expires: 2099-01-31}
```

Use instead, if the loss was not meant:

```python
gcp.container.NodePool("workers", cluster=cluster.id)
```

## Silent on

- An approval that no loss needs. See [ineffective-waiver](ineffective-waiver.md).
- The waivers of rules that are not guards.

## What it rests on

Measured on the real CLI. There is no planner or API server test, because the loss is the guard's claim.
"""

from collections.abc import Iterator

from ...model.finding import Finding
from ...model.fix import Fix
from ...model.rule import WaiverRule
from ...model.text import MAX_LISTED
from ...model.waiver import WaiverOutcomes, describe_approval

_NOTHING = Fix("nothing needs fixing, and the message offers no fix. Remove the approval once the update has run.")


def check(waiver_outcomes: WaiverOutcomes) -> Iterator[Finding]:
    for finding, waivers in waiver_outcomes.approved:
        yield Finding(finding.urn, " ".join([finding.problem, *map(describe_approval, waivers[:MAX_LISTED])]), fix="")


RULE = WaiverRule(
    name="approved-loss",
    description="A loss that an approval lets through is put on record.",
    severity="low",
    tags=("waivers", "state"),
    fixes=(_NOTHING,),
    check=check,
    is_record=True,
)
