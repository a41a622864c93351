"""A guarded resource that leaves the stack is as lost as a replaced one, and so is everything in a Namespace that
leaves. The usual cause is a new name or parent with no alias. The rule also reports the old half of an unfinished
replacement, which the next update deletes.

As a backstop, it reports a deployed resource whose id or `metadata.uid` shows that the run creates it anew, for a
reason that [unapproved-replacement](unapproved-replacement.md) could not see or only warned of. After an
update, it reports the guarded objects that a Helm Release no longer lists.

It prevents a loss only in a preview: the run's own, or the one that [`previewFirst`](../runners.md) runs.

`retainOnDelete` and `deletionPolicy: ABANDON` keep only the resource that has them. If a Namespace and its objects all
leave the program, each needs its own. A retained resource is still lost with its Namespace or cluster, and can still
start a delete-first chain. Its replacement is reported, because the stack moves to a new, empty one.

## Example

With this deployed:

```python
k8s.apps.v1.StatefulSet("redis", **redis)
```

This:

```python
k8s.apps.v1.StatefulSet("cache", **redis)
```

Use instead:

```python
k8s.apps.v1.StatefulSet("cache", **redis, opts=ResourceOptions(aliases=[pulumi.Alias(name="redis")]))
```

## Silent on

- A rename with an alias.
- An object that its Helm Release leaves behind, as it has `helm.sh/resource-policy: keep`.
- A resource that was only read, or that was deployed with `retainOnDelete` or `deletionPolicy: ABANDON`.
- What goes down with a cluster or a Namespace that is already reported or approved, and what is already gone.
- A replacement that `unapproved-replacement` has reported or had approved, at a level at least as strict.
- The children of a chart that the preview could not render. See [unchecked-change](unchecked-change.md).

## What it rests on

A [differential test](../evidence.md#losses-against-the-engine) against the real engine. That a replaced resource has
no id or uid in a preview was measured on the real plugins.
"""

from collections.abc import Iterator

from ...model.finding import Finding
from ...model.fix import Fix
from ...model.loss import Loss, LossKind, Plan
from ...model.rule import Guard
from ...model.urn import label
from .safe_ways import FIND_THE_CAUSE
from .state_faults import state_fault
from .wording import (
    BRING_BACK,
    REBIND,
    REFRESH_BY_ITSELF,
    REPLACEMENT,
    RESTORE,
    after_the_update,
    created_anew,
    takes_with_it,
    was_dropped,
)

PUT_BACK = Fix(
    "if it has a new name or parent, give it an alias to the old one. Otherwise put it back. "
    "To take it out of the stack but keep it running, first deploy retainOnDelete {retained:on it}.",
    when="For a resource that has left the program",
)
_FINISH = Fix(
    "make sure that nothing still needs the old one, and approve this. To keep it instead, export the state, remove "
    'the entry that has "delete": true, and import the state again.',
    when="For an unfinished replacement",
)
_IF_GONE = Fix(f"if it has been deleted by hand, {REFRESH_BY_ITSELF}.")


def check(plan: Plan) -> Iterator[Finding]:
    if plan.stack_urn is None:
        return
    plan = plan.of_data(False)
    for fault in plan.faults:
        yield state_fault(plan, fault)
    for loss in plan.losses:
        repeats = REPLACEMENT if loss.was_predicted else None
        if loss.how is LossKind.CREATED_ANEW:
            yield created_anew(plan, loss, repeats)
        elif loss.how is LossKind.WAS_DROPPED:
            yield was_dropped(plan, loss, repeats)
        elif loss.how in (LossKind.DELETED, LossKind.LEFTOVER_DELETED):
            yield deleted(plan, loss, repeats)


def deleted(plan: Plan, loss: Loss, repeats: str | None = None) -> Finding:
    return Finding(plan.stack_urn or loss.urn, _problem(plan, loss), _fix(plan, loss), loss=loss, repeats=repeats)


def _problem(plan: Plan, loss: Loss) -> str:
    deleted, takes = ("is deleted", "takes") if plan.engine.preview else ("was deleted", "took")
    if loss.how is LossKind.LEFTOVER_DELETED:
        problem = f"An unfinished replacement left the old {label(loss.urn)} behind, and it {deleted} in this run."
    else:
        problem = f"The program no longer has {label(loss.urn)}, so it {deleted}."
    return problem + takes_with_it(loss, takes)


def _fix(plan: Plan, loss: Loss) -> Fix:
    if not plan.engine.preview:
        return after_the_update(plan, loss)
    # Pulumi deletes each resource that leaves the program by its own option, whatever becomes of its holder.
    has_contents = loss.cause.kind.holds_others and loss.victims
    retained = "on it and on everything in it that leaves the program" if has_contents else "on it"
    keep = PUT_BACK.about(retained=retained)
    fix = _FINISH if loss.how is LossKind.LEFTOVER_DELETED else keep
    return fix.then(_IF_GONE) if plan.engine.refreshes else fix


RULE = Guard(
    name="unapproved-deletion",
    description="Deleting a cluster, a node pool or something that holds data needs an approval.",
    severity="critical",
    tags=("gke", "kubernetes", "state"),
    fixes=(
        PUT_BACK,
        _FINISH,
        FIND_THE_CAUSE,
        RESTORE,
        BRING_BACK,
        REBIND,
    ),
    check=check,
    is_stack_policy=True,
)
