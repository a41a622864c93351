"""What a resource's `ignoreChanges` silences."""

from collections.abc import Iterable

from .path import Path, covers, format_path, valid_paths


class IgnoreChanges:
    __slots__ = ("_patterns", "texts")

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.texts = tuple(texts)
        self._patterns = valid_paths(self.texts)

    def covers_edit(self, path: Path) -> bool:
        """The engine restores old inputs through any valid path, wildcards included."""
        return any(covers(pattern, path) for pattern in self._patterns)

    def covers_rewrite(self, path: Path) -> bool:
        """A difference from what GKE returned is dropped by the provider, which matches only its own spelling."""
        return bool(self.texts) and any(
            format_path(path[:length], before_key=".") in self.texts for length in range(1, len(path) + 1)
        )
