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
    """For a provider of which the pack knows only what the record says."""

    def changes(self, resource: Resource, old: Value, live: Value) -> list[Change]:
        found, ignored = list(self.own_changes(resource, old, live)), resource.options.ignore_changes
        for pattern, certain in _paths(resource.kind, resource.inputs, resource.settings, resource.provider_version):
            for path in filterfalse(ignored.covers_edit, _spelt_out(pattern, old, resource.inputs)):
                changes = self.compare(resource, old.at(path), live.at(path), resource.inputs.at(path))
                found += (change._replace(certain=change.certain and certain) for change in changes)
        return [change for change in found if not ignored.covers_edit(change.path)]

    def own_changes(self, resource: Resource, old: Value, live: Value) -> Iterable[Change]:
        """What replaces any type of the family, whatever its record says."""
        return ()

    def compare(self, resource: Resource, old: Value, live: Value, new: Value) -> Iterable[Change]:
        """The differences at one of the record's paths."""
        return find_edits(old, new)

    def unjudged_edits(self, resource: Resource, old: Value) -> Iterable[Change]:
        """The edits of which the pack does not know whether they replace."""
        return find_edits(old, resource.inputs)

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        """Would its provider replace it if this whole top-level property were unknown? None if that is not known."""
        return list_paths_under(field, old, settings).get((field,)) or None


class CompleteDiff(Diff):
    """For a provider of which the pack knows everything that replaces."""

    def unjudged_edits(self, resource: Resource, old: Value) -> Iterable[Change]:
        return ()

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        return super().replaced_when_unknown(old, field, settings) if list_paths_under(field, old, settings) else False


def data_replaces(resource: Resource) -> bool | None:
    """Whether an edit to a ConfigMap's or a Secret's data replaces it. None if what decides cannot be read."""
    return _is_fixed(resource.kind, resource.inputs, resource.settings, resource.provider_version)


def list_paths_under(field: str, old: Deployed, settings: Value) -> dict[Path, bool]:
    """The record's replacing paths in one top-level property, and whether each is certain to replace."""
    paths = _paths(old.kind, old.inputs, settings, parse_version(settings["version"].text))
    return {path: certain for path, certain in paths if path[0] == field}


def _paths(kind: Kind, inputs: Value, settings: Value, version: Version) -> Iterator[tuple[Path, bool]]:
    yield from ((path, True) for path in kind.replaced_by)
    if kind.data_paths and (is_fixed := _is_fixed(kind, inputs, settings, version)) is not False:
        yield from ((path, bool(is_fixed)) for path in kind.data_paths)


def _is_fixed(kind: Kind, inputs: Value, settings: Value, version: Version) -> bool | None:
    is_mutable, is_immutable = settings[kind.mutable_flag], inputs["immutable"]
    if is_mutable.off or version < kind.mutable_since or is_immutable.flag:
        return True
    return None if is_mutable.unknown or is_immutable.unknown else False


def _spelt_out(pattern: Path, *sides: Value) -> list[Path]:
    """The pattern, with each index that either side has in place of its wildcard."""
    if WILDCARD not in pattern:
        return [pattern]
    star = pattern.index(WILDCARD)
    count = max(len(side.at(pattern[:star]).elements()) for side in sides)
    return [(*pattern[:star], index, *pattern[star + 1 :]) for index in range(max(count, 1))]
