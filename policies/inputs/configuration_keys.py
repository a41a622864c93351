"""Each key of a rule's configuration, described once: for the engine's schema, for the reader and for the docs."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from ..model.rule import Guard, Rule, WaiverRule
from ..model.settings import AUTO, Level, Settings
from ..model.text import quote
from ..model.waiver import Waiver
from .waiver_entry import TEXT, EntryError, nearest, read_waiver, text_at, waiver_schema

MAX_WAIVER_DAYS = 36_500


class ConfigurationError(ValueError):
    """The message names the rule and the entry."""


class Key(NamedTuple):
    name: str
    setting: str
    """The field of `Settings` that it fills."""
    meaning: str
    """Markdown, for docs/configuration.md."""
    schema: dict[str, Any]
    read: Callable[[Rule, str, Any], object]
    """Makes the checks that the engine does not. It is given the key's name and value."""


def _text(rule: Rule, name: str, value: Any) -> str:
    return text_at({name: value}, name)


def _flag(rule: Rule, name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise EntryError(f"{name} must be true or false")
    return value


def _days(rule: Rule, name: str, value: Any) -> int:
    if type(value) not in (int, float) or not 0 <= value <= MAX_WAIVER_DAYS or value != int(value):
        raise EntryError(f"{name} must be a whole number from 0 to {MAX_WAIVER_DAYS}")
    return int(value)


def _placed(name: str, value: Any) -> list[tuple[str, Any]]:
    if not isinstance(value, list):
        raise EntryError(f"{name} must be a list")
    return [(f"{name}[{index}]", item) for index, item in enumerate(value)]


def _waivers(rule: Rule, name: str, value: Any) -> tuple[Waiver, ...]:
    waivers = []
    for place, entry in _placed(name, value):
        if not isinstance(entry, dict):
            raise EntryError(f"{place} must be an object with a resource and a reason")
        try:
            waivers.append(read_waiver(entry, isinstance(rule, Guard))._replace(place=f"{rule.name}.{place}"))
        except EntryError as error:
            named = f" (resource {quote(entry['resource'])})" if isinstance(entry.get("resource"), str) else ""
            raise EntryError(f"{place}{named}: {error}") from None
    return tuple(waivers)


def _type_globs(rule: Rule, name: str, value: Any) -> tuple[str, ...]:
    for place, glob in _placed(name, value):
        # With neither, it could match no type, and would guard nothing in silence.
        if not isinstance(glob, str) or not (":" in glob or "*" in glob) or glob != glob.strip():
            raise EntryError(f'{place} must be a type or a glob, such as "gcp:sql/databaseInstance:DatabaseInstance"')
    return tuple(value)


def keys(of_a_guard: bool) -> list[Key]:
    """All but enforcementLevel, which is Pulumi's own."""
    of_every_rule = [
        Key(
            "waivers",
            "waivers",
            "[The findings that the policy accepts](waivers.md)",
            {"type": "array", "items": waiver_schema(is_approval=of_a_guard)},
            _waivers,
        ),
        Key(
            "stackWaivers",
            "permits_stack_waivers",
            "Whether a stack may waive the rule itself. By default it may if the rule is advisory",
            {"type": "boolean"},
            _flag,
        ),
        Key(
            "maxWaiverDays",
            "max_waiver_days",
            "How far ahead a stack's own waiver, or a tag's, may expire",
            {"type": "integer", "minimum": 0, "maximum": MAX_WAIVER_DAYS},
            _days,
        ),
    ]
    return of_every_rule + (GUARD_KEYS if of_a_guard else [])


GUARD_KEYS = [
    Key(
        "previewFirst",
        "preview_first",
        "[Run the preview that an update skips](runners.md), before its first step. On one guard, it serves all",
        {"type": "boolean"},
        _flag,
    ),
    Key(
        "priorState",
        "prior_state",
        "[Where the prior state comes from](guards.md#the-prior-state)",
        {**TEXT, "default": AUTO},
        _text,
    ),
    Key("approvalTag", "approval_tag", "[A stack tag that approves a loss](waivers.md#in-a-stack-tag)", TEXT, _text),
    Key(
        "guardedTypes",
        "guarded_types",
        "[More types to guard](operators.md#any-other-type)",
        {"type": "array", "items": TEXT},
        _type_globs,
    ),
]


def schema(rule: Rule) -> dict[str, dict[str, Any]]:
    return {key.name: key.schema for key in keys(isinstance(rule, Guard))}


def read_settings(rule: Rule, level: Level = "advisory", properties: Mapping[str, Any] | None = None) -> Settings:
    given = properties or {}
    refuse_unknown(given, [*schema(rule), "enforcementLevel"], f"{rule.name}: unknown key")
    is_record = isinstance(rule, WaiverRule) and rule.is_record
    settings: dict[str, Any] = {
        "level": "advisory" if is_record and level != "disabled" else level,
        "permits_stack_waivers": level == "advisory" and not is_record,
    }
    try:
        for key in keys(isinstance(rule, Guard)):
            if key.name in given:
                settings[key.setting] = key.read(rule, key.name, given[key.name])
    except EntryError as error:
        raise ConfigurationError(f"{rule.name}: {error}") from None
    return Settings(**settings)


def refuse_unknown(given: Collection[str], known: Collection[str], complaint: str) -> None:
    for key in sorted(set(given) - set(known)):
        raise ConfigurationError(f"{complaint} {quote(key)}{nearest(key, known)}")
