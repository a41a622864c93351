"""Traces each of the engine's replacements back to the one that brings it about."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...model.change import Change
from ...model.prior import Deployed
from ...model.steps import EngineStep
from ..context import PlanContext
from .step_reasons import find_changes_behind


class ReplacementStep(NamedTuple):
    """One of the engine's replacements, with what causes it."""

    old: Deployed
    step: EngineStep
    changes: list[Change]
    """The changes that replace the resource. Empty if no change explains the step."""
    is_deleted_first: bool
    follows: Deployed | None
    """The resource whose replacement brings this one about, or None if this one starts a chain."""


def link_replacements(context: PlanContext, steps: Sequence[EngineStep]) -> list[ReplacementStep]:
    """Return each replacement among the steps, with its changes and the earlier replacement that causes it, if any.

    Each comes after the one that it follows. A resource that a chain deletes and does not create again is included.
    """
    first = {step.old for step in steps if step.op in ("replace", "delete-replaced") and step.is_deleted_first}
    own = {step.old: step for step in steps if step.op == "replace" and step.old}
    # A resource that a chain deletes, and that the program no longer has, gets no step to replace it.
    own |= {step.old: step for step in steps if step.old and step.old in first and step.old not in own}
    deleted_ahead_of = _map_victims_to_causes(steps, first)
    found: dict[Deployed, ReplacementStep] = {}
    by_urn: dict[str, ReplacementStep] = {}
    for old, step in own.items():
        # A chain's victim is not compared at all, so whatever else was edited is not why it is replaced.
        is_compared = bool(step.reasons or step.replacing_paths) or old not in first
        changes = find_changes_behind(step, old) if is_compared else []
        follows = next(_find_causes(context, step, old, changes, by_urn), None)
        if follows is None and not is_compared:
            cause = deleted_ahead_of.get(old)
            if cause in found:
                follows = cause
            else:
                changes = find_changes_behind(step, old)
        is_first = old in first or (step.is_deleted_first is None and bool(step.new and step.new.is_deleted_first))
        by_urn[old.urn] = by_urn[step.urn] = found[old] = ReplacementStep(old, step, changes, is_first, follows)
    return list(found.values())


def _find_causes(
    context: PlanContext, step: EngineStep, old: Deployed, changes: list[Change], earlier: dict[str, ReplacementStep]
) -> Iterator[Deployed]:
    """Yield the resources, among the `earlier` replacements, whose replacement explains this one, likeliest first.

    With no changes, these are its provider, what its replaceWith and deletedWith name and, if the step gives no reason,
    what feeds its inputs; those that are deleted first lead. With changes, yield one resource, and only if every change
    comes from an earlier replacement: of the old provider or a holder for a change of provider, and otherwise of what
    feeds the field, or of a holder if the step lists no dependencies. Yield nothing for a tainted resource, or for a
    guarded and retained one with a certain change.
    """
    # A chain's account leaves out what is retained, and that it starts empty would then go unsaid.
    if old.tainted or (old.guarded and old.retained and any(change.certain for change in changes)):
        return
    if not changes:
        used = () if step.reasons else (urn for urns in old.uses.values() for urn in urns)
        sources = [earlier[urn] for urn in (*used, old.provider, *old.replace_with, old.deleted_with) if urn in earlier]
        sources.sort(key=lambda source: not source.is_deleted_first)
        yield from (source.old for source in sources)
        return
    holders = [holder.urn for holder in context.graph.holders_of(old)]
    explanations = []
    for change in changes:
        field = str(change.path[0])
        if field == "provider":
            explanations.append([earlier[urn] for urn in (old.provider, *holders) if urn in earlier])
        else:
            urns = step.uses.get(field, ()) if step.uses else holders
            explanations.append([earlier[urn] for urn in urns if urn in earlier and _comes_from(change, earlier[urn])])
    if all(explanations):
        yield explanations[0][0].old


def _comes_from(change: Change, source: ReplacementStep) -> bool:
    """Say whether the change's new value may come from `source`: it is unknown, has its name, or is one of its inputs.

    A dependency alone does not show that. It is of a whole top-level property, in which something else may have been
    edited. The name is the physical name of the source's successor, and may be any part of the value. A known value
    that is not text never matches.
    """
    if not change.new.fully_known:
        return True
    text, new = change.new.text, source.step.new
    name = new.physical_name.text if new else None
    return bool(text and new and ((name and name in text) or any(leaf.text == text for leaf in new.inputs.walk())))


def _map_victims_to_causes(steps: Sequence[EngineStep], first: set[Deployed | None]) -> dict[Deployed, Deployed]:
    """Map each resource that a delete-first chain deletes to the chain's cause, going by the order of the steps.

    Events have no dependencies, but the engine deletes a chain's victims just before it replaces the cause. `first`
    holds the resources that are deleted first.
    """
    causes: dict[Deployed, Deployed] = {}
    waiting: dict[Deployed, None] = {}
    for step in steps:
        if step.op == "delete-replaced" and step.old and step.old in first:
            waiting[step.old] = None
        elif step.op == "replace" and step.old in waiting and step.old:
            causes |= dict.fromkeys((victim for victim in waiting if victim is not step.old), step.old)
            waiting = {}
    return causes
