"""A run ends in one of three answers for each guarded resource: it is safe, it is lost, or the pack cannot tell. This
rule gives the third. It names the resource at risk, what hides the answer, and how to make the change checkable.

In a preview the outputs settle most doubts, so it is mainly heard in an update that has none: where
[`previewFirst`](../runners.md) is off, or the pack cannot run that preview. [Guards](../guards.md#what-cannot-be-told)
lists each case.

## Example

This, once it is deployed, under `pulumi up --skip-preview`:

```python
login = k8s.core.v1.Secret("login", metadata={"name": "login"}, string_data={"password": password})
k8s.apps.v1.StatefulSet("redis", metadata={"name": "redis"}, spec=mounting(login.metadata.name))
```

Use instead, deployed once with a preview:

```python
login = k8s.core.v1.Secret("login", metadata={"name": "login"}, string_data={"password": password})
options = ResourceOptions(depends_on=[login])
k8s.apps.v1.StatefulSet("redis", metadata={"name": "redis"}, spec=mounting("login"), opts=options)
```

## Silent on

- Whatever this run's preview settles, or has settled: a healthy plain `pulumi up` draws nothing.
- A resource that can be seen to be unedited, and any change that puts no guarded resource at risk.
- Everything, while both guards are disabled.

## What it rests on

A [differential test](../guards.md#how-this-is-known) against the real engine, which also counts how often it speaks.
"""

from collections.abc import Iterator

from ...facts.kinds import KUBERNETES_PROVIDER
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.loss import Doubt, DoubtCause, Plan
from ...model.rule import PlanRule
from ...model.text import listing
from ...model.urn import label
from .missing_preview import WAYS_TO_A_PREVIEW, not_previewed
from .wording import MAX_NAMED, fields_of, named

