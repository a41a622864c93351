"""Which workloads and volumes had a pool of this stack, and have none after the run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...facts.kinds import CLAIM, NODE_POOL, RELEASE, VOLUME
from ...model.outage import Obstacle, ObstacleKind, Stranding, ZoneGivenUp
from ...model.path import Path
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from ..evidence.witness import Observer
from ..reach.graph import LinkKind
from .fit import Constraint, Needs, fit, fit_in, of_a_volume
from .layout import as_deployed, layout_of, makes_nodes_on_demand
from .nodes import Pool, zones_of_a_cluster
from .workloads import Claim, Workload, address_of_a_claim, needs_of, volumes_by_claim, workloads_on


def strandings(observer: Observer, program: Mapping[str, Resource]) -> Iterator[Stranding | ZoneGivenUp]:
    prior = observer.context.prior
    new_pools = [new for new in program.values() if new.kind is NODE_POOL and prior.before(new) is None]
    for cluster in layout_of(prior).objects:
        yield from _Cluster(observer, program, cluster, new_pools).strandings()


class _Cluster:
    """One cluster, before and after the run."""

    def __init__(
        self, observer: Observer, program: Mapping[str, Resource], cluster: Deployed, new_pools: Sequence[Resource]
    ) -> None:
        self._observer, self._context, self._program, self._cluster = observer, observer.context, program, cluster
        self._layout = layout_of(self._context.prior)
        self._objects = self._layout.objects_on(cluster)
        new = self._successor(cluster)
        self._urn, self._inputs = (new.urn, new.inputs) if new else (cluster.urn, cluster.inputs)
        self._before = self._layout.pools(cluster)
        self._after = list(self._pools_after(new_pools))

    def strandings(self) -> Iterator[Stranding | ZoneGivenUp]:
        was, now = ({pool.shape() for pool in pools} for pools in (self._before, self._after))
        if was == now or not self._stays(self._cluster) or makes_nodes_on_demand(self._inputs):
            return
        workloads = workloads_on(self._context, self._cluster, self._successor, with_releases=bool(was - now))
        workloads = [one for one in workloads if not self._observer.has_left(one.owner) and self._stays_here(one.owner)]
        volumes = {
            claim: old for claim, old in volumes_by_claim(self._context, self._objects).items() if self._stays(old)
        }
        told: set[Deployed] = set()
        for workload in workloads:
            for its_volumes in self._volumes_by_pod(workload, volumes):
                if stranding := self._of_a_pod(workload, its_volumes):
                    told.update(its_volumes)
                    yield stranding
                    break
        for volume in (old for old in self._objects if old.kind is VOLUME and old not in told and self._stays(old)):
            if constraints := of_a_volume(volume.inputs):
                yield from filter(None, [self._stranding(volume, volume.label, ("spec",), *[Needs(constraints)] * 2)])
        yield from self._zones_given_up(workloads, volumes)

    def _successor(self, old: Deployed) -> Resource | None:
        """None if it leaves, or if --target leaves it as it is."""
        member = self._observer.successor(old.urn)
        return self._program.get(member.urn) if member and not self._context.engine.skips(member.urn) else None

    def _is_replaced(self, old: Deployed) -> bool:
        return old in self._context.progress.lost_by or self._observer.is_kept(old) is False

    def _stays(self, old: Deployed) -> bool:
        return not (self._observer.has_left(old) or self._is_replaced(old))

    def _stays_here(self, old: Deployed) -> bool:
        """One that gets another provider may be moving to another cluster."""
        new, provider = self._successor(old), self._observer.successor(old.provider)
        is_the_same = not (new and new.provider) or new.provider.urn in (old.provider, provider and provider.urn)
        return is_the_same and not self._is_replaced(self._context.prior.resources[old.provider])

    def _pools_after(self, new_pools: Sequence[Resource]) -> Iterator[Pool]:
        cluster = self._cluster
        had, zones = (zones_of_a_cluster(inputs, cluster.outputs) for inputs in (cluster.inputs, self._inputs))
        for old in self._layout.node_pools(cluster):
            new, pool = self._successor(old), as_deployed(old, zones)
            if zones != had:  # GKE moves the pools along with the cluster.
                pool = pool._replace(live=Value({**old.outputs.raw_map, "nodeLocations": None}))
            is_gone = self._observer.has_left(old) or self._is_replaced(old)
            if not is_gone or old.retained:
                yield pool._replace(inputs=new.inputs) if new and not is_gone else pool
            if is_gone and new and not old.is_leftover:
                # A policy is shown a replacement's old name, as the engine has the new one generated afterwards.
                former = old.stored("name").text if new.has_generated_name else None
                yield Pool(new.label, new.inputs, Value(), new.urn, zones, former, is_deployed=False)
        for new in new_pools:
            if self._may_be_ours(new) and not self._context.engine.skips(new.urn):
                yield Pool(new.label, new.inputs, Value(), new.urn, zones, is_deployed=False)
        yield from self._layout.other_pools(cluster, self._inputs)

    def _may_be_ours(self, pool: Resource) -> bool:
        name, reference = self._cluster.stored("name").text, pool.inputs["cluster"].text
        return not (name and reference) or reference.rpartition("/")[2] == name

    @staticmethod
    def _volumes_by_pod(workload: Workload, volumes: Mapping[Claim, Deployed]) -> list[tuple[Deployed, ...]]:
        claims = ([*workload.mounted_claims, *own] for own in workload.claims_by_pod or [()])
        found = (filter(None, (volumes.get((workload.namespace, name)) for name in names)) for names in claims)
        return list(dict.fromkeys(map(tuple, found)))

    def _of_a_pod(self, workload: Workload, volumes: Sequence[Deployed]) -> Stranding | None:
        was, now = needs_of(workload.before), needs_of(workload.after)
        if was is None or now is None:
            return None
        bound: list[Constraint] = [constraint for volume in volumes for constraint in of_a_volume(volume.inputs)]
        was, now = (needs._replace(constraints=[*needs.constraints, *bound]) for needs in (was, now))
        return self._stranding(workload.owner, workload.label, workload.place, was, now)

    def _stranding(self, old: Deployed, label: str, place: Path, was: Needs, now: Needs) -> Stranding | None:
        had = tuple(pool.label for pool in self._before if pool.urn and fit(was, pool).answer)
        fits = [fit(now, pool) for pool in self._after] if had else []
        if not had or any(one.answer is not False for one in fits):
            return None
        staying = {pool.label for pool in self._after}
        deleted = [Obstacle(pool, ObstacleKind.DELETED) for pool in had if pool not in staying]
        obstacles = sorted(filter(None, (one.obstacle for one in fits)), key=lambda obstacle: obstacle.pool not in had)
        new = self._successor(old)
        return Stranding(new.urn if new else old.urn, label, place, had, (*deleted, *obstacles))

    def _zones_given_up(
        self, workloads: Sequence[Workload], volumes: Mapping[Claim, Deployed]
    ) -> Iterator[ZoneGivenUp]:
        """A claim that a StorageClass provisions is in whichever zone its first pod ran in."""
        anywhere, claimants = Needs([]), defaultdict(list)
        users: dict[Claim, Workload] = {(one.namespace, name): one for one in workloads for name in one.mounted_claims}
        for claim in (old for old in self._objects if old.kind is CLAIM and self._stays(old)):
            address = address_of_a_claim(self._context, claim)
            if address not in volumes and _may_be_zonal(claim.inputs):
                claimants[self._given_up(users.get(address), anywhere)].append(claim.label)
        for release in (old for old in self._objects if old.kind is RELEASE and self._stays(old)):
            claims = (old for old in self._context.graph.dependants(release, LinkKind.INSTALLED) if old.kind is CLAIM)
            claimants[self._given_up(None, anywhere)] += (claim.label for claim in claims)
        for one in workloads:
            is_known = one.claims_by_pod and all(
                (one.namespace, name) in volumes for pod in one.claims_by_pod for name in pod
            )
            if any(map(_may_be_zonal, one.claim_templates)) and not is_known:
                claimants[self._given_up(one, anywhere)].append(f"the claims of {one.label}")
        yield from (
            ZoneGivenUp(self._urn, zones, tuple(labels)) for zones, labels in claimants.items() if zones and labels
        )

    def _given_up(self, workload: Workload | None, otherwise: Needs) -> tuple[str, ...]:
        """The zones in which it could run and no longer can. None, if it can run nowhere, which is told by itself."""
        was, now = (needs_of(workload.before), needs_of(workload.after)) if workload else (otherwise, otherwise)
        if was is None or now is None:
            return ()
        had = {
            zone for pool in self._before for zone in pool.zones or () if pool.urn and fit_in(was, pool, zone).answer
        }
        has = {
            zone
            for pool in self._after
            for zone in pool.zones or (None,)
            if fit_in(now, pool, zone).answer is not False
        }
        return () if None in has or (workload and not has) else tuple(sorted(had - has))


def _may_be_zonal(claim: Value) -> bool:
    """A disk can be written from only one node."""
    return all(mode.text != "ReadWriteMany" for mode in claim["spec"]["accessModes"].elements())
