"""Tells a rename from a deletion. That only changes the advice: a rename is a loss until it has its alias."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ...model.loss import Loss, LossKind
from ...model.prior import Deployed
from ...model.rename import Alias, Rename
from ...model.resource import Resource
from ..evidence.witness import StackWitness
from .aliases import choose_aliases
from .likeness import has_generated_name
from .matches import Matches

_Aliases = tuple[Alias, ...]


def add_renames(losses: Sequence[Loss], observer: StackWitness, program: Mapping[str, Resource]) -> tuple[Loss, ...]:
    matches = Matches(observer, program)
    renamed = [loss for loss in losses if loss.how is LossKind.DELETED and loss.cause.urn in matches.of_old]
    if not renamed:
        return tuple(losses)
    aliases = choose_aliases(matches)
    needs = {loss.cause: _needed_by(loss, aliases, observer.context.prior.resources) for loss in renamed}
    lost: dict[_Aliases, list[Deployed]] = defaultdict(list)
    for loss in renamed:
        lost[needs[loss.cause]] += loss.destroyed
    keeps, whole = {its: tuple(olds) for its, olds in lost.items()}, _with_the_rest(list(lost), aliases, matches)

    def rename_of(old: Deployed) -> Rename:
        match, its, name = matches.of_old[old.urn], needs[old], old.stored(*old.kind.name_path)
        generated = name.text if has_generated_name(old) and not name.secret else None
        return Rename(match.new.urn, match.likeness, tuple(whole[its]), generated or "", keeps[its])

    renames = {old: rename_of(old) for old in needs}

    def with_rename(loss: Loss) -> Loss:
        return loss._replace(advice=loss.advice._replace(rename=renames.get(loss.cause)))

    return tuple(with_rename(loss) if loss.how is LossKind.DELETED else loss for loss in losses)


def _with_the_rest(
    fixes: Sequence[_Aliases], aliases: Mapping[str, _Aliases], matches: Matches
) -> Mapping[_Aliases, list[Alias]]:
    """A Service that has moved is in no finding of its own. It joins one whose resource made the same move."""

    def move_of(alias: Alias) -> tuple[str, str]:
        return alias.old.parent, matches.arrived[alias.urn].parent

    whole, taken = {fix: list(fix) for fix in fixes}, {alias for fix in fixes for alias in fix}
    by_move = {move_of(alias): fix for fix in reversed(fixes) for alias in fix}
    for alias in dict.fromkeys(alias for its in aliases.values() for alias in its if alias not in taken):
        whole[by_move.get(move_of(alias), fixes[0])].append(alias)
    return whole


def _needed_by(loss: Loss, aliases: Mapping[str, _Aliases], deployed: Mapping[str, Deployed]) -> _Aliases:
    """A resource with an alias is still replaced if its provider, or something that it uses, has none."""
    urns = [old.owner.urn for old in (loss.cause, *loss.destroyed)]
    seen = set(urns)
    for urn in urns:
        old = deployed.get(urn)
        used = (old.provider, *(source for sources in old.uses.values() for source in sources)) if old else ()
        urns += (source for source in dict.fromkeys(used) if source in aliases and source not in seen)
        seen.update(used)
    return tuple(dict.fromkeys(alias for urn in urns for alias in aliases.get(urn, ())))
