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
"""The most pairs to compare among the resources of one type that have no fixed name. Past it, none is matched."""


class Match(NamedTuple):
    """A deployed resource that has left the program, and the new resource that is taken to be the same one."""

    old: Deployed
    """The deployed resource."""
    new: Member
    """The resource that the program has in its place."""
    likeness: Likeness
    """How the two are known to be the same."""


class Matches:
    """The pairs of a resource that has left the program and its renamed successor, all found on construction."""

    def __init__(self, observer: StackWitness, program: Mapping[str, Resource]) -> None:
        self.observer, self.program = observer, program
        self.of_old: dict[str, Match] = {}
        """The matches, by the URN of the deployed resource."""
        self.of_new: dict[str, Match] = {}
        """The same matches, by the URN of the new resource."""
        deployed, members = observer.context.prior.resources, observer.stack.members
        self.arrived = {
            urn: member
            for urn, member in sorted(members.items())
            if not (urn in deployed or is_default_provider(urn) or any(alias in deployed for alias in member.aliases))
        }
        """The resources that are new to the stack and have no alias to a deployed one, by URN."""
        self.left = {urn: old for urn, old in deployed.items() if self.arrived and observer.has_left(old)}
        """The deployed resources that have left the program, by URN. Empty if nothing has arrived."""
        self._comparison = Comparison(observer)
        # One match can make another: a pool takes its cluster's id, which is unknown until that has its alias.
        while self._accept_unique(list(self._find_candidates())) or self._accept_unique(
            self._find_candidates_in_renamed_charts()
        ):
            pass
        self._accept_parents()

    def _list_unmatched(self) -> tuple[list[Deployed], list[Resource]]:
        """Return the unmatched resources that have left, less components, and the unmatched new ones in `program`."""
        olds = [old for urn, old in self.left.items() if not (urn in self.of_old or is_component(old))]
        return olds, [self.program[urn] for urn in self.arrived if urn in self.program and urn not in self.of_new]

    def _find_candidates(self) -> Iterator[Match]:
        """Yield each unmatched pair of one type, in one place, with the same fixed name, or else the same inputs.

        A resource may be in several pairs, and a default provider that has left is in none. New resources with no fixed
        name are skipped if their type would take more than MAX_COMPARISONS.
        """
        olds, news = self._list_unmatched()
        by_type, by_name = defaultdict(list), defaultdict(list)
        for old in olds:
            if not is_default_provider(old.urn):
                by_type[normalise_type(old.type)].append(old)
                by_name[normalise_type(old.type), old.stored(*old.kind.name_path).text].append(old)
        names = {new: self._comparison.fixed_name(new) for new in news if normalise_type(new.type) in by_type}
        nameless = Counter(normalise_type(new.type) for new, name in names.items() if name is None)
        for new, name in names.items():
            type_key = normalise_type(new.type)
            if name is None and nameless[type_key] * len(by_type[type_key]) > MAX_COMPARISONS:
                continue
            comparable = by_type[type_key] if name is None else by_name[type_key, name]
            for old in comparable:
                if likeness := self._comparison.likeness(old, new):
                    yield Match(old, self.arrived[new.urn], likeness)

    def _find_candidates_in_renamed_charts(self) -> list[Match]:
        """Return pairs of unmatched objects, wherever a new chart has each unmatched guarded object of one that left.

        Two objects pair if they are the same but for the release's name, as `ReleaseNames.pairs` decides. An object may
        be in several pairs.
        """
        olds, news = self._list_unmatched()
        olds_by_chart, news_by_chart = defaultdict(list), defaultdict(list)
        for old in olds:
            if old.parent in self.left and self.left[old.parent].kind is CHART:
                olds_by_chart[old.parent].append(old)
        for new in news:
            if (parent := self.arrived.get(self.arrived[new.urn].parent)) and kind_of(parent.type) is CHART:
                news_by_chart[parent.urn].append(new)
        found: list[Match] = []
        for old_chart, new_chart in product(olds_by_chart, news_by_chart):
            names = ReleaseNames(old_chart, new_chart)
            pairs = dict(names.pairs(self._comparison, olds_by_chart[old_chart], news_by_chart[new_chart]))
            if all(old in pairs for old in olds_by_chart[old_chart] if old.guarded):
                found += (Match(old, self.arrived[new.urn], Likeness.CHART) for old, new in pairs.items())
        return found

    def _accept_unique(self, candidates: Sequence[Match]) -> bool:
        """Record the candidates that share neither resource with another candidate, and say whether there were any.

        Each pair that is not of components is also noted as a rename, for later comparisons to allow for.
        """
        claims = Counter(urn for match in candidates for urn in (match.old.urn, match.new.urn))
        unique = [match for match in candidates if claims[match.old.urn] == claims[match.new.urn] == 1]
        for match in unique:
            self.of_old[match.old.urn] = self.of_new[match.new.urn] = match
            if not is_component(match.old):
                self._comparison.note(match.old, self.program[match.new.urn])
        return bool(unique)

    def _accept_parents(self) -> None:
        """Match each departed component with the new component that has its matched children, level by level.

        Only a pair that is unique on both sides is recorded, and it takes a child's likeness.
        """
        while True:
            parents = {(match.old.parent, match.new.parent): match.likeness for match in self.of_old.values()}
            candidates = [
                Match(self.left[was], self.arrived[now], likeness)
                for (was, now), likeness in parents.items()
                if was in self.left and now in self.arrived and was not in self.of_old and now not in self.of_new
                if is_component(self.left[was]) and self._is_new_component(now)
            ]
            if not self._accept_unique(candidates):
                return

    def _is_new_component(self, urn: str) -> bool:
        """Say whether the new resource at this URN is a component, which includes a chart or a manifest.

        A URN that `program` lacks counts as one, as does a resource that neither has a provider nor is one.
        """
        new = self.program.get(urn)
        return new is None or new.kind.family.renders_objects or not (new.provider or new.is_provider)


def is_component(old: Deployed) -> bool:
    """Say whether a deployed resource is a component, which includes a chart or a manifest.

    Events do not say, but only a custom resource has an id.
    """
    return old.is_component or old.kind.family.renders_objects or not old.id
