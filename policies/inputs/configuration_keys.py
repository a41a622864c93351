"""A rule's configuration: its schema for the engine, and the checks that the engine does not make."""

from collections.abc import Collection, Mapping
from typing import Any

from ..model.rule import Guard, Rule, WaiverRule
from ..model.settings import AUTO, Level, Settings
from ..model.text import quote
from ..model.waiver import Waiver
from .waiver_entry import EntryError, nearest, read_waiver, text_at

MAX_WAIVER_DAYS = 36_500


class ConfigurationError(ValueError):
    """The message names the rule and the entry."""


def schema(rule: Rule) -> dict[str, dict[str, Any]]:
    text = {"type": "string", "pattern": r"\S"}
    fields = {
        "resource": text,
        "reason": text,
        "expires": {"type": "string", "format": "date"},
        "paths": {"type": "array", "items": text, "minItems": 1},
    }
    required = ["resource", "reason", *["expires"] * isinstance(rule, Guard)]
    waiver = {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
    properties: dict[str, dict[str, Any]] = {
        "waivers": {"type": "array", "items": waiver},
        "stackWaivers": {"type": "boolean"},
        "maxWaiverDays": {"type": "integer", "minimum": 0, "maximum": MAX_WAIVER_DAYS},
    }
    if isinstance(rule, Guard):
        properties["priorState"] = {**text, "default": AUTO}
        properties |= {"approvalTag": text, "guardedTypes": {"type": "array", "items": text}}
    return properties


def read_settings(rule: Rule, level: Level = "advisory", properties: Mapping[str, Any] | None = None) -> Settings:
    given = properties or {}
    refuse_unknown(given, [*schema(rule), "enforcementLevel"], f"{rule.name}: unknown key")
    is_record = isinstance(rule, WaiverRule) and rule.is_record
    try:
        return Settings(
            "advisory" if is_record and level != "disabled" else level,
            _waivers(rule, given.get("waivers", [])),
            text_at(given, "priorState") if "priorState" in given else AUTO,
            text_at(given, "approvalTag") if "approvalTag" in given else None,
            _guarded_types(given.get("guardedTypes", [])),
            _flag(given.get("stackWaivers", level == "advisory" and not is_record)),
            _days(given["maxWaiverDays"]) if "maxWaiverDays" in given else None,
        )
    except EntryError as error:
        raise ConfigurationError(f"{rule.name}: {error}") from None


def refuse_unknown(given: Collection[str], known: Collection[str], complaint: str) -> None:
    for key in sorted(set(given) - set(known)):
        raise ConfigurationError(f"{complaint} {quote(key)}{nearest(key, known)}")


def _waivers(rule: Rule, entries: Any) -> tuple[Waiver, ...]:
    if not isinstance(entries, list):
        raise EntryError("waivers must be a list")
    waivers = []
    for index, entry in enumerate(entries):
        place = f"waivers[{index}]"
        if not isinstance(entry, dict):
            raise EntryError(f"{place} must be an object with a resource and a reason")
        try:
            waivers.append(read_waiver(entry, isinstance(rule, Guard))._replace(place=f"{rule.name}.{place}"))
        except EntryError as error:
            named = f" (resource {quote(entry['resource'])})" if isinstance(entry.get("resource"), str) else ""
            raise EntryError(f"{place}{named}: {error}") from None
    return tuple(waivers)


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise EntryError("stackWaivers must be true or false")
    return value


def _days(value: Any) -> int:
    if type(value) not in (int, float) or not 0 <= value <= MAX_WAIVER_DAYS or value != int(value):
        raise EntryError(f"maxWaiverDays must be a whole number from 0 to {MAX_WAIVER_DAYS}")
    return int(value)


def _guarded_types(globs: Any) -> tuple[str, ...]:
    if not isinstance(globs, list):
        raise EntryError("guardedTypes must be a list")
    for index, glob in enumerate(globs):
        # With neither, it could match no type, and would guard nothing in silence.
        if not isinstance(glob, str) or not (":" in glob or "*" in glob) or glob != glob.strip():
            example = "gcp:sql/databaseInstance:DatabaseInstance"
            raise EntryError(f'guardedTypes[{index}] must be a type or a glob, such as "{example}"')
    return tuple(globs)
