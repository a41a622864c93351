"""One difference that forces a replacement, or may."""

from typing import NamedTuple

from .difference import is_long, show_around_the_difference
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

    lost: Path = ()
    """For an edit that erases: the name or the index of each thing that it deletes."""

    @property
    def path(self) -> Path:
        return self.new.path

    @property
    def public_path(self) -> Path:
        return self.secret_from or self.path

    @property
    def where(self) -> str:
        return show_path(self.public_path)

    @property
    def is_secret(self) -> bool:
        """A provider may echo a secret unmarked, so a secret on one side hides both."""
        return bool(self.secret_from) or self.old.holds_secret or self.new.holds_secret

    @property
    def is_long(self) -> bool:
        return not self.is_secret and (is_long(self.old) or is_long(self.new))

    def show(self) -> tuple[str, str]:
        """Return the old and the new value, for a message."""
        if self.secret_from:
            return HIDDEN, HIDDEN
        if self.is_long:
            return show_around_the_difference(self.old.plain(), self.new.plain())
        old, new = (HIDDEN if self.is_secret and not value.absent else value.show() for value in (self.old, self.new))
        return old, new
