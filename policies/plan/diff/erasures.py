"""The edits in place that destroy data, as a type's record lists them."""

import hashlib
from collections.abc import Iterator

from ...facts.kinds import STATEFUL_SET, Kind
from ...facts.traits import Erasure
from ...model.change import Change
from ...model.path import Path
from ...model.value import Value
from .claims import MAX_PODS, list_claims_that_go
from .store_erasures import JUDGES, StoreEdit
from .table_schemas import drops_a_column, list_dropped_columns

_MAX_NAME_CHARS = 100
_Sides = tuple[Value, Value, Value]
"""(the old input, what is deployed, the new input)"""


def find_erasures(kind: Kind, old: Value, live: Value, new: Value) -> Iterator[tuple[Erasure, Change]]:
    """Yield each edit in place that destroys a resource's data, with the erasure of its kind that it matches.

    `old`, `live` and `new` are the whole old inputs, outputs and new inputs. A change's `lost` names what it destroys,
    where that is known. It is uncertain if a value is unknown, or the new inputs hold a `doubtful_with` word.

    Yield nothing for a store that was a view, an external table or a virtual repository. Skip an erasure whose `needs`
    is empty in the old inputs, or whose `only_if` fails. An edit is measured from the deployed value where that is
    known, so drift counts too. Outside JUDGES, leaving a field out counts only if the old inputs set it and it has not
    drifted.
    """
    if kind.store and any(not old[name].absent for name in kind.store.holds_nothing_with):
        return
    for erasure in kind.erasures:
        if erasure.needs and old.dotted(erasure.needs).empty:
            continue
        if judge := JUDGES.get(erasure.when):
            yield from ((erasure, _name_by_its_value(change)) for change in judge(StoreEdit(erasure, old, live, new)))
            continue
        for was, deployed, now in _follow_path(erasure.path.split("."), (old, live, new)):
            before = was if deployed.absent or deployed.unknown else deployed
            # To leave a field out resets it, unless something else has taken it over.
            if now.absent and (was.absent or was.plain() != before.plain()):
                continue
            for holder, certain in _find_triggers(erasure, before, now, new):
                applies = _check_only_if(erasure, holder)
                if applies is False:
                    continue
                certain = certain and bool(applies) and not _has_any_word(new, erasure.doubtful_with)
                change = Change(before, now, certain, drifted=certain and was.plain() == now.plain())
                claims: tuple[str, ...] = ()
                if kind is STATEFUL_SET:
                    claims = list_claims_that_go(old["metadata"]["name"], old["spec"], change)
                yield erasure, change._replace(lost=claims or _name_what_goes(erasure, change, holder))


def _name_what_goes(erasure: Erasure, change: Change, holder: Value) -> Path:
    """Return the names of what an edit takes away, by the erasure's `when`.

    They are the dropped columns for "loses a column", the key of the lost item `holder` for "loses an item", the lost
    indexes for "shrinks" by at most MAX_PODS, and none for "becomes". Any other edit is named by the text of its value.
    """
    if erasure.when == "loses a column":
        return list_dropped_columns(change.old, change.new)
    if erasure.when == "loses an item":
        return (str(holder.dotted(erasure.value).plain()),)
    before, after = (_read_size(side, erasure.default) for side in (change.old, change.new))
    if erasure.when == "shrinks" and before is not None and after is not None and before - after <= MAX_PODS:
        return tuple(range(int(after), int(before)))
    return _name_by_its_value(change).lost if erasure.when != "becomes" else ()


def _name_by_its_value(change: Change) -> Change:
    """Return the change with `lost` set to the text of its new value, or of its old one if the field is removed.

    That names the loss by its lifetime, rule or statement, so that its approval covers no harsher one. A long text is
    cut, and ends in a hash. A map or a list is written as the `key=value` of each leaf, and `lost` is empty if there is
    no text.
    """
    value = change.old if change.new.absent else change.new
    leaves = (part for part in value.walk() if not (part.is_map or part.is_list or part.absent))
    words = [f"{_find_last_key(part)}={part.plain()}" if part is not value else str(part.plain()) for part in leaves]
    text = " ".join(" ".join(words).split())
    if len(text) > _MAX_NAME_CHARS:
        text = f"{text[:_MAX_NAME_CHARS]} {hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return change._replace(lost=(text,) if text else ())


