"""What the program changed, whatever the provider makes of it."""

from collections.abc import Iterator

from ...model.change import Change
from ...model.path import Path
from ...model.value import Value


def find_edits(old: Value, new: Value, secret_from: Path | None = None) -> Iterator[Change]:
    """Each innermost place at which two sets of inputs differ, or may."""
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
    """Of a whole resource."""
    return () if is_unedited(old, new) else tuple(find_edits(old, new))


def is_unedited(old: Value, new: Value) -> bool:
    """A quick proof, for the many resources that a run leaves as they are. False proves nothing."""
    return {**old.raw_map, "__defaults": None} == {**new.raw_map, "__defaults": None}


def pair_children(old: Value, new: Value) -> list[tuple[Value, Value]]:
    """The entries of two maps, or the items of two lists of one length, side by side. Otherwise nothing."""
    if old.is_map and new.is_map:
        return [(old[key], new[key]) for key in sorted({key for side in (old, new) for key, _ in side.items()})]
    before, after = old.elements(), new.elements()
    return list(zip(before, after, strict=True)) if len(before) == len(after) else []


def find_secret_path(old: Value, new: Value) -> Path | None:
    return new.path if old.secret or new.secret else None
