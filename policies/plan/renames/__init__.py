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
    """Return the losses, with a Rename in the advice of each deletion whose cause is now under another URN.

    `program` holds the resources that the program declares, by URN. Only a match that is unique on both sides counts.
    Other losses stay as they are, and none is dropped.
    """
    matches = Matches(observer, program)
    renamed = [loss for loss in losses if loss.how is LossKind.DELETED and loss.cause.urn in matches.of_old]
    if not renamed:
        return tuple(losses)
    aliases = choose_aliases(matches)
    needs = {loss.cause: _list_aliases_needed_by(loss, aliases, observer.context.prior.resources) for loss in renamed}
    lost: dict[_Aliases, list[Deployed]] = defaultdict(list)
    for loss in renamed:
        lost[needs[loss.cause]] += loss.destroyed
    kept_by_fix = {fix: tuple(olds) for fix, olds in lost.items()}
    whole_fixes = _add_leftover_aliases(list(lost), aliases, matches)

    def describe_rename(old: Deployed) -> Rename:
        """Return a matched resource's successor, the aliases to add, and all that those aliases would keep.

        The Rename also holds how the two were matched, and the old physical name if that is generated and not secret.
        """
        match, fix, name = matches.of_old[old.urn], needs[old], old.stored(*old.kind.name_path)
        generated = name.text if has_generated_name(old) and not name.secret else None
        return Rename(match.new.urn, match.likeness, tuple(whole_fixes[fix]), generated or "", kept_by_fix[fix])

    renames = {old: describe_rename(old) for old in needs}

    def attach_rename(loss: Loss) -> Loss:
        """Return the loss with the rename of its cause, if there is one, in its advice."""
        return loss._replace(advice=loss.advice._replace(rename=renames.get(loss.cause)))

    return tuple(attach_rename(loss) if loss.how is LossKind.DELETED else loss for loss in losses)


def _add_leftover_aliases(
    fixes: Sequence[_Aliases], aliases: Mapping[str, _Aliases], matches: Matches
) -> Mapping[_Aliases, list[Alias]]:
    """Return each fix, which is a tuple of aliases, mapped to those aliases and its share of the ones in no fix.

    A Service that has moved is in no finding of its own. Its alias joins the first fix with a resource that moved
    between the same parents, or else the first fix of all.
    """

    def get_old_and_new_parent(alias: Alias) -> tuple[str, str]:
        """Return the URNs of the deployed and the new parent of the resource that an alias is for."""
        return alias.old.parent, matches.arrived[alias.urn].parent

    whole, taken = {fix: list(fix) for fix in fixes}, {alias for fix in fixes for alias in fix}
    by_move = {get_old_and_new_parent(alias): fix for fix in reversed(fixes) for alias in fix}
    for alias in dict.fromkeys(alias for its in aliases.values() for alias in its if alias not in taken):
        whole[by_move.get(get_old_and_new_parent(alias), fixes[0])].append(alias)
    return whole


def _list_aliases_needed_by(loss: Loss, aliases: Mapping[str, _Aliases], deployed: Mapping[str, Deployed]) -> _Aliases:
    """Return the aliases that would prevent a loss: those of its cause, of what it destroys, and of what they use.

    A resource with an alias is still replaced if its provider, or something that it uses, has none. `aliases` and
    `deployed` are keyed by old URN. What they use is followed at any depth, but only through resources that are in
    `aliases`.
    """
    urns = [old.owner.urn for old in (loss.cause, *loss.destroyed)]
    seen = set(urns)
    for urn in urns:  # The list grows on the way, so that what is used indirectly is visited too.
        old = deployed.get(urn)
        used = (old.provider, *(source for sources in old.uses.values() for source in sources)) if old else ()
        urns += (source for source in dict.fromkeys(used) if source in aliases and source not in seen)
        seen.update(used)
    return tuple(dict.fromkeys(alias for urn in urns for alias in aliases.get(urn, ())))
