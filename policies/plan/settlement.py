"""Says what would settle each doubt: the update, a preview, or nothing."""

from collections.abc import Mapping

from ..facts.kinds import DEFINITION, NAMESPACE
from ..model.doubt import Doubt, DoubtCause, SettledBy
from ..model.prior import Deployed
from ..model.resource import Resource
from .context import PlanContext

_OF_AN_UNKNOWN = (DoubtCause.UNKNOWN_VALUE, DoubtCause.UNKNOWN_SWITCH, DoubtCause.UNRENDERED)
_OF_A_HIDDEN_INPUT = (
    *(DoubtCause.ENCRYPTED, DoubtCause.MAY_ERASE, DoubtCause.UNLISTED_TYPE, DoubtCause.UNLISTED_FIELD),
    *(DoubtCause.HIDDEN_INPUTS, DoubtCause.HIDDEN_VALUE, DoubtCause.PLACEHOLDERS_REFUSED),
)
_SHOWN_BY_THE_STEPS = (
    *(DoubtCause.ENCRYPTED, DoubtCause.UNKNOWN_SWITCH, DoubtCause.KUBECONFIG_FILE, DoubtCause.UNLISTED_TYPE),
    *(DoubtCause.UNLISTED_FIELD, DoubtCause.HIDDEN_TRIGGER, DoubtCause.NO_UID),
)


def find_settlement(context: PlanContext, doubt: Doubt, declared: Mapping[Deployed, Resource]) -> SettledBy:
    """Return what would settle the doubt: the update, a preview that has not been run, or nothing.

    Where the doubt's cause alone does not tell, its witness has set `settled_by`. `declared` has the program's resource
    for each deployed one. Once the run has all the engine's steps that it will get, a preview settles nothing.
    """
    if doubt.settled_by is SettledBy.UPDATE or (context.engine.preview and _is_waiting_for_a_value(doubt, declared)):
        return SettledBy.UPDATE
    is_shown = doubt.settled_by is SettledBy.PREVIEW or _is_shown_by_the_steps(doubt)
    return SettledBy.PREVIEW if is_shown and not context.progress.has_asked_the_engine else SettledBy.NOTHING


def _is_waiting_for_a_value(doubt: Doubt, declared: Mapping[Deployed, Resource]) -> bool:
    """Say whether the doubt comes of a value that a preview does not have and the update will.

    An unknown value, an unknown switch or an unrendered chart always does. A cause in `_OF_A_HIDDEN_INPUT` does if
    `declared` has unknown or unchecked inputs for the resource or its Release or, for an encrypted provider, for
    anything at risk. If the witness left that doubt to a preview, only an input of the resource that is still to be
    computed counts.
    """
    if doubt.why not in _OF_A_HIDDEN_INPUT:
        return doubt.why in _OF_AN_UNKNOWN
    if doubt.settled_by is SettledBy.PREVIEW:  # The deployed value is encrypted, so a secret new one tells no more.
        return doubt.cause in declared and bool(declared[doubt.cause].inputs.pending_paths)
    concerned = [doubt.cause.owner]
    if doubt.why is DoubtCause.ENCRYPTED and doubt.cause.kind.family.is_provider:
        concerned += doubt.at_risk  # Only their ids show whether it has moved.
    return any(new.unchecked or not new.inputs.fully_known for new in filter(None, map(declared.get, concerned)))


def _is_shown_by_the_steps(doubt: Doubt) -> bool:
    """Say whether the engine's steps would settle a doubt with this cause.

    They settle an encrypted value, an unknown switch, a kubeconfig file, an unlisted type or field, a hidden trigger
    and a missing uid. They also settle an uncertain chain, unless it starts at a Namespace, a definition, a data store
    that holds others, or a Release.
    """
    if doubt.why is not DoubtCause.UNCERTAIN_CHAIN:
        return doubt.why in _SHOWN_BY_THE_STEPS
    # No step shows what is inside another resource.
    kind = doubt.cause.kind
    return not (kind in (NAMESPACE, DEFINITION) or (kind.store and kind.holds_others) or kind.family.installs_objects)
