"""Pairs what has left the program with what is new in it. Only a match that is unique on both sides counts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from ...facts.kinds import CHART, kind_of
from ...model.prior import Deployed
from ...model.rename import Likeness
from ...model.resource import Resource, is_default_provider
from ...model.stack import Member
from ..evidence.witness import StackWitness
from .charts import ReleaseNames
from .likeness import Comparison, normalise_type

MAX_COMPARISONS = 40_000
"""Of the resources of one type that have no name of their own. Past it none of them is matched."""


class Match(NamedTuple):
    old: Deployed
    new: Member
    likeness: Likeness


class Matches:
    def __init__(self, observer: StackWitness, program: Mapping[str, Resource]) -> None:
        self.observer, self.program = observer, program
        self.of_old: dict[str, Match] = {}
        self.of_new: dict[str, Match] = {}
        """By URN."""
        deployed, members = observer.context.prior.resources, observer.stack.members
        self.arrived = {
            urn: member
            for urn, member in sorted(members.items())
            if not (urn in deployed or is_default_provider(urn) or any(alias in deployed for alias in member.aliases))
        }
        self.left = {urn: old for urn, old in deployed.items() if self.arrived and observer.has_left(old)}
        self._comparison = Comparison(observer)
        # One match can make another: a pool takes its cluster's id, which is unknown until that has its alias.
        while self._accept(list(self._candidates())) or self._accept(self._of_renamed_charts()):
            pass
        self._accept_parents()

    def _unmatched(self) -> tuple[list[Deployed], list[Resource]]:
        olds = [old for urn, old in self.left.items() if not (urn in self.of_old or is_component(old))]
        return olds, [self.program[urn] for urn in self.arrived if urn in self.program and urn not in self.of_new]

    def _candidates(self) -> Iterator[Match]:
        olds, news = self._unmatched()
        by_sort, by_name = defaultdict(list), defaultdict(list)
        for old in (old for old in olds if not is_default_provider(old.urn)):
            by_sort[normalise_type(old.type)].append(old)
            by_name[normalise_type(old.type), old.stored(*old.kind.name_path).text].append(old)
        names = {new: self._comparison.fixed_name(new) for new in news if normalise_type(new.type) in by_sort}
        nameless = Counter(normalise_type(new.type) for new, name in names.items() if name is None)
        for new, name in names.items():
            sort = normalise_type(new.type)
            if name is None and nameless[sort] * len(by_sort[sort]) > MAX_COMPARISONS:
                continue
            for old in by_sort[sort] if name is None else by_name[sort, name]:
                if likeness := self._comparison.likeness(old, new):
                    yield Match(old, self.arrived[new.urn], likeness)

    def _of_renamed_charts(self) -> list[Match]:
        """Where a new chart has every guarded object of one that has left."""
        olds, news = self._unmatched()
        had, has = defaultdict(list), defaultdict(list)
        for old in (old for old in olds if old.parent in self.left and self.left[old.parent].kind is CHART):
            had[old.parent].append(old)
        for new in news:
            if (parent := self.arrived.get(self.arrived[new.urn].parent)) and kind_of(parent.type) is CHART:
                has[parent.urn].append(new)
        found: list[Match] = []
        for was, now in product(had, has):
            pairs = dict(ReleaseNames(was, now).pairs(self._comparison, had[was], has[now]))
            if all(old in pairs for old in had[was] if old.guarded):
                found += (Match(old, self.arrived[new.urn], Likeness.CHART) for old, new in pairs.items())
        return found

    def _accept(self, candidates: Sequence[Match]) -> bool:
        claims = Counter(urn for match in candidates for urn in (match.old.urn, match.new.urn))
        unique = [match for match in candidates if claims[match.old.urn] == claims[match.new.urn] == 1]
        for match in unique:
            self.of_old[match.old.urn] = self.of_new[match.new.urn] = match
            if not is_component(match.old):
                self._comparison.note(match.old, self.program[match.new.urn])
        return bool(unique)

    def _accept_parents(self) -> None:
        """A component is known by its children."""
        while True:
            parents = {(match.old.parent, match.new.parent): match.likeness for match in self.of_old.values()}
            candidates = [
                Match(self.left[was], self.arrived[now], likeness)
                for (was, now), likeness in parents.items()
                if was in self.left and now in self.arrived and was not in self.of_old and now not in self.of_new
                if is_component(self.left[was]) and self._is_a_component(now)
            ]
            if not self._accept(candidates):
                return

    def _is_a_component(self, urn: str) -> bool:
        new = self.program.get(urn)
        return new is None or new.kind.family.renders_objects or not (new.provider or new.is_provider)


def is_component(old: Deployed) -> bool:
    """Events do not say, but only a custom resource has an id."""
    return old.is_component or old.kind.family.renders_objects or not old.id
