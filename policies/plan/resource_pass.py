"""What one resource's new inputs do to the guarded resources."""

from ..facts.kinds import CLUSTER, KUBERNETES_PROVIDER
from ..model.change import Change
from ..model.loss import How, Loss, Plan, Unchecked
from ..model.prior import Deployed, StateError
from ..model.resource import Resource, is_default_provider
from ..model.urn import name_of
from ..model.value import Value
from .changes import replacing_changes
from .fallout import lost_with
from .situation import Situation


def plan_resource(situation: Situation, resource: Resource) -> Plan:
    prior = situation.prior
    old = next(filter(None, map(prior.resources.get, (resource.urn, *resource.options.aliases))), None)
    if old is None or situation.lost_by.get(old.urn, old.urn) != old.urn:
        return Plan()
    if not (old.guarded or old.urn in prior.users or old.urn in prior.contents):
        return Plan()
    changes = _move_of_provider(resource, old, situation) or replacing_changes(resource, old.inputs, old.outputs)
    if not changes:
        return Plan()
    deleted_first = _is_deleted_first(resource, changes)
    lost = lost_with(prior, old, deleted_first)
    guarded = tuple(one for one in lost.values() if one.guarded)
    if not old.guarded and not guarded:
        return Plan()
    indirect = {urn for one in guarded if one.kind is CLUSTER for urn in lost_with(prior, one, False)}
    moves_off = old.kind is KUBERNETES_PROVIDER or any(change.path == ("cluster",) for change in changes)
    loss = Loss(
        old,
        How.DELETED_FIRST if deleted_first else How.REPLACED,
        resource.urn,
        guarded,
        tuple(changes),
        resource,
        approvable_by=() if old.guarded else tuple(one.urn for one in guarded if one.urn not in indirect),
        leaves=tuple(prior.clusters.get(old.urn, ())) if moves_off else (),
    )
    return Plan((loss,), taken=tuple((urn, old.urn) for urn in (old.urn, *lost)))


def resource_without_state(resource: Resource, error: StateError) -> Plan:
    return Plan(unchecked=(Unchecked(resource.urn, error),) if resource.kind.guarded else ())


def _move_of_provider(resource: Resource, old: Deployed, situation: Situation) -> list[Change]:
    """On another Kubernetes provider, the engine replaces a resource without asking about the resource itself."""
    prior = situation.prior
    was = prior.resources.get(old.provider)
    now = resource.provider and situation.declared.get(resource.provider.urn, resource.provider)
    if was is None or now is None or was.urn in (now.urn, *now.options.aliases):
        return []
    always = not situation.recent_engine and prior.written_by < (3, 151, 0)
    both_default = now.is_default_provider and is_default_provider(was.urn)
    if (always and not both_default) or replacing_changes(now, was.inputs, was.outputs):
        return [Change(Value(name_of(was.urn), ("provider",)), Value(now.name, ("provider",)))]
    return []


def _is_deleted_first(resource: Resource, changes: list[Change]) -> bool:
    moves = (("provider",), ("metadata", "name"), ("metadata", "namespace"))
    if resource.options.delete_before_replace is None and resource.kind.family != "gcp":
        return resource.is_deleted_first and not any(change.path in moves for change in changes)
    return resource.is_deleted_first
