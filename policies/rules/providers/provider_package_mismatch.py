"""A resource's `provider` has to be of its own package. Node.js sends a Kubernetes provider on a NodePool to the
engine, which does not check it. The first preview passes, because the provider's kubeconfig is still unknown; the
update builds the cluster and then fails on the pool.

Python and Go drop such a provider before the engine sees it, and no policy can tell. See
[default-provider-fallback](default-provider-fallback.md) for what is left to see.

## Example

This, where the language sends it on, as Node.js does:

```python
gke = k8s.Provider("gke", context="prod")
gcp.container.NodePool("workers", cluster=cluster.id, opts=ResourceOptions(provider=gke))
```

Use instead:

```python
gke = k8s.Provider("gke", context="prod")
gcp.container.NodePool("workers", cluster=cluster.id)
```

## Silent on

- Components, for which `provider` is a way to pass a provider down.

## What it rests on

Measured on the real CLI, with the provider sent as Node.js sends it. The real Kubernetes provider's refusal is read in
its source. There is no planner or API server test, because the mistake is made before either is reached.
"""

from collections.abc import Iterator

from ...facts.kinds import KINDS
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ...model.text import quote

_FIX = Fix("pass a provider of {package:the resource's own package}, or none. For order alone, use dependsOn.")


def check(resource: Resource) -> Iterator[Finding]:
    provider, package = resource.provider, resource.type.partition(":")[0]
    if provider and provider.type != f"pulumi:providers:{package}":
        yield Finding(
            resource.urn,
            f"The update will fail at {resource.label}. Its provider is {provider.quoted}, of the package "
            f"{quote(provider.type.rpartition(':')[2])}, which cannot manage it.",
            _FIX.about(package=f"the package {quote(package)}"),
            fields=(("provider",),),
        )


RULE = ResourceRule(
    name="provider-package-mismatch",
    description="A resource's provider must be of the resource's own package.",
    severity="critical",
    tags=("gke", "kubernetes", "provider"),
    fixes=(_FIX,),
    kinds=[kind for kind in KINDS if kind.family.is_in_cloud],
    check=check,
)
