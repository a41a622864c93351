"""The fewest aliases that keep every matched resource, as a child inherits the alias of its parent."""

from collections import defaultdict

from ...facts.kinds import CHART, NAMED_BY_LOGICAL_NAME, WARN_IF_UNRENDERED, kind_of
from ...model.prior import Deployed
from ...model.rename import Alias
from ...model.urn import lineage, name_of, type_in
from .charts import ReleaseNames
from .matches import Match, Matches, is_component


def choose_aliases(matches: Matches) -> dict[str, tuple[Alias, ...]]:
    """By the old URN: what has to be added, to the resource or to its ancestors, for it to be kept."""
    family = _Family(matches)
    outermost_first = sorted(matches.of_new.values(), key=lambda match: len(lineage(match.new.urn)))
    own: dict[str, Alias] = {}
    heirs: set[str] = set()
    for match in reversed(outermost_first):
        alias = family.alias_of(match)
        its_heirs = [child.new.urn for child in family.heirs(match, alias) if child.new.urn in own]
        is_of_use = its_heirs or alias.needs_its_release_name
        if not is_component(match.old) or (is_of_use and family.is_safe_to_inherit(match, alias)):
            own[match.new.urn] = alias
            heirs.update(its_heirs)
    needs: dict[str, tuple[Alias, ...]] = {}
    for match in (match for match in outermost_first if match.new.urn in own):
        alias, parent = own[match.new.urn]._replace(is_inherited=match.new.urn in heirs), own.get(match.new.parent)
        from_above = needs[parent.old.urn] if parent and (alias.is_inherited or parent.needs_its_release_name) else ()
        is_bare = alias.is_inherited and not (alias.needs_its_release_name or alias.needs_no_prefix)
        needs[match.old.urn] = from_above if is_bare else (*from_above, alias)
    return needs


def _find_resource_prefix(chart: Deployed, child: Deployed) -> str:
    """Return the prefix that a chart's logical name shares with that of one of its objects, if there is one."""
    name, namespace = (child.inputs["metadata"][key].text or "" for key in ("name", "namespace"))
    prefix = name_of(child.urn).removesuffix(name).removesuffix(f"{namespace}/")
    return prefix if prefix.endswith("-") and name_of(chart.urn).startswith(prefix) else ""


class _Family:
    def __init__(self, matches: Matches) -> None:
        self._matches = matches
        self._children: dict[str, list[str]] = defaultdict(list)
        for urn, member in matches.arrived.items():
            self._children[member.parent].append(urn)

    def alias_of(self, parent: Match) -> Alias:
        alias = Alias(parent.new.urn, parent.old)
        if kind_of(parent.new.type) is CHART:
            names, program = ReleaseNames(parent.old.urn, parent.new.urn), self._matches.program
            shown = (names.show_in(child.old, program[child.new.urn]) for child in self._matched_children(parent))
            is_renamed = name_of(parent.old.urn) != name_of(parent.new.urn)
            prefixes = (_find_resource_prefix(parent.old, child.old) for child in self._matched_children(parent))
            alias = alias._replace(needs_its_release_name=is_renamed and any(shown), resource_prefix=next(prefixes, ""))
        choices = [alias, alias._replace(needs_no_prefix=True)] if parent.new.type in WARN_IF_UNRENDERED else [alias]
        return max(choices, key=lambda choice: len(self.heirs(parent, choice)))

    def heirs(self, parent: Match, alias: Alias) -> list[Match]:
        """The children that need no alias of their own, once their parent has this."""
        return [child for child in self._matched_children(parent) if child.old.urn in self._urns(child.new.urn, alias)]

    def is_safe_to_inherit(self, parent: Match, alias: Alias) -> bool:
        """No child would take over a deployed resource that it is not."""
        matches = self._matches
        deployed = matches.observer.context.prior.resources

        def is_another(urn: str, child: str) -> bool:
            match = matches.of_old.get(urn)
            return match.new.urn != child if match else urn not in matches.left or child in matches.of_new

        taken = ((urn, child) for child in self._children[parent.new.urn] for urn in self._urns(child, alias))
        return not any(is_another(urn, child) for urn, child in taken if urn in deployed)

    def _matched_children(self, parent: Match) -> list[Match]:
        return list(filter(None, map(self._matches.of_new.get, self._children[parent.new.urn])))

    def _urns(self, child: str, alias: Alias) -> tuple[str, str]:
        """Its own URN once the parent is edited, and the alias that it inherits. Read in the engine's source."""
        name, parent_name, old_parent_name = map(name_of, (child, alias.urn, alias.old.urn))
        if alias.needs_its_release_name and (match := self._matches.of_new.get(child)):
            was, now = match.old.stored(*match.old.kind.name_path), self._matches.program[child].physical_name
            name = name.removesuffix(now.text or "") + (was.text or "")
            parent_name = old_parent_name if type_in(alias.urn) in NAMED_BY_LOGICAL_NAME else parent_name
        if alias.needs_no_prefix:
            name = name.removeprefix(f"{parent_name}:")
        old_name = old_parent_name + name.removeprefix(parent_name) if name.startswith(parent_name) else name
        inherited = f"{alias.old.urn.removesuffix(f'::{old_parent_name}')}${type_in(child)}::{old_name}"
        return child.removesuffix(name_of(child)) + name, inherited
