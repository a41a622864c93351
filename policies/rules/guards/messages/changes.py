"""The clauses and sentences about changes and victims that all the guards' messages share."""

from ....model.change import Change
from ....model.difference import describe_differences
from ....model.doubt import Doubt
from ....model.loss import Loss
from ....model.path import show_path
from ....model.prior import Deployed
from ....model.text import listing
from ....model.urn import label
from .claims import describe_lost_data
from .pool_swap import describe_tenants

MAX_NAMED = 20


def describe_consequences(loss: Loss, verb: str = "takes") -> str:
    """Return sentences to append on the loss's victims, its data and a pool's workloads. Empty if there are none.

    `verb` is "takes", or "took" after an update.
    """
    return (
        (f" It {verb} with it {list_victims(loss)}." if loss.victims else "")
        + describe_lost_data(loss)
        + describe_tenants(loss.advice.swap)
    )


def list_victims(loss: Loss) -> str:
    """Return the labels of the loss's victims as one phrase, with the unguarded resources by way of which they go."""
    links = (victim.through for victim in loss.victims if victim.through is not victim.resource.release)
    between = [link for link in links if link and not link.guarded]
    chain = f", by way of {listing(label_beside(link, loss.cause) for link in between)}" if between else ""
    return listing((label_beside(victim.resource, loss.cause) for victim in loss.victims), MAX_NAMED) + chain


def label_beside(resource: Deployed, subject: Deployed) -> str:
    """Return the resource's label for a message about `subject`. It leaves out the Release, if that is the subject."""
    return resource.label_in_release if resource.release is subject else resource.label


def describe_change(change: Change) -> str:
    """Put a change into a clause that names the field, both values where they can be shown, and any drift.

    Of a long value, it names the parts that differ.
    """
    old, new = change.show()
    parts = list(describe_differences(change.old.plain(), change.new.plain(), change.path)) if change.is_long else []
    if parts:
        lead = f"with no edit, the deployed {change.where} differs, so that " if change.drifted else ""
        return lead + listing(parts)
    if change.drifted:
        values = "differs from the program's" if old == new else f"is {old}, where the program has {new}"
        return f"with no edit, the deployed {change.where} {values}"
    return f"{change.where} changes" if old == new else f"{change.where} goes from {old} to {new}"


def describe_origin(loss: Loss) -> str:
    """Return a sentence to append on where the new values come from: an import, or other resources. Else empty."""
    if loss.explanation.is_import:
        return " It has an import option, and the program differs from what was imported."
    sources = (
        label(source.urn) + (f", after an edit to its {listing(map(show_path, source.paths))}" if source.paths else "")
        for source in loss.explanation.fed_by
    )
    return f" The new value comes from {listing(sources)}." if loss.explanation.fed_by else ""


def label_cause(doubt: Doubt) -> str:
    """Return the label of a doubt's cause: by its URN in the program, or by its Release if it is an object of one."""
    return doubt.cause.label if doubt.cause.release else label(doubt.urn)


def describe_fields(doubt: Doubt, is_the_subject: bool) -> str:
    """Return a phrase for the doubt's fields, such as `the data of Secret "login"`.

    If the message is already about the cause, so that `is_the_subject` is true, the phrase is `its data`.
    """
    fields = listing(map(show_path, doubt.paths))
    return f"its {fields}" if is_the_subject else f"the {fields} of {label_cause(doubt)}"
