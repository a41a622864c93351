"""A rule's configuration: its schema for the engine, and the checks that the engine does not make."""

from collections.abc import Collection, Mapping
from datetime import date
from typing import Any, Literal, NamedTuple

from ..inputs.source import AUTO
from ..model.guarded_types import GuardedTypes
from ..model.rule import Guard, Rule, WaiverRule
from ..model.text import quote
from ..model.waiver import Flaw, Origin, Waiver
from .waiver_entry import EntryError, nearest, read_waiver, text_at

Level = Literal["advisory", "mandatory", "remediate", "disabled"]
MAX_WAIVER_DAYS = 36_500


class ConfigurationError(ValueError):
    """The message names the rule and the entry."""


class Settings(NamedTuple):
    level: Level = "advisory"
    waivers: tuple[Waiver, ...] = ()
    prior_state: str = AUTO
    approval_tag: str | None = None
    guarded_types: tuple[str, ...] = ()
    permits_stack_waivers: bool = True
    max_waiver_days: int | None = None

    @property
    def is_on(self) -> bool:
        return self.level != "disabled"

    @property
    def blocks(self) -> bool:
        """What a remediation leaves behind blocks, as it does in the SDK."""
        return self.level in ("mandatory", "remediate")

    def flaw_of(self, waiver: Waiver, today: date) -> Flaw | None:
        """What keeps a waiver from counting under these settings."""
        if waiver.origin is Origin.STACK and not self.permits_stack_waivers:
            return Flaw.NOT_PERMITTED
        is_limited = waiver.origin is not Origin.POLICY and self.max_waiver_days is not None
        if is_limited and (waiver.expires is None or (waiver.expires - today).days > (self.max_waiver_days or 0)):
            return Flaw.TOO_LONG
        return Flaw.EXPIRED if waiver.expires and waiver.expires < today else None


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


def guarded_types(settings: Mapping[str, Settings]) -> GuardedTypes:
    """Either guard's list serves both."""
    return GuardedTypes(glob for of_a_rule in settings.values() for glob in of_a_rule.guarded_types)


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
