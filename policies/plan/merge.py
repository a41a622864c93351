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
    """The fields that are included."""
    but_not: tuple[Path, ...] = ()
    """The fields that are excepted, even if they are inside one of `paths`."""

    def include(self, path: Path) -> bool:
        """Say whether the whole of the field at `path` is among these fields, with no part of it excepted."""
        is_listed = any(_is_within(path, listed) for listed in self.paths)
        return is_listed and not any(_is_within(path, gap) or _is_within(gap, path) for gap in self.but_not)


def all_fields_but(paths: Iterable[Path]) -> Fields:
    """Return the Fields that cover a whole resource except for these paths."""
    return Fields(((),), tuple(paths))


NO_FIELDS, ALL_FIELDS = Fields(), all_fields_but(())


class Evidence(NamedTuple):
    """What one witness says of one resource: its answer, and the values on which that answer rests."""

    answer: Answer
    """Whether the witness finds the resource safe or lost, or cannot tell."""
    loss_or_doubt: Loss | Doubt | None = None
    """How the resource is lost, or why the witness cannot tell. ChangeSetBuilder adds what goes with it."""
    effects: tuple[Effect, ...] = ()
    """The direct effects of the loss or doubt. Those of a doubt are not certain."""
    rests_on: tuple[Path, ...] = ()
    """The fields from which the answer was predicted. An observed answer has none, so nothing puts it aside."""
    knew: Fields = NO_FIELDS
    """The fields whose new and deployed values the witness had."""
    needs_an_edit_to: tuple[Path, ...] = ()
    """The fields of a doubt about an edit in place. The doubt is void if the engine changes none of them."""
    untouched: Fields = NO_FIELDS
    """The fields that the witness saw the engine leave as they are."""
    is_updated: bool | None = None
    """Whether the engine updates the resource in place, or None if the witness cannot tell."""
    is_left_alone: bool = False
    """Whether the engine takes no step on the resource, whatever its inputs seem to say."""

    @property
    def rests_on_unknown_values(self) -> bool:
        """Whether it was predicted from a field whose values its own witness did not have."""
        return not all(map(self.knew.include, self.rests_on))

    def overrules(self, claim: "Evidence") -> bool:
        """Say whether this witness knew all that the claim rests on, or saw that the edit behind it is not made.

        A claim with `needs_an_edit_to` is overruled only in the second way, and any other that rests on no field never
        is.
        """
        if claim.needs_an_edit_to:
            return all(map(self.untouched.include, claim.needs_an_edit_to))
        return bool(claim.rests_on) and all(map(self.knew.include, claim.rests_on))


def evidence_of_a_loss(loss: Loss, effects: Iterable[Effect] = ()) -> Evidence:
    """Return the evidence that a resource is LOST, with the loss and its direct effects."""
    return Evidence(Answer.LOST, loss, tuple(effects))


def evidence_of_a_doubt(doubt: Doubt, effects: Iterable[Effect] = ()) -> Evidence:
    """Return the evidence that a resource's fate is UNKNOWN, with the doubt and its direct effects."""
    return Evidence(Answer.UNKNOWN, doubt, tuple(effects))


class MergeResult(NamedTuple):
    """The witnesses' joint answer for one resource, with the evidence that still stands."""

    answer: Answer
    losses: tuple[Evidence, ...]
    """The evidence of a loss that no witness has put aside."""
    doubts: tuple[Evidence, ...]
    """The evidence of a doubt that no witness has put aside.

    A lost resource can have doubts too, as it may be unclear whether the resource is deleted first.
    """


def merge(evidence: Sequence[Evidence]) -> MergeResult:
    """Reconcile the evidence about one resource into one answer, with the losses and doubts that stand.

    The answer is LOST if a loss stands, SAFE if a witness says so and no doubt stands, and otherwise UNKNOWN. The
    losses and doubts keep their order. Only a SAFE witness can put a loss aside. A standing loss can also put a doubt
    aside.
    """
    safe = [one for one in evidence if one.answer is Answer.SAFE]
    losses = [one for one in evidence if one.answer is Answer.LOST and not _is_put_aside(one, safe)]
    doubts = tuple(one for one in evidence if one.answer is Answer.UNKNOWN and not _is_put_aside(one, safe + losses))
    if losses:
        return MergeResult(Answer.LOST, tuple(losses), doubts)
    return MergeResult(Answer.SAFE if safe and not doubts else Answer.UNKNOWN, (), doubts)


def _is_put_aside(claim: Evidence, others: Iterable[Evidence]) -> bool:
    """Say whether any of the other evidence overrules the claim."""
    return any(other.overrules(claim) for other in others)


def _is_within(path: Path, parent: Path) -> bool:
    """Say whether `path` is `parent` or lies beneath it."""
    return path[: len(parent)] == parent
