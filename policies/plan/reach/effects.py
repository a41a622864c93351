"""What else goes when a deployed resource is replaced or deleted."""

from collections.abc import Callable, Container, Iterable
from enum import Enum, auto
from typing import NamedTuple

from ...facts.engine import ASKS_BEFORE_MOVING_PROVIDER
from ...model.change import Change
from ...model.loss import Victim
from ...model.prior import Deployed
from .graph import Graph, Link, LinkKind


class Fate(Enum):
    DELETED = auto()
    REPLACED = auto()
    RENEWED = auto()
    """A provider is replaced by one that reaches the same place, which moves nothing."""
    DELETED_FIRST = auto()
    DELETED_ALONE = auto()
    """Deleted first, but the engine does not follow its properties."""
    VANISHES = auto()
    """What holds it is deleted. The engine knows nothing of that."""
    VANISHES_FIRST = auto()
    EMPTIED = auto()
    """It stays, but an update in place destroys something that it has."""

    @property
    def is_by_engine(self) -> bool:
        return self not in (Fate.VANISHES, Fate.VANISHES_FIRST, Fate.EMPTIED)

    @property
    def is_at_once(self) -> bool:
        """It happens at the cause's own step, and not at the end of the update."""
        return self in (Fate.DELETED_FIRST, Fate.DELETED_ALONE, Fate.VANISHES_FIRST)


MAX_NAMED_AGAIN = 20

_AT_THE_END = {LinkKind.INSIDE: Fate.VANISHES, LinkKind.INSTALLED: Fate.DELETED}
_AT_ONCE = {LinkKind.INSIDE: Fate.VANISHES_FIRST, LinkKind.INSTALLED: Fate.DELETED_ALONE}
_REPLACED_TOO = dict.fromkeys((LinkKind.REPLACE_WITH, LinkKind.DELETED_WITH), Fate.REPLACED)
# a resource's fate -> a link -> its dependant's fate. Read in the engine's step generator.
_PASSES_ON: dict[Fate, dict[LinkKind, Fate]] = {
    Fate.DELETED: _AT_THE_END,
    Fate.REPLACED: {**_AT_THE_END, LinkKind.PROVIDER: Fate.REPLACED, **_REPLACED_TOO},
    Fate.RENEWED: _REPLACED_TOO,
    Fate.DELETED_FIRST: {
        **_AT_ONCE,
        LinkKind.REPLACE_WITH: Fate.REPLACED,
        **dict.fromkeys((LinkKind.PROVIDER, LinkKind.PROPERTY, LinkKind.DELETED_WITH), Fate.DELETED_FIRST),
    },
    Fate.DELETED_ALONE: {**_AT_ONCE, **_REPLACED_TOO},
    Fate.VANISHES: dict.fromkeys((LinkKind.INSIDE, LinkKind.PROVIDER), Fate.VANISHES),
    Fate.VANISHES_FIRST: dict.fromkeys((LinkKind.INSIDE, LinkKind.PROVIDER), Fate.VANISHES_FIRST),
    Fate.EMPTIED: {},
}


class Effect(NamedTuple):
    """What becomes of one resource."""

    resource: Deployed
    fate: Fate
    certain: bool = True
    after: "Effect | None" = None
    """The effect that brings this one about."""
    guarded_above: frozenset[bool] = frozenset()
    """`is_data` of each guarded resource between it and the cause."""

    @property
    def is_nearest(self) -> bool:
        """No resource between it and the cause is guarded by the same guard."""
        return self.resource.is_data not in self.guarded_above

    @property
    def key(self) -> "EffectKey":
        return self.resource, self.fate, self.certain

    @property
    def destroys(self) -> bool:
        """Retaining a resource keeps the engine from deleting it, but does not keep what holds it."""
        return not (self.fate.is_by_engine and self.resource.retained)

    def then(self, resource: Deployed, fate: Fate, certain: bool, guarded: Container[Deployed]) -> "Effect":
        above = self.guarded_above
        if self.after and self.resource in guarded:
            above |= {self.resource.is_data}
        return Effect(resource, fate, self.certain and certain, self, above)

    def as_victim(self, rename: Change | None) -> Victim:
        through = self.after.resource if self.after and self.after.after else None
        return Victim(self.resource, through, self.is_nearest, rename)


EffectKey = tuple[Deployed, Fate, bool]


def follow_effects(
    graph: Graph,
    starts: Iterable[Effect],
    is_followed: Callable[[EffectKey], bool] = lambda key: False,
    spares: Callable[[Link, Fate], bool | None] = lambda link, fate: False,
) -> list[Effect]:
    """These effects and theirs, nearest first.

    `spares` says whether a link passes nothing on, or None if it may.

    An effect that has been followed is only listed, so a run stays linear however many causes share it.
    """
    effects = list(starts)
    seen = {effect.key for effect in effects}
    for effect in effects:
        links = graph.below.get(effect.resource, [])
        if is_followed(effect.key):  # Each doubt behind a hub has to name something, as each is waived by itself.
            links = links[:MAX_NAMED_AGAIN] if effect.resource.is_hub else []
        passes_on = _PASSES_ON[effect.fate]
        for link in links:
            fate = passes_on.get(link.via)
            if fate is None or (link.via in _AT_THE_END and not effect.destroys):
                continue
            if link.via is LinkKind.REPLACE_WITH and effect.after is None and effect.fate is Fate.DELETED_FIRST:
                fate = Fate.DELETED_ALONE
            elif fate is Fate.REPLACED and link.dependant.kind.family.is_provider:
                fate = fate_of_unmoved_provider(graph)
            is_spared = spares(link, fate)
            following = effect.then(link.dependant, fate, link.certain and is_spared is not None, graph.guarded)
            if following.key not in seen and not is_spared:
                seen.add(following.key)
                effects.append(following)
    return effects


def fate_of_unmoved_provider(graph: Graph) -> Fate:
    return Fate.RENEWED if graph.cli >= ASKS_BEFORE_MOVING_PROVIDER else Fate.REPLACED


def list_guarded_victims(graph: Graph, effects: list[Effect], certain: bool) -> list[Effect]:
    """The first effect on each guarded resource that these destroy, either for certain or only perhaps."""
    found: dict[Deployed, Effect] = {}
    for effect in effects:
        is_guarded = effect.resource in graph.guarded or effect.resource.is_live
        if effect.certain is certain and is_guarded and effect.destroys:
            found.setdefault(effect.resource, effect)
    return list(found.values())


def list_effects_on_contents(
    holder: Deployed, contents: Iterable[Deployed], certain: bool = True
) -> tuple[Effect, ...]:
    """The effects of an update that deletes these, in which the engine and its options have no part."""
    update = Effect(holder, Fate.EMPTIED)
    return tuple(Effect(resource, Fate.VANISHES, certain, update) for resource in contents)
