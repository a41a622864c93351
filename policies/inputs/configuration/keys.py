"""Each key of a rule's configuration, described once: for the engine's schema, for the reader and for the docs."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from ...model.rule import Guard, Rule, WaiverRule
from ...model.settings import AUTO, STRANDED, Level, Settings
from ...model.text import quote
from ...model.waiver import Waiver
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
    """Makes the checks that the engine does not. It is given a place and a value: for a list, each item's."""

    def reading(self, rule: Rule, value: Any) -> tuple[object, list[str]]:
        """What could be read of the value, or None, and the mistakes in it."""
        is_list = self.schema["type"] == "array"
        if is_list and not isinstance(value, list):
            return None, [f"{self.name} must be a list"]
        parts = {f"{self.name}[{index}]": item for index, item in enumerate(value)} if is_list else {self.name: value}
        read, mistakes = [], []
        for place, part in parts.items():
            try:
                read.append(self.read(rule, place, part))
            except EntryError as error:
                mistakes.append(str(error))
        return tuple(read) if is_list else next(iter(read), None), mistakes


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


def _waiver(rule: Rule, place: str, entry: Any) -> Waiver:
    if not isinstance(entry, dict):
        raise EntryError(f"{place} must be an object with a resource and a reason")
    try:
        return read_waiver(entry, isinstance(rule, Guard))._replace(place=f"{rule.name}.{place}")
    except EntryError as error:
        named = f" (resource {quote(entry['resource'])})" if isinstance(entry.get("resource"), str) else ""
        raise EntryError(f"{place}{named}: {error}") from None


def _type_glob(rule: Rule, place: str, glob: Any) -> str:
    # With neither, it could match no type, and would guard nothing in silence.
    if not isinstance(glob, str) or not (":" in glob or "*" in glob) or glob != glob.strip():
        raise EntryError(f'{place} must be a type or a glob, such as "gcp:sql/databaseInstance:DatabaseInstance"')
    return glob


def keys(rule: Rule) -> list[Key]:
    """All but enforcementLevel, which is Pulumi's own."""
    of_every_rule = [
        Key(
            "waivers",
            "waivers",
            "[The findings that the policy accepts](waivers.md)",
            {"type": "array", "items": waiver_schema(is_approval=isinstance(rule, Guard))},
            _waiver,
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
    if not isinstance(rule, Guard):
        return of_every_rule + ([READ_CLUSTER] if rule.name == STRANDED else [])
    return [*of_every_rule, *GUARD_KEYS, READ_CLUSTER, *(STATE_KEYS if rule.shares_approvals else [])]


READ_CLUSTER = Key(
    "readCluster",
    "read_cluster",
    "[Ask the cluster what a run would take from other stacks](shared-clusters.md). It is on by default, unless "
    "`priorState` names a file. If two disagree, `false` wins",
    {"type": "boolean"},
    _flag,
)

GUARD_KEYS = [
    Key(
        "previewFirst",
        "preview_first",
        "[Run the preview that an update skips](runners.md#turning-the-preview-on-or-off)",
        {"type": "boolean"},
        _flag,
    ),
    Key(
        "allowUnchecked",
        "allows_unchecked",
        "[The guard's doubts](guards.md#when-the-pack-cannot-tell) only warn, even if it is mandatory",
        {"type": "boolean"},
        _flag,
    ),
    Key("approvalTag", "approval_tag", "[A stack tag that approves a loss](waivers.md#in-a-stack-tag)", TEXT, _text),
]
STATE_KEYS = [
    Key(
        "priorState",
        "prior_state",
        "[Where the prior state comes from](guards.md#the-prior-state)",
        {**TEXT, "default": AUTO},
        _text,
    ),
    Key(
        "guardedTypes",
        "guarded_types",
        "[More types to guard](guards.md#any-other-type)",
        {"type": "array", "items": TEXT},
        _type_glob,
    ),
]


def schema(rule: Rule) -> dict[str, dict[str, Any]]:
    return {key.name: key.schema for key in keys(rule)}


def read_settings(rule: Rule, level: Level = "advisory", properties: Mapping[str, Any] | None = None) -> Settings:
    """A mistake stops the run only where the rule is to block. Elsewhere it is noted, and the rest applies."""
    given, is_record = properties or {}, isinstance(rule, WaiverRule) and rule.is_record
    settings: dict[str, Any] = {
        "level": "advisory" if is_record and level != "disabled" else level,
        "permits_stack_waivers": level == "advisory" and not is_record,
        "has_keys": bool(given.keys() - {"enforcementLevel"}),
    }
    known = {key.name: key for key in keys(rule)}
    mistakes = []
    for name in sorted(given.keys() - {"enforcementLevel"}):
        if (key := known.get(name)) is None:
            mistakes.append(f"unknown key {quote(name)}{nearest(name, [*known, 'enforcementLevel'])}")
        else:
            value, its_mistakes = key.reading(rule, given[name])
            mistakes += its_mistakes
            settings |= {} if value is None else {key.setting: value}
    read = Settings(**settings, mistakes=tuple(f"{rule.name}: {mistake}" for mistake in mistakes))
    if read.mistakes and read.blocks:
        raise ConfigurationError(read.mistakes[0])
    return read


def misspelling(name: str, level: Level, rules: Collection[str]) -> str | None:
    """The mistake in a name that is no rule's. None if it is like none of them, and so is another pack's."""
    if not (hint := nearest(name.lower().replace("_", "-"), rules, likeness=0.8)):
        return None
    mistake = f"there is no rule {quote(name)}{hint}"
    if Settings(level).blocks:
        raise ConfigurationError(mistake)
    return mistake


def refuse_unknown(given: Collection[str], known: Collection[str], complaint: str) -> None:
    for key in sorted(set(given) - set(known)):
        raise ConfigurationError(f"{complaint} {quote(key)}{nearest(key, known)}")
