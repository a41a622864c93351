"""Without `clusterIdentifier`, a Kubernetes provider takes any change to its kubeconfig's cluster entry for a move to
another cluster, and everything on it is replaced. Rotating GKE's credentials changes both the address and the CA.

## Example

This:

```python
gke = k8s.Provider("gke", kubeconfig=kubeconfig)
k8s.core.v1.PersistentVolumeClaim("files", **claim, opts=ResourceOptions(provider=gke))
```

Use instead:

```python
gke = k8s.Provider("gke", kubeconfig=kubeconfig, cluster_identifier=cluster.id)
k8s.core.v1.PersistentVolumeClaim("files", **claim, opts=ResourceOptions(provider=gke))
```

## Silent on

- A provider that holds nothing [guarded](../guards.md#what-is-guarded). A Helm Release counts unless its outputs
  show that it has no such object.
- A default provider, one with no `kubeconfig`, and one that only renders YAML.

## What it rests on

[Measured](../evidence.md) on pulumi-kubernetes 4.32 and read in its source, which also shows that
the identifier protects only once it is in the state. What rotation changes is reported. There is no API server test,
because the decision is the provider's alone.
"""

from collections import defaultdict
from collections.abc import Iterator

from ...facts.kinds import KINDS, KUBERNETES_PROVIDER, RELEASE, kind_of
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.release import read_listed_objects
from ...model.resource import Resource
from ...model.rule import StackRule
from ...model.stack import Stack
from ...model.text import listing

_STATEFUL = [kind for kind in KINDS if kind.guarded and kind.family.namespace_path]
_IDENTIFY = "set clusterIdentifier to the cluster's id, in an update that leaves the kubeconfig as it is."
_FIX = Fix(f"{_IDENTIFY} That replaces nothing.", when="From pulumi-kubernetes 4.16")
_UPGRADE_FIRST = Fix(
    (
        "take two steps:",
        'upgrade to pulumi-kubernetes 4.17.1 or later. Until you can, add "kubeconfig" to ignoreChanges.',
        _IDENTIFY,
    ),
    when="Before that",
)


def _may_hold_data(stack: Stack, resource: Resource) -> bool:
    if resource.kind is not RELEASE or not (listed := stack.members[resource.urn].output("resourceNames")).is_map:
        return True
    return any(kind_of(resource_type).guarded for resource_type, _ in read_listed_objects(listed, ""))


def check(stack: Stack) -> Iterator[Finding]:
    held: dict[str, list[Resource]] = defaultdict(list)
    for resource in stack.of_kind(*_STATEFUL):
        if resource.provider and _may_hold_data(stack, resource):
            held[resource.provider.urn].append(resource)
    for provider in stack.of_kind(KUBERNETES_PROVIDER):
        kubeconfig = provider.inputs["kubeconfig"]
        if provider.is_default_provider or kubeconfig.empty or provider.urn not in held:
            continue
        if provider.inputs["clusterIdentifier"].empty and provider.inputs["renderYamlToDirectory"].empty:
            names = listing(resource.label for resource in held[provider.urn])
            is_protected = any(resource.options.protect for resource in held[provider.urn])
            outcome = (
                f"fail every update, as protect refuses to replace {names}" if is_protected else f"replace {names}"
            )
            yield Finding(
                provider.urn,
                f"A credential rotation will {outcome}. Without a clusterIdentifier, {provider.label} "
                "takes a new address or CA in its kubeconfig for another cluster.",
                _UPGRADE_FIRST if provider.provider_version < (4, 16, 0) else _FIX,
                paths=(kubeconfig.path,),
            )


RULE = StackRule(
    name="provider-cluster-identifier",
    description="A Kubernetes provider whose objects may hold data should set clusterIdentifier.",
    severity="medium",
    tags=("kubernetes", "provider"),
    fixes=(
        _FIX,
        _UPGRADE_FIRST,
    ),
    kinds=(KUBERNETES_PROVIDER, *_STATEFUL),
    check=check,
    foresees_a_loss=True,
)
