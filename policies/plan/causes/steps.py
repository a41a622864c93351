"""The losses in the engine's own plan. Nothing is predicted here but what goes down inside a deleted resource."""

from collections import defaultdict
from collections.abc import Iterator

from ...facts.kinds import CLUSTER, CLUSTERS, RELEASE
from ...model.engine import Engine
from ...model.loss import Approvable, Doubt, DoubtCause, Loss, LossKind, Plan
from ...model.prior import Deployed, PriorState
from ...model.steps import EngineStep
from ..helm.installed import at_stake, doubted
from ..helm.upgrade import upgrade_of
from ..reach.effects import Effect, Fate, effects_of, lost
from ..situation import ResourceOutcome, Situation, situation_at_start
from .default_pool import plan_default_pool
from .observed import deletions
from .step_chains import Replaced, replacements
from .step_reasons import trigger_behind


def plan_from_steps(prior: PriorState, steps: list[EngineStep], shows_unchanged: bool, pack_has_run: bool) -> Plan:
    situation = situation_at_start(prior, Engine(preview=True, was_found=True))
    replaced = replacements(situation, steps)
    losses = list(_of_replacements(situation, replaced, {step.urn: step for step in steps}))
    is_replaced = {one.old for one in replaced}
    deleted = {step.old for step in steps if step.old and step.op in ("delete", "delete-replaced")} - is_replaced
    losses += deletions(situation, deleted)
    updates = [plan for step in steps if step.op == "update" for plan in _of_an_update(situation, step, pack_has_run)]
    destroyed = (
        one for one in prior.entries if (one.owner in deleted or one.owner in is_replaced) and not one.retained
    )
    holders = (
        [] if shows_unchanged else [one for one in destroyed if one.kind.holds_others and one.kind not in CLUSTERS]
    )
    doubts = tuple(Doubt(one, one.owner.urn, DoubtCause.UNCHANGED_NOT_SHOWN) for one in holders)
    return Plan(situation.engine, tuple(losses), doubts).after(updates)


def _of_replacements(situation: Situation, replaced: list[Replaced], steps: dict[str, EngineStep]) -> Iterator[Loss]:
    graph, progress = situation.graph, situation.progress
    own_effect: dict[Deployed, Effect] = {}
    root_of: dict[Deployed, Deployed] = {}
    chains: dict[Deployed, list[Replaced]] = defaultdict(list)
    for one in replaced:
        root_of[one.old] = root_of[one.follows] if one.follows else one.old
        after = own_effect[one.follows] if one.follows else None
        below_guarded = bool(after and (after.below_guarded or (after.after and after.resource in graph.guarded)))
        own_effect[one.old] = Effect(one.old, Fate.DELETED, True, after, below_guarded)
        chains[root_of[one.old]].append(one)

    for root, *rest in chains.values():
        starts = [own_effect[one.old] for one in (root, *rest)]
        inside = (effects_of(graph, start, progress.followed, lambda *_: False)[1:] for start in starts)
        effects = [*starts, *(effect for found in inside for effect in found)]
        victims = [
            effect.as_victim() for one, effect in lost(graph, effects, certain=True).items() if one is not root.old
        ]
        # The pack reports a replacement that follows from an unknown value on the victim, so it is approved there.
        nearest = [one for one in rest if one.old in graph.guarded and not own_effect[one.old].below_guarded]
        claims = [Approvable(one.step.urn, tuple(change.path for change in one.changes)) for one in nearest]
        loss = Loss(
            root.old,
            root.step.urn,
            LossKind.DELETED_FIRST if root.is_deleted_first else LossKind.REPLACED,
            tuple(victims),
            tuple(root.changes),
            () if root.changes else (trigger_behind(root.step, root.old),),
            root.step.new,
            tuple(claims) if len(claims) == 1 and root.old not in graph.guarded else (),
            is_import=root.step.is_import,
            fed_by=tuple(_fed_by(root, steps)),
        )
        progress.record_loss(loss, effects)
        if victims or root.old in graph.guarded:
            yield loss


def _fed_by(root: Replaced, steps: dict[str, EngineStep]) -> Iterator[Approvable]:
    fields = {str(change.path[0]) for change in root.changes if not change.new.fully_known and not change.new.secret}
    for urn in sorted({urn for field in fields for urn in root.step.uses.get(field, ())}):
        if urn in steps and steps[urn].op != "same":
            yield Approvable(urn, tuple((field,) for field in steps[urn].changed))


def _of_an_update(situation: Situation, step: EngineStep, pack_has_run: bool) -> Iterator[Plan]:
    old, new = step.old, step.new
    if old is None or new is None:
        return
    if old.kind is CLUSTER:
        yield plan_default_pool(situation, old, new)
    elif old.kind is RELEASE and not pack_has_run and upgrade_of(old, new):
        start = ResourceOutcome(Plan(situation.engine), old, new)
        yield doubted(situation, start, at_stake(situation, old), DoubtCause.NOT_RENDERED_HERE).plan
