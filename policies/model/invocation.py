"""What the engine says about this run."""

from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import NamedTuple

from .waiver import STACK_WAIVERS_KEY


class Invocation(NamedTuple):
    organization: str = ""
    project: str = ""
    stack: str = ""
    preview: bool = False
    tags: Mapping[str, str] = MappingProxyType({})
    recent_engine: bool = False
    configured_packages: frozenset[str] = frozenset()
    """What comes before the colon in the keys of the stack's configuration."""
    waivers: str = ""
    """The stack's own, as JSON. No other value of its configuration is read."""
    waivers_are_secret: bool = False
    has_other_policies: bool = True
    """This process may serve policies beside the pack's own, which could change a resource's inputs."""

    @property
    def is_self_managed(self) -> bool:
        return self.organization in ("", "organization")

    def stack_name(self, is_in_project: bool) -> str:
        """For `--stack`. In the project's folder a bare name suits every self-managed layout, even the oldest."""
        if is_in_project and self.is_self_managed:
            return self.stack
        return f"{self.organization or 'organization'}/{self.project}/{self.stack}"

    def with_configuration(self, config: Mapping[str, str], secret_keys: Collection[str] = ()) -> "Invocation":
        return self._replace(
            configured_packages=frozenset(key.partition(":")[0] for key in config),
            waivers=config.get(STACK_WAIVERS_KEY, ""),
            waivers_are_secret=STACK_WAIVERS_KEY in secret_keys,
        )
