"""Where to say that the prior state cannot be had or trusted. A stack with no GCP or Kubernetes hears nothing."""

from ..facts.kinds import STACK_TYPE
from ..model.engine import Engine
from ..model.guarded_types import GuardedTypes
from ..model.loss import Fault, Plan, StateFault
from ..model.resource import Resource
from ..model.stack import StackSnapshot
from ..model.urn import lineage
from .causes.outputs import Outputs, is_deployed
from .situation import Situation


def resource_without_state(
    engine: Engine, types: GuardedTypes, resource: Resource, cause: str, stack_shows_cloud: bool
) -> Plan:
    # By a guarded resource's own turn, an update that had no preview may have deleted it with something else.
    is_last_chance = not (engine.preview or engine.had_preview) and stack_shows_cloud
    comes_first = resource.type == STACK_TYPE or _may_be_deleted_first(resource)
    if types.guards(resource.type) or (is_last_chance and comes_first):
        return Plan(engine, faults=(StateFault(resource.urn, Fault.UNREADABLE, cause),))
    return Plan(engine)


def stack_without_state(
    engine: Engine, types: GuardedTypes, stack: StackSnapshot, cause: str, stack_shows_cloud: bool
) -> Plan:
    urns = sorted(urn for urn, member in stack.members.items() if types.guards(member.type))
    faults = (StateFault(urn, Fault.UNREADABLE, cause) for urn in urns or [stack.urn] * stack_shows_cloud)
    return Plan(engine, faults=tuple(faults), stack_urn=stack.urn)


def unsaved_refresh(situation: Situation, urn: str) -> tuple[StateFault, ...]:
    is_blind = situation.engine.refreshes and situation.engine.skips_preview and situation.graph.guarded
    is_of_data = all(old.is_data for old in situation.graph.guarded)
    return (StateFault(urn, Fault.REFRESHED, is_of_data=is_of_data),) if is_blind else ()


def contradictions(situation: Situation, outputs: Outputs) -> tuple[StateFault, ...]:
    """The deployed resources that a preview shows and the state lacks."""
    deployed = [member.urn for member in outputs.newcomers if is_deployed(member)] if situation.engine.preview else []
    missing = (old for old in situation.graph.members if deployed and not outputs.successor(old.owner.urn))
    moved = {member.urn for old in missing if (member := outputs.moved_to(old))}
    lacking = (urn for urn in deployed if urn not in moved)
    return tuple(StateFault(urn, Fault.CONTRADICTED, is_of_data=bool(lineage(urn)[-1].store)) for urn in lacking)


def _may_be_deleted_first(resource: Resource) -> bool:
    return (
        resource.is_deleted_first if resource.kind.family.is_in_cloud else bool(resource.options.delete_before_replace)
    )
