"""Autopilot chooses its own node settings and reports them back. The provider compares those with the program's
`nodeConfig`, finds a difference in a create-only field, and plans a new cluster with no edit at all. `oauthScopes` is
the usual trigger, but even an empty block does it, because GKE also reports a `reservationAffinity`.

## Example

This:

```python
gcp.container.Cluster("prod", location="us-central1", enable_autopilot=True, node_config={"oauth_scopes": scopes})
```

Use instead:

```python
autoscaling = {"auto_provisioning_defaults": {"oauth_scopes": scopes}}
gcp.container.Cluster("prod", location="us-central1", enable_autopilot=True, cluster_autoscaling=autoscaling)
```

## Silent on

- Scopes and service accounts in `clusterAutoscaling.autoProvisioningDefaults`.
- A `nodeConfig` that only restates what GKE returns: `NO_RESERVATION`, the six default scopes, the default account.

## What it rests on

The real planner, against the fake GKE. That Autopilot returns the six scopes and `NO_RESERVATION` is an assumption of
the fake, reported in [pulumi-gcp#2247](https://github.com/pulumi/pulumi-gcp/issues/2247).
"""

from collections.abc import Iterator

from ...facts.gcp_fields import replacing_fields
from ...facts.gcp_spellings import GKE_DEFAULT_SCOPES, scope_urls
from ...facts.kinds import CLUSTER
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ...model.text import listing
from ...model.value import Value
from ..wording import EVERY_UPDATE, will_replace

_FIX = Fix(
    "remove nodeConfig, which replaces nothing. "
    "Put scopes and the service account in clusterAutoscaling.autoProvisioningDefaults."
)


def _restates_gke(name: str, value: Value, provisioning: Value) -> bool:
    if name == "reservationAffinity":
        kind = value["consumeReservationType"]
        return kind.unknown or kind.text == "NO_RESERVATION"
    if value.empty or not value.fully_known or provisioning[name].unknown:
        return True
    if name == "oauthScopes":
        return scope_urls(value.plain()) in (GKE_DEFAULT_SCOPES, scope_urls(provisioning[name].plain()))
    if name == "serviceAccount":
        return value.text == (provisioning[name].text or "default")
    return name == "metadata" and value.plain() == {"disable-legacy-endpoints": "true"}


def check(cluster: Resource) -> Iterator[Finding]:
    config = cluster.inputs["nodeConfig"]
    if cluster.inputs["enableAutopilot"].flag is not True or not config.is_map:
        return
    provisioning = cluster.inputs["clusterAutoscaling"]["autoProvisioningDefaults"]
    fields = dict(config.items()) | {"reservationAffinity": config["reservationAffinity"]}
    differing = [value for name, value in fields.items() if not _restates_gke(name, value, provisioning)]
    ignored = cluster.options.ignore_changes
    differing = [value for value in differing if not ignored.covers_rewrite(value.path)]
    if not differing:
        return
    create_only = replacing_fields(CLUSTER, cluster.provider_version)["nodeConfig"].children
    replacing = [value for value in differing if value.path[-1] in create_only]
    if replacing and not config["oauthScopes"].fully_known:
        replacing.insert(0, config["oauthScopes"])  # Too uncertain to report by itself, but worth naming.
    names = listing(value.where for value in replacing or differing)
    why = f"Autopilot chooses its own {names}, and the program's nodeConfig does not match."
    never_ends = f"{EVERY_UPDATE} will show a change to {cluster.label} that never takes effect. {why}"
    yield Finding(
        cluster.urn,
        will_replace(EVERY_UPDATE, cluster, why) if replacing else never_ends,
        _FIX,
        paths=tuple(value.path for value in differing),
        fields=(config.path,) if config.secret else (),
        rewritten_by_gke=True,
        replaces_by_itself=bool(replacing),
    )


RULE = ResourceRule(
    name="autopilot-node-config",
    description="Autopilot clusters must not set nodeConfig.",
    severity="critical",
    tags=("gke", "cluster"),
    fixes=(_FIX,),
    kinds=(CLUSTER,),
    needs_one_of=("enableAutopilot",),
    check=check,
    foresees_a_loss=True,
    finds_replacements=True,
)
