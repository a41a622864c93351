"""Without `clusterIdentifier`, a Kubernetes provider takes any change to its kubeconfig's cluster entry for a move to
another cluster, and everything on it is replaced. Rotating GKE's credentials changes both the address and the CA.

## Example

```python
k8s.Provider("gke", kubeconfig=kubeconfig)
```

## Silent on

- A provider that holds no StatefulSet, claim or Helm Release.
- A default provider, one with no `kubeconfig`, and one that only renders YAML.

## What it rests on

[Measured](../limits.md#how-each-claim-is-known) on pulumi-kubernetes 4.32 and read in its source, which also shows that
the identifier protects only once it is in the state. What rotation changes is reported. There is no API server test,
because the decision is the provider's alone.
"""

from collections import defaultdict
from collections.abc import Iterator

from ...facts.kinds import CLAIM, KUBERNETES_PROVIDER, RELEASE, STATEFUL_SET
from ...model.finding import Finding
from ...model.rule import StackRule
from ...model.stack import Stack
from ...model.text import listing
from ..wording import ignoring


def check(stack: Stack) -> Iterator[Finding]:
    held: dict[str, list[str]] = defaultdict(list)
    for resource in stack.of_kind(STATEFUL_SET, CLAIM, RELEASE):
        if resource.provider:
            held[resource.provider.urn].append(resource.label)
    for provider in stack.of_kind(KUBERNETES_PROVIDER):
        kubeconfig = provider.inputs["kubeconfig"]
        if provider.is_default_provider or kubeconfig.empty or provider.urn not in held:
            continue
        if provider.inputs["clusterIdentifier"].empty and provider.inputs["renderYamlToDirectory"].empty:
            fix = (
                "set clusterIdentifier to the cluster's id, in an update that leaves the kubeconfig's cluster as it is."
            )
            if provider.provider_version < (4, 16, 0):
                fix = f"upgrade to pulumi-kubernetes 4.17.1 or later and {fix} Until then, {ignoring(kubeconfig.path)}."
            yield Finding(
                provider.urn,
                "If the cluster's address or CA changes, as in a credential rotation, "
                f"{provider.label} is replaced, and {listing(held[provider.urn])} with it.",
                fix,
                paths=(kubeconfig.path,),
            )


RULE = StackRule(
    name="provider-cluster-identifier",
    description="A Kubernetes provider that holds stateful resources should set clusterIdentifier.",
    severity="medium",
    tags=("kubernetes", "provider"),
    remediation="Set `clusterIdentifier` to the cluster's id, never its address or a constant, "
    "in an update of its own.",
    kinds=(KUBERNETES_PROVIDER, STATEFUL_SET, CLAIM, RELEASE),
    check=check,
)
