"""What a witness says of one resource, and the one law by which the witnesses are reconciled.

A loss or a doubt is put aside only by a witness that knew the values that it rests on. A resource that no witness calls
safe or lost is in doubt.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..model.change_set import Answer
from ..model.doubt import Doubt
from ..model.loss import Loss
from ..model.path import Path
from .reach.effects import Effect


class Fields(NamedTuple):
    """Some of a resource's fields, each with all that is inside it. The empty path stands for the whole resource."""

    paths: tuple[Path, ...] = ()
    but_not: tuple[Path, ...] = ()

    def include(self, path: Path) -> bool:
        """Whether all of this field is among them."""
        is_listed = any(_is_within(path, listed) for listed in self.paths)
        return is_listed and not any(_is_within(path, gap) or _is_within(gap, path) for gap in self.but_not)


def all_fields_but(paths: Iterable[Path]) -> Fields:
    return Fields(((),), tuple(paths))


NO_FIELDS, ALL_FIELDS = Fields(), all_fields_but(())


class Evidence(NamedTuple):
    answer: Answer
    loss_or_doubt: Loss | Doubt | None = None
    """How the resource is lost, or why the witness cannot tell. The ledger adds what goes with it."""
    effects: tuple[Effect, ...] = ()
    """The direct ones. Those of a doubt are not certain."""
    rests_on: tuple[Path, ...] = ()
    """The fields from which it was predicted. What was observed rests on none, so nothing can put it aside."""
    knew: Fields = NO_FIELDS
    """The fields whose new and deployed values the witness had."""
    needs_an_edit_to: tuple[Path, ...] = ()
    """For a doubt about an edit in place: it is void if the engine changes none of these."""
    untouched: Fields = NO_FIELDS
    """The fields that the witness saw the engine leave as they are."""
    is_updated: bool | None = None
    """Whether the engine updates the resource in place, if the witness can tell."""
    is_left_alone: bool = False
    """The engine takes no step on it, whatever its inputs seem to say."""

    def overrules(self, claim: "Evidence") -> bool:
        """Say whether this witness knew all that the claim rests on, or saw that the edit behind it is not made."""
        if claim.needs_an_edit_to:
            return all(map(self.untouched.include, claim.needs_an_edit_to))
        return bool(claim.rests_on) and all(map(self.knew.include, claim.rests_on))


def evidence_of_a_loss(loss: Loss, effects: Iterable[Effect] = ()) -> Evidence:
    return Evidence(Answer.LOST, loss, tuple(effects))


def evidence_of_a_doubt(doubt: Doubt, effects: Iterable[Effect] = ()) -> Evidence:
    return Evidence(Answer.UNKNOWN, doubt, tuple(effects))


class MergeResult(NamedTuple):
    answer: Answer
    losses: tuple[Evidence, ...]
    doubts: tuple[Evidence, ...]
    """A loss can have these too, as it may be unclear whether the resource is deleted first."""


def merge(evidence: Sequence[Evidence]) -> MergeResult:
    """Reconcile what has been said of one resource. The losses and doubts that stand keep their order."""
    safe = [one for one in evidence if one.answer is Answer.SAFE]
    losses = [one for one in evidence if one.answer is Answer.LOST and not _is_put_aside(one, safe)]
    doubts = tuple(one for one in evidence if one.answer is Answer.UNKNOWN and not _is_put_aside(one, safe + losses))
    if losses:
        return MergeResult(Answer.LOST, tuple(losses), doubts)
    return MergeResult(Answer.SAFE if safe and not doubts else Answer.UNKNOWN, (), doubts)


def _is_put_aside(claim: Evidence, others: Iterable[Evidence]) -> bool:
    return any(other.overrules(claim) for other in others)


def _is_within(path: Path, parent: Path) -> bool:
    return path[: len(parent)] == parent