_PREVIEW = Fix(
    "turn on previewFirst in the policy configuration, or run a plain `pulumi up`, which previews.",
    when="In an update with no preview",
)
_UNLINK = Fix(
    "to have a chain checked with no preview, pass what depends on it a literal value in place of its output."
)
_IDENTIFY = Fix(
    "to have a provider checked with no preview, set its clusterIdentifier to a value that is not a secret."
)
_READ_THE_PLAN = Fix(
    "read the plan, and make sure that it neither replaces nor deletes what is named here.", when="In a preview"
)
_REASONS = {
    DoubtCause.ENCRYPTED: "The deployed {fields} of {cause} is encrypted in the state, "
    "so an edit that replaces it cannot be seen",
    DoubtCause.UNKNOWN_VALUE: "The new {fields} of {cause} is not known yet, and another value would replace it",
    DoubtCause.UNKNOWN_SWITCH: "The {fields} of {cause} changes, "
    "and the setting that decides whether that replaces it is not known yet",
    DoubtCause.MAY_ERASE: "An edit to the {fields} of {cause} can delete {detail}, "
    "and the pack cannot tell whether this one does",
    DoubtCause.KUBECONFIG_FILE: "The {fields} of {cause} changes, "
    "and the kubeconfig is a file that the pack does not read, so it may now point at another cluster",
    DoubtCause.UNLISTED_TYPE: "The {fields} of {cause} changes, "
    "and the pack does not know what replaces a resource of that type",
    DoubtCause.UNLISTED_FIELD: "The {fields} of {cause} changes, "
    "and the pack's tables do not say whether that replaces it",
    DoubtCause.UNCERTAIN_CHAIN: "This run deletes {cause}, and the pack cannot tell how far that reaches",
    DoubtCause.HIDDEN_TRIGGER: "The {fields} of {cause} can replace it, on grounds that a policy cannot see",
    DoubtCause.NO_UID: "The preview shows no uid for the edited {cause}. Either it is replaced, "
    "by a replaceOnChanges that this CLI does not record, or the credentials may not try out an update",
    DoubtCause.UNRENDERED: "The preview could not render {cause}, so it does not show which of its objects stay",
    DoubtCause.MOVED: "The new {cause} has the id of a resource that has left the program. "
    "After a state migration that is harmless, but after an import Pulumi deletes the old one, which is the same thing",
    DoubtCause.UNCHANGED_NOT_SHOWN: "This run deletes {cause} and everything in it, "
    "but the preview leaves out the resources that are unchanged",
    DoubtCause.NOT_RENDERED_HERE: "This run upgrades {cause}, "
    "and a preview does not show what that does to its objects",
    DoubtCause.RENDER_FAILED: "The pack could not render the upgrade of {cause}, as {detail}",
    DoubtCause.HIDDEN_INPUTS: "The chart, the version or all of the values of {cause} are secret or not known yet, "
    "so the pack cannot render its upgrade",
    DoubtCause.HIDDEN_VALUE: "A value of {cause} that is secret or not known yet decides an object's name, "
    "or a field that cannot be changed",
    DoubtCause.PLACEHOLDERS_REFUSED: "The chart of {cause} does not render with placeholders in the place of its "
    "secret or unknown values. One secret in a list makes the whole list secret",
    DoubtCause.LAST_UPGRADE_FAILED: "The last upgrade of {cause} failed, so the state does not say what is deployed",
    DoubtCause.LOCAL_CHART_CHANGED: "The local chart of {cause} has a new version, "
    "and the old chart, which is deployed, is no longer on disk",
    DoubtCause.OLD_CHART_MISSING: "The old chart of {cause}, which is deployed, is no longer where the state says. "
    "So the pack can compare the names of its objects, but not their fields",
    DoubtCause.MAY_BE_KEPT: "The new chart of {cause} does not render all of its objects. Helm deletes the others, "
    "unless the old chart told it to keep them, and the old chart is no longer where the state says",
    DoubtCause.REUSED_DEFAULTS: "With reuseValues, Helm gives the new chart of {cause} the old chart's defaults, "
    "which `helm template` cannot do",
    DoubtCause.REUSED_NULL: "The last upgrade of {cause} had reuseValues and a null. "
    "Helm may have kept the value from before the null, so the state does not say what is deployed",
    DoubtCause.NOT_REPRODUCED: "The deployed inputs of {cause} do not render the objects that it has. "
    "Its chart was edited, or looks things up in the cluster",
    DoubtCause.POST_RENDERED: "The objects of {cause} pass through a post-renderer, which the pack never runs",
    DoubtCause.LEFT_TO_THE_CLUSTER: "The upgrade of {cause} sets a claim's class or volume, "
    "which the cluster chose before. It fails halfway unless the two are the same",
    DoubtCause.FORCED_CLAIM: "With forceUpdate, the upgrade of {cause} overwrites its claims. "
    "It fails halfway if the cluster has given a claim a volume or a class that the chart leaves out",
}
_COMPARE = "compare `helm get manifest` with what the upgrade renders, and waive this rule if those objects stay."
_TARGET = Fix(
    "deploy what the unknown value comes from first, with --target, and preview again.", when="For an unknown value"
)
_BY_HAND = Fix(_COMPARE, when="For a chart that uses lookup, or a post-renderer")
_RESTORE = Fix(
    "put the old chart back where it was, until every stack has been upgraded. `pulumi stack export` shows its path "
    f"and version. If it cannot be had, {_COMPARE}",
    when="For an old chart that is gone",
)
_STOP_REUSING = Fix(
    f"{_COMPARE} To have it checked, write the values into the program and remove reuseValues.", when="For reuseValues"
)
_WAYS = {
    DoubtCause.UNKNOWN_VALUE: _TARGET,
    DoubtCause.UNRENDERED: _TARGET,
    DoubtCause.NO_UID: Fix(
        "read the plan: it should say update. Pulumi 3.163 and later record replaceOnChanges, so upgrade the CLI.",
        when="For an object with no uid",
    ),
    DoubtCause.MOVED: Fix(
        "read the plan: it must not delete the old one. To move a resource without a migration, use an alias.",
        when="For an id under a new URN",
    ),
    DoubtCause.UNCHANGED_NOT_SHOWN: Fix(
        "run the preview again with --show-sames, and review that.", when="In a review, for a Namespace"
    ),
    DoubtCause.NOT_RENDERED_HERE: Fix(
        "put `helm` on PATH, and review it again. The chart is then rendered.", when="In a review, for a Release"
    ),
    DoubtCause.RENDER_FAILED: Fix(
        "make `helm template` work for this chart on this machine. Run it to see the whole error.",
        when="For a chart that does not render",
    ),
    DoubtCause.HIDDEN_INPUTS: Fix(
        f"{_COMPARE} To have it checked, mark only single values as secret.", when="For a Release with secret inputs"
    ),
    DoubtCause.HIDDEN_VALUE: Fix(
        f"{_COMPARE} To have it checked, give that value as plain text.", when="For one secret or unknown value"
    ),
    DoubtCause.PLACEHOLDERS_REFUSED: Fix(
        f"{_COMPARE} To have it checked, put the secret in a Kubernetes Secret, and give the chart that Secret's name.",
        when="For a chart that refuses placeholders",
    ),
    DoubtCause.LAST_UPGRADE_FAILED: Fix(
        "go back to the last inputs that worked, waive this rule for that one update, and then make the change.",
        when="After an upgrade that failed",
    ),
    DoubtCause.LOCAL_CHART_CHANGED: Fix(
        "put the old chart back at that path, from version control, and give the new version a path of its own. "
        "Delete the old one once every stack has been upgraded.",
        when="For a local chart that was overwritten",
    ),
    DoubtCause.OLD_CHART_MISSING: _RESTORE,
    DoubtCause.MAY_BE_KEPT: _RESTORE,
    DoubtCause.REUSED_DEFAULTS: _STOP_REUSING,
    DoubtCause.REUSED_NULL: _STOP_REUSING,
    DoubtCause.NOT_REPRODUCED: _BY_HAND,
    DoubtCause.POST_RENDERED: _BY_HAND,
    DoubtCause.LEFT_TO_THE_CLUSTER: Fix(
        "check with `kubectl get pvc` that the new value is the one that the claim has.", when="For a claim's class"
    ),
    DoubtCause.FORCED_CLAIM: Fix("remove forceUpdate. Helm then sends only what has changed.", when="For forceUpdate"),
}
# What these put at risk is not the resource itself.
_NOT_OF_A_LOSS = (
    DoubtCause.LEFT_TO_THE_CLUSTER,
    DoubtCause.FORCED_CLAIM,
    DoubtCause.OLD_CHART_MISSING,
    DoubtCause.MAY_ERASE,
)


