"""This rule warns of [a doubt](../guards.md#when-the-pack-cannot-tell). The finding names the resource at risk, what
hides the answer, and how to get it. **A mandatory guard reports its own doubts, and blocks them.** This rule reports
the rest: those whose guard only warns or has `allowUnchecked`, and those that the update will settle in time.

The update settles these, before anything is lost:

- A value or a provider's setting is not known yet. A provider plans an unknown block, such as a Cloud SQL instance's
  `settings`, as an update, whatever it will hold.
- A chart cannot be rendered yet, so that the preview shows its objects as deleted.
- Under `--refresh`, an edited object has no `uid` in the preview. It may have drifted in a field that replaces it.

The engine's steps settle these, and mostly a preview's outputs do too. So they are mainly heard in an update that has
[no preview](../runners.md), where they only warn:

- A deployed value is encrypted, and the pack never decrypts the state: a fixed-name Secret's data, a kubeconfig, or
  `nodePools` with one secret label.
- A resource of a type that the pack does not know may start or continue a delete-first chain.
- A GCP field changes that [the tables](../fields.md) lack.
- A provider's settings change, and its kubeconfig is a file.
- A resource has a `replacementTrigger`, or a Job has `replaceUnready`.
- Before CLI 3.163, an edited object has no `uid` in the preview.

Nothing settles these:

- The pack cannot run the preview that an update skips.
- A Namespace or a definition is deleted, and the pack [cannot read the cluster](../shared-clusters.md).
- The same with `readCluster` off, where an object that may be in it is on another provider. Two providers are on
  different clusters only if their `context`, server or `clusterIdentifier` differs. The same goes for a secret name or
  namespace that no id gives away, such as that of an object in a Release.
- After CLI 3.260, a new URN has the id of a resource that left the program.

## Helm Releases

The fixes below name each reason why an upgrade cannot be [rendered](../helm.md).

A finding that begins "The upgrade ... may fail halfway" risks no loss, so no guard blocks it. One such case is
`forceUpdate`. The API server may accept a claim that names its volume but no class, that `skipAwait` may have left
unbound, that the chart looks up, or that the last forced upgrade got through.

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
- Everything, while the guards are disabled.

## What it rests on

A [differential test](../evidence.md#losses-against-the-engine) against the real engine, which also counts how often
it speaks.
"""

from collections.abc import Iterator

from ...model.change_set import ChangeSet
from ...model.finding import Finding
from ...model.rule import PlanRule
from .messages.doubts import WAYS_OUT_OF_A_DOUBT, word_doubt
from .selection import list_guards_of_a_doubt


def check(run: ChangeSet) -> Iterator[Finding]:
    """Yield a finding for every doubt, marked so that the decision drops it where a guard blocks that doubt."""
    for doubt in run.doubts:
        guards = list_guards_of_a_doubt(doubt)
        yield word_doubt(run, doubt)._replace(on_behalf_of=guards, yields_to=guards)


RULE = PlanRule(
    name="unchecked-change",
    description="A change that may lose a guarded resource should be one that the guards can check.",
    severity="medium",
    tags=("gke", "kubernetes", "state"),
    fixes=WAYS_OUT_OF_A_DOUBT,
    check=check,
    speaks_in="some runs",
)
