"""From the prior state and the witnesses to a ChangeSet. It is pure: the session feeds it, and keeps the progress.

Every way of running takes the same three steps, and differs only in its witnesses: `plan_resource` for each resource,
`plan_waiting` for each that had to wait for the end of a preview, and `plan_stack`.
"""

from collections.abc import Callable, Mapping, Sequence

from ..facts.kinds import CLUSTER, NODE_POOL
from ..facts.node_recreation import TOP_LEVEL_FIELDS
from ..model.change_set import ChangeSet, Edit
from ..model.prior import Deployed
from ..model.resource import Resource
from ..model.settings import RECREATION, STRANDED
from .advice import add_renames
from .context import NotRenderedError, PlanContext, PlanStepResult
from .diff.edits import edited_inputs
from .evidence.departures import departures
from .evidence.in_place import losses_in_place
from .evidence.witness import Observer, Witness
from .helm.installed import may_be_upgraded
from .ledger import Ledger
from .merge import Evidence, merge

_HAVE_NODES = (CLUSTER, NODE_POOL)


def plan_resource(context: PlanContext, witnesses: Sequence[Witness], old: Deployed, new: Resource) -> PlanStepResult:
    """What becomes of one resource, before the engine takes its step. Of two accounts of a loss, the first is kept."""
    evidence = [one for witness in witnesses for one in witness.testify(context, old, new)]
    _, loss, doubts = merge(evidence)
    if not context.engine.preview:
        return _entered(context, old, new, evidence, loss, doubts)._replace(open_doubts=doubts)
    # A preview changes nothing, so what is not sure yet can wait for the last witness, at its end.
    if loss and loss.rests_on and not loss.knew_enough_for(loss):
        return PlanStepResult(waiting=(loss, *doubts))
    if loss and loss.account:
        return _entered(context, old, new, evidence, loss)._replace(waiting=doubts or None)
    if doubts or (_is_updated(evidence) is None and may_be_upgraded(context, old, new)):
        return PlanStepResult(waiting=doubts)
    return _entered(context, old, new, evidence, loss)


def plan_waiting(context: PlanContext, observer: Observer, old: Deployed) -> PlanStepResult:
    """The doubts that still stand are left to `plan_stack`, which knows what is lost for certain."""
    progress = context.progress
    new, earlier = progress.declared[old], progress.lost_by.get(old)
    evidence = [*progress.waiting[old], *observer.testify(context, old, new)]
    _, loss, doubts = merge(evidence)
    doubts = tuple(doubt for doubt in doubts if doubt.account)
    is_entered = earlier is not None and earlier.cause is old
    return (PlanStepResult() if is_entered else _entered(context, old, new, evidence, loss))._replace(
        open_doubts=doubts
    )


def plan_stack(context: PlanContext, observer: Observer, program: Mapping[str, Resource]) -> PlanStepResult:
    """What has left the stack, what is created anew, which doubts remain, and what is left with nowhere to run."""
    ledger = Ledger(context, observer)
    # The doubts come first, as they may explain why something is created anew. An update has entered them already.
    ledger.enter(context.progress.open_doubts if context.engine.preview else ())
    for group in (*departures(context, observer), observer.further_evidence()):
        ledger.enter(group)
    result = ledger.close()
    changes = result.changes or ChangeSet()
    if observer.sees_everything and _changes_a_pool(observer, program):
        from .outages.stranding import strandings  # Only a run that changes a pool pays for the scheduler's rules.

        changes = _add_outages(changes, STRANDED, lambda: ChangeSet(strandings=tuple(strandings(observer, program))))
    if context.engine.preview:
        changes = changes._replace(losses=add_renames(changes.losses, observer, program))
    return result._replace(changes=changes)


def _changes_a_pool(observer: Observer, program: Mapping[str, Resource]) -> bool:
    prior, progress = observer.context.prior, observer.context.progress
    deployed = (old for old in observer.context.graph.guarded if old.kind in _HAVE_NODES)
    is_changed = (old in progress.edited or old in progress.lost_by or not observer.is_kept(old) for old in deployed)
    return any(is_changed) or any(new.kind is NODE_POOL and prior.before(new) is None for new in program.values())


def _entered(
    context: PlanContext,
    old: Deployed,
    new: Resource,
    evidence: Sequence[Evidence],
    loss: Evidence | None,
    doubts: Sequence[Evidence] = (),
) -> PlanStepResult:
    """The resource's loss or, if it stays, its edit and whatever that destroys in place."""
    if loss and loss.account:
        return Ledger(context).enter([loss, *doubts]).close()
    if any(one.is_left_alone for one in evidence):
        return PlanStepResult()
    destroyed, refusals = losses_in_place(context, old, new, _is_updated(evidence))
    changes = () if old in context.progress.lost_by else edited_inputs(old.inputs, new.inputs)
    if not (destroyed or doubts or refusals or changes):
        return PlanStepResult()
    found = ChangeSet(edits=(Edit(old, new, changes),) if changes else (), refusals=refusals)
    if old.kind in _HAVE_NODES and any(change.path and change.path[0] in TOP_LEVEL_FIELDS for change in changes):
        from .outages.recreation import recreations

        found = _add_outages(found, RECREATION, lambda: ChangeSet(recreations=tuple(recreations(context, old, new))))
    return Ledger(context).enter([*destroyed, *doubts]).close(found)


def _add_outages(changes: ChangeSet, rule: str, find_outages: Callable[[], ChangeSet]) -> ChangeSet:
    """Add what a rule about outages needs. If that fails, only that rule fails, and the losses stand."""
    try:
        return changes.following([find_outages()])
    except NotRenderedError:
        raise
    except Exception as error:  # Its text could quote a secret.
        return changes._replace(failed_rules=((rule, type(error).__name__),))


def _is_updated(evidence: Sequence[Evidence]) -> bool | None:
    return next((one.is_updated for one in evidence if one.is_updated is not None), None)
