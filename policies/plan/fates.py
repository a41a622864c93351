"""Builds the table that holds a run's result: Safe, Lost or Unknown for each guarded resource and each holder."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..model.change_set import Answer
from ..model.doubt import Doubt
from ..model.loss import Loss
from ..model.prior import Deployed
from .context import PlanContext
from .evidence.witness import StackWitness
from .merge import Evidence, merge
from .reach.effects import Effect, Fate, follow_effects


def build_fate_table(
    context: PlanContext, observer: StackWitness, accounts: Iterable[Loss | Doubt]
) -> dict[Deployed, Answer]:
    """Return Safe, Lost or Unknown for each guarded resource and each holder, from all that the run has shown.

    `accounts` are the run's losses and doubts, of every kind. A resource is safe only when whatever holds it is.
    """
    said: dict[Deployed, list[Evidence]] = defaultdict(list)
    for old, answer in _gather_answers(context, accounts):
        said[old].append(Evidence(answer))
    graph, fates = context.graph, {}
    for old in graph.members:
        if old in graph.guarded or old.kind.holds_others:
            observed = [Evidence(answer) for answer in _observe_at_the_end(context, observer, old)]
            fates[old] = merge([*said[old], *observed]).answer

    # A resource is safe only when whatever holds it is.
    unsafe = (old for old, answer in fates.items() if old.kind.holds_others and answer is not Answer.SAFE)
    for effect in follow_effects(graph, (Effect(holder, Fate.VANISHES, certain=False) for holder in unsafe)):
        if fates.get(effect.resource) is Answer.SAFE:
            fates[effect.resource] = Answer.UNKNOWN
    return fates


def _gather_answers(context: PlanContext, accounts: Iterable[Loss | Doubt]) -> Iterator[tuple[Deployed, Answer]]:
    """Yield each answer so far with its resource: those in the progress, then those of the losses and doubts.

    A loss makes what it destroys LOST, and a doubt that risks a loss makes what is at risk UNKNOWN. One that names no
    such resource applies to its cause.
    """
    yield from context.progress.answers.items()
    for account in accounts:
        if isinstance(account, Loss):
            yield from ((old, Answer.LOST) for old in account.destroyed or (account.cause,))
        elif account.risks_a_loss:
            yield from ((old, Answer.UNKNOWN) for old in account.at_risk or (account.cause,))


def _observe_at_the_end(context: PlanContext, observer: StackWitness, old: Deployed) -> list[Answer]:
    """Return the answer that the end of the run shows for a resource, as a list of at most one.

    The list is empty for a resource that has left and is not retained, as a loss or a doubt names that one. One that
    was gone before the run, or left and is retained, is SAFE. A Release's object goes by whether its Release has left,
    is retained, skipped or edited. Any other answer is the observer's: SAFE if kept and LOST if not. If it cannot tell,
    the answer is UNKNOWN, or SAFE if the run skips the resource and has not edited it.
    """
    if context.was_gone_before(old):
        return [Answer.SAFE]
    if observer.has_left(old.owner):
        return [Answer.SAFE] if old.owner.retained else []
    if (is_kept := observer.is_kept(old)) is not None:
        return [Answer.SAFE if is_kept else Answer.LOST]
    is_skipped = context.engine.skips(old.owner.urn) and old.owner not in context.progress.edited
    return [Answer.SAFE if is_skipped else Answer.UNKNOWN]
