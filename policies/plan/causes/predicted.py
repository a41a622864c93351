"""What a resource's new inputs will make the engine do."""

from collections.abc import Callable, Sequence
from functools import partial

from ...facts.kinds import KUBERNETES_PROVIDER
from ...model.change import Change
from ...model.loss import Approvable
from ...model.prior import Deployed
from ...model.resource import Resource
from ..diff import replacing_changes
from ..helm.installed import upgrade_causes
from ..situation import Situation
from . import Causes
from .in_place import destructive_updates
from .replacement import PROVIDER, judge


def predict(situation: Situation, old: Deployed, resource: Resource, is_confirmed: bool) -> Causes:
    """`is_confirmed`: a preview's outputs show that the resource is not left alone."""
    engine = situation.engine
    if old in situation.progress.gone or (engine.skips(resource.urn) and engine.skips(old.urn)):
        return Causes()
    replacement, possibility = judge(situation, old, resource)
    doubts = [possibility] if possibility else []
    if replacement is None:
        in_place = _in_place(situation, old, resource, is_confirmed)
        return in_place._replace(causes=[*in_place.causes, *doubts]) if doubts else in_place
    # A refresh may have found that GCP has what the program says, and a preview's outputs show whether it did.
    may_be_stale = engine.refreshes and bool(old.kind.table) and not replacement.triggers
    if may_be_stale and engine.preview and not is_confirmed:
        return _in_place(situation, old, resource, is_confirmed)._replace(awaits_outputs=True)
    claims = _left_behind(situation, old, replacement.changes)
    if not engine.preview:
        claims += as_previewed(resource.urn, replacement.changes, partial(_was_unknown, situation, old))
    cause = replacement._replace(follows_from=claims, has_hindsight=not engine.preview)
    return Causes([cause._replace(is_overruled=may_be_stale and engine.had_preview), *doubts])


def _in_place(situation: Situation, old: Deployed, resource: Resource, is_confirmed: bool) -> Causes:
    if old.kind.family.installs_objects:
        return upgrade_causes(situation, old, resource, is_confirmed)
    return Causes(() if old in situation.progress.lost_by else list(destructive_updates(situation, old, resource)))


def as_previewed(urn: str, changes: Sequence[Change], was_unknown: Callable[[Change], bool]) -> tuple[Approvable, ...]:
    """A preview asks an approval only for the fields that it knows, and that has to be enough afterwards."""
    known = tuple(change.path for change in changes if not was_unknown(change))
    return (Approvable(urn, known),) if 0 < len(known) < len(changes) else ()


def _was_unknown(situation: Situation, old: Deployed, change: Change) -> bool:
    """Whether the old value came from an output of a resource that this update has replaced."""
    sources = (situation.prior.resources.get(urn) for urn in old.uses.get(str(change.path[0]), ()))
    replaced = (source for source in sources if source and source in situation.progress.lost_by)
    outputs = (text for source in replaced for text in (source.id, *(part.text for part in source.outputs.walk())))
    return any(output and output in (change.old.text or "") for output in outputs)


def _left_behind(situation: Situation, old: Deployed, changes: tuple[Change, ...]) -> tuple[Approvable, ...]:
    """The holders that the resource is moving off. To block it would leave their successors empty."""
    moves = (PROVIDER, old.kind.family.namespace_path, *(path for _, path in old.kind.inside))
    if old.kind is not KUBERNETES_PROVIDER and not any(change.path in moves for change in changes):
        return ()
    holders = situation.graph.holders_of(old)
    leftovers = (leftover for holder in holders for leftover in situation.prior.leftovers.get(holder.urn, ()))
    return (
        *(Approvable(holder.owner.urn) for holder in holders),
        *(replacement_of(situation, leftover) for leftover in leftovers),
    )


def replacement_of(situation: Situation, leftover: Deployed) -> Approvable:
    """The replacement that left this behind, so that its approval lets a second attempt finish it."""
    live = situation.prior.resources.get(leftover.urn)
    successor = situation.progress.declared.get(live) if live else None
    changes = replacing_changes(successor, leftover.inputs, leftover.outputs) if successor else []
    # A generated name differs because of the replacement, and is not its cause.
    generated = successor.physical_name.path if successor and successor.has_generated_name else None
    return Approvable(leftover.urn, tuple(change.path for change in changes if change.path != generated))
