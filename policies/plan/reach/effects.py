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
    """The way in which a run destroys or replaces a resource, which decides what passes on to its dependants."""

    DELETED = auto()
    """The engine deletes the resource."""
    REPLACED = auto()
    """The engine creates a successor, and deletes the old resource at the end of the update."""
    RENEWED = auto()
    """A provider is replaced by one that reaches the same place, which moves nothing."""
    DELETED_FIRST = auto()
    """The engine deletes the resource before it creates the successor."""
    DELETED_ALONE = auto()
    """Deleted first, but the engine does not follow its properties."""
    VANISHES = auto()
    """What holds it is deleted. The engine knows nothing of that."""
    VANISHES_FIRST = auto()
    """The resource vanishes, and at once, as what holds it is deleted first."""
    EMPTIED = auto()
    """It stays, but an update in place destroys something that it has."""

    @property
    def is_by_engine(self) -> bool:
        """Whether the engine itself deletes or replaces the resource, so that its options have a say."""
        return self not in (Fate.VANISHES, Fate.VANISHES_FIRST, Fate.EMPTIED)

    @property
    def is_at_once(self) -> bool:
        """Whether the loss happens at the cause's own step, and not at the end of the update."""
        return self in (Fate.DELETED_FIRST, Fate.DELETED_ALONE, Fate.VANISHES_FIRST)


MAX_NAMED_AGAIN = 20
"""How many of a hub's links are followed again for each later cause."""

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
    """Whether the effect is sure to happen, and not only possible."""
    after: "Effect | None" = None
    """The effect that brings this one about, or None for the cause itself."""
    guarded_above: frozenset[bool] = frozenset()
    """The `is_data` of each guarded resource between this one and the cause, which tells its guard."""

    @property
    def is_nearest(self) -> bool:
        """Whether no resource between this one and the cause is guarded by the same guard."""
        return self.resource.is_data not in self.guarded_above

    @property
    def key(self) -> "EffectKey":
        """The resource, fate and certainty, which identify the effect whatever brought it about."""
        return self.resource, self.fate, self.certain

    @property
    def destroys(self) -> bool:
        """Whether the resource is really lost, which it is unless it is retained and only the engine would delete it.

        Retaining a resource keeps the engine from deleting it, but does not keep what holds it.
        """
        return not (self.fate.is_by_engine and self.resource.retained)

    def then(self, resource: Deployed, fate: Fate, certain: bool, guarded: Container[Deployed]) -> "Effect":
        """Return the effect on `resource` that follows from this one. It is certain only if this one is too.

        `guarded` holds the guarded resources, so that the new effect can record those between it and the cause. The
        cause itself is not recorded among them.
        """
        above = self.guarded_above
        if self.after and self.resource in guarded:
            above |= {self.resource.is_data}
        return Effect(resource, fate, self.certain and certain, self, above)

    def as_victim(self, rename: Change | None) -> Victim:
        """Return the affected resource as a Victim, with the resource through which the loss reaches it, if any.

        There is none if this is the cause or follows directly from it. `rename` is passed on as the change of the
        victim's name.
        """
        through = self.after.resource if self.after and self.after.after else None
        return Victim(self.resource, through, self.is_nearest, rename)


EffectKey = tuple[Deployed, Fate, bool]


def follow_effects(
    graph: Graph,
    starts: Iterable[Effect],
    is_followed: Callable[[EffectKey], bool] = lambda key: False,
    spares: Callable[[Link, Fate], bool | None] = lambda link, fate: False,
) -> list[Effect]:
    """Return the effects in `starts` and all that follow from them along the graph's links, nearest first.

    A resource's fate decides which kinds of link pass it on, and a retained one that the engine would delete loses
    nothing inside it. A resource can appear once for each fate and certainty.

    `spares` says whether a link passes nothing on. If it returns None, the link may, and the effect is uncertain.

    `is_followed` says whether an earlier call has followed an effect. Such an effect is only listed, so a run stays
    linear however many causes share it. A hub is the exception: its first few links are followed again.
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
    """Return the fate of a provider whose replacement reaches the same place: RENEWED, or REPLACED on an old CLI.

    An old CLI replaces everything on the provider without asking whether it has moved.
    """
    return Fate.RENEWED if graph.cli >= ASKS_BEFORE_MOVING_PROVIDER else Fate.REPLACED


def list_guarded_victims(graph: Graph, effects: list[Effect], certain: bool) -> list[Effect]:
    """Return the first effect that destroys each guarded or live resource, among those whose certainty is `certain`.

    A live resource is one that was read from the cluster.
    """
    found: dict[Deployed, Effect] = {}
    for effect in effects:
        is_guarded = effect.resource in graph.guarded or effect.resource.is_live
        if effect.certain is certain and is_guarded and effect.destroys:
            found.setdefault(effect.resource, effect)
    return list(found.values())


def list_effects_on_contents(
    holder: Deployed, contents: Iterable[Deployed], certain: bool = True
) -> tuple[Effect, ...]:
    """Return an effect by which each of `contents` vanishes, as an update in place of `holder` deletes it.

    The engine and its options have no part in such a deletion. `certain` applies to each effect. The holder's own
    EMPTIED effect is their cause, and is not in the result.
    """
    update = Effect(holder, Fate.EMPTIED)
    return tuple(Effect(resource, Fate.VANISHES, certain, update) for resource in contents)
