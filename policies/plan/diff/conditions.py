"""What a bucket's lifecycle rule or a registry's cleanup policy selects, and whether another selects the same.

An answer is None where a value that decides it cannot be read.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping

from ...model.value import Value
from .times import read_magnitude

Condition = Mapping[str, Value]
"""The tests that something has to pass, all of them. With none, everything does."""

_LOWER_BOUNDS = (
    "age",
    "daysSinceCustomTime",
    "daysSinceNoncurrentTime",
    "numNewerVersions",
    "sizeAboveBytes",
    "olderThan",
)
_UPPER_BOUNDS = (
    "createdBefore",
    "customTimeBefore",
    "noncurrentTimeBefore",
    "sizeBelowBytes",
    "newerThan",
    "keepCount",
)
# Of a list, any one item has to match. Each says whether the first text selects only what the second does.
_LISTS: dict[str, Callable[[str, str], bool]] = {
    "matchesPrefixes": str.startswith,
    "matchesSuffixes": str.endswith,
    "matchesStorageClasses": str.__eq__,
    "withState": str.__eq__,
    "packageNamePrefixes": str.startswith,
    "versionNamePrefixes": str.startswith,
    "tagPrefixes": str.startswith,
    "tagState": str.__eq__,
}
_OF_OLD_VERSIONS = ("numNewerVersions", "daysSinceNoncurrentTime", "noncurrentTimeBefore")
_UNREADABLE = "?"
_MAX_PARTS = 1000


def read_lifecycle_condition(rule: Value) -> Condition:
    """Return the tests that a bucket's lifecycle rule applies to an object, with `withState` always spelt out.

    An unknown condition gives one test, which marks it as unreadable. `noAge` and empty tests are left out, except a
    zero other than `age` that its `send...IfZero` switch asks for. A rule that names no state selects both, or only
    ARCHIVED if it sets numNewerVersions, daysSinceNoncurrentTime or noncurrentTimeBefore.
    """
    block = rule["condition"]
    if block.unknown:
        return {_UNREADABLE: block}
    # The provider sends a zero only if a switch asks for that. An age of zero selects everything either way.
    tests = {
        name: value
        for name, value in block.items()
        if not name.startswith("send") and name != "noAge"
        if not value.empty or (name != "age" and block[f"send{name[:1].upper()}{name[1:]}IfZero"].flag)
    }
    is_of_old_versions = any(name in tests and not tests[name].empty for name in _OF_OLD_VERSIONS)
    states = ["ARCHIVED"] if is_of_old_versions else ["LIVE", "ARCHIVED"]
    return tests | {"withState": _list_selected_states(block["withState"], states)}


def read_cleanup_condition(policy: Value) -> Condition:
    """Return the tests that a registry's cleanup policy applies to a version, with `tagState` always spelt out.

    An unknown condition gives one test, which marks it as unreadable. The tests come from `condition` and
    `mostRecentVersions`, less the empty ones and an `olderThan` of zero. A policy that names no state selects both, or
    only TAGGED if it has `tagPrefixes`.
    """
    blocks = (policy["condition"], policy["mostRecentVersions"])
    if unreadable := [block for block in blocks if block.unknown]:
        return {_UNREADABLE: unreadable[0]}
    tests = {name: value for block in blocks for name, value in block.items() if not value.empty}
    if read_magnitude(policy["condition"]["olderThan"]) == 0:
        tests.pop("olderThan", None)
    states = ["TAGGED"] if "tagPrefixes" in tests else ["TAGGED", "UNTAGGED"]
    return tests | {"tagState": _list_selected_states(policy["condition"]["tagState"], states)}


def _list_selected_states(given: Value, possible: list[str]) -> Value:
    """Return a list of the one state that a rule names, or else of every `possible` state. An unknown stays unknown.

    ANY names no state. It is a list so that a rule for each state adds up to a rule for any.
    """
    if given.unknown:
        return given
    return Value([given.text] if given.text in ("LIVE", "ARCHIVED", "TAGGED", "UNTAGGED") else possible)


def is_covered(condition: Condition, others: list[Condition]) -> bool | None:
    """Say whether the other conditions, between them, select all that `condition` does, or None if that is unknown.

    Each choice of one item from each of its lists has to lie within a single other condition, so ranges of age or size
    do not add up.
    """
    return all_of(any_of(_is_within(part, other) for other in others) for part in _split_condition(condition))


def overlap(one: Condition, other: Condition) -> bool | None:
    """Say whether some version can pass both of these cleanup conditions, or None if that is unknown.

    Only the tag state, the package and version prefixes, and `olderThan` against `newerThan` can rule that out.
    Otherwise the answer is True if every test is known.
    """
    for name in ("tagState", "packageNamePrefixes", "versionNamePrefixes"):  # A version can have several tags.
        ours, theirs = (_list_texts(side.get(name, Value())) for side in (one, other))
        if ours and theirs and not any(a.startswith(b) or b.startswith(a) for a in ours for b in theirs):
            return False
    for first, second in ((one, other), (other, one)):
        older, newer = read_magnitude(first.get("olderThan", Value())), read_magnitude(second.get("newerThan", Value()))
        if older is not None and newer is not None and newer <= older:
            return False
    return True if all(value.fully_known for side in (one, other) for value in side.values()) else None


def any_of(answers: Iterable[bool | None]) -> bool | None:
    """Return True if any answer is True, or else None if any is None (unknown), or else False."""
    found = set(answers)
    if True in found:
        return True
    return None if None in found else False


def all_of(answers: Iterable[bool | None]) -> bool | None:
    """Return False if any answer is False, or else None if any is None (unknown), or else True."""
    found = set(answers)
    if False in found:
        return False
    return None if None in found else True


def _split_condition(condition: Condition) -> list[Condition]:
    """Split a condition into one for each choice of an item from each list, as another rule may cover each.

    A condition that would have more than _MAX_PARTS parts stays whole. A list that is empty or not fully known is not
    split.
    """
    lists = {name: value.elements() for name, value in condition.items() if name in _LISTS and _list_texts(value)}
    if math.prod(map(len, lists.values())) > _MAX_PARTS:
        return [condition]
    return [
        {**condition, **{name: Value([item.text]) for name, item in zip(lists, choice, strict=True)}}
        for choice in itertools.product(*lists.values())
    ]


def _is_within(narrow: Condition, wide: Condition) -> bool | None:
    """Say whether `wide` selects everything that `narrow` does, or None if that is unknown."""
    if _UNREADABLE in narrow or _UNREADABLE in wide:
        return None
    return all_of(_is_at_least_as_strict(name, narrow.get(name), test) for name, test in wide.items())


def _is_at_least_as_strict(name: str, narrow: Value | None, wide: Value) -> bool | None:
    """Say whether all that passes the test `name` at the value `narrow` passes it at `wide`, or None if unknown.

    `narrow` is None if the narrow condition has no such test, which gives False unless `wide` is unknown. A list is
    compared by prefix, suffix or equality, and a bound by magnitude. The answer is also None if the values differ and
    the test is neither a list nor a bound that can be read.
    """
    if narrow is None:
        return None if wide.unknown else False
    if not (narrow.fully_known and wide.fully_known):
        return None
    if narrow.plain() == wide.plain():
        return True
    if name in _LISTS:
        return all(any(_LISTS[name](ours, theirs) for theirs in _list_texts(wide)) for ours in _list_texts(narrow))
    ours, theirs = read_magnitude(narrow), read_magnitude(wide)
    if ours is None or theirs is None or name not in (*_LOWER_BOUNDS, *_UPPER_BOUNDS):
        return None
    return ours >= theirs if name in _LOWER_BOUNDS else ours <= theirs


def _list_texts(items: Value) -> list[str]:
    """Return the texts in a list, or nothing if any of them is unknown."""
    return [item.text or "" for item in items.elements()] if items.fully_known else []
