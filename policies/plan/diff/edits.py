"""What the program changed, whatever the provider makes of it."""

from collections.abc import Iterator

from ...model.change import Change
from ...model.path import Path
from ...model.value import Value


def find_edits(old: Value, new: Value, secret_from: Path | None = None) -> Iterator[Change]:
    """Yield a change for each innermost place at which two values differ, or may because one is unknown.

    Lists of different lengths are one change. `secret_from` is the path of the secret map or list that the two values
    are inside, if any. A change with an unknown side is uncertain, and a map or a list that is added or removed is one
    change.
    """
    if old.unknown or new.unknown:
        yield Change(old, new, certain=False, secret_from=secret_from)
    elif old.is_plainly(new):
        return
    elif pairs := pair_children(old, new):
        for before, after in pairs:
            yield from find_edits(before, after, secret_from or find_secret_path(old, new))
    elif old.plain() != new.plain():
        yield Change(old, new, secret_from=secret_from)


def list_edited_inputs(old: Value, new: Value) -> tuple[Change, ...]:
    """Return the edits between a whole resource's old and new inputs, with a shortcut for inputs that are the same."""
    return () if is_unedited(old, new) else tuple(find_edits(old, new))


def is_unedited(old: Value, new: Value) -> bool:
    """Say whether a resource's old and new inputs are the same in their wire form, apart from `__defaults`.

    This is a quick proof, for the many resources that a run leaves as they are. False proves nothing.
    """
    return {**old.raw_map, "__defaults": None} == {**new.raw_map, "__defaults": None}


def pair_children(old: Value, new: Value) -> list[tuple[Value, Value]]:
    """Return the entries of two maps, or the items of two lists of one length, in pairs. Otherwise return nothing."""
    if old.is_map and new.is_map:
        return [(old[key], new[key]) for key in sorted({key for side in (old, new) for key, _ in side.items()})]
    before, after = old.elements(), new.elements()
    return list(zip(before, after, strict=True)) if len(before) == len(after) else []


def find_secret_path(old: Value, new: Value) -> Path | None:
    """Return the path of `new` if either of the two values is secret, or else None."""
    return new.path if old.secret or new.secret else None
