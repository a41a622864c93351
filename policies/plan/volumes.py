"""Whether the data of a lost StatefulSet or claim goes with it."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from math import inf

from ..facts.kinds import CLAIM, KUBERNETES_PROVIDER, STATEFUL_SET, VOLUME
from ..facts.quantity import amount
from ..model.advice import DataFate, StatefulSetEdit, Volumes
from ..model.change import Change
from ..model.loss import Loss, LossKind
from ..model.prior import Deployed
from ..model.release import address_of
from ..model.resource import generated_kubernetes_name
from ..model.value import UNKNOWN, Value
from .context import PlanContext
from .diff.claims import (
    Claim,
    find_claim_of,
    list_claim_names,
    list_claims_that_go,
    list_pod_names,
    list_printable_names,
)

_NOT_REPLACED = (LossKind.DELETED, LossKind.LEFTOVER_DELETED, LossKind.DROPPED, LossKind.WAS_DROPPED)


class VolumeFinder:
    def __init__(self, context: PlanContext) -> None:
        self._context = context

    def of(self, loss: Loss, destroyed: Container[Deployed]) -> Iterator[Volumes]:
        """`destroyed` has whatever the cause deletes, guarded or not."""
        if loss.erasure and loss.cause.kind is STATEFUL_SET:
            yield self._of_a_scale_down(loss.cause, loss.changes[0])
        live_volumes = self._find_live_volumes(destroyed)
        for old in loss.destroyed:
            if live_volumes is not None:  # The claims are among the victims, each by its name.
                volume = live_volumes.get(_address_of_a_claim(old)) if old.kind is CLAIM else None
                if volume and volume.inputs["spec"]["persistentVolumeReclaimPolicy"].text == "Retain":
                    yield Volumes(old, DataFate.VOLUME_RETAINED, (volume.live_name,))
            elif old.kind is STATEFUL_SET and (old in destroyed or not old.retained):
                is_emptied = any(holder in destroyed for holder in self._context.graph.holders_of(old))
                yield self._of_a_set(loss, old, is_emptied)
            elif old.kind is CLAIM and (volume := self._retained_volume(old)) and volume not in destroyed:
                yield Volumes(old, DataFate.VOLUME_RETAINED, list_printable_names([volume.stored("metadata", "name")]))

    def _find_live_volumes(self, destroyed: Container[Deployed]) -> dict[Claim, Deployed] | None:
        """Return the volumes of the claims in the destroyed holders, or None if the pack has looked into none."""
        views = self._context.progress.cluster_views.items()
        read = [view for request, view in views if request.holder in destroyed and view.holder_uid]
        return {find_claim_of(volume): volume for view in read for volume in view.volumes} if read else None

    def _of_a_scale_down(self, old: Deployed, change: Change) -> Volumes:
        name, spec = self._stored(old, "metadata")["name"], self._stored(old, "spec")
        return Volumes(old, DataFate.CLAIMS_DELETED, list_claims_that_go(name, spec, change))

    def _of_a_set(self, loss: Loss, old: Deployed, is_emptied: bool) -> Volumes:
        spec, metadata = self._stored(old, "spec"), self._stored(old, "metadata")
        templates, policy = spec["volumeClaimTemplates"], spec["persistentVolumeClaimRetentionPolicy"]["whenDeleted"]
        if templates.unknown or (policy.unknown and not is_emptied):
            return Volumes(old, DataFate.UNKNOWN)
        if templates.empty:
            volumes = spec["template"]["spec"]["volumes"]
            mounted = [volume["persistentVolumeClaim"]["claimName"] for volume in volumes.elements() or [volumes]]
            if not (mounted := [name for name in mounted if not name.absent]):
                return Volumes(old, DataFate.NO_VOLUME)
            return Volumes(
                old, DataFate.CLAIMS_DELETED if is_emptied else DataFate.MOUNTS_CLAIMS, list_printable_names(mounted)
            )
        names = list_claim_names(metadata["name"], spec)
        orphans = (metadata["annotations"]["pulumi.com/deletionPropagationPolicy"].text or "").lower() == "orphan"
        if is_emptied or (policy.text == "Delete" and not (orphans and not old.release)):
            return Volumes(old, DataFate.CLAIMS_DELETED, names)
        return Volumes(old, _with_its_successor(loss, old), names)

    def _stored(self, old: Deployed, field: str) -> Value:
        if not old.release:
            return old.stored(field)
        rendered = self._context.progress.rendered.get(old.release)
        return (rendered.before if rendered else {}).get(address_of(old), Value(UNKNOWN))[field]

    def _retained_volume(self, claim: Deployed) -> Deployed | None:
        return self._retained.get(self._stored(claim, "spec")["volumeName"].text or "") if self._retained else None

    @cached_property
    def _retained(self) -> dict[str | None, Deployed]:
        """By name. One that two volumes have, on two clusters, proves nothing."""
        found: dict[str | None, list[Deployed]] = {}
        for volume in (entry for entry in self._context.prior.entries if entry.kind is VOLUME):
            found.setdefault(volume.stored("metadata", "name").text, []).append(volume)
        only = ((name, volumes[0]) for name, volumes in found.items() if len(volumes) == 1)
        return {
            name: old
            for name, old in only
            if self._stored(old, "spec")["persistentVolumeReclaimPolicy"].text == "Retain"
        }


def find_stateful_set_edit(
    metadata: Value, was: Value, now: Value, changes: Sequence[Change]
) -> StatefulSetEdit | None:
    """`was` and `now` are specs. None if the new StatefulSet would not find the old one's claims."""
    templates = [
        {template["metadata"]["name"].text: template for template in spec["volumeClaimTemplates"].elements()}
        for spec in (was, now)
    ]
    is_in_spec = changes and all(change.path[0] == "spec" and change.path[1:] for change in changes)
    adds, removes = bool(templates[1].keys() - templates[0].keys()), bool(templates[0].keys() - templates[1].keys())
    if not is_in_spec or (adds and removes) or now["volumeClaimTemplates"].unknown:  # A renamed one starts empty.
        return None
    claims, growth = list_claim_names(metadata["name"], was), []
    for place, (name, template) in enumerate(templates[0].items()):
        old, new = (
            one.dotted("spec.resources.requests.storage") for one in (template, templates[1].get(name, Value()))
        )
        if (amount(new.plain()) or 0) > (amount(old.plain()) or inf):
            growth.append((new, claims[place :: len(templates[0])]))
    fields = frozenset(str(change.path[1]) for change in changes)
    return StatefulSetEdit(
        metadata["name"],
        metadata["namespace"],
        fields,
        tuple(growth),
        list_pod_names(metadata["name"], was),
        adds,
        removes,
    )


