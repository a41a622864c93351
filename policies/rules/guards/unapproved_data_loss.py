"""The stack that holds a cluster often holds its database, buckets and disks too. This rule reports a
[data store](../data-stores.md) that is replaced or deleted, with whatever it holds. It names the field, says whether an
edit or drift changed it, and says what the provider's own protection will do.

It also reports an edit in place that destroys data: a scale-down under `whenScaled: Delete`, in a program or inside a
Helm Release, and [some edits to an operator's object](../operators.md).

One [approval](../waivers.md) covers a replacement and a deletion alike. The rule reads the state that the
[two older guards](../guards.md) read.

## Example

With this deployed:

```python
gcp.compute.Disk("ledger", zone="us-central1-a", size=100)
```

This:

```python
gcp.compute.Disk("ledger", zone="us-central1-a", size=100, description="The ledger")
```

Use instead:

```python
gcp.compute.Disk("ledger", zone="us-central1-a", size=100, labels={"purpose": "ledger"})
```

## Silent on

- A type in `guardedTypes`, which the two older guards report.
- A BigQuery view, and the deletion of a store that was deployed with `retainOnDelete` or `deletionPolicy: ABANDON`.
- Everything, while `unapproved-replacement` and `unapproved-deletion` are both disabled.

## What it rests on

For the stores, the real planner, on every field. For a scale-down, Kubernetes' docs. For the operators, their source
and docs.
"""

from collections.abc import Iterator

from ...facts.traits import Erasure
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.loss import Fault, Loss, LossKind, Plan
from ...model.rule import Guard
from ...model.text import listing, quote
from ...model.urn import label
from .state_faults import state_fault
from .unapproved_deletion import PUT_BACK, deleted
from .unapproved_replacement import replaced
from .wording import DELETION, REPLACEMENT, RESTORE, created_anew, describe

_REPLACED = Fix(
    "undo the change. To make it anyway, add a second resource, copy the data to it, and then remove the first.",
    when="For a replacement. The finding gives the way for its type",
)
_COPY_FIRST = Fix("{undo:undo the change}, or copy the data out before you approve it.", when="For an edit in place")
_SWITCH_OFF = Fix(
    "{undo:undo the change}. To keep the data, first deploy another value for "
    "{switch:the setting that the finding names}.",
    when="Where a setting decides",
)


def check(plan: Plan) -> Iterator[Finding]:
    plan = plan.of_data(True)
    for fault in plan.faults:
        older = DELETION if plan.stack_urn else REPLACEMENT
        if fault.is_of_data or fault.fault is not Fault.CONTRADICTED:
            yield state_fault(plan, fault, repeats=None if fault.is_of_data else older)
    for loss in plan.losses:
        if loss.erasure:
            yield _erased(loss, loss.erasure)
        elif finding := _of_a_store(plan, loss):
            has_run = plan.stack_urn and not plan.engine.preview
            yield finding if has_run else finding._replace(problem=finding.problem + _protection(loss))


def _of_a_store(plan: Plan, loss: Loss) -> Finding | None:
    if loss.how in (LossKind.REPLACED, LossKind.DELETED_FIRST):
        return replaced(plan, loss)
    if loss.how is LossKind.CREATED_ANEW:
        return None if loss.was_predicted else created_anew(plan, loss, repeats=None)
    return deleted(plan, loss)


def _protection(loss: Loss) -> str:
    """A sentence to append, or nothing."""
    old = loss.destroyed[0]
    if old.retained or old.kind.store is None:
        return ""
    name = old.label if loss.victims else "it"
    if protection := old.protection:
        return f" {protection.path} makes the provider refuse to delete {name}, so the update fails there."
    if force := old.kind.store.forced_by:
        if old.stored(*force.path.split(".")).plain() == force.on:
            return f" {force.path} is on, so everything in {name} is deleted."
        return f" {force.path} is off, so the provider deletes {name} only if it is empty."
    if old.kind.protections:
        return f" {old.kind.protections[0].path} is off{f' for {name}' if loss.victims else ''}."
    return f" The provider has no protection for {name}."


def _erased(loss: Loss, erasure: Erasure) -> Finding:
    subject = loss.cause.label if loss.cause.release else label(loss.urn)
    problem = f"In {subject}, {describe(loss.changes[0])}. That deletes {erasure.deletes}"
    if claims := listing(quote(name) for volumes in loss.volumes for name in volumes.names):
        problem += f" ({claims})"
    undo = "write the deployed value into the program" if loss.changes[0].drifted else "undo the change"
    if erasure.only_if is None:
        return Finding(loss.urn, f"{problem}.", _COPY_FIRST.about(undo=undo), loss=loss)
    switch, value = erasure.only_if
    problem += f", as {switch} is {str(value).lower() if value is True else value}."
    return Finding(loss.urn, problem, _SWITCH_OFF.about(undo=undo, switch=switch), loss=loss)


RULE = Guard(
    name="unapproved-data-loss",
    description="Destroying a data store, or the data behind a workload, needs an approval.",
    severity="critical",
    tags=("gcp", "kubernetes", "state"),
    fixes=(_REPLACED, PUT_BACK, _COPY_FIRST, _SWITCH_OFF, RESTORE),
    check=check,
    chooses_state=False,
)
