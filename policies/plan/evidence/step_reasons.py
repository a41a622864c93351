"""Why the engine replaces one resource: its own reasons, which name only top-level properties, made exact."""

from ...facts.kinds import SECRET
from ...model.change import Change
from ...model.loss import Trigger
from ...model.path import Path
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.steps import EngineStep
from ...model.urn import name_of
from ...model.value import Value
from ..diff import find_possible_replacements
from ..diff.edits import find_edits
from .replacement import PROVIDER

_FORCED = "id"
"""The reason that the engine gives for a taint and for --replace."""


def find_changes_behind(step: EngineStep, old: Deployed) -> list[Change]:
    """Return the changes for which the engine takes this replacement step. Empty if no change explains it.

    A move to another provider is the only change, if the engine names it. Otherwise the first source with an answer is
    used: the tables, as they tell an edit from drift, then the provider's own diff, then any edit, and last the
    properties that the engine names. The tables' uncertain changes from an encrypted value count only if they have no
    others. Only changes under the step's reasons count, if it gives any, and a cloud resource's generated name never
    does. A step with no new resource, or one forced by a taint or --replace alone, has none.
    """
    new = step.new
    if new is None or step.reasons == (_FORCED,):
        return []
    if PROVIDER[0] in step.reasons and new.provider:
        return [Change(Value(name_of(old.provider), PROVIDER), Value(new.provider.name, PROVIDER))]
    # A replacement has been given a new generated name by now, which is not its cause.
    generated = new.physical_name.path if new.has_generated_name and new.kind.family.is_in_cloud else None

    def is_a_reason(change: Change) -> bool:
        """Say whether the change may be a cause: it is no generated name, and is under a reason, if any is given."""
        return change.path != generated and (not step.reasons or change.path[0] in step.reasons)

    inputs = old.inputs
    known = list(filter(is_a_reason, find_possible_replacements(new, inputs, old.outputs)))
    if certain := [change for change in known if change.certain or not change.old.unknown]:
        return certain
    in_diff = [_read_change_at(path, old, new) for path in step.replacing_paths if path]
    # A path that leads nowhere on either side has a key whose dots the provider did not quote.
    in_diff = [change for change in in_diff if not (change.old.absent and change.new.absent)]
    edited = [_read_change_at(edit.public_path, old, new) for edit in find_edits(inputs, new.inputs) if edit.path]
    named = [_read_change_at((reason,), old, new) for reason in step.reasons]
    for candidates in (known, in_diff, edited, named):
        if changes := list(filter(is_a_reason, candidates)):
            return changes
    return []


def find_trigger_behind(step: EngineStep, old: Deployed) -> Trigger:
    """Return what triggers a replacement that no change explains: a taint, the --replace flag, or UNEXPLAINED.

    The flag is assumed if the engine gives "id" as a reason, and the resource has neither replaceWith nor a
    replacementTrigger.
    """
    if old.tainted:
        return Trigger.TAINT
    is_flag = _FORCED in step.reasons and not (old.replace_with or old.has_replacement_trigger)
    return Trigger.REPLACE_FLAG if is_flag else Trigger.UNEXPLAINED


def _read_change_at(path: Path, old: Deployed, new: Resource) -> Change:
    """Return the change from the deployed value at this path to the new input, certain if both are fully known.

    The deployed value is the old input, or the output if there was no input. The path is cut short at a secret, whose
    keys are as secret as its values. The values of a Secret or a provider are always marked secret.
    """
    stored = old.outputs if old.inputs.at(path).absent else old.inputs
    before, after = stored, new.inputs
    for segment in path:
        if not (before.secret or after.secret):
            before, after = before[segment], after[segment]
    if new.kind is SECRET or new.is_provider:  # These hold credentials, marked or not.
        before, after = (Value(side.plain(), side.path, secret=True) for side in (before, after))
    return Change(before, after, certain=before.fully_known and after.fully_known)
