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

from collections import Counter
from collections.abc import Iterator

from ...facts.kinds import CLUSTER, FOREIGN, KUBERNETES_PROVIDER, RANDOM, kind_of
from ...model.finding import Finding, Loss
from ...model.history import History
from ...model.prior import Deployed, PriorState, StateError
from ...model.rule import StackGuard
from ...model.stack import Member, Stack
from ...model.text import quote
from ...model.urn import label, lineage, name_of
from ...plan.fallout import lost_with
from .wording import takes_with_it, unreadable_state


class _Comparison:
    def __init__(self, stack: Stack, prior: PriorState) -> None:
        self._stack, self._prior = stack, prior
        members = stack.members.values()
        self.successors: dict[str, Member] = {alias: one for one in members for alias in one.aliases} | stack.members
        self._parents = {one.parent for one in members}
        self._children = Counter(one.parent for one in prior.resources.values())

    def is_gone(self, old: Deployed) -> bool:
        return old.urn not in self.successors and not old.retained and not self._is_unrendered(old)

    def is_created_anew(self, old: Deployed) -> bool:
        if not self._stack.preview or old.kind.family != "gcp" or old.urn not in self.successors:
            return False
        identifier = self.successors[old.urn].output("id")
        return identifier.unknown or identifier.text == ""

    def _is_unrendered(self, old: Deployed) -> bool:
        """A chart whose provider or values are unknown has no children in a preview."""
        if not self._stack.preview or not any(kind.family == "renderer" for kind in lineage(old.urn)[:-1]):
            return False
        chart = old.parent
        for _ in lineage(old.urn):  # A group of manifests holds files, which hold the objects.
            above = self._prior.resources.get(chart)
            chart = above.parent if above and above.parent in self._prior.resources else chart
        if chart in self._prior.resources and chart not in self.successors:
            return False
        provider = self.successors.get(old.provider)
        declared = self._stack.declared.get(provider.urn) if provider else None
        emptied = chart in self.successors and self.successors[chart].urn not in self._parents
        return bool(declared and declared.unchecked) or (emptied and self._children[old.parent] > 1)


def _without_state(stack: Stack, error: StateError) -> Iterator[Finding]:
    guarded = [urn for urn in sorted(stack.members) if kind_of(stack.members[urn].type).guarded]
    for urn in guarded:
        yield unreadable_state(urn, error, f"the loss of {label(urn)}")
    if not guarded and any(kind_of(one.type) not in (FOREIGN, RANDOM) for one in stack.members.values()):
        yield unreadable_state(stack.urn, error, "the deletion of a cluster or a StatefulSet")


def check(stack: Stack, history: History) -> Iterator[Finding]:
    try:
        prior = history.read_prior()
    except StateError as error:
        yield from _without_state(stack, error)
        return
    comparison = _Comparison(stack, prior)
    accounted_for = set(history.condemned)
    for old in sorted(prior.resources.values(), key=lambda one: one.kind is not CLUSTER):
        if not old.guarded or old.urn in accounted_for:
            continue
        if comparison.is_gone(old):
            urn, subject = stack.urn, old.urn
            problem = f"The program no longer has {label(old.urn)}, so it {'is' if stack.preview else 'was'} deleted."
            fix = (
                f"if it was renamed or moved, give it an alias to its old name, {quote(name_of(old.urn))}, and parent. "
            )
            fix += "To let go of it without deleting it, deploy retainOnDelete first."
            if not stack.preview:
                fix = "restore it from a backup if this was a mistake. Only a preview can stop a deletion."
        elif comparison.is_created_anew(old):
            urn = subject = comparison.successors[old.urn].urn
            problem = f"The preview creates the deployed {label(urn)} anew."
            fix = "run `pulumi preview --diff` to see why, and undo that. The cause may be a value that is unknown or "
            fix += "secret, replaceOnChanges, --replace, another provider, or drift that --refresh found."
        else:
            continue
        lost = lost_with(prior, old, deleted_first=False)
        accounted_for.update(lost)
        yield Finding(urn, problem + takes_with_it(lost.values()), fix, loss=Loss(subject))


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
