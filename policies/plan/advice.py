"""Adds advice to losses that already stand. Advice that cannot be worked out is left out, and the loss remains."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import TypeVar

from ..facts.kinds import NODE_POOL, STATEFUL_SET
from ..model.loss import REPLACEMENTS, Advice, Loss, LossKind, StatefulSetEdit
from ..model.outage import Swap
from ..model.prior import Deployed
from ..model.resource import Resource
from .context import NotRenderedError, PlanContext
from .evidence.witness import Observer
from .volumes import VolumeFinder, stateful_set_edit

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
        from .outages.swap import swap_of  # Only a run that changes a pool pays for the scheduler's rules.

        return swap_of(self._context, loss.cause, loss.how is LossKind.DELETED)


def add_renames(losses: Sequence[Loss], observer: Observer, program: Mapping[str, Resource]) -> tuple[Loss, ...]:
    """Return the losses, with the aliases to add for each deletion that looks like a rename."""
    if not any(loss.how is LossKind.DELETED for loss in losses):
        return tuple(losses)
    from .renames import with_renames

    return _unless_it_fails(lambda: with_renames(losses, observer, program)) or tuple(losses)


def _find_set_edit(loss: Loss) -> StatefulSetEdit | None:
    old = loss.cause
    if not (old.kind is STATEFUL_SET and loss.declared and loss.how in REPLACEMENTS):
        return None
    return stateful_set_edit(old.stored("metadata"), old.inputs["spec"], loss.declared.inputs["spec"], loss.changes)


def _unless_it_fails(find_advice: Callable[[], T]) -> T | None:
    try:
        return find_advice()
    except NotRenderedError:  # No failure: the session renders the chart, and asks again.
        raise
    except Exception:
        return None
