"""One difference between what is deployed and what the program asks for."""

from typing import NamedTuple

from .difference import is_long, show_around_the_difference
from .path import Path, show_path
from .value import HIDDEN, Value


class Change(NamedTuple):
    """One field's deployed value and its new one, such as a difference that forces a replacement, or may."""

    old: Value
    new: Value
    certain: bool = True
    """False when the old value is encrypted or the new one is not known yet, so that they may be the same."""
    drifted: bool = False
    """Nobody edited it: what is deployed differs from what the program has always said."""
    secret_from: Path | None = None
    """The path of the secret map or list that holds the field. Its keys are as secret as its values."""

    lost: Path = ()
    """For an edit that erases: the name or the index of each thing that it deletes."""

    @property
    def path(self) -> Path:
        """The field's full path. It can hold a key of a secret map, so messages use `public_path`."""
        return self.new.path

    @property
    def public_path(self) -> Path:
        """The field's path as it may be printed: cut off at the secret map or list that holds the field, if any."""
        return self.secret_from or self.path

    @property
    def where(self) -> str:
        """The public path, as text for a message."""
        return show_path(self.public_path)

    @property
    def is_secret(self) -> bool:
        """Whether the field is inside a secret, or either value holds one.

        A provider may echo a secret unmarked, so a secret on one side hides both.
        """
        return bool(self.secret_from) or self.old.holds_secret or self.new.holds_secret

    @property
    def is_long(self) -> bool:
        """Whether a message would cut either value short. False for a secret, which is never shown."""
        return not self.is_secret and (is_long(self.old) or is_long(self.new))

    def show(self) -> tuple[str, str]:
        """Return the old and the new value as text for a message.

        Secrets are hidden, and long values are cut to the place where they differ.
        """
        if self.secret_from:
            return HIDDEN, HIDDEN
        if self.is_long:
            return show_around_the_difference(self.old.plain(), self.new.plain())
        old, new = (HIDDEN if self.is_secret and not value.absent else value.show() for value in (self.old, self.new))
        return old, new
