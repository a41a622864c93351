"""Finds the data that a `*Patch` resource destroys in the object that it patches.

A patch is a server-side apply. It sets the fields that it names, and a field that it no longer names is removed,
unless another manager has the same value. Read in the source of pulumi-kubernetes 4.32.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..facts.kinds import NAMESPACE, kind_of
from ..model.chart import Rendered
from ..model.prior import Deployed
from ..model.release import Address, address, address_of
from ..model.resource import Resource
from ..model.value import SECRET, SIGNATURE, Value
from .context import PlanContext
from .diff.erasures import find_erasures
from .erased import judge_erasures
from .evidence.witness import StackWitness
from .helm.installed import require_render
from .merge import Evidence
from .reach.places import Places

_SUFFIX = "Patch"


def can_erase(resource_type: str) -> bool:
    """Say whether this is the type of a patch to a kind of object in which an edit can destroy data."""
    target = kind_of(resource_type.removesuffix(_SUFFIX))
    return resource_type.endswith(_SUFFIX) and target.family.has_uid and bool(target.erasures)


def find_erasures_by_patch(context: PlanContext, patch: Resource) -> Iterator[Evidence]:
    """Yield the evidence for what a new or edited patch destroys."""
    old, provider = context.prior.before(patch), patch.provider.urn if patch.provider else ""
    where = _locate(patch.type, patch.inputs, patch.settings)
    if old and _locate_deployed(context, old) != where:  # It is replaced, and so lets go of the first object.
        yield from _find_erasures(context, _locate_deployed(context, old), old.provider, old, None)
        old = None
    yield from _find_erasures(context, where, provider, old, patch)


def find_erasures_by_departed_patches(context: PlanContext, observer: StackWitness) -> Iterator[Evidence]:
    """Yield the evidence for what is destroyed when a patch leaves the program, and its fields go back to defaults."""
    for old in context.prior.resources.values():
        if can_erase(old.type) and observer.has_left(old) and not old.retained:
            for evidence in _find_erasures(context, _locate_deployed(context, old), old.provider, old, None):
                if evidence.loss_or_doubt and not _leaves_too(observer, evidence.loss_or_doubt.cause, old):
                    yield evidence


def _leaves_too(observer: StackWitness, target: Deployed, patch: Deployed) -> bool:
    return target.urn != patch.urn and observer.has_left(target.owner)


def _find_erasures(
    context: PlanContext, where: Address, provider: str, old: Deployed | None, new: Resource | None
) -> Iterator[Evidence]:
    patch = new or old
    if patch is None:
        return
    was, now = old.inputs if old else Value(), new.inputs if new else Value()
    ignored = new.options.ignore_changes if new else None
    for target, is_certain in _find_targets(context, where, provider, old):
        live, declared = _read_object(context, target), context.progress.declared.get(target)
        # The patch's own outputs are the later word on the fields that it has set.
        deployed = _lay_over(live, Value(_cut_to(was, old.outputs))) if old else live
        kept = _without(live, was, target.inputs if target.urn != patch.urn else Value())
        after = _lay_over(_lay_over(kept, _without(declared.inputs, was, Value()) if declared else Value()), now)
        edits = [
            (erasure, change._replace(certain=change.certain and is_certain))
            for erasure, change in find_erasures(target.kind, _lay_over(live, was), deployed, after)
            if not (was.at(change.path).absent and now.at(change.path).absent)
            and not (ignored and ignored.covers_edit(change.path))
        ]
        yield from judge_erasures(context, target, patch.urn, new, edits)


def _find_targets(
    context: PlanContext, where: Address, provider: str, old: Deployed | None
) -> list[tuple[Deployed, bool]]:
    """Return each object that the patch may be applied to, with whether that is certain.

    An object that the stack does not have is known only from the outputs of a patch that has been applied to it.
    """
    places, progress = Places(context.prior), context.progress
    here = places.of(Deployed("", NAMESPACE, provider=provider), NAMESPACE)
    found = []
    for one in context.graph.guarded:
        if one.kind.erasures and one.kind.family.has_uid and _locate_deployed(context, one) == where:
            there = places.of(one, NAMESPACE)
            is_certain = not here.same_if.isdisjoint(there.same_if)
            found += [(one, is_certain)] if is_certain or here.may_be(there.tells_apart, there.context) else []
    if old and not found:
        found = [(replace(old, kind=kind_of(old.type.removesuffix(_SUFFIX))), True)]
    return [(one, is_certain) for one, is_certain in found if one not in progress.lost_by and one not in progress.gone]


def _read_object(context: PlanContext, target: Deployed) -> Value:
    if target.release is None:
        return _lay_over(target.inputs, target.outputs)
    require_render(context, [target.release])
    rendered = context.progress.rendered.get(target.release, Rendered())
    return rendered.after.get(address_of(target)) or rendered.before.get(address_of(target), Value())


def _locate_deployed(context: PlanContext, old: Deployed) -> Address:
    provider = context.prior.resources.get(old.provider)
    metadata = {"metadata": {key: old.stored("metadata", key).plain() for key in ("name", "namespace")}}
    return _locate(old.type, Value(metadata), provider.inputs if provider else Value())


def _locate(resource_type: str, inputs: Value, settings: Value) -> Address:
    metadata = inputs["metadata"]
    namespace = metadata["namespace"].plain() or settings["namespace"].plain() or "default"
    return address(resource_type.removesuffix(_SUFFIX), str(namespace), str(metadata["name"].plain()))


def _lay_over(base: Value, over: Value) -> Value:
    """Return `base` with the fields of `over`. A list is replaced whole, as it is in an object with no merge keys."""

    def lay(under: Value, top: Value) -> Any:
        if under.is_map and top.is_map:
            return {key: lay(under[key], top[key]) for key in {*under.raw_map, *top.raw_map}}
        return _to_wire(under if top.absent else top)

    return Value(lay(base, over))


def _without(whole: Value, fields: Value, shared: Value) -> Value:
    """Return `whole` less a patch's fields, but for those that `shared` sets to the same value."""

    def remove(part: Value, named: Value, other: Value) -> Any:
        if named.is_map and part.is_map:
            return {key: remove(child, named[key], other[key]) for key, child in part.items()}
        return _to_wire(part) if named.absent or named.plain() == other.plain() else None

    return Value(remove(whole, fields, shared))


def _cut_to(shape: Value, whole: Value) -> Any:
    if shape.is_map:
        return {key: _cut_to(child, whole[key]) for key, child in shape.items()}
    return _to_wire(shape if whole.absent else whole)


def _to_wire(value: Value) -> Any:
    if value.is_map and not value.secret:
        return dict(value.raw_map)
    return {SIGNATURE: SECRET, "value": value.plain()} if value.holds_secret and not value.absent else value.plain()
