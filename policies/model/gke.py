"""Where a GKE field can be written, and which cluster a pool belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from ..facts.kinds import CLUSTER, NODE_POOL
from .resource import Resource
from .stack import Stack
from .value import Value

_CLUSTER_ID = r"(?:.*/)?projects/([^/]+)/(?:locations|zones)/([^/]+)/clusters/([^/]+)"
_POOL_NAME = r"[a-z]([-a-z0-9]{0,38}[a-z0-9])?"


def is_valid_pool_name(name: str) -> bool:
    """Say whether GKE accepts this name for a node pool."""
    return bool(re.fullmatch(_POOL_NAME, name))


def is_valid_generated_name(logical_name: str) -> bool:
    """Say whether GKE accepts the pool name that Pulumi generates from this logical name.

    Pulumi adds a hyphen and seven hex digits.
    """
    return is_valid_pool_name(f"{logical_name}-0000000")


def inline_pools(cluster: Resource) -> list[Value]:
    """Return the entries of a cluster's `nodePools` input that are maps or are not known yet."""
    return [pool for pool in cluster.inputs["nodePools"].elements() if pool.is_map or pool.unknown]


def pools(resource: Resource) -> list[Value]:
    """Return the inputs of each pool that the resource declares: a NodePool's own, or a cluster's inline pools."""
    return [resource.inputs] if resource.kind is NODE_POOL else inline_pools(resource)


def node_configs(resource: Resource) -> list[Value]:
    """Return every known `nodeConfig` of a NodePool or a cluster that makes lasting nodes.

    A cluster has its own and those of its inline pools. Its own makes no nodes on Autopilot or with
    removeDefaultNodePool, and is then left out.
    """
    inputs = resource.inputs
    if resource.kind is NODE_POOL:
        config = inputs["nodeConfig"]
        return [config] if config.is_map else []
    holders = inline_pools(resource)
    if not (inputs["enableAutopilot"].flag or inputs["removeDefaultNodePool"].flag):
        holders = [inputs, *holders]
    return [config for holder in holders if (config := holder["nodeConfig"]).is_map]


def is_autoscaled(pool: Value) -> bool:
    """Say whether the pool has an `autoscaling` block with something in it. False if the whole block is unknown."""
    return bool(pool["autoscaling"].items())


def _get_project_and_location(resource: Resource) -> tuple[str | None, str | None]:
    """Return the resource's project, or else its provider's, and its location. Each is None if unset or unknown."""
    project = resource.inputs["project"]
    return (resource.settings["project"] if project.absent else project).text, resource.inputs["location"].text


@lru_cache(maxsize=1)
def pools_with_clusters(stack: Stack) -> tuple[tuple[Resource, Resource], ...]:
    """Return (pool, cluster) for each NodePool whose cluster is in this stack, linked by dependency, name or id."""
    return tuple(_link_pools_to_clusters(stack))


def _link_pools_to_clusters(stack: Stack) -> Iterator[tuple[Resource, Resource]]:
    """Yield (pool, cluster) for each NodePool that matches exactly one cluster of the stack.

    A dependency of the pool's `cluster` input decides first. Otherwise that input is matched as a name or an id, and
    the projects and locations must agree wherever both are known.
    """
    by_name: dict[str, list[Resource]] = defaultdict(list)
    for cluster in stack.of_kind(CLUSTER):
        if name := cluster.physical_name.text:
            by_name[name].append(cluster)
    for pool in stack.of_kind(NODE_POOL):
        candidates = stack.sources(pool, "cluster", CLUSTER)
        if len(candidates) != 1:
            reference = pool.inputs["cluster"].text or ""
            as_id = re.fullmatch(_CLUSTER_ID, reference)
            name, place = (as_id[3], (as_id[1], as_id[2])) if as_id else (reference, _get_project_and_location(pool))
            candidates = [
                cluster
                for cluster in by_name.get(name, ())
                if all(
                    not ours or not its or ours == its
                    for ours, its in zip(place, _get_project_and_location(cluster), strict=True)
                )
            ]
        if len(candidates) == 1:
            yield pool, candidates[0]
