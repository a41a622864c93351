"""The comparison that a type's record alone gives, which each family refines."""

from collections.abc import Iterable

from ...facts.kinds import Kind
from ...facts.version import Version, parse_version
from ...model.change import Change
from ...model.path import WILDCARD, Path
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.value import Value
from .edits import edits


class Diff:
    """For a provider of which the pack knows only what the record says."""

    def changes(self, resource: Resource, old: Value, live: Value) -> list[Change]:
        found = list(self.own_changes(resource, old, live))
        for pattern in resource.kind.replaced_by + (resource.kind.data_paths if data_replaces(resource) else ()):
            for path in _spelt_out(pattern, old, resource.inputs):
                found += self.compare(resource, old.at(path), live.at(path), resource.inputs.at(path))
        ignored = resource.options.ignore_changes
        return [change for change in found if not ignored.covers_edit(change.path)]

    def own_changes(self, resource: Resource, old: Value, live: Value) -> Iterable[Change]:
        """What replaces any type of the family, whatever its record says."""
        return ()

    def compare(self, resource: Resource, old: Value, live: Value, new: Value) -> Iterable[Change]:
        """The differences at one of the record's paths."""
        return edits(old, new)

    def unjudged_edits(self, resource: Resource, old: Value) -> Iterable[Change]:
        """The edits of which the pack does not know whether they replace."""
        return edits(old, resource.inputs)

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        """Would its provider replace it if this whole top-level property were unknown? None if that is not known."""
        return (field,) in paths_under(field, old, settings) or None


class CompleteDiff(Diff):
    """For a provider of which the pack knows everything that replaces."""

    def unjudged_edits(self, resource: Resource, old: Value) -> Iterable[Change]:
        return ()

    def replaced_when_unknown(self, old: Deployed, field: str, settings: Value) -> bool | None:
        return super().replaced_when_unknown(old, field, settings) if paths_under(field, old, settings) else False


def data_replaces(resource: Resource) -> bool:
    """Whether an edit to a ConfigMap's or a Secret's data is known to replace it."""
    return _is_fixed(resource.kind, resource.inputs, resource.settings, resource.provider_version)


def paths_under(field: str, old: Deployed, settings: Value) -> list[Path]:
    """The record's replacing paths in one top-level property."""
    kind = old.kind
    is_fixed = kind.data_paths and _is_fixed(kind, old.inputs, settings, parse_version(settings["version"].text))
    return [path for path in kind.replaced_by + (kind.data_paths if is_fixed else ()) if path[0] == field]


def _is_fixed(kind: Kind, inputs: Value, settings: Value, version: Version) -> bool:
    return settings[kind.mutable_flag].off or version < kind.mutable_since or inputs["immutable"].flag is True


def _spelt_out(pattern: Path, *sides: Value) -> list[Path]:
    """The pattern, with each index that either side has in place of its wildcard."""
    if WILDCARD not in pattern:
        return [pattern]
    star = pattern.index(WILDCARD)
    count = max(len(side.at(pattern[:star]).elements()) for side in sides)
    return [(*pattern[:star], index, *pattern[star + 1 :]) for index in range(max(count, 1))]
