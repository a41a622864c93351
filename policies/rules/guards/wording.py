"""What the guards say alike."""

from ...model.change import Change
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.loss import Doubt, DoubtCause, Loss, Plan
from ...model.path import show_path
from ...model.prior import Deployed
from ...model.text import listing
from ...model.urn import label
from ...model.value import HIDDEN
from ...model.volumes import DataFate
from .data_wording import loses_data, what_is_lost
from .safe_ways import FIND_THE_CAUSE, way_round_a_doubt

REPLACEMENT, DELETION = "unapproved-replacement", "unapproved-deletion"
MAX_NAMED = 20
REFRESH_BY_ITSELF = "run `pulumi refresh`, and then this command without --refresh"

_MAY_HAVE_DRIFTED = Fix(f"if it has drifted or is gone already, {REFRESH_BY_ITSELF}.")
RESTORE = Fix("if this was a mistake, restore its data from a backup.", when="After the update")
BRING_BACK = Fix("if this was a mistake, undo the change.", when="After an update that deleted no data")
REBIND = Fix(
    "if this was a mistake, remove spec.claimRef.uid from the volume, and then undo the change. "
    "The new claim binds to it.",
    when="After an update that left a claim's volume",
)
_PREVIEW_NEXT_TIME = Fix("to stop the next one in time, turn on previewFirst.")
_WHAT_HIDES_IT = {
    DoubtCause.UNKNOWN_VALUE: ", which is not known until the update",
    DoubtCause.ENCRYPTED: ", which is encrypted",
}


def takes_with_it(loss: Loss, verb: str = "takes") -> str:
    """Sentences to append, or nothing."""
    return (f" It {verb} with it {victims_of(loss)}." if loss.victims else "") + what_is_lost(loss)


def victims_of(loss: Loss) -> str:
    links = (victim.through for victim in loss.victims if victim.through is not victim.resource.release)
    between = [link for link in links if link and not link.guarded]
    chain = f", by way of {listing(named(link, loss.cause) for link in between)}" if between else ""
    return listing((named(victim.resource, loss.cause) for victim in loss.victims), MAX_NAMED) + chain


def named(resource: Deployed, subject: Deployed) -> str:
    """Its label in a message about `subject`."""
    return resource.label_in_release if resource.release is subject else resource.label


def after_the_update(plan: Plan, loss: Loss) -> Fix:
    has_a_volume = any(volumes.fate is DataFate.VOLUME_RETAINED for volumes in loss.volumes)
    fix = RESTORE if loses_data(loss) else REBIND if has_a_volume else BRING_BACK
    return fix if plan.engine.had_preview or plan.engine.cannot_be_previewed else fix.then(_PREVIEW_NEXT_TIME)


def was_dropped(plan: Plan, loss: Loss, repeats: str | None) -> Finding:
    return Finding(
        loss.urn,
        f"After this update, {label(loss.urn)} no longer has {victims_of(loss)}. Helm deletes what an upgrade drops, "
        f"unless it has the annotation helm.sh/resource-policy: keep.{what_is_lost(loss)}",
        after_the_update(plan, loss),
        loss=loss,
        repeats=repeats,
    )


def describe(change: Change) -> str:
    old, new = change.show()
    if change.drifted:
        values = "differs from the program's" if old == new == HIDDEN else f"is {old}, where the program has {new}"
        return f"with no edit, the deployed {change.where} {values}"
    return f"{change.where} changes" if old == new == HIDDEN else f"{change.where} goes from {old} to {new}"


def origin_of(loss: Loss) -> str:
    """A sentence to append, or nothing."""
    if loss.is_import:
        return " It has an import option, and the program differs from what was imported."
    sources = (
        label(source.urn) + (f", after an edit to its {listing(map(show_path, source.paths))}" if source.paths else "")
        for source in loss.fed_by
    )
    return f" The new value comes from {listing(sources)}." if loss.fed_by else ""


def cause_of(doubt: Doubt) -> str:
    return doubt.cause.label if doubt.cause.release else label(doubt.urn)


def fields_of(doubt: Doubt, is_the_subject: bool) -> str:
    """`its data`, or `the data of Secret "login"`"""
    fields = listing(map(show_path, doubt.paths))
    return f"its {fields}" if is_the_subject else f"the {fields} of {cause_of(doubt)}"


def created_anew(plan: Plan, loss: Loss, repeats: str | None) -> Finding:
    name, doubt = label(loss.urn), loss.doubt
    if not plan.engine.preview:
        problem = f"This update replaced {name}.{takes_with_it(loss, 'took')}"
        return Finding(loss.urn, problem, after_the_update(plan, loss), loss=loss, repeats=repeats)
    problem, fix = f"The preview creates the deployed {name} anew.{takes_with_it(loss)}", FIND_THE_CAUSE
    if doubt and doubt.paths:
        fields = fields_of(doubt, doubt.cause is loss.cause and not loss.victims)
        problem += f" The likely cause is {fields}{_WHAT_HIDES_IT.get(doubt.why, '')}."
        fix = way_round_a_doubt(doubt)
    fix = fix.then(_MAY_HAVE_DRIFTED) if plan.engine.refreshes else fix
    return Finding(loss.urn, problem + origin_of(loss), fix, loss=loss, repeats=repeats)
