"""Adds advice to losses that already stand. Advice that cannot be worked out is left out, and the loss remains."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import TypeVar

from ..facts.kinds import NODE_POOL, STACK_TYPE, STATEFUL_SET
from ..model.advice import Advice, StatefulSetEdit
from ..model.loss import REPLACEMENTS, Loss, LossKind
from ..model.outage import Swap
from ..model.prior import Deployed, PriorState
from ..model.resource import Resource
from .context import InputNeededError, PlanContext
from .diff.edits import list_edited_inputs
from .evidence.witness import StackWitness
from .volumes import VolumeFinder, find_stateful_set_edit

T = TypeVar("T")


class Adviser:
    """Works out the advice for the losses of one call of the engine."""

    def __init__(self, context: PlanContext, has_run: bool) -> None:
        self._context, self._has_run = context, has_run
        self._volumes = VolumeFinder(context)

    def add_advice(self, loss: Loss, destroyed: Container[Deployed]) -> Loss:
        """Return the loss with its advice. `destroyed` has whatever its cause deletes, guarded or not."""
        advice = Advice(
            volumes=_unless_it_fails(lambda: tuple(self._volumes.of(loss, destroyed))) or (),
            set_edit=_unless_it_fails(lambda: _find_set_edit(loss)),
            swap=_unless_it_fails(lambda: self._find_swap(loss)),
        )
        return loss._replace(advice=advice)

    def _find_swap(self, loss: Loss) -> Swap | None:
        if self._has_run or not (loss.cause.kind is NODE_POOL and loss.is_cause_guarded):
            return None
        from .outages.swap import plan_swap  # Only a run that changes a pool pays for the scheduler's rules.

        return plan_swap(self._context, loss.cause, loss.how is LossKind.DELETED)


def explain_deletions(
    losses: Sequence[Loss], observer: StackWitness, program: Mapping[str, Resource]
) -> tuple[Loss, ...]:
    """Return the losses, with what may have taken each deleted resource out of the program by accident."""
    if not any(loss.how is LossKind.DELETED for loss in losses):
        return tuple(losses)
    from .renames import add_renames

    if _unless_it_fails(lambda: _changes_anything(observer.context.prior, program)):
        losses = [loss._replace(advice=loss.advice._replace(may_be_made_in_apply=True)) for loss in losses]
    return _unless_it_fails(lambda: add_renames(losses, observer, program)) or tuple(losses)


def _changes_anything(prior: PriorState, program: Mapping[str, Resource]) -> bool:
    pairs = ((prior.before(new), new) for new in program.values() if new.type != STACK_TYPE and not new.is_provider)
    return any(
        old is None
        or any(edit.certain or edit.new.pending_paths for edit in list_edited_inputs(old.inputs, new.inputs))
        for old, new in pairs
    )


def _find_set_edit(loss: Loss) -> StatefulSetEdit | None:
    old = loss.cause
    if not (old.kind is STATEFUL_SET and loss.declared and loss.how in REPLACEMENTS):
        return None
    return find_stateful_set_edit(
        old.stored("metadata"), old.inputs["spec"], loss.declared.inputs["spec"], loss.changes
    )


def _unless_it_fails(find_advice: Callable[[], T]) -> T | None:
    try:
        return find_advice()
    except InputNeededError:  # No failure: the session renders the chart, and asks again.
        raise
    except Exception:
        return None
