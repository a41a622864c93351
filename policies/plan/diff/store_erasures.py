"""The erasures that take more than a comparison of two plain values: restores, expiries, rules and statements."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...facts.store_erasures import SPANNER_DATABASE
from ...facts.traits import Erasure
from ...model.change import Change
from ...model.value import Value
from .conditions import Condition, all_of, any_of, is_covered, overlap, read_cleanup_condition, read_lifecycle_condition
from .times import read_magnitude

_POLICIES, _DRY_RUN = "cleanupPolicies", "cleanupPolicyDryRun"


class StoreEdit(NamedTuple):
    """A whole resource's old inputs, outputs and new inputs, and the erasure to look for."""

    erasure: Erasure
    old: Value
    live: Value
    new: Value

    def sides(self, path: str = "") -> tuple[Value, Value]:
        """What is deployed and what the program asks for, by default at the erasure's path."""
        was, deployed, now = (side.dotted(path or self.erasure.path) for side in (self.old, self.live, self.new))
        is_hidden = deployed.unknown or (was.fully_known and not deployed.fully_known)
        return was if deployed.absent or is_hidden else deployed, now

    def change(self, before: Value, now: Value, certain: bool | None) -> Change:
        was, asked = self.old.dotted(self.erasure.path), self.new.dotted(self.erasure.path)
        return Change(before, now, bool(certain), drifted=bool(certain) and was.plain() == asked.plain())


def _restores(edit: StoreEdit) -> Iterator[Change]:
    """The provider restores whenever the field is there and has changed. It looks at the rival first."""
    before, now = edit.sides()
    is_overruled = bool(edit.erasure.rival) and edit.new.dotted(edit.erasure.rival).is_map
    if now.empty or is_overruled:
        return
    if before.fully_known and now.fully_known:
        if _without_blanks(before) != _without_blanks(now):
            yield edit.change(before, now, True)
    else:
        yield edit.change(before, now, before.empty and not now.unknown)


def _without_blanks(value: Value) -> Any:
    """The state has an empty text for each field that the program leaves out."""
    return {name: part.plain() for name, part in value.items() if not part.empty} if value.is_map else value.plain()


def _expires_sooner(edit: StoreEdit) -> Iterator[Change]:
    """A lifetime or a deadline is new, or lower. Zero stands for never."""
    before, now = edit.sides()
    old, new = read_magnitude(before), read_magnitude(now)
    if now.empty or (new is not None and new <= 0) or (now.fully_known and before.plain() == now.plain()):
        return
    if before.empty or (old is not None and old <= 0):
        # A lifetime and a deadline can only be compared with a clock.
        had_the_rival = bool(edit.erasure.rival) and not edit.old.dotted(edit.erasure.rival).empty
        yield edit.change(before, now, not had_the_rival and not now.unknown)
    elif old is None or new is None or new < old:
        yield edit.change(before, now, old is not None and new is not None)


class _Rule(NamedTuple):
    value: Value
    condition: Condition
    certain: bool
    """False if its action cannot be read."""


def _rules(items: Value, action_path: str, action: str, read: Callable[[Value], Condition]) -> list[_Rule]:
    """Those that have this action, or may. A list that cannot be read counts as one."""
    actions = ((item, item.dotted(action_path)) for item in ([items] if items.unknown else items.elements()))
    return [
        _Rule(item, read(item), not its.unknown)
        for item, its in actions
        if its.unknown or (its.text or "").upper() == action
    ]


def _policies(items: Value, action: str) -> list[_Rule]:
    return _rules(items, "action", action, read_cleanup_condition)


def _selects_more(rule: _Rule, others: list[_Rule]) -> bool | None:
    """Whether the rule selects something that none of the others does."""
    if is_covered(rule.condition, [other.condition for other in others if other.certain]):
        return False
    return True if rule.certain and is_covered(rule.condition, [one.condition for one in others]) is False else None


