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
    def __init__(self, globs: Iterable[str] = (), with_data: bool = False, with_contents: bool = False) -> None:
        """`with_contents` guards whatever is in a Namespace or a definition, which only the cluster can tell."""
        self.globs, self.with_data, self.with_contents = tuple(globs), with_data, with_contents

    def may_guard_in(self, group: str) -> bool:
        """Say whether an API group of Kubernetes can have a guarded type. The first group is called "core"."""
        starts = (re.split(r"[*?[]", glob)[0] for glob in self.globs)
        of_the_group = f"kubernetes:{group}/"
        is_listed = any(of_the_group.startswith(start) or start.startswith(of_the_group) for start in starts)
        return is_listed or group in _GUARDED_GROUPS

    def lists(self, resource_type: str) -> bool:
        return bool(self.globs) and any(fnmatchcase(resource_type, glob) for glob in self.globs)

    def guards_as_data(self, resource_type: str) -> bool:
        """A listed type stays with the replacement and deletion guards."""
        return self.with_data and kind_of(resource_type).store is not None and not self.lists(resource_type)

    def guards(self, resource_type: str) -> bool:
        """Whether the replacement and deletion guards do."""
        return kind_of(resource_type).guarded or self.lists(resource_type)

    def are_of_interest(self, resource_type: str) -> bool:
        """A stack that has this type uses GCP, Kubernetes or the package of a listed type."""
        if kind_of(resource_type).family.shows_cloud:
            return True
        return bool(self.globs) and self._may_list(resource_type.removeprefix("pulumi:providers:").partition(":")[0])

    def are_configured(self, packages: Iterable[str]) -> bool:
        """A stack whose configuration has keys of these packages is of interest in the same way."""
        return any(self.are_of_interest(f"{package}:") for package in packages)

    def _may_list(self, package: str) -> bool:
        """A star before the first colon can run past it, so `*rds*` may match a type of any package."""
        starts = ("".join(glob.partition(":")[0].partition("*")[:2]) for glob in self.globs)
        return any(fnmatchcase(package, start) for start in starts)
