"""The waivers in a stack's own configuration. A bad entry waives nothing, voids no other, and never stops the run."""

import json
from collections.abc import Mapping
from typing import Any

from ...model.invocation import Invocation
from ...model.rule import Guard, Rule
from ...model.text import quote
from ...model.value import HIDDEN
from ...model.waiver import STACK_WAIVERS_KEY, Flaw, FlawedWaiver, Origin, StackWaivers, Waiver
from .stack_file import holds_a_secret
from .waiver_entry import EntryError, nearest, read_stack_waiver, text_at

MAX_ENTRIES = 10_000


def read_stack_waivers(rules: Mapping[str, Rule], invocation: Invocation) -> StackWaivers:
    if not invocation.waivers.strip():
        return StackWaivers({})
    is_secret = invocation.waivers_are_secret or holds_a_secret(invocation.stack)
    blank = Waiver("", origin=Origin.STACK, place=STACK_WAIVERS_KEY, is_secret=is_secret)
    try:
        # Pulumi turns a name or a reason that looks like a number into one.
        entries = json.loads(invocation.waivers, parse_int=str, parse_float=str) or []
    except (ValueError, RecursionError):
        entries = invocation.waivers
    if not isinstance(entries, list) or len(entries) > MAX_ENTRIES:
        cause = f"it must be a list, of at most {MAX_ENTRIES:,} entries"
        return StackWaivers({}, (FlawedWaiver(blank, Flaw.MALFORMED, cause=cause),))
    read = [
        _read_entry(rules, entry, blank._replace(place=f"{STACK_WAIVERS_KEY}[{index}]"))
        for index, entry in enumerate(entries)
    ]
    malformed = tuple(one for one in read if isinstance(one, FlawedWaiver))
    return StackWaivers(dict(one for one in read if not isinstance(one, FlawedWaiver)), malformed)


def _read_entry(rules: Mapping[str, Rule], entry: Any, blank: Waiver) -> tuple[Waiver, str] | FlawedWaiver:
    """The waiver and its rule, or what is wrong with it."""
    rule, show = "", (lambda _: HIDDEN) if blank.is_secret else quote
    try:
        if not isinstance(entry, dict):
            raise EntryError("it must be an object with a rule, a resource and a reason")
        if (name := text_at(entry, "rule")) not in rules:
            raise EntryError(f"there is no rule {show(name)}{'' if blank.is_secret else nearest(name, rules)}")
        rule = name
        waiver = read_stack_waiver(entry, isinstance(rules[rule], Guard), show)
    except EntryError as error:
        return FlawedWaiver(blank, Flaw.MALFORMED, rule, str(error))
    return waiver._replace(origin=blank.origin, place=blank.place, is_secret=blank.is_secret), rule
