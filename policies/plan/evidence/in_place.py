"""What an update in place destroys. Only the inputs show that: the steps can only say that a field is left alone."""

from collections.abc import Iterator

from ...facts.kinds import CLUSTER
from ...model.change import Change
from ...model.doubt import Doubt, DoubtCause
from ...model.loss import Loss, LossKind, Refusal
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from ..context import PlanContext
from ..diff.erasures import find_erasures
from ..erased import judge_erasures
from ..helm.installed import find_losses_in_an_upgrade
from ..merge import Evidence, evidence_of_a_doubt, evidence_of_a_loss
from ..reach.effects import Effect, Fate, list_effects_on_contents
from ..reach.graph import LinkKind

_DEFAULT_POOL = "default-pool"


def find_losses_in_place(
    context: PlanContext, old: Deployed, new: Resource, is_updated: bool | None
) -> tuple[list[Evidence], tuple[Refusal, ...]]:
    """Return the evidence of what an update in place destroys, and the refusals that a Release's upgrade will meet.

    That covers the objects that a Helm upgrade loses, a cluster's default pool, and edits that erase data. Any resource
    but a Release gets nothing if it is lost already. `is_updated` is the other witnesses' word on whether the engine
    updates the resource at all, or None if they cannot tell. Only a Release's upgrade uses it. An erasing edit that
    ignoreChanges covers does not count.
    """
    if old.kind.family.installs_objects:
        return find_losses_in_an_upgrade(context, old, new, is_updated)
    if old in context.progress.lost_by:
        return [], ()
    found = list(_find_default_pool_removal(context, old, new)) if old.kind is CLUSTER else []
    if old.kind.erasures:
        # Before pulumi-kubernetes 4, what has drifted is left as it is.
        live = old.outputs if new.provider_version >= (4,) else Value()
        ignored = new.options.ignore_changes
        edits = find_erasures(old.kind, old.inputs, live, new.inputs)
        heeded = (pair for pair in edits if not ignored.covers_edit(pair[1].path))
        found += judge_erasures(context, old, new.urn, new, heeded)
    return found, ()


def _find_default_pool_removal(context: PlanContext, old: Deployed, cluster: Resource) -> Iterator[Evidence]:
    """Yield a loss if the run turns on removeDefaultNodePool for a cluster that still has its default pool.

    That edit is an update, in which the provider deletes the pool of the default name, so the loss also takes any
    NodePool of this stack that manages it. Such a NodePool or the cluster's list of pools shows that the pool exists.
    Yield a doubt instead if it exists but the old setting cannot be read, or if an unreadable list may hide it.
    """
    new = cluster.inputs["removeDefaultNodePool"]
    if not new.flag or (was := old.stored("removeDefaultNodePool")).flag:
        return
    pools = context.graph.dependants(old, LinkKind.INSIDE)
    managed = [pool for pool in pools if pool.id.endswith(f"/nodePools/{_DEFAULT_POOL}") and not pool.is_gone]
    listed = old.outputs["nodePools"]
    names = [pool["name"] for pool in listed.elements()]
    has_pool = bool(managed) or any(name.text == _DEFAULT_POOL for name in names)
    if has_pool and was.off:
        loss = Loss(old, cluster.urn, LossKind.DEFAULT_POOL_REMOVED, changes=(Change(was, new),))
        yield evidence_of_a_loss(loss, list_effects_on_contents(old, managed))
    elif has_pool or any(value.unknown for value in (listed, *names)):
        doubt = Doubt(old, cluster.urn, DoubtCause.ENCRYPTED, (listed.path, new.path))
        yield evidence_of_a_doubt(doubt, [Effect(old, Fate.EMPTIED, certain=False)])
