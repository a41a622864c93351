"""What a resource's `ignoreChanges` silences."""

from collections.abc import Iterable

from .path import Path, covers, format_path, valid_paths


class IgnoreChanges:
    """A resource's `ignoreChanges` option, which says whether a difference at a path is ignored."""

    __slots__ = ("_patterns", "texts")

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.texts = tuple(texts)
        self._patterns = valid_paths(self.texts)

    def covers_edit(self, path: Path) -> bool:
        """Say whether an edit to the program at this path is ignored, as an entry names the path or a parent.

        The engine restores old inputs through any valid path, wildcards included.
        """
        return any(covers(pattern, path) for pattern in self._patterns)

    def covers_rewrite(self, path: Path) -> bool:
        """Say whether a difference from what GKE returned at this path is ignored.

        The provider drops such a difference, and matches only its own spelling of the path or a parent. So a wildcard
        does not count.
        """
        return bool(self.texts) and any(
            format_path(path[:length], before_key=".") in self.texts for length in range(1, len(path) + 1)
        )
