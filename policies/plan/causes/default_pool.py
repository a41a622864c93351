"""Turning on removeDefaultNodePool is an update, in which the provider deletes whichever pool has the default name."""

from ...model.change import Change
from ...model.loss import Doubt, DoubtCause, Loss, LossKind, Plan, Victim
from ...model.prior import Deployed
from ...model.resource import Resource
from ..reach.graph import LinkKind
from ..situation import Situation

_NAME = "default-pool"


def plan_default_pool(situation: Situation, old: Deployed, cluster: Resource) -> Plan:
    engine, new = situation.engine, cluster.inputs["removeDefaultNodePool"]
    if not new.flag or (was := old.stored("removeDefaultNodePool")).flag:
        return Plan(engine)
    contents = (link.dependant for link in situation.graph.below.get(old, ()) if link.via is LinkKind.INSIDE)
    managed = [one for one in contents if one.id.endswith(f"/nodePools/{_NAME}") and not one.is_gone]
    listed = old.outputs["nodePools"]
    names = [pool["name"] for pool in listed.elements()]
    has_pool = bool(managed) or any(name.text == _NAME for name in names)
    if has_pool and was.off:
        loss = Loss(old, cluster.urn, LossKind.DEFAULT_POOL_REMOVED, tuple(map(Victim, managed)), (Change(was, new),))
        return Plan(engine, losses=(loss,))
    if (has_pool or any(one.unknown for one in (listed, *names))) and not engine.had_preview:
        return Plan(engine, doubts=(Doubt(old, cluster.urn, DoubtCause.ENCRYPTED, (listed.path, new.path), (old,)),))
    return Plan(engine)
