"""The causes in the engine's own plan."""

from collections import defaultdict
from collections.abc import Iterator

from ...model.change import Change
from ...model.loss import Approvable, DoubtCause, LossKind
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.steps import EngineStep, Upgrades
from ..helm.installed import at_stake, upgrade_causes
from ..helm.upgrade import upgrade_of
from ..reach.effects import Effect, Fate, inside
from ..situation import Situation
from . import Cause, Causes
from .in_place import destructive_updates
from .observed import created_anew, deletion, destructible
from .predicted import as_previewed
from .step_chains import Replaced
from .step_reasons import trigger_behind


def of_replacements(situation: Situation, replaced: list[Replaced], steps: list[EngineStep]) -> Causes:
    """One cause for each chain."""
    guarded, by_urn = situation.graph.guarded, {step.urn: step for step in steps}
    effects: dict[Deployed, Effect] = {}
    root_of: dict[Deployed, Deployed] = {}
    chains: dict[Deployed, list[Replaced]] = defaultdict(list)
    for link in replaced:
        root_of[link.old] = root_of[link.follows] if link.follows else link.old
        after = effects[link.follows] if link.follows else None
        effects[link.old] = (
            after.then(link.old, Fate.DELETED, True, guarded) if after else Effect(link.old, Fate.DELETED)
        )
        chains[root_of[link.old]].append(link)

    def cause_of(root: Replaced, *rest: Replaced) -> Cause:
        # The pack reports a replacement that follows from an unknown value on the victim, so it is approved there.
        nearest = [link for link in rest if link.old in guarded and effects[link.old].is_nearest]
        victims = [Approvable(link.step.urn, tuple(change.path for change in link.changes)) for link in nearest]
        return Cause(
            root.old,
            root.step.urn,
            LossKind.DELETED_FIRST if root.is_deleted_first else LossKind.REPLACED,
            tuple(effects[link.old] for link in (root, *rest)),
            tuple(root.changes),
            () if root.changes else (trigger_behind(root.step, root.old),),
            root.step.new,
            tuple(victims)
            if len(victims) == 1 and root.old not in guarded
            else as_previewed(root.step.urn, root.changes, _is_unknown),
            is_import=root.step.is_import,
            fed_by=tuple(_fed_by(root, by_urn)),
            has_hindsight=True,
        )

    return Causes([cause_of(*chain) for chain in chains.values()])


def _is_unknown(change: Change) -> bool:
    return not change.new.fully_known and not change.new.secret


def _fed_by(root: Replaced, steps: dict[str, EngineStep]) -> Iterator[Approvable]:
    fields = {str(change.path[0]) for change in root.changes if _is_unknown(change)}
    for urn in sorted({urn for field in fields for urn in root.step.uses.get(field, ())}):
        if urn in steps:
            yield Approvable(urn, tuple((field,) for field in steps[urn].changed))


def as_created_anew(situation: Situation, replaced: list[Replaced]) -> Causes:
    """The replacements again, for a deletion guard that is stricter than the other."""
    urns = {link.old: link.step.urn for link in replaced}
    return Causes([created_anew(situation, old, urns[old]) for old in destructible(situation) if old in urns])


def of_deletions(situation: Situation, replaced: list[Replaced], steps: list[EngineStep], shows_all: bool) -> Causes:
    is_replaced = {link.old for link in replaced}
    destroyed = is_replaced | {step.old for step in steps if step.op in ("delete", "delete-replaced")}
    deleted = destroyed - is_replaced
    causes = [deletion(situation, old) for old in destructible(situation) if old in deleted]
    for old in () if shows_all else situation.prior.entries:
        if (
            old.owner in destroyed
            and old.kind.holds_others
            and not (old.kind.guarded or old.kind.store or old.retained)
        ):
            causes.append(Cause(old, old.owner.urn, DoubtCause.UNCHANGED_NOT_SHOWN, ()))
    return Causes(causes)


def of_updates(situation: Situation, steps: list[EngineStep], upgrades: Upgrades) -> Iterator[Causes]:
    for step in steps:
        if step.op == "update" and (old := step.old) and (new := step.new):
            yield Causes(list(destructive_updates(situation, old, new)))
            if old.kind.family.installs_objects and upgrades != "told already":
                yield _of_an_upgrade(situation, old, new, upgrades)


def _of_an_upgrade(situation: Situation, old: Deployed, new: Resource, upgrades: Upgrades) -> Causes:
    if upgrades == "not rendered":
        starts = inside(old, at_stake(situation, old), certain=False) if upgrade_of(old, new) else ()
        return Causes([Cause(old, new.urn, DoubtCause.NOT_RENDERED_HERE, starts)] if starts else [])
    found = upgrade_causes(situation, old, new, is_confirmed=True)
    if upgrades == "rendered" or new.inputs.fully_known:
        return found
    # A preview prints no secret, and the update is about to show each one, in time to stop the Release's own step.
    return found._replace(causes=[cause for cause in found.causes if isinstance(cause.how, LossKind)])
