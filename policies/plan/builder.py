"""Completes each loss and doubt that stands with what goes down with it, and leaves out what has been said already."""

from collections import ChainMap
from collections.abc import Iterable

from ..facts.kinds import CLUSTERS, NAMESPACE
from ..model.approvable import Approvable
from ..model.change_set import ChangeSet
from ..model.doubt import Doubt, DoubtCause
from ..model.loss import DELETIONS, OF_CONTENTS, Loss, LossKind
from ..model.prior import Deployed
from ..model.resource import Resource
from .advice import Adviser
from .clusters.contents import ContentsFinder
from .context import InputNeededError, PlanContext, PlanStepResult
from .evidence.witness import StackWitness
from .helm.installed import is_kept_by_helm, require_render
from .merge import Evidence
from .reach.effects import Effect, EffectKey, Fate, follow_effects, list_guarded_victims
from .reach.graph import Link, LinkKind
from .settlement import find_settlement

_NOTHING = ChangeSet()


class ChangeSetBuilder:
    """The entries of one call of the engine. It is given an observer at the end of the run."""

    def __init__(
        self,
        context: PlanContext,
        arriving: dict[Deployed, Resource] | None = None,
        observer: StackWitness | None = None,
    ) -> None:
        self._context, self._observer = context, observer
        self._declared = ChainMap(arriving or {}, context.progress.declared)
        self._graph, self._engine, self._earlier = context.graph, context.engine, context.progress.lost_by
        self._has_run = observer is not None and not context.engine.preview
        self._contents = ContentsFinder(context, self._has_run)
        self._followed: set[EffectKey] = set()
        self._named: set[Deployed] = set()
        self._losses: list[tuple[Loss, set[Deployed]]] = []
        """Each with all that its cause deletes, guarded or not."""
        self._doubts: list[Doubt] = []
        self._effects: list[Effect] = []
        self._lost_by: dict[Deployed, Loss] = {}
        self._doubt_of: dict[Deployed, Doubt] = {}

    def add_evidence(self, group: Iterable[Evidence]) -> "ChangeSetBuilder":
        """What is entered together shares its effects, each of which is followed once."""
        self._followed, self._named = set(), set()
        for _, account, starts, *_ in group:
            if isinstance(account, Doubt):
                self._enter_doubt(account, self._follow(account.cause, starts))
            elif account and account.how in (LossKind.CREATED_ANEW, *DELETIONS):
                self._enter_departure(account, starts)
            elif account:
                self._enter_step(account, starts)
            while self._contents.unread:
                self._enter_doubt(*self._contents.unread.pop(0))
        return self

    def build(self, more: ChangeSet = _NOTHING) -> PlanStepResult:
        if self._contents.missing:
            raise InputNeededError(*self._contents.missing)
        concerned = (old.owner for loss, _ in self._losses for old in (loss.cause, *loss.destroyed))
        require_render(self._context, concerned)
        adviser = Adviser(self._context, self._has_run)
        losses = tuple(adviser.add_advice(loss, destroyed) for loss, destroyed in self._losses)
        doubts = tuple(filter(None, map(self._complete_doubt, self._doubts)))
        changes = more._replace(losses=losses, doubts=doubts, faults=tuple(self._contents.faults))
        return PlanStepResult(changes, effects=self._effects, lost_by=self._lost_by)

    def _enter_step(self, loss: Loss, starts: tuple[Effect, ...]) -> None:
        old, was_gone_before = loss.cause, self._context.was_gone_before
        effects, is_itself_lost = self._contents.fill_in(loss, self._follow(old, starts)), loss.how not in OF_CONTENTS
        victims = [effect for effect in list_guarded_victims(self._graph, effects, True) if effect.resource is not old]
        victims = [victim for victim in victims if not was_gone_before(victim.resource)]
        if earlier := self._earlier.get(old) if is_itself_lost else None:
            victims = [victim for victim in victims if victim.resource not in self._earlier]
            loss = loss._replace(follows_from=(Approvable(earlier.urn),))
        is_there = old in self._graph.guarded and not was_gone_before(old)
        has_data = not old.leaves_its_data or old.is_promoted_by(loss.declared)
        loses_the_cause = bool(loss.erasure) or (is_itself_lost and is_there and has_data)
        self._write(loss, effects, victims, loses_the_cause and not earlier)

    def _enter_departure(self, loss: Loss, starts: tuple[Effect, ...]) -> None:
        """These come outermost first, and what goes inside another is told there."""
        old = loss.cause
        is_inside_another = (old, Fate.VANISHES, True) in self._followed
        if is_inside_another and not old.kind.family.installs_objects:  # A Release's objects can be elsewhere.
            return
        effects = self._contents.fill_in(loss, self._follow(old, starts))
        victims = [
            one for one in list_guarded_victims(self._graph, effects[1:], True) if one.resource not in self._named
        ]
        self._named.update(victim.resource for victim in victims)
        if loss.how in DELETIONS:
            loss = self._as_part_of_others(loss, victims)
        else:
            loss = loss._replace(doubt=self._doubt_of.get(old))
        self._write(loss, effects, victims, old.guarded and not is_inside_another)

    def _as_part_of_others(self, deletion: Loss, victims: list[Effect]) -> Loss:
        others = filter(None, (self._earlier.get(deletion.cause), self._lost_by.get(deletion.cause)))
        wider = tuple(Approvable(loss.urn) for loss in others if loss.how not in DELETIONS)
        # A Namespace may go once everything in it has been replaced by something elsewhere.
        has_been_emptied = not deletion.cause.guarded and all(
            victim.resource in self._earlier and not victim.resource.retained for victim in victims
        )
        return deletion._replace(follows_from=wider + deletion.follows_from, is_repeat=has_been_emptied)

    def _write(self, loss: Loss, effects: list[Effect], victims: list[Effect], loses_the_cause: bool) -> None:
        """Data stores have a guard of their own, so a cause that takes both kinds of resource makes two losses."""
        certain = [effect for effect in effects if effect.certain]
        for is_of_data in (False, True):
            its_victims = [victim for victim in victims if victim.resource.is_data == is_of_data]
            if its_victims or (loses_the_cause and is_of_data == (loss.cause.is_data or bool(loss.erasure))):
                self._add_loss(loss._replace(is_of_data=is_of_data), certain, its_victims)
        self._effects += certain
        for effect in certain:
            self._lost_by.setdefault(effect.resource, loss)
        if len(certain) < len(effects) and not (loss.is_repeat and loss.how is LossKind.CREATED_ANEW):
            cause, changes = (effects[0].resource, ()) if loss.how in OF_CONTENTS else (loss.cause, loss.changes)
            paths = tuple(change.public_path for change in changes)
            self._enter_doubt(Doubt(cause, loss.urn, DoubtCause.UNCERTAIN_CHAIN, paths), effects)

    def _add_loss(self, loss: Loss, effects: list[Effect], victims: list[Effect]) -> None:
        renames = {victim.resource: victim.rename for victim in loss.victims}
        loss = loss._replace(victims=tuple(victim.as_victim(renames.get(victim.resource)) for victim in victims))
        destroyed = {effect.resource for effect in effects if effect.destroys}
        unseen = destroyed - self._contents.looked_into
        by_engine = {effect.resource for effect in effects if effect.fate.is_by_engine}
        loss = loss._replace(
            protected=tuple(old for old in loss.destroyed if not self._has_run and old in by_engine and old.protection),
            explanation=loss.explanation._replace(
                takes_workloads=any(old.kind in (NAMESPACE, *CLUSTERS) for old in unseen)
            ),
        )
        self._losses.append((loss, destroyed))

    def _enter_doubt(self, doubt: Doubt, effects: list[Effect]) -> None:
        if doubt.why is DoubtCause.NO_UID and doubt.cause in self._doubt_of:
            return
        self._effects += (effect for effect in effects if not effect.certain)
        at_risk = tuple(effect.resource for effect in list_guarded_victims(self._graph, effects, certain=False))
        has_left = self._observer is not None and self._observer.successor(doubt.urn) is None
        doubt = doubt._replace(at_risk=at_risk, has_left=has_left)
        for resource in (doubt.cause, *at_risk):
            self._doubt_of.setdefault(resource, doubt)
        if at_risk or not effects:
            self._doubts.append(doubt)

    def _complete_doubt(self, doubt: Doubt) -> Doubt | None:
        """Take out what is lost for certain, and say what settles the rest. None if nothing is left."""
        at_risk = tuple(
            risked for risked in doubt.at_risk if risked not in self._lost_by and risked not in self._earlier
        )
        if doubt.at_risk and not at_risk:
            return None
        doubt = doubt._replace(at_risk=at_risk)
        return doubt._replace(settled_by=find_settlement(self._context, doubt, self._declared))

    def _follow(self, cause: Deployed, starts: tuple[Effect, ...]) -> list[Effect]:
        """The end of the run starts afresh, as it tells of a loss again where the other guard is the stricter."""
        earlier = () if self._observer else self._context.progress.followed
        effects = follow_effects(
            self._graph,
            starts,
            is_followed=lambda key: key in self._followed or key in earlier,
            spares=lambda link, fate: self._spares(cause, link, fate),
        )
        self._followed.update(effect.key for effect in effects)
        return effects

    def _spares(self, cause: Deployed, link: Link, fate: Fate) -> bool | None:
        context, dependant = self._context, link.dependant
        if context.has_passed(link, cause) or context.was_gone_before(dependant):
            return True
        if link.via is LinkKind.INSTALLED and (is_kept := is_kept_by_helm(context, dependant)) is not False:
            return is_kept
        if observer := self._observer:
            # What vanishes with its holder keeps its id in a preview. So does what hangs on a cause that the preview
            # kept without knowing its values. Neither proves anything.
            return fate.is_by_engine and observer.is_kept(dependant) is True and not observer.is_kept(cause)
        # A preview names a victim under each of its causes. In an update the first has deleted it.
        return not self._engine.preview and dependant in context.progress.gone
