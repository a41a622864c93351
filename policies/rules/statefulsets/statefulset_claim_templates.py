"""The API server refuses any edit to a StatefulSet's claim templates, so the provider replaces the StatefulSet for one,
even for a larger size. Every pod restarts, and the existing claims keep their old size. Under `protect` the edit fails
every preview until it is undone.

## Example

```python
k8s.apps.v1.StatefulSet("redis", metadata={"name": "redis"}, spec={"volume_claim_templates": [data], ...})
```

## Silent on

- A chart's children.
- A deployed StatefulSet while `unapproved-replacement` is on, which reports the edit itself, and any while that is
  mandatory.

## What it rests on

The real API server refuses the edit, and keeps the old claims for the new StatefulSet. That the provider answers with a
replacement is read in its source.
"""

from collections.abc import Iterator

from ...facts.kinds import CHART, STATEFUL_SET
from ...model.finding import Finding
from ...model.kubernetes import claim_templates
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ..wording import IGNORE_CLAIM_TEMPLATES


def check(stateful_set: Resource) -> Iterator[Finding]:
    templates = claim_templates(stateful_set)
    if templates and stateful_set.renderer is not CHART:
        if stateful_set.options.protect:
            outcome = f"needs {stateful_set.label} replaced, so under protect it fails every preview."
        else:
            outcome = f"replaces {stateful_set.label}, and the existing claims stay as they were."
        yield Finding(
            stateful_set.urn,
            f"Any edit to a claim template, even a resize, {outcome}",
            f"{IGNORE_CLAIM_TEMPLATES}, and resize the claims themselves.",
            paths=tuple(template.path for template in templates),
        )


RULE = ResourceRule(
    name="statefulset-claim-templates",
    description="A StatefulSet's claim templates should be shielded from edits.",
    severity="low",
    tags=("kubernetes", "statefulset"),
    remediation="Add `spec.volumeClaimTemplates` to `ignoreChanges`, and resize the claims themselves.",
    kinds=(STATEFUL_SET,),
    check=check,
    superseded_by="unapproved-replacement",
)
