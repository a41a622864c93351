"""Whether an update has deleted a resource already, by the time that its replacement is found."""

from ...model.engine import Engine
from ...model.loss import Loss
from ...model.prior import Deployed, PriorState
from ..situation import Situation, situation_at_start
from .effects import Fate


def is_gone(now: PriorState, engine: Engine, loss: Loss) -> bool:
    """`now` is the state with the update's steps so far."""
    return now.resources.get(loss.cause.urn) in situation_at_start(now, engine).progress.gone


def is_probably_gone(situation: Situation, loss: Loss) -> bool:
    """With no such state: a changed field takes outputs of an edited resource that may have been deleted first."""
    progress, deployed = situation.progress, situation.prior.resources
    if (loss.cause, Fate.DELETED_FIRST, False) not in progress.followed:
        return False
    queue = [urn for change in loss.changes for urn in loss.cause.uses.get(str(change.path[0]), ())]
    seen: set[Deployed] = set()
    while queue:
        source = deployed.get(queue.pop())
        if source and source not in seen and progress.may_be_deleted_first(source):
            if source in progress.edited_with_doubt:
                return True
            seen.add(source)
            queue += (source.provider, *(urn for urns in source.uses.values() for urn in urns))
    return False
