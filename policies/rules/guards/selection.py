"""The three guards are three views of one list of losses. This says which guard reports what."""

from collections.abc import Iterator

from ...model.change_set import ChangeSet, Fault, FaultKind
from ...model.doubt import NO_PREVIEW, Doubt, DoubtCause
from ...model.finding import Finding
from ...model.loss import REPLACEMENTS, Loss, LossKind
from ...model.settings import DATA_LOSS, DELETION, REPLACEMENT
from .messages.doubts import word_doubt
from .messages.losses import word_loss
from .messages.state_faults import word_fault

_OF_A_DELETION = (DoubtCause.UNRENDERED, DoubtCause.STILL_UNRENDERED, DoubtCause.MOVED)
_UNCHECKED = "unchecked"


def select_findings(guard: str, run: ChangeSet) -> Iterator[Finding]:
    """Yield the named guard's findings for the run's faults, losses and doubts, in that order.

    Where several guards can report one thing, each yields to those before it, unless it is stricter. A loss that this
    guard has already reported comes again only as a warning, if it has turned out to be a rename.
    """
    for fault in run.faults:
        guards = _list_guards_of_a_fault(run, fault)
        if guard in guards:
            yield word_fault(run, fault)._replace(yields_to=guards[: guards.index(guard)])
    for loss in run.losses:
        guards = _list_guards_of_a_loss(run, loss)
        reporting = guards[1:] if loss.is_repeat else guards  # The first guard has reported what a repeat repeats.
        if guard in reporting:
            yield word_loss(run, loss)._replace(yields_to=guards[: guards.index(guard)])
        elif guard in guards and loss.advice.rename:  # Its earlier finding could not know of the alias.
            yield word_loss(run, loss)._replace(loss=None, only_warns=True)
    for doubt in run.doubts:
        guards = list_guards_of_a_doubt(doubt)
        if guard in guards:
            earlier = () if guard == DATA_LOSS else guards[: guards.index(guard)]  # Data needs an approval of its own.
            yield _word_doubt_for_a_guard(run, doubt)._replace(yields_to=earlier)


def list_guards_of_a_doubt(doubt: Doubt) -> tuple[str, ...]:
    """Return the names of the guards that would report the loss if it were certain, in their order of precedence."""
    if doubt.why is DoubtCause.MAY_ERASE or (doubt.at_risk and all(old.is_data for old in doubt.at_risk)):
        return (DATA_LOSS,)
    of_data = (DATA_LOSS,) if any(old.is_data for old in doubt.at_risk) else ()
    if doubt.has_left or doubt.why in _OF_A_DELETION:
        return (DELETION, *of_data)
    return (DELETION, REPLACEMENT, *of_data) if NO_PREVIEW in doubt.paths else (REPLACEMENT, DELETION, *of_data)


def _word_doubt_for_a_guard(run: ChangeSet, doubt: Doubt) -> Finding:
    """Return the doubt as a guard's finding, with `unchecked` in front of each field that an approval names.

    That keeps an approval of the doubt from approving a loss that is certain. Doubts about a missing preview share
    their cause, so that a run shows one of them.
    """
    fields = tuple((_UNCHECKED, *path) for path in doubt.paths) or ((_UNCHECKED,),)
    shared_cause = doubt.why.name if NO_PREVIEW in doubt.paths else ""
    return word_doubt(run, doubt)._replace(fields=fields, shared_cause=shared_cause)


def _list_guards_of_a_loss(run: ChangeSet, loss: Loss) -> tuple[str, ...]:
    """Return the names of the guards that can report the loss, in their order of precedence."""
    if loss.is_of_data:
        return (DATA_LOSS,)
    if loss.how in REPLACEMENTS:
        # The deletion guard gets its turn at the end, once the resource is created anew. No output shows that of a
        # Release.
        has_a_release = any(old.owner.kind.family.installs_objects for old in loss.destroyed)
        return (REPLACEMENT, DELETION) if has_a_release else (REPLACEMENT,)
    if loss.is_repeat or loss.how in (LossKind.DROPPED, LossKind.HOOK_RECREATED, LossKind.DEFAULT_POOL_REMOVED):
        return REPLACEMENT, DELETION
    if loss.how in (LossKind.DELETED, LossKind.LEFTOVER_DELETED) or _is_checked_in_the_update(run, loss):
        return (DELETION,)
    return DELETION, REPLACEMENT


def _is_checked_in_the_update(run: ChangeSet, loss: Loss) -> bool:
    """Say whether a preview shows this loss only for an unknown value, which the update will check in time.

    The engine previews an unknown value as a change, though it may turn out to be the same. Always False in an update,
    or in a run that refreshes.
    """
    is_unknown = loss.doubt is not None and loss.doubt.why is DoubtCause.UNKNOWN_VALUE
    return is_unknown and run.engine.preview and not run.engine.refreshes


def _list_guards_of_a_fault(run: ChangeSet, fault: Fault) -> tuple[str, ...]:
    """Return the names of the guards that can report the fault, in their order of precedence.

    The deletion guard comes first at the end of the run, and the replacement guard before then.
    """
    if fault.is_of_data:
        return (DATA_LOSS,)
    first_two = (DELETION, REPLACEMENT) if run.stack_urn else (REPLACEMENT, DELETION)
    return first_two if fault.kind in (FaultKind.CONTRADICTED, FaultKind.OTHER_CLUSTER) else (*first_two, DATA_LOSS)
