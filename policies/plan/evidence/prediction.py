"""The witness that every run has: what a resource's new inputs will make the engine do."""

from collections.abc import Callable, Sequence
from functools import partial

from ...facts.kinds import KUBERNETES_PROVIDER
from ...model.approvable import Approvable
from ...model.change import Change
from ...model.change_set import Answer
from ...model.doubt import SettledBy
from ...model.loss import Loss
from ...model.prior import Deployed
from ...model.resource import Resource
from ..context import PlanContext
from ..diff import find_certain_replacements
from ..merge import NO_FIELDS, Evidence
from .replacement import PROVIDER, predict_replacement
from .witness import Witness

_NOT_REPLACED = (Evidence(Answer.SAFE),)
_LEFT_ALONE = (Evidence(Answer.SAFE, is_updated=False, is_left_alone=True),)


class InputsWitness(Witness):
    """The witness that predicts a replacement by comparing a resource's new inputs with the prior state."""

    def testify(self, context: PlanContext, old: Deployed, new: Resource) -> Sequence[Evidence]:
        """Return the predicted replacement, a doubt about one, or both. With neither, return that the resource is Safe.

        A resource that is already gone, or that the run skips, is Safe and left alone. A loss lists the other approvals
        that also cover it. Under a refresh the state may be stale, so an update leaves such a loss for a preview to
        settle. That holds only for a type with a table, a loss with no trigger, and an update that has not asked the
        engine yet.
        """
        engine = context.engine
        if old in context.progress.gone or (engine.skips(new.urn) and engine.skips(old.urn)):
            return _LEFT_ALONE
        replacement, doubt = predict_replacement(context, old, new)
        doubts = [doubt] if doubt else []
        if replacement is None or not isinstance(loss := replacement.loss_or_doubt, Loss):
            return doubts or _NOT_REPLACED
        wider = _list_holders_left_behind(context, old, loss.changes)
        if not engine.preview:
            wider += list_approvables_of_the_preview(new.urn, loss.changes, partial(_was_unknown, context, old))
        # A refresh may have found that GCP has what the program says, and the export does not show that.
        is_stale = engine.refreshes and bool(old.kind.table) and not loss.triggers
        knew = NO_FIELDS if is_stale else replacement.knew
        if is_stale and not (engine.preview or context.progress.has_asked_the_engine):
            loss = loss._replace(settled_by=SettledBy.PREVIEW)
        return [replacement._replace(loss_or_doubt=loss._replace(follows_from=wider), knew=knew), *doubts]


def list_approvables_of_the_preview(
    urn: str, changes: Sequence[Change], was_unknown: Callable[[Change], bool]
) -> tuple[Approvable, ...]:
    """Return the narrower approval that a preview asked for: the resource, with only the changed fields that it knew.

    That approval has to be enough afterwards too. Return nothing if the preview knew all of the changes, or none.
    """
    known = tuple(change.path for change in changes if not was_unknown(change))
    return (Approvable(urn, known),) if 0 < len(known) < len(changes) else ()


def _was_unknown(context: PlanContext, old: Deployed, change: Change) -> bool:
    """Say whether the preview probably lacked this change's new value, as the field is fed by a replaced resource.

    The sign is that the old value contains the id or an output of a resource that this update has replaced. Only the
    resources that feed the field's top-level property count, and only an old value that is text.
    """
    sources = (context.prior.resources.get(urn) for urn in old.uses.get(str(change.path[0]), ()))
    replaced = (source for source in sources if source and source in context.progress.lost_by)
    outputs = (text for source in replaced for text in (source.id, *(part.text for part in source.outputs.walk())))
    return any(output and output in (change.old.text or "") for output in outputs)


def _list_holders_left_behind(
    context: PlanContext, old: Deployed, changes: tuple[Change, ...]
) -> tuple[Approvable, ...]:
    """Return the approvals of the holders that the resource is moving off, and of their unfinished replacements.

    These cover the move too, as to block it would leave the holders' successors empty. They are all the certain, direct
    holders of the resource and of its provider, whichever of them it leaves. Return nothing unless the resource is a
    Kubernetes provider, or the changes give it another provider, namespace or holder.
    """
    moves = (PROVIDER, old.kind.family.namespace_path, *(path for _, path in old.kind.inside))
    if old.kind is not KUBERNETES_PROVIDER and not any(change.path in moves for change in changes):
        return ()
    holders = context.graph.holders_of(old)
    leftovers = (leftover for holder in holders for leftover in context.prior.leftovers.get(holder.urn, ()))
    return (
        *(Approvable(holder.owner.urn) for holder in holders),
        *(find_unfinished_replacement(context, leftover) for leftover in leftovers),
    )


def find_unfinished_replacement(context: PlanContext, leftover: Deployed) -> Approvable:
    """Return the replacement that left this leftover behind, as its URN and the fields that caused it.

    An approval of that replacement lets a second attempt finish it. The fields are those certain to replace the
    leftover, without a generated name. There are none if the program has not declared the successor.
    """
    live = context.prior.resources.get(leftover.urn)
    successor = context.progress.declared.get(live) if live else None
    changes = find_certain_replacements(successor, leftover.inputs, leftover.outputs) if successor else []
    # A generated name differs because of the replacement, and is not its cause.
    generated = successor.physical_name.path if successor and successor.has_generated_name else None
    return Approvable(leftover.urn, tuple(change.path for change in changes if change.path != generated))
