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
    """A change that is not certain may destroy nothing."""
    if kind.store and any(not old[name].absent for name in kind.store.holds_nothing_with):
        return
    for erasure in kind.erasures:
        if erasure.needs and old.dotted(erasure.needs).empty:
            continue
        if judge := JUDGES.get(erasure.when):
            yield from ((erasure, _name_by_its_value(change)) for change in judge(StoreEdit(erasure, old, live, new)))
            continue
        for was, deployed, now in _at(erasure.path.split("."), (old, live, new)):
            before = was if deployed.absent or deployed.unknown else deployed
            # To leave a field out resets it, unless something else has taken it over.
            if now.absent and (was.absent or was.plain() != before.plain()):
                continue
            for holder, certain in _judged(erasure, before, now, new):
                applies = _applies(erasure, holder)
                if applies is not False:
                    certain = certain and bool(applies) and not _mentions(new, erasure.doubtful_with)
                    change = Change(before, now, certain, drifted=certain and was.plain() == now.plain())
                    claims = (
                        list_claims_that_go(old["metadata"]["name"], old["spec"], change)
                        if kind is STATEFUL_SET
                        else ()
                    )
                    yield erasure, change._replace(lost=claims or _name_what_goes(erasure, change, holder))


def _name_what_goes(erasure: Erasure, change: Change, holder: Value) -> Path:
    """Return the columns, the item or the indexes that an edit takes away."""
    if erasure.when == "loses a column":
        return list_dropped_columns(change.old, change.new)
    if erasure.when == "loses an item":
        return (str(holder.dotted(erasure.value).plain()),)
    before, after = (_size(side, erasure.default) for side in (change.old, change.new))
    if erasure.when == "shrinks" and before is not None and after is not None and before - after <= MAX_PODS:
        return tuple(range(int(after), int(before)))
    return _name_by_its_value(change).lost if erasure.when != "becomes" else ()


def _name_by_its_value(change: Change) -> Change:
    """Name the loss by its lifetime, rule or statement, so that its approval covers no harsher one."""
    value = change.old if change.new.absent else change.new
    leaves = (part for part in value.walk() if not (part.is_map or part.is_list or part.absent))
    words = [f"{_last_key(part)}={part.plain()}" if part is not value else str(part.plain()) for part in leaves]
    text = " ".join(" ".join(words).split())
    if len(text) > _MAX_NAME_CHARS:
        text = f"{text[:_MAX_NAME_CHARS]} {hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return change._replace(lost=(text,) if text else ())


def _last_key(value: Value) -> str:
    return next((key for key in reversed(value.path) if isinstance(key, str)), "")


def _at(path: list[str], sides: _Sides) -> Iterator[_Sides]:
    if not path:
        yield sides
    elif path[0] != "*" or any(side.unknown for side in (sides[0], sides[2])):
        yield from _at(path[1:], (sides[0][path[0]], sides[1][path[0]], sides[2][path[0]]))
    else:
        for index, item in enumerate(sides[0].elements()):
            live, new = (_counterpart(item, index, side) for side in sides[1:])
            if not new.absent:  # An item that goes is for an erasure of the list itself.
                yield from _at(path[1:], (item, live, new))


def _counterpart(item: Value, index: int, items: Value) -> Value:
    if not item["name"].text:
        return items[index]
    return next((other for other in items.elements() if other["name"].text == item["name"].text), Value())


def _judged(erasure: Erasure, old: Value, new: Value, whole: Value) -> Iterator[tuple[Value, bool]]:
    """For each way in which it may happen: what `only_if` is about, and whether it is certain to."""
    if erasure.when == "becomes":
        if (new.unknown or new.text == erasure.value) and old.text != erasure.value:
            yield whole, not (new.unknown or old.unknown)
    elif erasure.when == "loses a column":
        if (drops := drops_a_column(old, new, whole)) is not False:
            yield whole, bool(drops)
    elif old.unknown or new.unknown:
        yield old if erasure.when == "loses an item" else whole, False
    elif erasure.when == "loses an item":
        staying = [item.dotted(erasure.value) for item in new.elements()]
        for item in old.elements():
            if (key := item.dotted(erasure.value)).plain() not in [other.plain() for other in staying]:
                # A list that goes altogether may have moved to another object.
                yield item, new.is_list and all(other.fully_known for other in (key, *staying))
    else:
        before, after = (_size(side, erasure.default) for side in (old, new))
        if (
            before is not None
            and after is not None
            and (after < before if erasure.when == "shrinks" else after != before)
        ):
            yield whole, True


def _mentions(document: Value, words: tuple[str, ...]) -> bool:
    return bool(words) and any(part.text in words or (part.path and part.path[-1] in words) for part in document.walk())


def _size(value: Value, default: int | None) -> float | None:
    if value.is_list:
        return len(value.elements())
    return default if value.absent else value.number


def _applies(erasure: Erasure, holder: Value) -> bool | None:
    if erasure.only_if is None:
        return True
    setting = holder.dotted(erasure.only_if[0])
    return None if setting.unknown else bool(setting.plain() == erasure.only_if[1])
