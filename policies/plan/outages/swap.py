"""What runs on a pool that is about to go, and so what its retirement has to allow for."""

from collections.abc import Sequence

from ...facts import node_labels as gke
from ...facts.node_recreation import RESPECTS_BUDGETS_SINCE
from ...facts.version import parse_version
from ...model.outage import Swap
from ...model.prior import Deployed, PriorState
from ..context import PlanContext
from .fit import Needs, fit
from .layout import as_deployed, layout_of, list_new_pools
from .live import sort_workloads, view_cluster, with_foreign_nodes
from .nodes import Pool, zones_of_a_cluster
from .offerings import offers_all
from .storage import Storage
from .workloads import WORKLOADS, Workload, needs_of, tenants_of, workloads_among


def swap_of(context: PlanContext, old: Deployed, is_leaving: bool) -> Swap:
    """A pool that is replaced has no successor yet, as no deployed pool has its new settings."""
    layout = layout_of(context.prior)
    cluster = layout.cluster_of(old)
    zones = zones_of_a_cluster(cluster.inputs, cluster.outputs) if cluster else None
    pool = as_deployed(old, zones)
    objects, foreign = layout.objects_on(cluster), list[Workload]()
    pools = layout.pools(cluster) if cluster else []
    view = view_cluster(context, cluster) if cluster else None
    is_seen = view is not None and view.failure is None
    if view and is_seen:
        objects, foreign = sort_workloads(context, objects, view)
        pools = with_foreign_nodes(pools, pools, view)
    storage = Storage(context, objects, view if is_seen else None)
    workloads = [storage.with_its_disks(one) for one in (*workloads_among(context, objects), *foreign)]
    others = [other for other in pools if other.urn != old.urn]
    provider = context.prior.resources.get(old.provider)
    has_the_setting = parse_version(provider and provider.inputs["version"].text) >= RESPECTS_BUDGETS_SINCE
    is_set = old.stored("nodeDrainConfigs")[0]["respectPdbDuringNodePoolDeletion"].flag is True
    wants = (one.deployed_needs for one in workloads if is_leaving)
    own = [needs for needs in wants if needs and fit(needs, pool).answer]
    in_its_zones = (other for other in others if pool.zones and set(pool.zones) <= set(other.zones or ()))
    has_a_successor = is_leaving and any(_can_take_over(other, pool, own) for other in in_its_zones)
    coming = list(list_new_pools(context, cluster, zones)) if cluster else []
    tenants = tenants_of([pool], [*others, *coming], workloads)
    if cluster and cluster.is_live and not is_seen:  # The state does not have the cluster's other pools.
        tenants = tenants._replace(only_there=())
    return Swap(tenants, pool.zones or (), has_a_successor, is_set if has_the_setting else None, is_seen)


def _can_take_over(other: Pool, pool: Pool, tenants: Sequence[Needs]) -> bool:
    """Say whether another pool can run this one's workloads or, if none is known, offers what this one does."""
    if tenants:
        return all(fit(needs, other).answer for needs in tenants)
    return bool(other.has_nodes) and offers_all(other, pool, but_its_machines=True)


def selecting_by_name(prior: PriorState, old: Deployed) -> list[Deployed]:
    """The program's deployed workloads that name this pool. It reads only those that have the label's key in them."""
    layout = layout_of(prior)
    objects = layout.objects_on(layout.cluster_of(old)) if layout.objects else []
    suspects = (one for one in objects if one.kind in WORKLOADS and gke.POOL.encode() in one.packed_inputs)
    pool, renamed = as_deployed(old, None), as_deployed(old, None)._replace(former_name=old.stored("name").text)
    needs = ((one, needs_of(one.inputs)) for one in suspects)
    return [one for one, its in needs if its and fit(its, pool).answer and fit(its, renamed).answer is False]