def check(plan: Plan) -> Iterator[Finding]:
    if plan.missing_preview:
        yield not_previewed(plan.missing_preview)
    for doubt in plan.doubts:
        cause = doubt.cause.label if doubt.cause.release else label(doubt.urn)
        reason = _REASONS[doubt.why].format(cause=cause, fields=fields_of(doubt), detail=doubt.detail)
        at_risk = listing((named(resource, doubt.cause) for resource in doubt.at_risk), MAX_NAMED)
        risk = "That concerns" if doubt.why in _NOT_OF_A_LOSS else "This run may lose"
        yield Finding(
            plan.stack_urn if plan.stack_urn and doubt.has_left else doubt.urn,
            f"{reason}. {risk} {at_risk or 'StatefulSets, claims or databases'}.",
            _way(plan, doubt),
            fields=doubt.paths,
            departed=doubt.urn if doubt.has_left else "",
        )


def _way(plan: Plan, doubt: Doubt) -> Fix:
    if doubt.why in _WAYS:
        return _WAYS[doubt.why]
    if plan.engine.preview:
        return _READ_THE_PLAN
    if doubt.cause.kind is KUBERNETES_PROVIDER or ("provider",) in doubt.paths:
        return _PREVIEW.then(_IDENTIFY)
    return _PREVIEW if doubt.cause.guarded else _PREVIEW.then(_UNLINK)


RULE = PlanRule(
    name="unchecked-change",
    description="A change that may lose a guarded resource should be one that the guards can check.",
    severity="medium",
    tags=("gke", "kubernetes", "state"),
    fixes=(_PREVIEW, _UNLINK, _IDENTIFY, _READ_THE_PLAN, *dict.fromkeys(_WAYS.values()), *WAYS_TO_A_PREVIEW),
    check=check,
    speaks_in="some runs",
)
