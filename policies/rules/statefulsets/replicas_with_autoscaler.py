"""Once an autoscaler has scaled a StatefulSet, it owns `spec.replicas`. The next apply that sets the field fails with a
conflict or, if forced or applied client-side, resets the count. Simply removing the field scales the StatefulSet to one
while Pulumi is still its only owner.

## Example

This:

```python
target = {"api_version": "apps/v1", "kind": "StatefulSet", "name": "redis"}
k8s.autoscaling.v2.HorizontalPodAutoscaler("scaler", spec={"max_replicas": 9, "scale_target_ref": target})
k8s.apps.v1.StatefulSet("redis", metadata={"name": "redis"}, spec={**spec, "replicas": 3})
```

Use instead:

```python
target = {"api_version": "apps/v1", "kind": "StatefulSet", "name": "redis"}
k8s.autoscaling.v2.HorizontalPodAutoscaler("scaler", spec={"max_replicas": 9, "scale_target_ref": target})
options = ResourceOptions(ignore_changes=["spec.replicas"])
k8s.apps.v1.StatefulSet("redis", metadata={"name": "redis"}, spec={**spec, "replicas": 3}, opts=options)
```

## Silent on

- `replicas` only in the outputs.
- An autoscaler (a HorizontalPodAutoscaler or a KEDA ScaledObject) of another kind, name, namespace or provider.

## What it rests on

The real API server: the conflict, and the fall to one replica. That ignoring the field works from pulumi-kubernetes 4.3
is read in its changelog.
"""

from collections import defaultdict
from collections.abc import Iterator

from ...facts.kinds import AUTOSCALER, STATEFUL_SET
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.kubernetes import namespace_of
from ...model.resource import Resource
from ...model.rule import StackRule
from ...model.stack import Stack

_FIX = Fix('add "spec.replicas" to ignoreChanges. Do not just remove replicas: that can scale it down to one.')
_UPGRADE = Fix("on pulumi-kubernetes 4.0 to 4.2 that has no effect, so upgrade the provider too.")


def _address(stack: Stack, resource: Resource, name: str | None) -> tuple[object, ...]:
    """An unknown namespace is told by the resource that it comes from."""
    namespace = namespace_of(resource.inputs, resource.settings) or stack.source_urns(resource, "metadata") or resource
    return resource.provider and resource.provider.urn, namespace, name


def check(stack: Stack) -> Iterator[Finding]:
    by_address = {_address(stack, target, target.physical_name.text): target for target in stack.of_kind(STATEFUL_SET)}
    scalers: dict[Resource, list[Resource]] = defaultdict(list)
    for scaler in stack.of_kind(AUTOSCALER):
        target = scaler.inputs["spec"]["scaleTargetRef"]
        if target["kind"].text == "StatefulSet" and (target["apiVersion"].text or "apps/").startswith("apps/"):
            name = target["name"].text
            sources = stack.sources(scaler, "spec", STATEFUL_SET)
            found = by_address.get(_address(stack, scaler, name)) if name else None
            for stateful_set in (
                [found] if found else [target for target in sources if name in (None, target.physical_name.text)]
            ):
                scalers[stateful_set].append(scaler)
    for stateful_set, (scaler, *_) in scalers.items():
        replicas = stateful_set.inputs["spec"]["replicas"]
        if not replicas.absent:
            yield Finding(
                stateful_set.urn,
                f"Once {scaler.label} has scaled {stateful_set.label}, an update will fail with a conflict, "
                "or reset the count. Both the autoscaler and the program set spec.replicas.",
                _FIX.then(_UPGRADE) if (4,) <= stateful_set.provider_version < (4, 3) else _FIX,
                paths=(replicas.path,),
            )


RULE = StackRule(
    name="replicas-with-autoscaler",
    description="A StatefulSet that an autoscaler targets should have spec.replicas ignored.",
    severity="medium",
    tags=("kubernetes", "statefulset"),
    fixes=(
        _FIX,
        _UPGRADE,
    ),
    kinds=(STATEFUL_SET, AUTOSCALER),
    check=check,
)
