"""What an upgrade does to the objects that a Helm Release has installed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from ...facts.kinds import CLAIM, STATEFUL_SET
from ...model.advice import Explanation
from ...model.approvable import Approvable
from ...model.change import Change
from ...model.chart import PLACEHOLDER_MARK, Manifest, OldChart, Rendered, RenderRequest
from ...model.doubt import Doubt, DoubtCause
from ...model.loss import Loss, LossKind, Refusal, Victim
from ...model.prior import Deployed
from ...model.release import Address, address_of, has_failed, namespace_of_release, read_listed_objects
from ...model.resource import Resource
from ...model.stack import Member
from ...model.value import Value
from ..context import InputNeededError, PlanContext
from ..diff.erasures import find_erasures
from ..erased import judge_erasures
from ..merge import Evidence, evidence_of_a_doubt, evidence_of_a_loss
from ..reach.effects import list_effects_on_contents
from ..reach.graph import LinkKind
from ..volumes import find_stateful_set_edit
from .refusals import find_refused_changes, is_refused_whole
from .upgrade import Upgrade, find_upgrade, read_deployed_chart


def list_objects_at_stake(context: PlanContext, release: Deployed) -> list[Deployed]:
    """Its objects that this run has not lost already. The Release itself stands for any that the state hides."""
    progress = context.progress
    objects = [*_installed(context, release), *([release] if release.hides_its_objects else [])]
    return [found for found in objects if found not in progress.gone and found not in progress.lost_by]


def is_kept_by_helm(context: PlanContext, installed: Deployed) -> bool | None:
    """None if only a chart that may not be the deployed one says so. Without a render, nothing is taken to be kept."""
    rendered, where = context.progress.rendered.get(installed.owner, Rendered()), address_of(installed)
    manifest = rendered.before.get(where, Value())
    if manifest.is_map and any(manifest.dotted(switch.path).plain() == switch.on for switch in installed.kind.kept_by):
        return True
    return rendered.kept[where] or None if where in rendered.kept else False


def require_render(context: PlanContext, releases: Iterable[Deployed]) -> None:
    """Ask for each Release's deployed chart. Only a render shows what Helm leaves behind, and what has volumes."""
    requests = []
    for release in [release for release in dict.fromkeys(releases) if release not in context.progress.rendered]:
        if objects := _addresses(context, release):
            provider = context.prior.resources.get(release.provider)
            chart = read_deployed_chart(release, provider.inputs if provider else Value())
            requests.append(RenderRequest(release, objects, chart))
    if requests:
        raise InputNeededError(*requests)


def render_upgrade(context: PlanContext, old: Deployed, release: Resource, upgrade: Upgrade) -> Rendered:
    """Return both sides of the upgrade, or why they would prove nothing. This asks for them if they are missing."""
    if upgrade.obstacle:
        return Rendered(obstacle=upgrade.obstacle)
    if (rendered := context.progress.rendered.get(old)) and rendered.is_of_an_upgrade:
        return rendered
    # The provider resolves the version from the chart itself, but only once every input is known.
    is_resolved = release.inputs.fully_known and not release.unchecked
    is_forced = release.inputs["forceUpdate"].flag is True
    deployed = _addresses(context, old)
    after = upgrade.after._replace(installed=deployed)
    raise InputNeededError(RenderRequest(old, deployed, upgrade.before, after, is_resolved, is_forced))


def may_be_upgraded(context: PlanContext, old: Deployed, new: Resource) -> bool:
    """Whether it is a Release in which only a secret can have changed, so that its inputs do not tell."""
    upgrade = (
        find_upgrade(old, new) if old.kind.family.installs_objects and list_objects_at_stake(context, old) else None
    )
    return upgrade is not None and not upgrade.is_certain


