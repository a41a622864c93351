"""How the engine was started, as far as the pack can learn."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..facts.version import NEWEST, Version


class UrnPatterns:
    """The values of a flag such as `--target`, in which `*` stops at a colon and `**` does not."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._texts = frozenset(texts)
        globs = (re.escape(text).replace(r"\*\*", ".*").replace(r"\*", "[^:]*") for text in self._texts if "*" in text)
        self._globs = [re.compile(glob) for glob in globs]

    def __bool__(self) -> bool:
        return bool(self._texts)

    def __contains__(self, urn: str) -> bool:
        return urn in self._texts or any(glob.fullmatch(urn) for glob in self._globs)


class Engine(NamedTuple):
    """What is known of this run of the Pulumi engine: its command, flags and version, and what the pack adds to it."""

    preview: bool = False
    follows_a_preview: bool = False
    """The run is an update whose own preview has passed, as in a plain `pulumi up`."""
    version: Version = NEWEST
    """The version of the Pulumi CLI."""
    was_found: bool = False
    """The engine's process was found, so its flags are known."""
    runtime: str = ""
    """The project's runtime, such as "nodejs"."""
    destroys: bool = False
    """The run is a `pulumi destroy`."""
    refreshes: bool = False
    """The engine works from a refreshed state, which it has not saved and so cannot export."""
    skips_checkpoints: bool = False
    """The update saves its state only at its end, so a preview on the way does not see its steps so far."""
    previews_first: bool = False
    """The configuration has the pack run the preview that an update lacks."""
    reads_clusters: bool = False
    """The configuration has the pack ask a cluster what a run would take from other stacks."""
    is_previewed_again: bool = False
    """The run is or leads to an update that a guard can stop, and in which the pack previews again when in doubt."""
    replaces: UrnPatterns = UrnPatterns()
    """The URNs given to `--replace`."""
    targets: UrnPatterns = UrnPatterns()
    """The URNs given to `--target`."""
    excludes: UrnPatterns = UrnPatterns()
    """The URNs given to `--exclude`."""

    def skips(self, urn: str) -> bool:
        """Say whether `--target` or `--exclude` is known to leave the resource as it is."""
        if self.targets:
            return urn not in self.targets
        return urn in self.excludes
