"""Where to say that the prior state cannot be had or trusted. A stack with no GCP or Kubernetes hears nothing."""

from ..facts.kinds import STACK_TYPE
from ..model.change_set import Fault, FaultKind
from ..model.engine import Engine
from ..model.guarded_types import GuardedTypes
from ..model.resource import Resource
from ..model.stack import StackSnapshot
from ..model.urn import lineage
from .context import PlanContext
from .evidence.outputs import OutputsWitness, is_deployed


def list_urns_at_a_resource(
    engine: Engine, types: GuardedTypes, resource: Resource, stack_shows_cloud: bool
) -> list[str]:
    """Its URN, if the fault is to be reported on it."""
    # By a guarded resource's own turn, an update may have deleted it with something else.
    is_last_chance = not engine.preview and stack_shows_cloud
    comes_first = resource.type == STACK_TYPE or _may_be_deleted_first(resource)
    return [resource.urn] if types.guards(resource.type) or (is_last_chance and comes_first) else []


def list_urns_at_the_end(types: GuardedTypes, stack: StackSnapshot, stack_shows_cloud: bool) -> list[str]:
    """The URNs on which the fault is to be reported."""
    urns = sorted(urn for urn, member in stack.members.items() if types.guards(member.type))
    if urns:
        return urns
    return [stack.urn] if stack_shows_cloud else []


def find_unsaved_refresh(context: PlanContext, urn: str) -> tuple[Fault, ...]:
    """For an update with no preview."""
    if not (context.engine.refreshes and context.graph.guarded):
        return ()
    return (Fault(urn, FaultKind.REFRESHED, is_of_data=all(old.is_data for old in context.graph.guarded)),)


def find_contradictions(outputs: OutputsWitness) -> tuple[Fault, ...]:
    """The deployed resources that a preview shows and the state lacks."""
    context = outputs.context
    deployed = [member.urn for member in outputs.newcomers if is_deployed(member)] if context.engine.preview else []
    missing = (old for old in context.graph.members if deployed and not outputs.successor(old.owner.urn))
    moved = {member.urn for old in missing if (member := outputs.moved_to(old))}
    lacking = (urn for urn in deployed if urn not in moved)
    return tuple(Fault(urn, FaultKind.CONTRADICTED, is_of_data=bool(lineage(urn)[-1].store)) for urn in lacking)


def _may_be_deleted_first(resource: Resource) -> bool:
    return (
        resource.is_deleted_first if resource.kind.family.is_in_cloud else bool(resource.options.delete_before_replace)
    )
