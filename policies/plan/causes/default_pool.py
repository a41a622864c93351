"""Turning on removeDefaultNodePool is an update, in which the provider deletes whichever pool has the default name."""

from collections.abc import Iterator

from ...facts.kinds import CLUSTER
from ...model.change import Change
from ...model.loss import DoubtCause, LossKind
from ...model.prior import Deployed
from ...model.resource import Resource
from ..reach.effects import Effect, Fate, inside
from ..reach.graph import LinkKind
from ..situation import Situation
from . import Cause

_NAME = "default-pool"


def default_pool_removal(situation: Situation, old: Deployed, cluster: Resource) -> Iterator[Cause]:
    new = cluster.inputs["removeDefaultNodePool"]
    if old.kind is not CLUSTER or not new.flag or (was := old.stored("removeDefaultNodePool")).flag:
        return
    pools = situation.graph.dependants(old, LinkKind.INSIDE)
    managed = [pool for pool in pools if pool.id.endswith(f"/nodePools/{_NAME}") and not pool.is_gone]
    listed = old.outputs["nodePools"]
    names = [pool["name"] for pool in listed.elements()]
    has_pool = bool(managed) or any(name.text == _NAME for name in names)
    if has_pool and was.off:
        yield Cause(old, cluster.urn, LossKind.DEFAULT_POOL_REMOVED, inside(old, managed), (Change(was, new),))
    elif (has_pool or any(value.unknown for value in (listed, *names))) and not situation.engine.had_preview:
        starts = (Effect(old, Fate.EMPTIED, certain=False),)
        yield Cause(old, cluster.urn, DoubtCause.ENCRYPTED, starts, paths=(listed.path, new.path))
