"""The doubts that are left at the end of a run, once its outputs have settled what they can."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from ...model.loss import Doubt, DoubtCause
from ...model.prior import Deployed
from ..reach.effects import EffectKey, Fate, effects_of, lost
from ..reach.graph import Link
from ..situation import Situation
from .charts import Charts
from .outputs import Outputs


def not_ruled_out(situation: Situation, outputs: Outputs) -> Iterator[Doubt]:
    """The preview's doubts, each with the guarded resources that its outputs do not show to be safe."""

    def spares(cause: Deployed, link: Link, fate: Fate) -> bool:
        if situation.has_passed(link, cause) or situation.was_gone_before(link.dependant):
            return True
        # What vanishes with its holder keeps its id in a preview, so that proves nothing.
        return fate.is_by_engine and outputs.is_kept(link.dependant) is True

    followed: set[EffectKey] = set()
    for doubt, effect in situation.progress.open_doubts:
        # An update that refreshes cannot check a value again, and GCP's planner does not look inside an unknown block.
        is_last_chance = situation.engine.refreshes and doubt.why is DoubtCause.UNKNOWN_VALUE and doubt.cause.kind.table
        if is_last_chance or not outputs.is_kept(doubt.cause):
            effects = effects_of(situation.graph, effect, followed, partial(spares, doubt.cause))
            followed.update(one.key for one in effects)
            yield doubt._replace(at_risk=tuple(lost(situation.graph, effects, certain=False)))


def unsettled(situation: Situation, outputs: Outputs, doubts: list[Doubt], told: set[Deployed]) -> Iterator[Doubt]:
    """Those doubts, less the resources whose loss has been told, and the doubts that a missing uid raises."""
    progress = situation.progress
    is_lost = told | progress.lost_by.keys()
    for doubt in doubts:
        if at_risk := tuple(one for one in doubt.at_risk if one not in is_lost):
            yield doubt._replace(at_risk=at_risk)
    accounted_for = is_lost | progress.gone | {one for doubt in doubts for one in doubt.at_risk}
    for old, declared in progress.declared.items():
        if old.guarded and old not in accounted_for and outputs.hides_an_option(old) and not old.retained:
            yield Doubt(old, declared.urn, DoubtCause.NO_UID, at_risk=(old,))


def doubtful_departures(
    situation: Situation, charts: Charts, outputs: Outputs, missing: list[Deployed]
) -> tuple[set[Deployed], list[Doubt]]:
    """The missing resources that may not be deleted after all, and the doubts that the missing ones leave."""
    doubtful, followed = set(), set[EffectKey]()
    at_risk: dict[tuple[str, DoubtCause], list[Deployed]] = defaultdict(list)
    causes: dict[tuple[str, DoubtCause], Deployed] = {}
    for old in (one for one in missing if not one.retained):
        effects = situation.contents(old, followed)
        followed.update(effect.key for effect in effects)
        chart = None if old.is_leftover else charts.unrendered_parent(old)
        successor = None if old.is_leftover or chart else outputs.moved_to(old)
        if chart:
            key = chart, DoubtCause.UNRENDERED
        else:
            key = (successor.urn, DoubtCause.MOVED) if successor else (old.urn, DoubtCause.UNCERTAIN_CHAIN)
        if chart or successor:
            doubtful.add(old)
            at_risk[key] += lost(situation.graph, effects, certain=True)
        at_risk[key] += lost(situation.graph, effects, certain=False)
        causes.setdefault(key, old)
    doubts = [Doubt(causes[key], *key, at_risk=tuple(dict.fromkeys(found))) for key, found in at_risk.items() if found]
    return doubtful, doubts
