"""The evidence for an edit that destroys data, in a resource of the program or in an object of a Release."""

from collections.abc import Iterable, Iterator

from ..facts.traits import Erasure
from ..model.change import Change
from ..model.loss import Approvable, Doubt, DoubtCause, Loss, LossKind
from ..model.path import Path, covers
from ..model.prior import Deployed
from ..model.resource import Resource
from .context import PlanContext
from .merge import Evidence, in_doubt, lost
from .reach.effects import Effect, Fate


def erased(
    context: PlanContext,
    old: Deployed,
    new: Resource,
    edits: Iterable[tuple[Erasure, Change]],
    is_updated: bool | None = None,
) -> Iterator[Evidence]:
    """`new` is the resource, or its Release. `is_updated` says whether the engine updates it, if a witness knows."""
    doubted: list[Path] = []
    for erasure, change in edits:
        if change.certain:
            of_any_object = (Approvable(new.urn, (change.path,)),) if old.release else ()
            loss = Loss(old, new.urn, LossKind.ERASED, changes=(change,), declared=new, erasure=erasure)
            yield lost(loss._replace(follows_from=of_any_object))
            continue
        # A preview of an unedited stack cannot tell an encrypted value from an edited one, so the update says it.
        may_be_unedited = context.engine.preview and not (is_updated or change.old.fully_known)
        if not (may_be_unedited or any(covers(path, change.public_path) for path in doubted)):
            doubted.append(change.public_path)
            doubt = Doubt(old, new.urn, DoubtCause.MAY_ERASE, (change.public_path,), detail=erasure.deletes)
            yield in_doubt(doubt, [Effect(old, Fate.EMPTIED, certain=False)])
