"""One difference that forces a replacement."""

from typing import NamedTuple

from .path import Path, show_path
from .value import HIDDEN, Value

# The keys of these maps are the user's, so they are as secret as the map.
_FREE_FORM = frozenset({"labels", "annotations", "matchLabels", "parameters", "data", "binaryData", "stringData"})


class Change(NamedTuple):
    old: Value
    new: Value

    @property
    def path(self) -> Path:
        return self.new.path

    @property
    def public_path(self) -> Path:
        """The path, cut short of any key that may be secret."""
        if self.old.secret or self.new.secret:
            for depth, segment in enumerate(self.path, 1):
                if segment in _FREE_FORM:
                    return self.path[:depth]
        return self.path

    @property
    def where(self) -> str:
        return show_path(self.public_path)

    def show(self) -> tuple[str, str]:
        """Old and new, for a message. A provider may echo a secret unmarked, so a secret on one side hides both."""
        hide = self.old.holds_secret or self.new.holds_secret
        old, new = (HIDDEN if hide and not value.absent else value.show() for value in self)
        return old, new
