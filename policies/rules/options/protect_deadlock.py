"""`protect` does not remove the reason for a replacement; it turns the replacement into an error. On a resource that
replaces with no edit, every preview and update of the whole stack then fails.

The other rule's finding counts even where that rule is waived or disabled.

## Example

This:

```python
gcp.container.NodePool(
    "workers", cluster=cluster.id, node_config={"metadata": {"team": "data"}}, opts=ResourceOptions(protect=True)
)
```

Use instead:

```python
metadata = {"team": "data", "disable-legacy-endpoints": "true"}
gcp.container.NodePool(
    "workers", cluster=cluster.id, node_config={"metadata": metadata}, opts=ResourceOptions(protect=True)
)
```

## Silent on

- `protect` on a healthy resource, or on one that only an edit would replace.

## What it rests on

Measured on the real CLI with a stand-in provider. There is no planner or API server test of its own: the replacement is
the other rule's claim.
"""

from collections.abc import Iterator

from ...facts.kinds import CLUSTER, NODE_POOL, STATEFUL_SET
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.rule import StackRule
from ...model.stack import Stack
from ...model.text import listing

_FIX = Fix(
    "follow the fix of {rules:the rule that the finding names}. Keep protect: without it, the replacement goes ahead."
)


def check(stack: Stack) -> Iterator[Finding]:
    for resource in stack.of_kind(CLUSTER, NODE_POOL, STATEFUL_SET):
        if not resource.options.protect:
            continue
        if causes := [cause for cause in stack.findings[resource.urn] if cause.finding.replaces_by_itself]:
            rules = listing(cause.rule for cause in causes)
            yield Finding(
                resource.urn,
                f"Every preview and update of this stack will fail. Pulumi wants to replace {resource.label} "
                f"though nobody edited it (see {rules}), and protect refuses that.",
                _FIX.about(rules=rules),
                fields=tuple(path for cause in causes for path in cause.finding.waivable_paths),
            )


RULE = StackRule(
    name="protect-deadlock",
    description="A protected resource must not need replacing with no edit.",
    severity="high",
    tags=("gke", "kubernetes", "options"),
    fixes=(_FIX,),
    kinds=(CLUSTER, NODE_POOL, STATEFUL_SET),
    check=check,
    reads_replacements=True,
)