def find_losses_in_an_upgrade(
    context: PlanContext, old: Deployed, release: Resource, is_updated: bool | None
) -> tuple[list[Evidence], tuple[Refusal, ...]]:
    objects = list_objects_at_stake(context, old)
    if not objects or (upgrade := find_upgrade(old, release)) is None:
        return [], ()
    is_blind = upgrade.obstacle is DoubtCause.HIDDEN_INPUTS and is_updated is None
    if not (upgrade.is_certain or is_updated or is_blind):
        return [], ()
    rendered = render_upgrade(context, old, release, upgrade)
    if rendered.obstacle:
        doubt = Doubt(old, release.urn, rendered.obstacle, detail=rendered.error)
        return [evidence_of_a_doubt(doubt, list_effects_on_contents(old, objects, certain=False))], ()
    return _compared(context, old, release, upgrade)


def _compared(
    context: PlanContext, old: Deployed, release: Resource, upgrade: Upgrade
) -> tuple[list[Evidence], tuple[Refusal, ...]]:
    """The new render is held to the names that are deployed, as the provider stores no manifest."""
    rendered, deployed = context.progress.rendered[old], _addresses(context, old)
    victims: list[Victim] = []
    refusals: list[Refusal] = []
    found: list[Evidence] = []
    unsure: dict[DoubtCause, list[Deployed]] = defaultdict(list)
    is_post_rendered = not (old.stored("postrender").empty and release.inputs["postrender"].empty)
    for installed in list_objects_at_stake(context, old):
        where, why = address_of(installed), None
        if where in rendered.left_out_if_found:
            why = None if is_kept_by_helm(context, installed) else DoubtCause.LOOKS_ITSELF_UP
        elif where in rendered.after:
            refusal, why = _refusal(installed, release, rendered, is_post_rendered)
            refusals += filter(None, [refusal])
            found += _erased_in(context, installed, release, rendered)
        elif is_kept_by_helm(context, installed):
            continue
        elif (why := _why_it_may_stay(context, installed, upgrade)) is None and not is_post_rendered:
            victims.append(Victim(installed, rename=_rename(release, where, deployed, rendered.after)))
        if why := DoubtCause.POST_RENDERED if is_post_rendered else why:
            unsure[why].append(installed)
    found += (
        evidence_of_a_doubt(Doubt(old, release.urn, why), list_effects_on_contents(old, objects, False))
        for why, objects in unsure.items()
    )
    if victims:
        of_the_edit = Approvable(release.urn, tuple(change.path for change in upgrade.edits))
        loss = Loss(old, release.urn, LossKind.DROPPED, tuple(victims), upgrade.edits, declared=release)
        loss = loss._replace(
            follows_from=(of_the_edit,), explanation=Explanation(lacks_the_old_chart=rendered.old_chart.is_gone)
        )
        found.append(evidence_of_a_loss(loss, list_effects_on_contents(old, (victim.resource for victim in victims))))
    return found, tuple(refusals)


def _why_it_may_stay(context: PlanContext, installed: Deployed, upgrade: Upgrade) -> DoubtCause | None:
    """For an object that the new render lacks."""
    rendered, where = context.progress.rendered[installed.owner], address_of(installed)
    if installed is installed.owner:
        return DoubtCause.NOT_REPRODUCED
    deployed = _addresses(context, installed.owner)
    if any(PLACEHOLDER_MARK in new.name + new.namespace for new in _newcomers(where, deployed, rendered.after)):
        return DoubtCause.HIDDEN_VALUE
    if where in rendered.before or where in rendered.kept:
        return DoubtCause.MAY_BE_KEPT if where in rendered.kept else None
    if upgrade.has_placeholders and not (rendered.old_chart.is_gone and _newcomers(where, deployed, rendered.after)):
        return DoubtCause.HIDDEN_VALUE  # A secret may decide whether it is rendered, or what it is called.
    if _newcomers(where, deployed, rendered.kept):
        return DoubtCause.MAY_BE_KEPT  # The chart keeps such an object, under another name.
    return DoubtCause.NOT_REPRODUCED if rendered.asks_the_cluster else None


