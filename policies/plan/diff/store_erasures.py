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
    """The erasure to look for."""
    old: Value
    """The resource's old inputs."""
    live: Value
    """The resource's deployed outputs."""
    new: Value
    """The resource's new inputs."""

    def sides(self, path: str = "") -> tuple[Value, Value]:
        """Return what is deployed and what the program asks for at a dotted path, which by default is the erasure's.

        The old input stands for what is deployed if the output is absent or unknown, or is partly unknown while the old
        input is fully known.
        """
        was, deployed, now = (side.dotted(path or self.erasure.path) for side in (self.old, self.live, self.new))
        is_hidden = deployed.unknown or (was.fully_known and not deployed.fully_known)
        before = was if deployed.absent or is_hidden else deployed
        return before, now

    def change(self, before: Value, now: Value, certain: bool | None) -> Change:
        """Return a Change between two values, in which None for `certain` counts as False.

        A certain change is marked as drift if the program has not edited the input at the erasure's path.
        """
        was, asked = self.old.dotted(self.erasure.path), self.new.dotted(self.erasure.path)
        return Change(before, now, bool(certain), drifted=bool(certain) and was.plain() == asked.plain())


def _find_restore(edit: StoreEdit) -> Iterator[Change]:
    """Yield a change if the edit makes the provider restore a backup over the store's data, or may.

    The provider restores whenever the field is not empty and has changed, apart from a map's empty entries. It looks at
    the erasure's `rival` field first, so nothing is yielded if the new inputs have a map there. The change is uncertain
    if a side is not fully known, unless the field was empty and the new value is there for certain.
    """
    before, now = edit.sides()
    is_overruled = bool(edit.erasure.rival) and edit.new.dotted(edit.erasure.rival).is_map
    if now.empty or is_overruled:
        return
    if before.fully_known and now.fully_known:
        if _drop_blank_fields(before) != _drop_blank_fields(now):
            yield edit.change(before, now, True)
    else:
        yield edit.change(before, now, before.empty and not now.unknown)


def _drop_blank_fields(value: Value) -> Any:
    """Return a value as plain data, less a map's empty, false and zero entries.

    The state has one for each field that is left out.
    """
    return {name: part.plain() for name, part in value.items() if not part.empty} if value.is_map else value.plain()


def _find_earlier_expiry(edit: StoreEdit) -> Iterator[Change]:
    """Yield a change if a lifetime or a deadline is new or lower, or may be. Zero or less stands for never.

    The change is uncertain if a value that decides cannot be read, or if the field is new and the old inputs set the
    erasure's `rival`.
    """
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
    """A bucket's lifecycle rule or a registry's cleanup policy."""

    value: Value
    """The rule as it is written in the inputs or the state."""
    condition: Condition
    """The tests by which the rule selects objects or versions."""
    certain: bool
    """Whether the rule is known to have the action that was asked for. False if its action cannot be read."""


def _list_rules_with_action(
    items: Value, action_path: str, action: str, read: Callable[[Value], Condition]
) -> list[_Rule]:
    """Return the rules in `items` that have this action at `action_path`, or may. An unknown list counts as one rule.

    `read` turns a rule into its condition. `action` is in upper case, and a rule's may be in any case. A rule whose
    action is unknown is marked as not certain.
    """
    actions = ((item, item.dotted(action_path)) for item in ([items] if items.unknown else items.elements()))
    return [
        _Rule(item, read(item), certain=not its_action.unknown)
        for item, its_action in actions
        if its_action.unknown or (its_action.text or "").upper() == action
    ]


def _list_cleanup_policies(items: Value, action: str) -> list[_Rule]:
    """Return the cleanup policies in `items` that have this action, DELETE or KEEP, or may."""
    return _list_rules_with_action(items, "action", action, read_cleanup_condition)


def _does_select_more(rule: _Rule, others: list[_Rule]) -> bool | None:
    """Say whether a rule selects something that none of the others does, or None if that is not known.

    False needs cover by rules whose action is certain, and True needs this rule's action to be certain.
    """
    if is_covered(rule.condition, [other.condition for other in others if other.certain]):
        return False
    if rule.certain and is_covered(rule.condition, [other.condition for other in others]) is False:
        return True
    return None


