"""A ConfigMap, Secret or StorageClass with a fixed name is deleted before it is replaced. The engine first deletes
whatever would be replaced if its outputs changed, and it judges that with the dependant's whole `spec` unknown. So
editing one value in a ConfigMap deletes the StatefulSet that mounts it, and editing a StorageClass deletes a claim and
its data.

## Example

This:

```python
settings = k8s.core.v1.ConfigMap("settings", metadata={"name": "settings"}, data={"size": "small"})
k8s.apps.v1.StatefulSet("redis", metadata={"name": "redis"}, spec=mounting(settings.metadata.name))
```

Use instead:

```python
settings = k8s.core.v1.ConfigMap("settings", metadata={"name": "settings"}, data={"size": "small"})
options = ResourceOptions(depends_on=[settings])
k8s.apps.v1.StatefulSet("redis", metadata={"name": "redis"}, spec=mounting("settings"), opts=options)
```

## Silent on

- A dependency with a generated name, or one that was read with `.get`.
- The name as a literal string, with or without `dependsOn`.
- `enableConfigMapMutable` or `enableSecretMutable` on the dependency's provider, unless the object is `immutable`.
- A Service, whose fields rarely force a replacement.

## What it rests on

The order of the steps was measured on the real CLI with a stand-in provider, and the cascade and its fix [on
pulumi-kubernetes 4.32](../evidence.md). The provider's answers are read in its source. There is
no API server test, because the engine and the provider decide this before the server is asked.
"""

from collections.abc import Iterator

from ...facts.kinds import CLAIM, CONFIG_MAP, SECRET, STATEFUL_SET, STORAGE_CLASS
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.resource import Resource
from ...model.rule import StackRule
from ...model.stack import Stack
from ...model.text import listing
from ...plan.diff.base import data_replaces

_FIX = Fix("write the same name as plain text, and add dependsOn. Deploy that by itself: it replaces nothing.")
_ROLL = Fix("to restart the pods after such an edit, put a checksum of the data in an annotation on the pod template.")


def _an_edit_deletes_it_first(dependency: Resource) -> bool:
    if dependency.kind.data_paths and not data_replaces(dependency):
        return False
    paths = dependency.kind.data_paths or dependency.kind.replaced_by
    written = [path for path in paths if not dependency.inputs.at(path).absent]
    if written and all(map(dependency.options.ignore_changes.covers_edit, written)):
        return False
    return dependency.is_deleted_first


def check(stack: Stack) -> Iterator[Finding]:
    for resource in stack.of_kind(STATEFUL_SET, CLAIM):
        sources = stack.sources(resource, "spec", CONFIG_MAP, SECRET, STORAGE_CLASS)
        if causes := [source for source in sources if _an_edit_deletes_it_first(source)]:
            if resource.options.protect:
                outcome = f"fail every preview, as it would delete {resource.label}, which has protect"
            else:
                outcome = f"delete {resource.label}" + (" and its data" if resource.kind is CLAIM else "")
            yield Finding(
                resource.urn,
                f"An edit to {listing(cause.label for cause in causes)} will {outcome}. Pulumi deletes an object with "
                "a fixed name before it replaces it, along with whatever takes one of its outputs in a spec.",
                _FIX if resource.kind is CLAIM else _FIX.then(_ROLL),
                fields=(("spec",),),
                sources=tuple(cause.urn for cause in causes),
            )


RULE = StackRule(
    name="named-dependency-cascade",
    description="A StatefulSet or claim should not take outputs of a fixed-name ConfigMap, Secret or StorageClass.",
    severity="medium",
    tags=("kubernetes", "statefulset"),
    fixes=(
        _FIX,
        _ROLL,
    ),
    kinds=(STATEFUL_SET, CLAIM, CONFIG_MAP, SECRET, STORAGE_CLASS),
    check=check,
    foresees_a_loss=True,
)
