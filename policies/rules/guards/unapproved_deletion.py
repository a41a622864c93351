"""A guarded resource that leaves the stack is as lost as a replaced one. The usual cause is a new name or parent with
no alias. As a backstop, the rule also reports a deployed cluster or pool that the preview creates anew for a reason
that [unapproved-replacement](unapproved-replacement.md) could not see, such as `replaceOnChanges` or an unknown value.

It prevents a deletion only at preview, and starts disabled. [Guards](../guards.md) has the details.

## Example

```python
k8s.apps.v1.StatefulSet("cache", ...)  # deployed as "redis"
```

## Silent on

- A rename with an alias.
- A resource that was only read, or that was deployed with `retainOnDelete`.
- What goes down with a cluster or a replacement that is already reported or approved.
- The children of a chart that the preview could not render.

## What it rests on

Measured on the real CLI with stand-in providers. The empty id of a resource that is being created is from a deployment
recorded by Pulumi. There is no planner or API server test, because the claim is about the engine.
"""

from collections.abc import Iterator

from ...facts.kinds import KUBERNETES_PROVIDER
from ...model.finding import Finding
from ...model.loss import How, Plan
from ...model.rule import StackGuard
from ...model.text import quote
from ...model.urn import label, name_of
from .wording import takes_with_it, unreadable_state


def check(plan: Plan) -> Iterator[Finding]:
    for urn, error in plan.unchecked:
        unchecked = (
            "the deletion of a cluster or a StatefulSet" if urn == plan.stack_urn else f"the loss of {label(urn)}"
        )
        yield unreadable_state(urn, error, unchecked)
    for loss in plan.losses:
        if loss.how is How.DELETED:
            urn = plan.stack_urn
            problem = f"The program no longer has {label(loss.urn)}, so it {'is' if plan.preview else 'was'} deleted."
            fix = (
                f"if it was renamed or moved, give it an alias to its old name, {quote(name_of(loss.urn))}, "
                "and parent. To let go of it without deleting it, deploy retainOnDelete first."
            )
            if not plan.preview:
                fix = "restore it from a backup if this was a mistake. Only a preview can stop a deletion."
        else:
            urn = loss.urn
            problem = f"The preview creates the deployed {label(urn)} anew."
            fix = "run `pulumi preview --diff` to see why, and undo that. The cause may be a value that is unknown or "
            fix += "secret, replaceOnChanges, --replace, another provider, or drift that --refresh found."
        yield Finding(urn, problem + takes_with_it(loss.victims), fix, loss=loss)


RULE = StackGuard(
    name="unapproved-deletion",
    description="Deleting a cluster, node pool, StatefulSet or claim needs an approval.",
    severity="critical",
    tags=("gke", "kubernetes", "state"),
    remediation="Give a renamed or moved resource an alias. "
    "Approve a real deletion with the waiver that the finding offers.",
    kinds=(KUBERNETES_PROVIDER,),
    check=check,
    auditable=False,
)