def _find_wider_lifecycle_rules(edit: StoreEdit) -> Iterator[Change]:
    """Yield a change for each lifecycle rule that deletes, or may delete, something that no deployed rule does."""
    before, now = edit.sides()
    deployed, asked = (
        _list_rules_with_action(side, "action.type", "DELETE", read_lifecycle_condition) for side in (before, now)
    )
    for rule in asked:
        if (answer := _does_select_more(rule, deployed)) is not False:
            # The state's copy of a rule is padded with zeros, so the program's reads better.
            was = edit.old.at(rule.value.path)
            shown = edit.live.at(rule.value.path) if was.plain() == rule.value.plain() else was
            yield edit.change(shown if answer else before, rule.value, answer)


def _is_cleaning_throughout(edit: StoreEdit) -> bool | None:
    """Say whether a registry's cleanup dry run is off both before and after the update, or None if that is unknown.

    If the dry run ends in this update, `_find_end_of_dry_run` speaks for all the policies.
    """
    return all_of(None if side.unknown else side.off for side in edit.sides(_DRY_RUN))


def _find_policy_with_same_id(policy: Value, policies: Value) -> Value:
    """Return the entry of `policies` that has this policy's id, or else an absent value at the policy's path."""
    same = (other for other in policies.elements() if other["id"].plain() == policy["id"].plain())
    return next(same, Value(None, policy.path))


def _find_wider_delete_policies(edit: StoreEdit) -> Iterator[Change]:
    """Yield a change for each DELETE policy that selects, or may, what no deployed one does and no KEEP policy keeps.

    Only the KEEP policies of the new inputs count. Yield nothing if the dry run is on before or after the update.
    """
    before, now = edit.sides()
    harmless = [*_list_cleanup_policies(before, "DELETE"), *_list_cleanup_policies(now, "KEEP")]
    for rule in _list_cleanup_policies(now, "DELETE"):
        answer = all_of((_is_cleaning_throughout(edit), _does_select_more(rule, harmless)))
        if answer:
            yield edit.change(_find_policy_with_same_id(rule.value, before), rule.value, certain=True)
        elif answer is None:
            yield edit.change(before, rule.value, certain=False)


def _find_narrower_keep_policies(edit: StoreEdit) -> Iterator[Change]:
    """Yield a change for each KEEP policy that goes or narrows, or may, where a DELETE policy can reach what it kept.

    Only the new DELETE policies count. Yield nothing if the new KEEP policies between them still keep all of it, or if
    the dry run is on before or after the update.
    """
    before, now = edit.sides()
    kept, deleting = _list_cleanup_policies(now, "KEEP"), _list_cleanup_policies(now, "DELETE")
    for rule in _list_cleanup_policies(before, "KEEP"):
        is_in_reach = any_of(overlap(rule.condition, other.condition) for other in deleting)
        answer = all_of((_is_cleaning_throughout(edit), is_in_reach, _does_select_more(rule, kept)))
        if answer:
            yield edit.change(rule.value, _find_policy_with_same_id(rule.value, now), certain=True)
        elif answer is None:
            yield Change(before, now, certain=False)


def _find_end_of_dry_run(edit: StoreEdit) -> Iterator[Change]:
    """Yield a change if a registry's dry run ends, or may, while a DELETE policy can select what is not kept."""
    before, now = edit.sides()
    policies = edit.new[_POLICIES]
    deletes = any_of(
        _does_select_more(rule, _list_cleanup_policies(policies, "KEEP"))
        for rule in _list_cleanup_policies(policies, "DELETE")
    )
    was_on = None if before.unknown else not before.off
    is_off = None if now.unknown else now.off
    ends = all_of((was_on, is_off))
    if (answer := all_of((ends, deletes))) is not False:
        yield edit.change(before, now, answer)


def _find_destructive_ddl(edit: StoreEdit) -> Iterator[Change]:
    """Yield a change for each statement appended to a Spanner database's `ddls` that causes the erasure, or may.

    If statements cannot be read, yield an uncertain change for the whole list. The provider runs only the statements
    that are appended. Any other edit replaces the database. If the deployed list is unknown, that change is yielded
    only if some statement, taken alone, could cause the erasure.
    """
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
        for found in find_destructive(texts, deployed, is_postgres):
            if found.what == edit.erasure.when:
                yield edit.change(before[found.position], now[found.position], found.certain)


JUDGES: dict[str, Callable[[StoreEdit], Iterator[Change]]] = {
    "restores": _find_restore,
    "expires sooner": _find_earlier_expiry,
    "deletes objects": _find_wider_lifecycle_rules,
    "deletes versions": _find_wider_delete_policies,
    "keeps fewer": _find_narrower_keep_policies,
    "starts cleaning": _find_end_of_dry_run,
    **{erasure.when: _find_destructive_ddl for erasure in SPANNER_DATABASE},
}
"""The function that finds each kind of erasure, by the Erasure's `when`."""