def _find_last_key(value: Value) -> str:
    """Return the last key in a value's path that is not a list index, or an empty string."""
    return next((key for key in reversed(value.path) if isinstance(key, str)), "")


def _follow_path(path: list[str], sides: _Sides) -> Iterator[_Sides]:
    """Yield the old, the deployed and the new value at a path, where `*` stands for each item of the old list.

    Items are paired by name, or by index if they have none, and one that the new list lacks is skipped. An unknown old
    or new list is not expanded.
    """
    if not path:
        yield sides
        return
    old, live, new = sides
    key, rest = path[0], path[1:]
    if key != "*" or old.unknown or new.unknown:
        yield from _follow_path(rest, (old[key], live[key], new[key]))
        return
    for index, item in enumerate(old.elements()):
        live_item, new_item = _find_counterpart(item, index, live), _find_counterpart(item, index, new)
        if not new_item.absent:  # An item that goes is for an erasure of the list itself.
            yield from _follow_path(rest, (item, live_item, new_item))


def _find_counterpart(item: Value, index: int, items: Value) -> Value:
    """Return the entry of `items` with this item's name, or the entry at `index` if the item has no name.

    The result is an absent value if there is no such entry.
    """
    if not item["name"].text:
        return items[index]
    return next((other for other in items.elements() if other["name"].text == item["name"].text), Value())


def _find_triggers(erasure: Erasure, old: Value, new: Value, whole: Value) -> Iterator[tuple[Value, bool]]:
    """Yield a pair for each way in which the edit of a field from `old` to `new` meets an erasure's `when`.

    The pair is the value in which to look up the erasure's `only_if`, and whether `when` is certainly met. That value
    is the lost item for "loses an item", and otherwise `whole`, the resource's new inputs. Any `when` other than
    "becomes", "loses a column" and "loses an item" compares sizes: "shrinks" needs a smaller one, and the rest a
    different one. The pair is uncertain if an unknown value may meet `when`, or if an item goes with its whole list.
    """
    if erasure.when == "becomes":
        if (new.unknown or new.text == erasure.value) and old.text != erasure.value:
            yield whole, not (new.unknown or old.unknown)
    elif erasure.when == "loses a column":
        if (drops := drops_a_column(old, new, whole)) is not False:
            yield whole, bool(drops)
    elif old.unknown or new.unknown:
        holder = old if erasure.when == "loses an item" else whole
        yield holder, False
    elif erasure.when == "loses an item":
        staying = [item.dotted(erasure.value) for item in new.elements()]
        for item in old.elements():
            if (key := item.dotted(erasure.value)).plain() not in [other.plain() for other in staying]:
                # A list that goes altogether may have moved to another object.
                yield item, new.is_list and all(other.fully_known for other in (key, *staying))
    else:
        before, after = (_read_size(side, erasure.default) for side in (old, new))
        if before is None or after is None:
            return
        is_met = after < before if erasure.when == "shrinks" else after != before
        if is_met:
            yield whole, True


def _has_any_word(document: Value, words: tuple[str, ...]) -> bool:
    """Say whether one of the words is a key or a text value anywhere in a document."""
    return bool(words) and any(part.text in words or (part.path and part.path[-1] in words) for part in document.walk())


def _read_size(value: Value, default: int | None) -> float | None:
    """Return a list's length, a number as it is, or `default` for an absent value. Return None for anything else."""
    if value.is_list:
        return len(value.elements())
    return default if value.absent else value.number


def _check_only_if(erasure: Erasure, holder: Value) -> bool | None:
    """Say whether `holder` meets an erasure's `only_if`, or None if that is unknown. With no `only_if`, say True."""
    if erasure.only_if is None:
        return True
    path, required = erasure.only_if
    setting = holder.dotted(path)
    return None if setting.unknown else bool(setting.plain() == required)
