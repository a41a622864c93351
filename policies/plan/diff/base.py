"""The comparison that a type's record alone gives, which each family refines."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

from ...facts.kinds import Kind
from ...facts.version import Version, parse_version
from ...model.change import Change
from ...model.path import WILDCARD, Path
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from .edits import find_edits


class Diff:
    """Predicts which changes replace a resource, from the paths that its type's record lists.

    It serves as it is for a provider of which the pack knows nothing more. In every method that has `live`, `old` is
    from the old inputs and `live` is from the old outputs.
    """

    def changes(self, resource: Resource, old: Value, live: Value) -> list[Change]:
        """Return the changes that force a replacement or may, less what `ignoreChanges` covers.

        They are the family's own changes, and the differences at each of the record's paths. A change is uncertain if a
        value is unknown, or if its path is not certain to replace.
        """
        found, ignored = list(self.own_changes(resource, old, live)), resource.options.ignore_changes
        for pattern, certain in _list_replacing_paths(
            resource.kind, resource.inputs, resource.settings, resource.provider_version
        ):
            for path in filterfalse(ignored.covers_edit, _expand_wildcard(pattern, old, resource.inputs)):
                changes = self.compare(resource, old.at(path), live.at(path), resource.inputs.at(path))
                found += (change._replace(certain=change.certain and certain) for change in changes)
        return [change for change in found if not ignored.covers_edit(change.path)]

    def own_changes(self, resource: Resource, old: Value, live: Value) -> Iterable[Change]:
        """Return the changes that replace any type of the family, whatever its record says. By default, none do."""
        return ()

    def compare(self, resource: Resource, old: Value, live: Value, new: Value) -> Iterable[Change]:
        """Return the differences between the values at one of the record's paths. By default, every edit is one."""
        return find_edits(old, new)

    def unjudged_edits(self, resource: Resource, old: Value) -> Iterable[Change]:
        """Return the edits of which the pack does not know whether they replace. By default, that is every edit."""
        return find_edits(old, resource.inputs)

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        """Say whether the provider would replace a resource if the whole top-level property `field` were unknown.

        None means that the pack does not know. By default, the answer is True if the record is certain that this very
        property replaces, and otherwise None. `settings` are the provider's.
        """
        is_certain = list_paths_under(field, old, settings).get((field,))
        return True if is_certain else None


class CompleteDiff(Diff):
    """A Diff for a provider of which the pack knows every change that replaces."""

    def unjudged_edits(self, resource: Resource, old: Value) -> Iterable[Change]:
        """Return no edits, as the pack knows of each one whether it replaces."""
        return ()

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        """Say False if the record lists no replacing path in the unknown property, or else answer as Diff does."""
        if not list_paths_under(field, old, settings):
            return False
        return super().replaced_when_unknown(old, field, settings)


def data_replaces(resource: Resource) -> bool | None:
    """Say whether an edit to a ConfigMap's or a Secret's data replaces it, or None if what decides cannot be read.

    It does if the object is marked `immutable`, if the provider's enableConfigMapMutable or enableSecretMutable is
    unset or false, or if the provider is older than that setting.
    """
    return _is_data_immutable(resource.kind, resource.inputs, resource.settings, resource.provider_version)


def list_paths_under(field: str, old: Deployed, settings: Value) -> dict[Path, bool]:
    """Return the record's replacing paths in one top-level property, each with whether it certainly replaces."""
    paths = _list_replacing_paths(old.kind, old.inputs, settings, parse_version(settings["version"].text))
    return {path: certain for path, certain in paths if path[0] == field}


def _list_replacing_paths(kind: Kind, inputs: Value, settings: Value, version: Version) -> Iterator[tuple[Path, bool]]:
    """Yield each path, wildcards included, at which an edit replaces this kind, with whether it is certain to.

    The paths of a ConfigMap's or a Secret's data are left out if that data is known to be mutable. They are uncertain
    if that cannot be read.
    """
    yield from ((path, True) for path in kind.replaced_by)
    if kind.data_paths and (is_fixed := _is_data_immutable(kind, inputs, settings, version)) is not False:
        yield from ((path, bool(is_fixed)) for path in kind.data_paths)


def _is_data_immutable(kind: Kind, inputs: Value, settings: Value, version: Version) -> bool | None:
    """Say whether the data of a ConfigMap or a Secret cannot be edited in place, or None if that cannot be read.

    Data is mutable only if the provider's version and settings allow it, and the object is not marked `immutable`. None
    means that the provider's setting or the `immutable` mark is unknown, and nothing else fixes the data.
    """
    is_mutable, is_immutable = settings[kind.mutable_flag], inputs["immutable"]
    if is_mutable.off or version < kind.mutable_since or is_immutable.flag:
        return True
    return None if is_mutable.unknown or is_immutable.unknown else False


def _expand_wildcard(pattern: Path, *sides: Value) -> list[Path]:
    """Return the pattern's paths, with each list index that any side has in place of its first wildcard.

    Index 0 is always among them. A pattern with no wildcard is its own only path.
    """
    if WILDCARD not in pattern:
        return [pattern]
    star = pattern.index(WILDCARD)
    count = max(len(side.at(pattern[:star]).elements()) for side in sides)
    return [(*pattern[:star], index, *pattern[star + 1 :]) for index in range(max(count, 1))]