def _refusal(
    installed: Deployed, release: Resource, rendered: Rendered, is_post_rendered: bool
) -> tuple[Refusal | None, DoubtCause | None]:
    """For an object that stays: what the API server will refuse, or why it may."""
    if has_failed(installed.owner):  # The old side may be the very thing that was refused.
        return None, None
    was, now = _sides(installed, release, rendered)
    changes = list(find_refused_changes(installed.kind, was, now)) if was.is_map else []
    if rendered.old_chart.is_gone:  # The two versions may read different values.
        is_unsure = changes or (rendered.old_chart is OldChart.MISSING and installed.kind.immutable)
        return None, DoubtCause.OLD_CHART_MISSING if is_unsure else None
    if certain := tuple(change for change in changes if change.certain):
        edit = find_stateful_set_edit(installed.inputs["metadata"], was["spec"], now["spec"], certain)
        return Refusal(release.urn, installed, certain, set_edit=edit if installed.kind is STATEFUL_SET else None), None
    if installed.kind is CLAIM and release.inputs["forceUpdate"].flag:
        is_refused = is_refused_whole(installed.owner, now, rendered.looks_up_claims or is_post_rendered)
        if is_refused is not False:
            forced = Refusal(release.urn, installed, (), is_forced=True)
            return (forced, None) if is_refused else (None, DoubtCause.FORCED_CLAIM)
    if not all(change.old.fully_known and change.new.fully_known for change in changes):
        return None, DoubtCause.HIDDEN_FIELD
    return None, DoubtCause.LEFT_TO_THE_CLUSTER if changes else None


def _erased_in(context: PlanContext, installed: Deployed, release: Resource, rendered: Rendered) -> Iterator[Evidence]:
    was, now = _sides(installed, release, rendered)
    edits = find_erasures(installed.kind, was, Value(), now) if was.is_map else ()
    if rendered.old_chart.is_gone:
        edits = ((erasure, change._replace(certain=False)) for erasure, change in edits)
    return judge_erasures(context, installed, release.urn, release, edits)


def _sides(installed: Deployed, release: Resource, rendered: Rendered) -> list[Value]:
    """Through policies() any value may be a secret, and so may whatever is rendered from it."""
    manifests = (side.get(address_of(installed)) for side in (rendered.before, rendered.after))
    return [Value(one and dict(one.raw_map), secret=release.inputs.secret) for one in manifests]


def find_objects_dropped_in_the_update(context: PlanContext, release: Deployed, after: Member) -> Iterator[Evidence]:
    """The objects that a Release no longer lists, and whose loss was not foreseen."""
    deleted = [
        installed
        for installed in _no_longer_listed(release, list_objects_at_stake(context, release), after.outputs())
        if installed is not release and is_kept_by_helm(context, installed) is False
    ]
    if deleted:
        yield evidence_of_a_loss(
            Loss(release, after.urn, LossKind.WAS_DROPPED), list_effects_on_contents(release, deleted)
        )


def _no_longer_listed(release: Deployed, objects: list[Deployed], after: Value) -> list[Deployed]:
    names = after["resourceNames"]
    # The provider leaves resourceNames out when the chart renders nothing.
    if not (names.fully_known and (names.is_map or after["status"].is_map)):
        return []
    listed = {
        where for _, where in read_listed_objects(names, after["namespace"].text or namespace_of_release(release))
    }
    return [installed for installed in objects if address_of(installed) not in listed]


def _installed(context: PlanContext, release: Deployed) -> list[Deployed]:
    """Its objects that are guarded, or hold one that is."""
    return context.graph.dependants(release, LinkKind.INSTALLED)


def _addresses(context: PlanContext, release: Deployed) -> frozenset[Address]:
    return frozenset(map(address_of, _installed(context, release)))


def _newcomers(like: Address, before: Collection[Address], after: Collection[Address]) -> list[Address]:
    return [where for where in after if where not in before and (where.group, where.kind) == (like.group, like.kind)]


def _rename(release: Resource, old: Address, deployed: Collection[Address], after: Manifest) -> Change | None:
    """Only where one object of a kind goes and one comes is it clear which is which."""
    new, gone = _newcomers(old, deployed, after), _newcomers(old, after, deployed)
    if len(new) != 1 or len(gone) != 1:
        return None
    field = "name" if new[0].name != old.name else "namespace"
    path, is_secret = ("metadata", field), release.inputs.secret
    return Change(Value(getattr(old, field), path), Value(getattr(new[0], field), path, is_secret))
