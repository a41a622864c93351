"""One difference that forces a replacement, or may."""

from typing import NamedTuple

from .path import Path, show_path
from .value import HIDDEN, Value


class Change(NamedTuple):
    old: Value
    new: Value
    certain: bool = True
    """False when the old value is encrypted or the new one is not known yet, so that they may be the same."""
    drifted: bool = False
    """Nobody edited it: what is deployed differs from what the program has always said."""
    secret_from: Path | None = None
    """The path of the secret map or list that it is inside, whose keys are as secret as its values."""

    @property
    def path(self) -> Path:
        return self.new.path

    @property
    def public_path(self) -> Path:
        return self.secret_from or self.path

    @property
    def where(self) -> str:
        return show_path(self.public_path)

    def show(self) -> tuple[str, str]:
        """Old and new, for a message. A provider may echo a secret unmarked, so a secret on one side hides both."""
        if self.secret_from:
            return HIDDEN, HIDDEN
        hide = self.old.holds_secret or self.new.holds_secret
        old, new = (HIDDEN if hide and not value.absent else value.show() for value in (self.old, self.new))
        return old, new