def _deletes_objects(edit: StoreEdit) -> Iterator[Change]:
    """A lifecycle rule deletes something that no deployed rule does."""
    before, now = edit.sides()
    deployed, asked = (_rules(side, "action.type", "DELETE", read_lifecycle_condition) for side in (before, now))
    for rule in asked:
        if (answer := _selects_more(rule, deployed)) is not False:
            # The state's copy of a rule is padded with zeros, so the program's reads better.
            was = edit.old.at(rule.value.path)
            shown = edit.live.at(rule.value.path) if was.plain() == rule.value.plain() else was
            yield edit.change(shown if answer else before, rule.value, answer)


def _was_and_is_cleaning(edit: StoreEdit) -> bool | None:
    """If the dry run ends in this update, `_starts_cleaning` speaks for all the policies."""
    return all_of(None if side.unknown else side.off for side in edit.sides(_DRY_RUN))


def _with_the_id_of(policy: Value, policies: Value) -> Value:
    same = (other for other in policies.elements() if other["id"].plain() == policy["id"].plain())
    return next(same, Value(None, policy.path))


def _deletes_versions(edit: StoreEdit) -> Iterator[Change]:
    """A DELETE policy selects something that no deployed one does, and that is not kept."""
    before, now = edit.sides()
    harmless = [*_policies(before, "DELETE"), *_policies(now, "KEEP")]
    for rule in _policies(now, "DELETE"):
        if (answer := all_of((_was_and_is_cleaning(edit), _selects_more(rule, harmless)))) is not False:
            yield edit.change(_with_the_id_of(rule.value, before) if answer else before, rule.value, answer)


def _keeps_fewer(edit: StoreEdit) -> Iterator[Change]:
    """A KEEP policy goes or narrows, where a DELETE policy can reach what it kept."""
    before, now = edit.sides()
    kept, deleting = _policies(now, "KEEP"), _policies(now, "DELETE")
    for rule in _policies(before, "KEEP"):
        is_in_reach = any_of(overlap(rule.condition, other.condition) for other in deleting)
        if (answer := all_of((_was_and_is_cleaning(edit), is_in_reach, _selects_more(rule, kept)))) is not False:
            yield (
                edit.change(rule.value, _with_the_id_of(rule.value, now), True)
                if answer
                else Change(before, now, False)
            )


def _starts_cleaning(edit: StoreEdit) -> Iterator[Change]:
    """The dry run ends, and there is a policy that deletes."""
    before, now = edit.sides()
    policies = edit.new[_POLICIES]
    deletes = any_of(_selects_more(rule, _policies(policies, "KEEP")) for rule in _policies(policies, "DELETE"))
    ends = all_of((None if before.unknown else not before.off, None if now.unknown else now.off))
    if (answer := all_of((ends, deletes))) is not False:
        yield edit.change(before, now, answer)


def _appends(edit: StoreEdit) -> Iterator[Change]:
    """The provider runs the statements that are appended. Any other edit replaces the database."""
    from .spanner_ddl import find_destructive  # Only a Spanner database pays for compiling the grammar.

    before, now = edit.sides()
    deployed, statements = len(before.elements()), now.elements()
    if now.unknown or any(statement.unknown for statement in statements[deployed:]):
        yield edit.change(before, now, False)
    texts = [statement.text or "" for statement in statements]
    is_postgres = any(side["databaseDialect"].text == "POSTGRESQL" for side in (edit.live, edit.new))
    if before.unknown:  # Any one of them may be new.
        if any(found.what == edit.erasure.when for text in texts for found in find_destructive([text], 0, is_postgres)):
            yield edit.change(before, now, False)
    elif len(texts) > deployed:
        for position, what, certain in find_destructive(texts, deployed, is_postgres):
            if what == edit.erasure.when:
                yield edit.change(before[position], now[position], certain)


JUDGES: dict[str, Callable[[StoreEdit], Iterator[Change]]] = {
    "restores": _restores,
    "expires sooner": _expires_sooner,
    "deletes objects": _deletes_objects,
    "deletes versions": _deletes_versions,
    "keeps fewer": _keeps_fewer,
    "starts cleaning": _starts_cleaning,
    **{erasure.when: _appends for erasure in SPANNER_DATABASE},
}
