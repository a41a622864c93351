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


def choose_urns_for_unreadable_state(
    engine: Engine, types: GuardedTypes, resource: Resource, stack_shows_cloud: bool
) -> list[str]:
    """Return the resource's URN in a list if an unreadable state is to be reported on it, or an empty list.

    That is so for a guarded type. In an update of a stack that shows GCP or Kubernetes, it is also so for the stack
    resource and for any resource whose options or provider would have it deleted before a replacement, whether or not
    one is due.
    """
    # By a guarded resource's own turn, an update may have deleted it with something else.
    is_last_chance = not engine.preview and stack_shows_cloud
    comes_first = resource.type == STACK_TYPE or _may_be_deleted_first(resource)
    return [resource.urn] if types.guards(resource.type) or (is_last_chance and comes_first) else []


def choose_urns_for_unreadable_state_at_the_end(
    types: GuardedTypes, stack: StackSnapshot, stack_shows_cloud: bool
) -> list[str]:
    """Return the URNs on which an unreadable state is to be reported at the end of the run.

    They are those of the guarded resources. With none, it is the stack's, if the stack shows GCP or Kubernetes.
    """
    urns = sorted(urn for urn, member in stack.members.items() if types.guards(member.type))
    if urns:
        return urns
    return [stack.urn] if stack_shows_cloud else []


def find_unsaved_refresh(context: PlanContext, urn: str) -> tuple[Fault, ...]:
    """Return a fault on `urn` if the run refreshes and has guarded resources, and otherwise no fault.

    Call this only for an update with no preview, since the refreshed state is not saved and cannot be exported. The
    fault is marked as of data if every guarded resource is a data store.
    """
    if not (context.engine.refreshes and context.graph.guarded):
        return ()
    return (Fault(urn, FaultKind.REFRESHED, is_of_data=all(old.is_data for old in context.graph.guarded)),)


def find_contradictions(outputs: OutputsWitness) -> tuple[Fault, ...]:
    """Return a fault for each resource that a preview shows as deployed and that the prior state lacks.

    A resource that one in the state may have become does not count. An update gives no faults.
    """
    context = outputs.context
    deployed = [member.urn for member in outputs.newcomers if is_deployed(member)] if context.engine.preview else []
    missing = (old for old in context.graph.members if deployed and not outputs.successor(old.owner.urn))
    moved = {member.urn for old in missing if (member := outputs.moved_to(old))}
    lacking = (urn for urn in deployed if urn not in moved)
    return tuple(Fault(urn, FaultKind.CONTRADICTED, is_of_data=bool(lineage(urn)[-1].store)) for urn in lacking)


def _may_be_deleted_first(resource: Resource) -> bool:
    """Say whether a replacement of this resource would delete the old one before creating the new.

    The `deleteBeforeReplace` option decides if it is set. Otherwise only a cloud resource can be, if its provider asks.
    """
    if resource.kind.family.is_in_cloud:
        return resource.is_deleted_first
    return bool(resource.options.delete_before_replace)
