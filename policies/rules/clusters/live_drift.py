"""At the end of an update the pack holds both what the program asked for and what GKE returned. If a create-only field
differs, or GKE added a create-only block that the provider will want removed, the next update replaces the resource.
This catches drift that no other rule knows.

It runs at the end of `pulumi up` and under `pulumi policy analyze`. In a preview the provider's own diff has already
spoken.

## Example

This, if GKE has returned 256:

```python
gcp.container.NodePool("workers", cluster=cluster.id, max_pods_per_node=300)
```

Use instead:

```python
gcp.container.NodePool("workers", cluster=cluster.id, max_pods_per_node=256)
```

## Silent on

- Equivalent spellings: scope aliases and order, a network's name or link, a netmask and the range that it became.
- Fields that the provider leaves to GKE, and fields that update in place.
- What another rule has reported as a replacement.

## What it rests on

The tables and the comparison that are held to the real planner, and the planner itself against a fake GKE that is told
to return another value. It is silent on a healthy deployment recorded by Pulumi.
"""

from collections.abc import Iterator

from ...facts.kinds import CLUSTER, NODE_POOL
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.path import covers
from ...model.rule import StackRule
from ...model.stack import Stack
from ...model.text import listing
from ...plan.diff import find_certain_replacements
from ..wording import quoted_paths, will_replace

_FIX = Fix(
    "write the value that GKE returned into the program, or add {paths:the field} to ignoreChanges. "
    "Neither replaces anything."
)


def check(stack: Stack) -> Iterator[Finding]:
    if stack.preview:
        return
    for resource in stack.of_kind(CLUSTER, NODE_POOL):
        live = stack.outputs(resource)
        if resource.inputs.empty or live.empty or (identifier := live["id"]).unknown or identifier.text == "":
            continue
        known = [path for _, found in stack.findings[resource.urn] if found.replaces_by_itself for path in found.paths]
        known.append(("name",))  # A replacement gets a new generated name after the policies have seen its inputs.
        changes = [
            change
            for change in find_certain_replacements(resource, resource.inputs, live)
            if not any(covers(path, change.path) or covers(change.path, path) for path in known)
        ]
        if changes:
            differences = (
                "{} as {} where the program has {}".format(change.where, *change.show()) for change in changes
            )
            paths = tuple(change.path for change in changes)
            yield Finding(
                resource.urn,
                will_replace("The next `pulumi up`", resource, f"GKE returned {listing(differences)}."),
                _FIX.about(paths=quoted_paths(*paths)),
                paths=paths,
                fields=tuple(change.public_path for change in changes),
                rewritten_by_gke=True,
                replaces_by_itself=True,
            )


RULE = StackRule(
    name="live-drift",
    description="A deployed cluster or node pool must match its program in every create-only field.",
    severity="high",
    tags=("gke", "state"),
    fixes=(_FIX,),
    kinds=(CLUSTER, NODE_POOL),
    check=check,
    speaks_in="updates",
    reads_replacements=True,
    finds_replacements=True,
)
