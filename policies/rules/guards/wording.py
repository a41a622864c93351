"""What the guards say alike."""

from ...facts.kinds import STACK_TYPE
from ...model.change import Change
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.loss import Doubt, DoubtCause, Fault, Loss, Plan, StateFault
from ...model.path import show_path
from ...model.prior import Deployed
from ...model.text import listing
from ...model.urn import label, type_in
from ...model.value import HIDDEN
from .data_wording import loses_data, what_is_lost

REPLACEMENT, DELETION = "unapproved-replacement", "unapproved-deletion"
MAX_NAMED = 20
REFRESH_BY_ITSELF = "run `pulumi refresh` as a step of its own, and then this command without --refresh"

FIND_THE_CAUSE = Fix(
    "run `pulumi preview --diff` to see why, and undo that.", when="For a resource that is created anew"
)
_LOOK_FOR = Fix("look for a resource above it that is deleted first, for replaceOnChanges, and for --replace.")
_LIKELY_CAUSE = Fix("the likely cause is {cause}.")
_MAY_HAVE_DRIFTED = Fix(
    f"under --refresh it may instead have drifted, or be gone already. To tell, {REFRESH_BY_ITSELF}."
)
RESTORE = Fix(
    "if this was a mistake, restore its data from a backup. Only a preview stops this, so turn on previewFirst.",
    when="After the update",
)
BRING_BACK = Fix(
    "if this was a mistake, undo the change. Only a preview stops this, so turn on previewFirst.",
    when="After an update that deleted no data",
)
STATE_FIXES = {
    Fault.REFRESHED: Fix(
        "let the pack preview the update, with previewFirst. Where it cannot, refresh as a step of its own, "
        "and then update with refresh off. If Pulumi.yaml sets options.refresh, that takes --refresh=false.",
        when="For an update that refreshes and has no preview",
    ),
    Fault.CONTRADICTED: Fix(
        "if priorState names a file, export it again before each run. Otherwise set PULUMI_BACKEND_URL to the "
        "stack's backend. For an import, run `pulumi import` first.",
        when="For a state that lacks a deployed resource",
    ),
    Fault.UNREADABLE: Fix(
        "run `pulumi stack export` in the project's folder to see the whole error, and mend that. "
        'If this rule\'s priorState names a file, give it an export of this stack, or set it to "auto".',
        when="For a state that cannot be read",
    ),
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


def after_the_update(loss: Loss) -> Fix:
    return RESTORE if loses_data(loss) else BRING_BACK


def was_dropped(loss: Loss, repeats: str | None) -> Finding:
    return Finding(
        loss.urn,
        f"After this update, {label(loss.urn)} no longer has {victims_of(loss)}. Helm deletes what an upgrade drops, "
        f"unless it has the annotation helm.sh/resource-policy: keep.{what_is_lost(loss)}",
        after_the_update(loss),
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
        label(source.urn) + (f" (whose {listing(map(show_path, source.paths))} changes)" if source.paths else "")
        for source in loss.fed_by
    )
    return f" The new value comes from {listing(sources)}." if loss.fed_by else ""


def fields_of(doubt: Doubt) -> str:
    return listing(map(show_path, doubt.paths))


def created_anew(plan: Plan, loss: Loss, repeats: str | None) -> Finding:
    name = label(loss.urn)
    if not plan.engine.preview:
        problem = f"This update replaced {name}.{takes_with_it(loss, 'took')}"
        return Finding(loss.urn, problem, after_the_update(loss), loss=loss, repeats=repeats)
    problem, fix = (
        f"The preview creates the deployed {name} anew.{origin_of(loss)}{takes_with_it(loss)}",
        FIND_THE_CAUSE,
    )
    if loss.doubt and loss.doubt.paths:
        hidden = {
            DoubtCause.UNKNOWN_VALUE: ", which is not known until the update",
            DoubtCause.ENCRYPTED: ", which is encrypted",
        }
        cause = f"{fields_of(loss.doubt)} of {label(loss.doubt.urn)}{hidden.get(loss.doubt.why, '')}"
        fix = fix.then(_LIKELY_CAUSE).about(cause=cause)
    elif not loss.was_predicted:
        fix = fix.then(_LOOK_FOR)
    if plan.engine.refreshes or not plan.engine.was_found:
        fix = fix.then(_MAY_HAVE_DRIFTED)
    return Finding(loss.urn, problem, fix, loss=loss, repeats=repeats)


def state_fault(fault: StateFault, loss_of: str, repeats: str | None = None) -> Finding:
    """`loss_of` says what the guard would have looked for."""
    if fault.fault is Fault.REFRESHED:
        problem = (
            f"Drift may replace {'a data store' if fault.is_of_data else 'a cluster or a pool'} unchecked. "
            "This update refreshes the state and has no preview. "
            "Pulumi does not save a refresh before its first step, so the pack cannot see what it found."
        )
    elif fault.fault is Fault.CONTRADICTED:
        problem = (
            f"The preview shows that {label(fault.urn)} is deployed, but the prior state does not have it. "
            "Unless it is being imported, the pack has read an old state or another backend's, "
            "so no loss can be ruled out."
        )
    else:
        subject = "a cluster or a StatefulSet" if type_in(fault.urn) == STACK_TYPE else label(fault.urn)
        unchecked = f"{loss_of} {subject}"
        problem = (
            f"The prior state could not be read, so {unchecked} cannot be ruled out. It comes from {fault.detail}."
        )
    # Only a refresh has a field for a waiver to name. To waive a bad state would approve any loss of the resource.
    fields = (("refresh",),) if fault.fault is Fault.REFRESHED else ()
    return Finding(fault.urn, problem, STATE_FIXES[fault.fault], repeats=repeats, fields=fields)
