"""The evidence for an edit that destroys data, in a resource of the program or in an object of a Release."""

from collections.abc import Iterable, Iterator

from ..facts.traits import Erasure
from ..model.approvable import Approvable
from ..model.change import Change
from ..model.change_set import Answer
from ..model.doubt import Doubt, DoubtCause, SettledBy
from ..model.loss import Loss, LossKind
from ..model.path import Path, covers
from ..model.prior import Deployed
from ..model.resource import Resource
from .context import PlanContext
from .merge import Evidence, evidence_of_a_doubt, evidence_of_a_loss
from .reach.effects import Effect, Fate


def judge_erasures(
    context: PlanContext, old: Deployed, urn: str, new: Resource | None, edits: Iterable[tuple[Erasure, Change]]
) -> Iterator[Evidence]:
    """Yield the evidence of a loss for each certain edit that erases data in `old`, and of a doubt for others.

    `urn` and `new` are of what makes the edit: the resource itself, its Release or a patch. `new` is None if that has
    left the program. A field that is within one already in doubt gets no further doubt.
    """
    doubted: list[Path] = []
    for erasure, change in edits:
        if change.certain:
            of_any_object = (Approvable(urn, (change.path,)),) if old.release else ()
            loss = Loss(old, urn, LossKind.ERASED, changes=(change,), declared=new, erasure=erasure)
            yield evidence_of_a_loss(loss._replace(follows_from=of_any_object))
        elif not any(covers(path, change.public_path) for path in doubted):
            doubted.append(change.public_path)
            yield _doubt_erasure(context, old, urn, erasure, change)


def _doubt_erasure(context: PlanContext, old: Deployed, urn: str, erasure: Erasure, change: Change) -> Evidence:
    """Return the evidence that an uncertain edit may erase data in `old`.

    Where the deployed value is encrypted or otherwise unknown and `old` is not of a Release, the engine's steps can
    settle the doubt. A preview that lacks those steps then gets a bare UNKNOWN answer, with no doubt to report.
    """
    doubt = Doubt(old, urn, DoubtCause.MAY_ERASE, (change.public_path,), detail=erasure.deletes)
    effects = [Effect(old, Fate.EMPTIED, certain=False)]
    if old.release or change.old.fully_known:
        return evidence_of_a_doubt(doubt, effects)
    # Only the engine's steps tell an encrypted value from an edited one. A preview that lacks them says nothing, as
    # most such values are unedited. It still does not call the resource safe, so its update asks for the steps.
    if context.engine.preview and not context.progress.has_asked_the_engine:
        return Evidence(Answer.UNKNOWN)
    evidence = evidence_of_a_doubt(doubt._replace(settled_by=SettledBy.PREVIEW), effects)
    return evidence._replace(needs_an_edit_to=(change.public_path,))
