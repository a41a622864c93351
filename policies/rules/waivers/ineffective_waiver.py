"""A [waiver in a stack's own configuration](../waivers.md) that does nothing is either a surprise in waiting or a
leftover that will hide a later finding. This rule reports one that is malformed, that the policy does not permit, that
has expired, or that no finding needs. It names the entry by its position, counted from 0.

It also warns of any waiver in use that expires within seven days, or whose reason is still `SAY WHY`. Such a waiver
counts, and those two warnings never block. A guard's approval is different: with that reason it approves nothing.
An approval whose loss has happened is reported as spent, which never blocks either.

## Example

With this deployed:

```python
gcp.container.NodePool("workers", cluster=cluster.id, initial_node_count=3)
```

This:

```yaml
config:
  gke-drift-guard:waivers:
    - {rule: initial-nodecount, resource: workers, reason: Resizing in the spring}
```

Use instead:

```yaml
config:
  gke-drift-guard:waivers:
    - {rule: initial-node-count, resource: workers, reason: Resizing in the spring}
```

## Silent on

- A waiver for a disabled rule, or for a resource that the run did not analyse, such as another stack's. An approval
  that names nothing in the stack is reported as spent.
- A waiver that only looks unused: a value is unknown in the preview, or its rule does not speak in every run, as
  `live-drift` and `unchecked-change` do not.
- A waiver in the policy configuration that is [malformed](../configuration.md#if-the-file-has-a-mistake), expired or
  unused.

## What it rests on

Measured on the real CLI. There is no planner or API server test, because it makes no claim about a resource.
"""

from collections.abc import Iterator

from ...model.finding import Finding
from ...model.fix import Fix
from ...model.rule import WaiverRule
from ...model.text import quote
from ...model.waiver import ASK_WHY, Flaw, FlawedWaiver, Origin, WaiverOutcomes

_PROBLEMS_AND_FIXES = {
    Flaw.MALFORMED: ("{cause}", Fix("correct it in the stack's configuration, or remove it.", when="Malformed")),
    Flaw.NOT_PERMITTED: (
        "the policy does not let a stack waive that rule",
        Fix(
            "remove it. Then fix the finding, or ask the policy's owner for a waiver or for stackWaivers.",
            when="Not permitted",
        ),
    ),
    Flaw.LEVEL_UNKNOWN: (
        "policies() could not learn whether that rule is mandatory",
        Fix(
            "ask the policy's owner to use serve(), or to let the PolicyPack call each policy on its own thread.",
            when="Under policies(), with the levels unknown",
        ),
    ),
    Flaw.TOO_LONG: (
        "the policy's maxWaiverDays asks for an expiry within {days} days",
        Fix("set expires to a date no more than {days:maxWaiverDays} days ahead.", when="Too long"),
    ),
    Flaw.EXPIRED: (
        "it has expired",
        Fix("remove it, or set a later date if its finding is still to be accepted.", when="Expired"),
    ),
    Flaw.UNEXPLAINED_APPROVAL: (
        f'it is an approval, and its reason is still "{ASK_WHY}"',
        Fix("write why the loss is accepted.", when="An approval with no reason"),
    ),
    Flaw.UNUSED: ("no finding needs it", Fix("remove it, so that it cannot hide a later finding.", when="Unused")),
}
_REMINDERS = {
    Flaw.NO_REASON: (
        f'still gives "{ASK_WHY}" as its reason',
        Fix("write why the finding is accepted. The waiver counts meanwhile.", when="No reason"),
    ),
    Flaw.SPENT: (
        "is spent: its loss has happened, or is no longer planned",
        Fix("remove it, so that it cannot approve a later loss.", when="Spent"),
    ),
    Flaw.ABOUT_TO_EXPIRE: (
        "expires within a week{day}",
        Fix("mend what it waives before then, or set a later date.", when="About to expire"),
    ),
}


def check(waiver_outcomes: WaiverOutcomes) -> Iterator[Finding]:
    for flawed in waiver_outcomes.flawed:
        if flawed.flaw in _REMINDERS:
            template, fix = _REMINDERS[flawed.flaw]
            problem = template.format(day="" if flawed.waiver.is_secret else f", after {flawed.waiver.expires}")
            yield Finding(waiver_outcomes.stack_urn, f"{_entry(flawed)} {problem}.", fix, only_warns=True)
            continue
        template, fix = _PROBLEMS_AND_FIXES[flawed.flaw]
        problem = template.format(cause=flawed.cause, days=flawed.max_days)
        problem += "" if problem.endswith("?") else "."
        yield Finding(
            waiver_outcomes.stack_urn,
            f"{_entry(flawed)} waives nothing: {problem}",
            fix.about(days=str(flawed.max_days)),
        )


def _entry(flawed: FlawedWaiver) -> str:
    waiver = flawed.waiver
    place = f"The stack tag {quote(waiver.place)}" if waiver.origin is Origin.TAG else waiver.place
    if waiver.is_secret or not waiver.resource:
        return place
    return f"{place}, for {flawed.rule} on {quote(waiver.resource, 300)},"


RULE = WaiverRule(
    name="ineffective-waiver",
    description="A stack's own waivers should be well formed, permitted, current and needed.",
    severity="low",
    tags=("waivers",),
    fixes=tuple(fix for _, fix in (*_PROBLEMS_AND_FIXES.values(), *_REMINDERS.values())),
    check=check,
    is_stack_policy=True,
)
