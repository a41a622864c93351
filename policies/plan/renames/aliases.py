"""The fewest aliases that keep every matched resource, as a child inherits the alias of its parent."""

from collections import defaultdict

from ...facts.kinds import CHART, NAMED_BY_LOGICAL_NAME, WARN_IF_UNRENDERED, kind_of
from ...model.prior import Deployed
from ...model.rename import Alias
from ...model.urn import lineage, name_of, type_in
from .charts import ReleaseNames
from .matches import Match, Matches, is_component


def choose_aliases(matches: Matches) -> dict[str, tuple[Alias, ...]]:
    """Return, by old URN, the aliases to add to each matched resource or to its ancestors so that it is kept.

    A component gets an alias only if every child can inherit it safely, and either a child needs it or it is a renamed
    chart that has to keep its release name. A component with none is left out of the result. Each tuple has the
    outermost alias first, and omits an inherited one that needs no edit.
    """
    inheritance = _AliasInheritance(matches)
    outermost_first = sorted(matches.of_new.values(), key=lambda match: len(lineage(match.new.urn)))
    own: dict[str, Alias] = {}
    heirs: set[str] = set()
    # Children come first, as a component's alias is of use only for their sake.
    for match in reversed(outermost_first):
        alias = inheritance.build_alias(match)
        its_heirs = [child.new.urn for child in inheritance.heirs(match, alias) if child.new.urn in own]
        is_of_use = its_heirs or alias.needs_its_release_name
        if not is_component(match.old) or (is_of_use and inheritance.is_safe_to_inherit(match, alias)):
            own[match.new.urn] = alias
            heirs.update(its_heirs)
    needs: dict[str, tuple[Alias, ...]] = {}
    for match in outermost_first:
        if match.new.urn not in own:
            continue
        alias = own[match.new.urn]._replace(is_inherited=match.new.urn in heirs)
        parent = own.get(match.new.parent)
        from_above: tuple[Alias, ...] = ()
        if parent and (alias.is_inherited or parent.needs_its_release_name):
            from_above = needs[parent.old.urn]
        needs_no_edit = alias.is_inherited and not (alias.needs_its_release_name or alias.needs_no_prefix)
        needs[match.old.urn] = from_above if needs_no_edit else (*from_above, alias)
    return needs


def _find_resource_prefix(chart: Deployed, child: Deployed) -> str:
    """Return the prefix that a chart's logical name shares with that of one of its objects, or an empty string.

    The prefix is what comes before `NAMESPACE/NAME` or `NAME` in the object's logical name, and has to end in a hyphen.
    """
    name, namespace = (child.inputs["metadata"][key].text or "" for key in ("name", "namespace"))
    prefix = name_of(child.urn).removesuffix(name).removesuffix(f"{namespace}/")
    return prefix if prefix.endswith("-") and name_of(chart.urn).startswith(prefix) else ""


class _AliasInheritance:
    """Works out which alias a new resource needs, and what its children would inherit from that alias."""

    def __init__(self, matches: Matches) -> None:
        self._matches = matches
        self._children: dict[str, list[str]] = defaultdict(list)
        for urn, member in matches.arrived.items():
            self._children[member.parent].append(urn)

    def build_alias(self, parent: Match) -> Alias:
        """Return the alias for a matched resource, in the form that the most of its children can inherit.

        A renamed chart has to keep its release name if the new name explains an edit to a matched child. The prefix of
        the objects' names is to be dropped only if more children inherit that way. For a chart, the alias holds the
        resource prefix of the first matched child.
        """
        alias = Alias(parent.new.urn, parent.old)
        if kind_of(parent.new.type) is CHART:
            names, program = ReleaseNames(parent.old.urn, parent.new.urn), self._matches.program
            shown = (
                names.explain_an_edit_to(child.old, program[child.new.urn])
                for child in self._list_matched_children(parent)
            )
            is_renamed = name_of(parent.old.urn) != name_of(parent.new.urn)
            prefixes = (_find_resource_prefix(parent.old, child.old) for child in self._list_matched_children(parent))
            alias = alias._replace(needs_its_release_name=is_renamed and any(shown), resource_prefix=next(prefixes, ""))
        choices = [alias, alias._replace(needs_no_prefix=True)] if parent.new.type in WARN_IF_UNRENDERED else [alias]
        return max(choices, key=lambda choice: len(self.heirs(parent, choice)))

    def heirs(self, parent: Match, alias: Alias) -> list[Match]:
        """Return the matched children that need no alias of their own, once their parent has this one."""
        return [
            child
            for child in self._list_matched_children(parent)
            if child.old.urn in self._predict_child_urns(child.new.urn, alias)
        ]

    def is_safe_to_inherit(self, parent: Match, alias: Alias) -> bool:
        """Say whether a parent can have this alias with no child taking over the wrong deployed resource."""
        matches = self._matches
        deployed = matches.observer.context.prior.resources

        def is_another(urn: str, child: str) -> bool:
            """Say whether the deployed resource at `urn` is known to be another resource than the new `child`.

            That is so if it is matched with another. With no match, it is so if it is still in the program, or if
            `child` has a match.
            """
            match = matches.of_old.get(urn)
            if match:
                return match.new.urn != child
            return urn not in matches.left or child in matches.of_new

        taken = (
            (urn, child) for child in self._children[parent.new.urn] for urn in self._predict_child_urns(child, alias)
        )
        return not any(is_another(urn, child) for urn, child in taken if urn in deployed)

    def _list_matched_children(self, parent: Match) -> list[Match]:
        """Return the matches of a new resource's direct children, for those that have one."""
        matched = self._matches.of_new
        return [matched[urn] for urn in self._children[parent.new.urn] if urn in matched]

    def _predict_child_urns(self, child: str, alias: Alias) -> tuple[str, str]:
        """Return a child's own URN once its parent is edited as the alias says, and the alias URN that it inherits.

        The rules were read in the engine's source.
        """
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
