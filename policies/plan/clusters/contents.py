"""Puts what is really in a Namespace or a definition in the place of the entry that stands for its contents."""

from collections.abc import Iterator
from typing import NamedTuple

from ...facts.kinds import CLUSTERS, CONTENTS, KUBERNETES_PROVIDER
from ...model.change_set import Fault, FaultKind
from ...model.cluster import ClusterRequest, ClusterView, ReadFailure
from ...model.doubt import Doubt, DoubtCause, SettledBy
from ...model.loss import Loss
from ...model.prior import Deployed
from ...model.release import address, address_of
from ..context import PlanContext
from ..reach.effects import Effect
from .connections import connect_as_provider

_PROVIDER_GONE = ClusterView(failure=ReadFailure(DoubtCause.PROVIDER_GONE))


class UnreadContents(NamedTuple):
    """A holder that the pack could not look into, with the effects that are therefore uncertain."""

    doubt: Doubt
    effects: list[Effect]


class ContentsFinder:
    """Looks into the holders that the losses of one call destroy, and collects what it could not see."""

    def __init__(self, context: PlanContext, has_run: bool) -> None:
        self._context, self._has_run = context, has_run
        self.missing: dict[ClusterRequest, None] = {}
        """The requests that have no answer yet. Until they have, the result means nothing."""
        self.unread: list[UnreadContents] = []
        """The holders that could not be read, until the builder takes their doubts."""
        self.faults: list[Fault] = []
        """A fault for each live holder that is not the one that the state records."""
        self.looked_into: set[Deployed] = set()
        """The holders whose contents the cluster has given."""

    def fill_in(self, loss: Loss, effects: list[Effect]) -> list[Effect]:
        """Return the loss's effects, with the live objects of each holder that it is sure to destroy.

        They take the place of the entry that stands for the holder's contents. No cluster is asked once the update has
        run, or about a holder that goes with its cluster or is only rendered to a directory. That entry is removed even
        then. After an update that had a preview, so are the uncertain effects that follow from the holder.
        """
        for contents in [effect for effect in effects if effect.resource.kind is CONTENTS and effect.certain]:
            effects = [effect for effect in effects if effect is not contents]
            holder = contents.after
            if holder is None or _is_lost_with_its_cluster(holder) or self._is_only_rendered(holder.resource):
                continue
            # The state cannot tell whether the unsure ones are in the holder. The cluster can.
            sure, unsure = _split_off_unsure(effects, holder)
            if not self._has_run:
                effects = self._add_live_objects(loss, contents, holder, sure, unsure)
            elif self._context.progress.has_asked_the_engine or self._context.engine.follows_a_preview:
                effects = sure  # The holder is gone by now, and a preview has looked into it.
        return effects

    def _add_live_objects(
        self, loss: Loss, contents: Effect, holder: Effect, sure: list[Effect], unsure: list[Effect]
    ) -> list[Effect]:
        """Return the `sure` effects, with one added for each further object that the cluster has in the holder.

        None is added if the cluster cannot be read, which is noted in `unread`, or if it has another holder than the
        state's, which is noted in `faults`. An object that an `unsure` effect names keeps its entry from the state.
        Once the cluster has answered, the holder is noted in `looked_into`. `sure` is extended in place.
        """
        view = self._find_view(loss, holder, recorded_uid=contents.resource.id)
        if view.failure:
            why, detail = view.failure.why, view.failure.detail
            is_read_later = why is DoubtCause.PROVIDER_AWAITED and self._context.engine.previews_first
            settled_by = SettledBy.UPDATE if is_read_later else SettledBy.NOTHING
            doubt = Doubt(holder.resource, loss.urn, why, detail=detail, settled_by=settled_by)
            self.unread.append(UnreadContents(doubt, [contents._replace(certain=False), *unsure]))
            return sure
        self.looked_into.add(holder.resource)
        if view.holder_uid and contents.resource.id not in ("", view.holder_uid):
            self.faults.append(Fault(loss.urn, FaultKind.OTHER_CLUSTER, holder.resource.label))
            return sure
        named = {_identify_object(effect.resource) for effect in sure}
        of_the_state = {_identify_object(effect.resource): effect.resource for effect in unsure}
        for live in view.objects:
            marks = (live.id, address_of(live))
            if named.isdisjoint(marks):
                resource = next((of_the_state[mark] for mark in marks if mark in of_the_state), live)
                sure.append(contents._replace(resource=resource))
        return sure

    def _find_view(self, loss: Loss, holder: Effect, recorded_uid: str) -> ClusterView:
        """Return what the cluster has answered about the holder's contents.

        If it has not been asked yet, add the request to `missing` and return an empty view. The view fails with
        PROVIDER_GONE if there is no connection, or if it awaits a provider while another resource's step deletes the
        holder at once. It also does if a substitute connection answers without the holder, or with another uid than a
        non-empty `recorded_uid`.
        """
        is_moved = any(cause.resource.kind is KUBERNETES_PROVIDER for cause in _walk_causes(holder))
        connection = connect_as_provider(self._context, holder.resource.provider, is_moved)
        # A chain that starts further up may delete the holder before its provider has registered.
        is_too_late = holder.fate.is_at_once and loss.cause is not holder.resource.owner
        if connection is None or (connection.awaited_provider and is_too_late):
            return _PROVIDER_GONE
        request = ClusterRequest(connection, holder.resource)
        if (view := self._context.progress.cluster_views.get(request)) is None:
            self.missing[request] = None
            return ClusterView()
        # Two private clusters can have one address.
        is_the_same_holder = bool(view.holder_uid) and recorded_uid in ("", view.holder_uid)
        return _PROVIDER_GONE if connection.is_a_substitute and not (view.failure or is_the_same_holder) else view

    def _is_only_rendered(self, holder: Deployed) -> bool:
        """Say whether the holder's provider writes YAML to a directory, and so deletes nothing on a cluster."""
        provider = self._context.prior.resources.get(holder.provider)
        return provider is not None and not provider.inputs["renderYamlToDirectory"].empty


def _split_off_unsure(effects: list[Effect], holder: Effect) -> tuple[list[Effect], list[Effect]]:
    """Split the effects into two lists: all the others, and the uncertain ones that follow from the holder.

    The second list is of the resources that may or may not be in the holder.
    """
    sure: list[Effect] = []
    unsure: list[Effect] = []
    for effect in effects:
        is_unsure = not effect.certain and any(cause is holder for cause in _walk_causes(effect))
        (unsure if is_unsure else sure).append(effect)
    return sure, unsure


def _walk_causes(effect: Effect) -> Iterator[Effect]:
    """Yield the chain of effects that bring this one about, nearest first."""
    while effect.after:
        effect = effect.after
        yield effect


def _is_lost_with_its_cluster(holder: Effect) -> bool:
    """Say whether the holder is lost only as a part of its cluster, whose own finding covers everything on it."""
    return any(cause.resource.kind in CLUSTERS for cause in _walk_causes(holder))


def _identify_object(resource: Deployed) -> object:
    """Return an object's uid, or its address where the state has no uid, as for an object of a Release."""
    uid = resource.outputs["metadata"]["uid"].text
    if uid or resource.release:
        return uid or address_of(resource)
    namespace, _, name = resource.id.rpartition("/")
    return address(resource.type, namespace, name)