def _address_of_a_claim(claim: Deployed) -> Claim:
    return claim.stored("metadata", "namespace").text, claim.stored("metadata", "name").text


def _with_its_successor(loss: Loss, old: Deployed) -> DataFate:
    """A pod's claim is named for its template and its StatefulSet, so only the same names find it."""
    if any(victim.rename for victim in loss.victims if victim.resource is old):
        return DataFate.CLAIMS_ORPHANED
    if loss.how in _NOT_REPLACED or old.release:
        return DataFate.CLAIMS_STAY
    moves = loss.cause.kind is KUBERNETES_PROVIDER or any(change.path == ("provider",) for change in loss.changes)
    if generated_kubernetes_name(old.inputs):
        return DataFate.CLAIMS_ORPHANED
    if moves or old is not loss.cause or loss.declared is None:
        return DataFate.CLAIMS_STAY
    sides = [_claim_key(inputs) for inputs in (old.inputs, loss.declared.inputs)]
    if not all(part.fully_known for side in sides for part in side):
        return DataFate.CLAIMS_STAY
    was, now = ([part.text for part in side] for side in sides)
    is_moved = any(change.path[0] == "metadata" for change in loss.changes)
    return DataFate.CLAIMS_FOUND if not is_moved and set(was) <= set(now) else DataFate.CLAIMS_ORPHANED


def _claim_key(inputs: Value) -> list[Value]:
    templates = inputs["spec"]["volumeClaimTemplates"]
    names = (template["metadata"]["name"] for template in templates.elements() or [templates])
    return [inputs["metadata"]["name"], *names]
