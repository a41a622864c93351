"""Turns causes into losses and doubts. Nothing else builds either, or knows what has been said already."""

from ..facts.kinds import CLUSTERS, NAMESPACE
from ..model.loss import OF_CONTENTS, Approvable, Doubt, DoubtCause, Loss, LossKind, Plan
from ..model.prior import Deployed
from ..model.resource import Resource
from .causes import Cause, Causes
from .causes.outputs import Outputs
from .helm.installed import is_kept_by_helm, to_learn_what_is_kept
from .reach.effects import Effect, EffectKey, Fate, effects_of, lost
from .reach.graph import Link, LinkKind
from .situation import Outcome, Situation
from .volumes import VolumeFinder

_AT_THE_END = (LossKind.CREATED_ANEW, LossKind.DELETED, LossKind.LEFTOVER_DELETED)
_REPEATS = (LossKind.CREATED_ANEW, LossKind.WAS_DROPPED)


class Ledger:
    """The entries of one call of the engine. It is given `outputs` in the stack pass."""

    def __init__(self, situation: Situation, outputs: Outputs | None = None) -> None:
        self._situation, self._outputs = situation, outputs
        self._graph, self._engine, self._earlier = situation.graph, situation.engine, situation.progress.lost_by
        self._previewed = situation.progress.previewed
        self._volumes = VolumeFinder(situation)
        self._found = Causes()
        self._followed: set[EffectKey] = set()
        self._named: set[Deployed] = set()
        self._losses: list[Loss] = []
        self._doubts: list[Doubt] = []
        self._open_doubts: list[Cause] = []
        self._effects: list[Effect] = []
        self._lost_by: dict[Deployed, Loss] = {}
        self._doubt_of: dict[Deployed, Doubt] = {}

    def enter(self, found: Causes) -> "Ledger":
        """Causes that are entered together share their effects, each of which is followed once."""
        self._found = found._replace(
            refusals=self._found.refusals + found.refusals, to_render=self._found.to_render + found.to_render
        )
        self._followed, self._named = set(), set()
        for cause in found.causes:
            if isinstance(cause.how, DoubtCause):
                self._enter_doubt(cause, cause.how)
            elif cause.how in _AT_THE_END:
                self._enter_departure(cause, cause.how)
            else:
                self._enter_step(cause, cause.how)
        return self

    def close(self, declared: tuple[Deployed, Resource] | None = None) -> Outcome:
        doubts = filter(None, map(self._less_what_is_lost, self._doubts))
        refusals = (refusal for refusal in self._found.refusals if refusal.installed.urn not in self._previewed.refused)
        return Outcome(
            Plan(self._engine, tuple(self._losses), tuple(doubts), refusals=tuple(refusals)),
            self._found.to_render + to_learn_what_is_kept(self._situation, self._losses),
            declared,
            self._effects,
            self._lost_by,
            self._open_doubts,
            self._found.awaits_outputs,
        )

    def _enter_step(self, cause: Cause, how: LossKind) -> None:
        effects, is_itself_lost = self._follow(cause), how not in OF_CONTENTS
        victims = [effect for effect in lost(self._graph, effects, certain=True) if effect.resource is not cause.old]
        victims = [victim for victim in victims if not self._situation.was_gone_before(victim.resource)]
        if earlier := self._earlier.get(cause.old) if is_itself_lost else None:
            victims = [victim for victim in victims if victim.resource not in self._earlier]
            cause = cause._replace(follows_from=(Approvable(earlier.urn),))
        is_there = cause.old in self._graph.guarded and not self._situation.was_gone_before(cause.old)
        is_news = bool(cause.erasure) or (is_itself_lost and is_there and not cause.old.leaves_its_data)
        self._write(cause, how, effects, victims, is_news and not earlier)

    def _enter_departure(self, cause: Cause, how: LossKind) -> None:
        """These come outermost first, and what goes inside another is told there."""
        old = cause.old
        is_inside_another = (old, Fate.VANISHES, True) in self._followed
        if is_inside_another and not old.kind.family.installs_objects:  # A Release's objects can be elsewhere.
            return
        effects = self._follow(cause)
        victims = [effect for effect in lost(self._graph, effects[1:], True) if effect.resource not in self._named]
        self._named.update(victim.resource for victim in victims)
        if how is not LossKind.CREATED_ANEW:
            cause = self._as_part_of_others(cause, victims)
        self._write(cause, how, effects, victims, old.guarded and not is_inside_another)

    def _as_part_of_others(self, deletion: Cause, victims: list[Effect]) -> Cause:
        others = filter(None, (self._earlier.get(deletion.old), self._lost_by.get(deletion.old)))
        wider = tuple(Approvable(loss.urn) for loss in others if loss.how not in _AT_THE_END[1:])
        # A Namespace may go once everything in it has been replaced by something elsewhere.
        has_been_emptied = not deletion.old.guarded and all(
            victim.resource in self._earlier and not victim.resource.retained for victim in victims
        )
        return deletion._replace(follows_from=wider + deletion.follows_from, was_predicted=has_been_emptied)

    def _write(self, cause: Cause, how: LossKind, effects: list[Effect], victims: list[Effect], is_news: bool) -> None:
        """`is_news` is of the cause's own loss. Data stores have a guard of their own, and so a loss of their own."""
        whole = Loss(
            cause.old,
            cause.urn,
            how,
            (),
            cause.changes,
            cause.triggers,
            cause.declared,
            cause.follows_from,
            cause.was_predicted,
            self._doubt_of.get(cause.old) if how is LossKind.CREATED_ANEW else None,
            cause.is_import,
            cause.fed_by,
            has_hindsight=cause.has_hindsight,
            erasure=cause.erasure,
        )
        certain = [effect for effect in effects if effect.certain]
        for is_of_data in () if cause.is_overruled else (False, True):
            its_victims = [victim for victim in victims if victim.resource.is_data == is_of_data]
            if its_victims or (is_news and is_of_data == (cause.old.is_data or bool(cause.erasure))):
                self._tell(cause, whole._replace(is_of_data=is_of_data), certain, its_victims)
        self._effects += certain
        for effect in certain:
            self._lost_by.setdefault(effect.resource, whole)
        if len(certain) < len(effects) and not (cause.was_predicted and how in _REPEATS):
            self._enter_uncertain_reach(cause, effects)

    def _tell(self, cause: Cause, loss: Loss, effects: list[Effect], victims: list[Effect]) -> None:
        loss = loss._replace(victims=tuple(victim.as_victim(cause.renames.get(victim.resource)) for victim in victims))
        if self._was_previewed(loss):
            return
        destroyed = {effect.resource for effect in effects if effect.destroys}
        by_engine = {effect.resource for effect in effects if effect.fate.is_by_engine}
        has_run = self._outputs and not self._engine.preview
        self._losses.append(
            loss._replace(
                protected=tuple(old for old in loss.destroyed if not has_run and old in by_engine and old.protection),
                volumes=tuple(self._volumes.of(cause, loss.destroyed, destroyed)),
                takes_workloads=any(old.kind in (NAMESPACE, *CLUSTERS) for old in destroyed),
            )
        )

    def _was_previewed(self, loss: Loss) -> bool:
        """An alias may have given the cause its new URN by the time that the preview shows it."""
        if loss.erasure:
            return (loss.cause.urn, loss.paths) in self._previewed.erased
        seen = self._previewed.lost
        new = [old for old in loss.destroyed if (old.urn, old.id) not in seen]
        return not new or (new == [loss.cause] and (loss.urn, loss.cause.id) in seen)

    def _enter_uncertain_reach(self, cause: Cause, effects: list[Effect]) -> None:
        if cause.how in OF_CONTENTS:
            cause = cause._replace(old=cause.starts[0].resource, changes=())
        paths = tuple(change.public_path for change in cause.changes)
        why = DoubtCause.UNCERTAIN_CHAIN
        self._enter_doubt(cause._replace(how=why, paths=paths), why, effects)

    def _enter_doubt(self, cause: Cause, why: DoubtCause, effects: list[Effect] | None = None) -> None:
        if why is DoubtCause.NO_UID and cause.old in self._doubt_of:
            return
        if cause.outputs_can_settle:
            self._open_doubts.append(cause)
            if self._engine.preview:
                return
        effects = effects or self._follow(cause)
        self._effects += (effect for effect in effects if not effect.certain)
        at_risk = tuple(effect.resource for effect in lost(self._graph, effects, certain=False))
        has_left = self._outputs is not None and self._outputs.successor(cause.urn) is None
        doubt = Doubt(cause.old, cause.urn, why, cause.paths, at_risk, cause.detail, has_left)
        for resource in (cause.old, *at_risk):
            self._doubt_of.setdefault(resource, doubt)
        was_for_the_preview = self._engine.had_preview and (cause.outputs_can_settle or self._outputs)
        if (
            (at_risk or not cause.starts)
            and not was_for_the_preview
            and (cause.urn, why) not in self._previewed.doubted
        ):
            self._doubts.append(doubt)

    def _less_what_is_lost(self, doubt: Doubt) -> Doubt | None:
        at_risk = tuple(
            risked for risked in doubt.at_risk if risked not in self._lost_by and risked not in self._earlier
        )
        return doubt._replace(at_risk=at_risk) if at_risk or not doubt.at_risk else None

    def _follow(self, cause: Cause) -> list[Effect]:
        """The stack pass starts afresh, as it tells of a loss again where the other guard is the stricter."""
        earlier = () if self._outputs else self._situation.progress.followed
        effects = effects_of(
            self._graph,
            cause.starts,
            is_followed=lambda key: key in self._followed or key in earlier,
            spares=lambda link, fate: self._spares(cause.old, link, fate),
        )
        self._followed.update(effect.key for effect in effects)
        return effects

    def _spares(self, cause: Deployed, link: Link, fate: Fate) -> bool:
        situation, dependant = self._situation, link.dependant
        if situation.has_passed(link, cause) or situation.was_gone_before(dependant):
            return True
        if link.via is LinkKind.INSTALLED and is_kept_by_helm(situation, dependant):
            return True
        if self._outputs:  # What vanishes with its holder keeps its id in a preview, so that proves nothing.
            return fate.is_by_engine and self._outputs.is_kept(dependant) is True
        # A preview names a victim under each of its causes. In an update the first has deleted it.
        return not self._engine.preview and dependant in situation.progress.gone
