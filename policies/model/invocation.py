"""What the engine says about this run."""

from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import NamedTuple

from .waiver import STACK_WAIVERS_KEY


class Invocation(NamedTuple):
    """What the engine tells the pack about a run: the stack's name, tags and configuration, and if it is a preview."""

    organization: str = ""
    project: str = ""
    stack: str = ""
    preview: bool = False
    tags: Mapping[str, str] = MappingProxyType({})
    recent_engine: bool = False
    """The engine has configured the stack through the analyzer's protocol, which older engines do not."""
    configured_packages: frozenset[str] = frozenset()
    """What comes before the colon in the keys of the stack's configuration."""
    waivers: str = ""
    """The stack's own waivers, as JSON. No other value of its configuration is read."""
    waivers_are_secret: bool = False
    has_other_policies: bool = True
    """This process may serve policies beside the pack's own, which could change a resource's inputs."""

    @property
    def is_self_managed(self) -> bool:
        """Whether the stack is on a self-managed backend, which has no real organization."""
        return self.organization in ("", "organization")

    def stack_name(self, is_in_project: bool) -> str:
        """Return the name to give to `--stack`: `organization/project/stack`, or the bare name.

        The bare name is for a self-managed backend when the command runs in the project's folder. There it suits every
        layout, even the oldest.
        """
        if is_in_project and self.is_self_managed:
            return self.stack
        return f"{self.organization or 'organization'}/{self.project}/{self.stack}"

    def with_configuration(self, config: Mapping[str, str], secret_keys: Collection[str] = ()) -> "Invocation":
        """Return a copy that has, from the stack's configuration, its packages, its waivers and their secrecy."""
        return self._replace(
            configured_packages=frozenset(key.partition(":")[0] for key in config),
            waivers=config.get(STACK_WAIVERS_KEY, ""),
            waivers_are_secret=STACK_WAIVERS_KEY in secret_keys,
        )
