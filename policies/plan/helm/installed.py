"""What an upgrade does to the objects that a Helm Release has installed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...facts.kinds import RELEASE
from ...model.change import Change
from ...model.chart import PLACEHOLDER_MARK, Manifest
from ...model.loss import Approvable, Doubt, DoubtCause, Loss, LossKind, Refusal, Victim
from ...model.prior import Deployed
from ...model.release import Address, address_of, listed_objects, namespace_of_release
from ...model.value import Value
from ..causes.outputs import Outputs
from ..reach.effects import Effect, Fate, effects_of, lost
from ..reach.graph import LinkKind
from ..situation import ResourceOutcome, Situation
from .refusals import refused_changes
from .upgrade import Upgrade


def installed(situation: Situation, release: Deployed) -> list[Deployed]:
    """Its objects that are guarded, or hold one that is."""
    return [link.dependant for link in situation.graph.below.get(release, ()) if link.via is LinkKind.INSTALLED]


def at_stake(situation: Situation, release: Deployed) -> list[Deployed]:
    """Those that this run has not lost already, or the Release itself where the state does not list them."""
    objects = [release] if release.outputs["resourceNames"].unknown else installed(situation, release)
    return [one for one in objects if one not in situation.progress.gone and one not in situation.progress.lost_by]


def has_keep_policy(manifest: Manifest, one: Deployed) -> bool:
    return manifest.get(address_of(one), Value())["metadata"]["annotations"]["helm.sh/resource-policy"].text == "keep"


def doubted(
    situation: Situation, step: ResourceOutcome, objects: list[Deployed], why: DoubtCause, detail: str = ""
) -> ResourceOutcome:
    """The doubt is told at once, since no output of a preview can settle it."""
    at_risk = lost(situation.graph, _effects(situation, step.old, objects), certain=True)
    doubts = (Doubt(step.old, step.resource.urn, why, at_risk=tuple(at_risk), detail=detail),) if at_risk else ()
    return step._replace(plan=step.plan._replace(doubts=step.plan.doubts + doubts))


def plan_upgrade(
    situation: Situation, step: ResourceOutcome, upgrade: Upgrade, before: Manifest, after: Manifest
) -> ResourceOutcome:
    dropped: list[Deployed] = []
    refusals: list[Refusal] = []
    unsure: dict[DoubtCause, list[Deployed]] = defaultdict(list)
    is_post_rendered = not (step.old.stored("postrender").empty and step.resource.inputs["postrender"].empty)
    for one in at_stake(situation, step.old):
        where = address_of(one)
        changes = []
        if where in before and where in after:
            sides = (_marked_as(step.resource.inputs, side[where]) for side in (before, after))
            changes = list(refused_changes(one.kind, *sides))
        if certain := tuple(change for change in changes if change.certain):
            refusals.append(Refusal(step.resource.urn, one, certain))
        elif where not in before and (where not in after or one.kind.immutable):
            unsure[DoubtCause.HIDDEN_VALUE if upgrade.has_placeholders else DoubtCause.NOT_REPRODUCED].append(one)
        elif changes:
            is_hidden = not all(change.old.fully_known and change.new.fully_known for change in changes)
            unsure[DoubtCause.HIDDEN_VALUE if is_hidden else DoubtCause.LEFT_TO_THE_CLUSTER].append(one)
        elif where not in after and not one.is_kept_by_helm:
            may_be_it = any(PLACEHOLDER_MARK in new.name + new.namespace for new in _newcomers(where, before, after))
            (unsure[DoubtCause.HIDDEN_VALUE] if may_be_it else dropped).append(one)
        elif is_post_rendered:
            unsure[DoubtCause.POST_RENDERED].append(one)

    step = step._replace(plan=step.plan._replace(refusals=tuple(refusals)))
    for why, objects in unsure.items():
        step = doubted(situation, step, objects, why)
    if not dropped:
        return step
    effects = _effects(situation, step.old, dropped)
    renames = {one: _rename(step, address_of(one), before, after) for one in dropped}
    victims = tuple(
        Victim(one, is_nearest=not effect.below_guarded, rename=renames[one]) if one in renames else effect.as_victim()
        for one, effect in lost(situation.graph, effects, certain=True).items()
    )
    loss = Loss(step.old, step.resource.urn, LossKind.DROPPED, victims, upgrade.edits, declared=step.resource)
    doubts = step.plan.doubts
    if perhaps := tuple(lost(situation.graph, effects, certain=False)):
        doubts += (Doubt(dropped[0], loss.urn, DoubtCause.UNCERTAIN_CHAIN, at_risk=perhaps),)
    plan = step.plan._replace(losses=(loss,) if victims else (), doubts=doubts)
    return step._replace(
        plan=plan, effects=(*step.effects, *(effect for effect in effects if effect.certain)), loss=loss
    )


def no_longer_listed(situation: Situation, outputs: Outputs) -> Iterator[tuple[Deployed, list[Deployed]]]:
    """After an update: each Release that is still there, with the objects that its `resourceNames` has lost."""
    for release in (one for one in situation.prior.resources.values() if one.kind is RELEASE):
        member, objects = outputs.successor(release.urn), installed(situation, release)
        if member is None or not objects:
            continue
        after = member.outputs()
        # The provider leaves resourceNames out when the chart renders nothing.
        if after["resourceNames"].fully_known and (after["resourceNames"].is_map or after["status"].is_map):
            namespace = after["namespace"].text or namespace_of_release(release)
            listed = {where for _, where in listed_objects(after["resourceNames"], namespace)}
            if missing := [one for one in objects if address_of(one) not in listed]:
                yield release, missing


def dropped_in_the_update(situation: Situation, outputs: Outputs) -> Iterator[Loss]:
    for release, missing in no_longer_listed(situation, outputs):
        member, lost_by = outputs.successor(release.urn), situation.progress.lost_by
        deleted = [one for one in missing if not one.is_kept_by_helm and not situation.was_gone_before(one)]
        for was_predicted in (False, True):
            objects = [one for one in deleted if (one in lost_by) is was_predicted]
            if member and (effects := lost(situation.graph, _effects(situation, release, objects), certain=True)):
                victims = tuple(effect.as_victim() for effect in effects.values())
                claims = tuple(Approvable(lost_by[one].urn) for one in objects if was_predicted)
                yield Loss(
                    release, member.urn, LossKind.WAS_DROPPED, victims, follows_from=claims, was_predicted=was_predicted
                )


def _effects(situation: Situation, release: Deployed, objects: Iterable[Deployed]) -> list[Effect]:
    """An upgrade deletes what it drops whatever the Release's own options say, so the engine has no part in it."""
    cause, graph = Effect(release, Fate.DELETED), situation.graph
    starts = (Effect(one, Fate.VANISHES, after=cause) for one in objects)
    return [
        effect
        for start in starts
        for effect in effects_of(graph, start, (), lambda link, _: situation.was_gone_before(link.dependant))
    ]


def _newcomers(like: Address, before: Manifest, after: Manifest) -> list[Address]:
    return [where for where in after if where not in before and (where.group, where.kind) == (like.group, like.kind)]


def _rename(step: ResourceOutcome, old: Address, before: Manifest, after: Manifest) -> Change | None:
    """Only where one object of a kind goes and one comes is it clear which is which."""
    new, gone = _newcomers(old, before, after), _newcomers(old, after, before)
    if len(new) != 1 or len(gone) != 1:
        return None
    field = "name" if new[0].name != old.name else "namespace"
    path, is_secret = ("metadata", field), step.resource.inputs.secret
    return Change(Value(getattr(old, field), path), Value(getattr(new[0], field), path, is_secret))


def _marked_as(inputs: Value, rendered: Value) -> Value:
    """Through policies() any value may be a secret, and so may whatever is rendered from it."""
    return Value(dict(rendered.raw_map), secret=inputs.secret)
