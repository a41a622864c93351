"""The types that a configuration adds to those that the pack guards by itself."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from ..facts.kinds import KINDS, kind_of

_GUARDED_GROUPS = {
    token.removeprefix("kubernetes:").partition("/")[0]
    for kind in KINDS
    for token in kind.tokens
    if kind.guarded and token.startswith("kubernetes:")
}


class GuardedTypes:
    """Says which resource types are guarded: the pack's own, those in `guardedTypes`, and the data stores."""

    def __init__(self, globs: Iterable[str] = (), with_data: bool = False, with_contents: bool = False) -> None:
        """Take the globs of `guardedTypes`, and say what else is guarded.

        `with_data` guards the data stores. `with_contents` guards whatever is in a Namespace or a definition, which
        only the cluster can tell.
        """
        self.globs, self.with_data, self.with_contents = tuple(globs), with_data, with_contents

    def may_guard_in(self, group: str) -> bool:
        """Say whether an API group of Kubernetes can have a guarded type. The first group is called "core"."""
        starts = (re.split(r"[*?[]", glob)[0] for glob in self.globs)
        of_the_group = f"kubernetes:{group}/"
        is_listed = any(of_the_group.startswith(start) or start.startswith(of_the_group) for start in starts)
        return is_listed or group in _GUARDED_GROUPS

    def lists(self, resource_type: str) -> bool:
        """Say whether a glob in `guardedTypes` matches the type."""
        return bool(self.globs) and any(fnmatchcase(resource_type, glob) for glob in self.globs)

    def guards_as_data(self, resource_type: str) -> bool:
        """Say whether unapproved-data-loss guards the type as a data store.

        A type in `guardedTypes` stays with the replacement and deletion guards.
        """
        return self.with_data and kind_of(resource_type).store is not None and not self.lists(resource_type)

    def guards(self, resource_type: str) -> bool:
        """Say whether the replacement and deletion guards watch the type, by default or through `guardedTypes`."""
        return kind_of(resource_type).guarded or self.lists(resource_type)

    def are_of_interest(self, resource_type: str) -> bool:
        """Say whether this type shows that its stack uses GCP, Kubernetes or the package of a listed type."""
        if kind_of(resource_type).family.shows_cloud:
            return True
        return bool(self.globs) and self._may_list(resource_type.removeprefix("pulumi:providers:").partition(":")[0])

    def are_configured(self, packages: Iterable[str]) -> bool:
        """Say whether any of these packages is for GCP or Kubernetes, or may have a listed type.

        The packages are those that have keys in the stack's configuration.
        """
        return any(self.are_of_interest(f"{package}:") for package in packages)

    def _may_list(self, package: str) -> bool:
        """Say whether a glob in `guardedTypes` could match some type of this package.

        A star before the first colon can run past it, so `*rds*` may match a type of any package.
        """
        starts = ("".join(glob.partition(":")[0].partition("*")[:2]) for glob in self.globs)
        return any(fnmatchcase(package, start) for start in starts)
