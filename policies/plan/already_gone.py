"""Whether an update has deleted a resource already, by the time that its replacement is found."""

from ..model.doubt import DoubtCause
from ..model.loss import Loss
from ..model.prior import Deployed, PriorState
from .context import PlanContext, create_context
from .reach.effects import Fate

_OF_AN_EDIT = (DoubtCause.UNLISTED_TYPE, DoubtCause.UNLISTED_FIELD, DoubtCause.UNCERTAIN_CHAIN)


def may_be_gone(resource: Deployed) -> bool:
    """Say whether the resource depends on another in a way that could have had it deleted before its own step.

    That is so if an input takes another's outputs, or if it has `replaceWith` or `deletedWith`. A chain that the plan
    could not follow may then have deleted it.
    """
    return bool(any(resource.uses.values()) or resource.replace_with or resource.deleted_with)


def is_gone(context: PlanContext, loss: Loss, now: PriorState | None) -> bool:
    """Say whether the update has already deleted the loss's cause.

    `now` is the state with the update's steps so far. If that cannot be had it is None, and the answer is a guess.
    """
    if now is None:
        return _is_probably_gone(context, loss)
    return now.resources.get(loss.cause.urn) in create_context(now, context.engine).progress.gone


def _is_probably_gone(context: PlanContext, loss: Loss) -> bool:
    """Guess, without a fresh state, whether the update has already deleted the loss's cause.

    It probably has if an uncertain effect deletes it first, and a changed field takes outputs from a resource with an
    open doubt about an unlisted type, an unlisted field or an uncertain chain. That may be through other resources and
    their providers, but each of them, like the one in doubt, has to be one that may have been deleted first.
    """
    progress, deployed = context.progress, context.prior.resources
    if (loss.cause, Fate.DELETED_FIRST, False) not in progress.followed:
        return False
    edited = {doubt.cause for doubt in progress.doubts if doubt.why in _OF_AN_EDIT}
    queue = [urn for change in loss.changes for urn in loss.cause.uses.get(str(change.path[0]), ())]
    seen: set[Deployed] = set()
    while queue:
        source = deployed.get(queue.pop())
        if source and source not in seen and progress.may_be_deleted_first(source):
            if source in edited:
                return True
            seen.add(source)
            queue += (source.provider, *(urn for urns in source.uses.values() for urn in urns))
    return False
