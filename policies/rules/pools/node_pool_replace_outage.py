"""Many edits replace a pool: `spot`, `preemptible`, `oauthScopes`, `metadata`, a GPU driver. When the program sets the
pool's `name`, the provider has Pulumi delete the old pool before it creates the new one, even if the name is changing.
Its pods have nowhere to go, and a cluster with one pool has no nodes.

A generated name changes with each replacement, so a workload must not select the pool by it. The finding names the
deployed workloads that do.

## Example

This:

```python
gcp.container.NodePool("workers", name="workers", cluster=cluster.id)
```

Use instead:

```python
gcp.container.NodePool("workers", cluster=cluster.id)
```

## Silent on

- A generated name.
- `deleteBeforeReplace: false`.
- `protect`, under which the engine refuses the edit.

## What it rests on

The real planner shows that the edits replace the pool. The order of the steps is read in the source of Pulumi's bridge.
That a deployed pool keeps its name once `name` is removed was measured on the real plugin, against a fake GKE. The
tests repeat that on the real CLI, with a stand-in provider.
"""

from collections.abc import Iterator

from ...facts.kinds import NODE_POOL
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.prior import PriorState
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ...model.text import listing
from ..wording import REMOVE_NAME, RENAME_AND_REMOVE_NAME, use_a_generated_name

_WITH_A_SUFFIX = Fix("if the name has a random suffix with keepers, you can set deleteBeforeReplace: false instead.")
_REMOVE_THE_OPTION = Fix("remove deleteBeforeReplace, which replaces nothing.", when="If deleteBeforeReplace is on")


def check(pool: Resource) -> Iterator[Finding]:
    if not pool.is_deleted_first or pool.options.protect:
        return
    problem = f"An edit that replaces {pool.label} (to spot or oauthScopes, say) will delete its nodes first."
    if pool.has_generated_name:
        why, fix = "That is because deleteBeforeReplace is on.", _REMOVE_THE_OPTION
    elif pool.options.delete_before_replace:
        why, fix = (
            "That is because deleteBeforeReplace is on, and the program sets its name.",
            use_a_generated_name(pool).then(_REMOVE_THE_OPTION),
        )
    else:
        why, fix = "That is because the program sets its name.", use_a_generated_name(pool).then(_WITH_A_SUFFIX)
    yield Finding(pool.urn, f"{problem} {why}", fix, fields=(("name",),))


def _with_what_selects_it(prior: PriorState, pool: Resource, findings: list[Finding]) -> list[Finding]:
    from ...plan.outages.swap import (
        list_workloads_that_select_by_name,
    )  # Only a stack with such a pool pays for loading this.

    old = prior.before(pool)
    if not (workloads := listing(one.label for one in list_workloads_that_select_by_name(prior, old)) if old else ""):
        return findings
    return [one._replace(problem=f"{one.problem} That name is selected by {workloads}.") for one in findings]


RULE = ResourceRule(
    name="node-pool-replace-outage",
    description="A node pool's replacement should be created before the pool is deleted.",
    severity="medium",
    tags=("gke", "node-pool"),
    fixes=(
        REMOVE_NAME,
        RENAME_AND_REMOVE_NAME,
        _WITH_A_SUFFIX,
        _REMOVE_THE_OPTION,
    ),
    kinds=(NODE_POOL,),
    check=check,
    adds_from_the_state=_with_what_selects_it,
    auditable=False,
)
