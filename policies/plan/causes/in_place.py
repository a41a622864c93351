"""The updates in place that destroy something."""

from collections.abc import Iterator

from ...facts.traits import Erasure
from ...model.change import Change
from ...model.loss import DoubtCause, LossKind
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from ..diff.erasures import erasures
from ..reach.effects import Effect, Fate
from ..situation import Situation
from . import Cause
from .default_pool import default_pool_removal


def destructive_updates(situation: Situation, old: Deployed, new: Resource) -> Iterator[Cause]:
    yield from default_pool_removal(situation, old, new)
    if old.kind.erasures:
        # Before pulumi-kubernetes 4, what has drifted is left as it is.
        live = old.outputs if new.provider_version >= (4,) else Value()
        ignored = new.options.ignore_changes
        found = erasures(old.kind, old.inputs, live, new.inputs)
        yield from as_causes(situation, old, new, [pair for pair in found if not ignored.covers_edit(pair[1].path)])


def as_causes(
    situation: Situation, old: Deployed, new: Resource, found: list[tuple[Erasure, Change]]
) -> Iterator[Cause]:
    """`new` is the resource, or its Release."""
    for erasure, change in found:
        if change.certain:
            yield Cause(old, new.urn, LossKind.ERASED, (), (change,), declared=new, erasure=erasure)
        # A preview of an unedited stack cannot tell an encrypted value from an edited one, so the update says it.
        elif not (situation.engine.preview and change.old.unknown):
            starts = (Effect(old, Fate.EMPTIED, certain=False),)
            yield Cause(old, new.urn, DoubtCause.MAY_ERASE, starts, paths=(change.public_path,), detail=erasure.deletes)
