"""What unapproved-data-loss says of an edit in place that destroys data."""

from ...facts.traits import Erasure
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.loss import Loss
from ...model.text import listing, quote
from ...model.urn import label
from .wording import describe

COPY_FIRST = Fix("{undo:undo the change}, or copy the data out before you approve it.", when="For an edit in place")
SWITCH_OFF = Fix(
    "{undo:undo the change}. To keep the data, first deploy another value for "
    "{switch:the setting that the finding names}.",
    when="Where a setting decides",
)


def erased(loss: Loss, erasure: Erasure) -> Finding:
    subject = loss.cause.label if loss.cause.release else label(loss.urn)
    problem = f"In {subject}, {describe(loss.changes[0])}. That deletes {erasure.deletes}"
    if claims := listing(quote(name) for volumes in loss.advice.volumes for name in volumes.names):
        problem += f" ({claims})"
    undo = "write the deployed value into the program" if loss.changes[0].drifted else "undo the change"
    if erasure.steps:
        fix = Fix((f"{undo}. To go ahead instead:", *erasure.steps))
        return Finding(loss.urn, f"{problem}. {erasure.caveat}".rstrip(), fix, loss=loss)
    if erasure.only_if is None:
        return Finding(loss.urn, f"{problem}.", COPY_FIRST.about(undo=undo), loss=loss)
    switch, value = erasure.only_if
    problem += f", as {switch} is {str(value).lower() if value is True else value}."
    return Finding(loss.urn, problem, SWITCH_OFF.about(undo=undo, switch=switch), loss=loss)
