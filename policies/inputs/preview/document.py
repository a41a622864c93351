"""Reads `pulumi preview --json`: the one document, or the stream of events."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...facts.kinds import STACK_TYPE
from ...model.prior import StateError
from ...model.urn import name_of, type_in
from ...model.value import SECRET, SIGNATURE, Value
from ..json_file import decoded, parse
from ..state.export import is_resource
from ..state.stored import is_event_stream

_BLINDED = re.compile(r'"\[secret\]"(?<!\\"\[secret\]")(?!\s*:)')
_JUST_FAILED = re.compile(r"(<\{%.*?%\}>|error: )*preview failed(<\{%.*?%\}>|\s)*")
"""Every other cause of failure has an error of its own before this one."""
_COLOUR = re.compile(r"<\{%.*?%\}>")
_NAMED_IN_A_WARNING = re.compile(r"(kubernetes:[^:\s]+:\w+):(.*) -- ")
_PACK = "gke-drift-guard"


class Told(NamedTuple):
    """A finding that the pack made during the preview."""

    rule: str
    urn: str
    message: str


class Preview(NamedTuple):
    steps: list[dict[str, Any]]
    """In the document's shape."""
    config: dict[str, str]
    has_failed: bool
    shows_unchanged: bool
    is_stream: bool = False
    """Events have no dependencies, no ignoreChanges and no source positions."""
    told: list[Told] | None = None
    """None unless the pack is known to have run."""
    was_only_blocked: bool = False
    """It failed on a mandatory policy alone, which lets the engine finish its plan."""
    unrendered: frozenset[tuple[str, str]] = frozenset()
    """The type and the name of each chart that it could not render."""
    errors: tuple[str, ...] = ()
    """What the program and its plugins printed as errors. It is for the run's log, and never for a finding."""
    secret_keys: tuple[str, ...] = ()
    """The keys of the configuration whose values it hides."""

    @property
    def is_incomplete(self) -> bool:
        return self.has_failed and not self.was_only_blocked

    @property
    def destroys_the_stack(self) -> bool:
        return any(step["op"] == "delete" and type_in(step["urn"]) == STACK_TYPE for step in self.steps)


def read_preview(content: bytes) -> Preview:
    preview = _from_events(list(_events(content))) if is_event_stream(content) else _from_a_document(content)
    if not preview.steps and not preview.is_incomplete:
        raise StateError("it has no steps, only a summary. Run `pulumi preview --json --show-sames`")
    return preview


def _from_a_document(content: bytes) -> Preview:
    document = parse(_with_secret_marks(decoded(content)))
    if isinstance(document, dict) and ("deployment" in document or "checkpoint" in document):
        raise StateError("it is a stored state, which is for `gke-drift-guard audit`")
    if not isinstance(document, dict) or not {"steps", "diagnostics", "changeSummary"} & document.keys():
        raise StateError('it has no "steps", so it is not the output of `pulumi preview --json`')
    steps, whole = _checked(document.get("steps") or []), Value(document)
    diagnostics = whole["diagnostics"].elements()
    errors = _errors_in(diagnostics)
    shows_unchanged = sum(step["op"] == "same" for step in steps) >= (whole["changeSummary"]["same"].number or 0)
    is_cut_short = whole["changeSummary"].absent
    was_only_blocked = bool(errors) and not is_cut_short and all(map(_JUST_FAILED.fullmatch, errors))
    return Preview(
        steps,
        _config(whole),
        bool(errors) or is_cut_short,
        shows_unchanged,
        was_only_blocked=was_only_blocked,
        unrendered=_unrendered_in(diagnostics),
        errors=_list_complaints(diagnostics),
        secret_keys=tuple(key for key, value in whole["config"].items() if value.secret),
    )


def _with_secret_marks(text: str) -> str:
    """The document has a plain word in the place of each secret. To mark it in the text spares a call for each map."""
    return _BLINDED.sub(json.dumps({SIGNATURE: SECRET, "ciphertext": ""}), text)


def _events(content: bytes) -> Iterator[Value]:
    for number, line in enumerate(decoded(content).split("\n"), 1):
        try:
            yield from [Value(parse(line))] if line.strip() else []
        except StateError:
            raise StateError(f"its line {number} is not a whole event, so it is cut short or damaged") from None


def _from_events(events: list[Value]) -> Preview:
    def each(kind: str) -> list[Value]:
        return [event[kind] for event in events if event[kind].is_map]

    steps = _checked([_as_step(event["metadata"].raw_map) for event in each("resourcePreEvent")])
    findings, summaries = each("policyEvent"), each("summaryEvent")
    errors = _errors_in(each("diagnosticEvent"))
    is_blocked = any(finding["enforcementLevel"].text == "mandatory" for finding in findings)
    is_broken = not summaries or bool(each("resOpFailedEvent")) or not all(map(_JUST_FAILED.fullmatch, errors))
    has_bad_result = any(summary["result"].text not in (None, "", "succeeded") for summary in summaries)
    has_failed = is_broken or is_blocked or has_bad_result or bool(errors)
    ours = [finding for finding in findings if finding["policyPackName"].text == _PACK]
    told = [Told(*(finding[key].text or "" for key in ("policyName", "resourceUrn", "message"))) for finding in ours]
    has_run = told or any(
        name.partition("|")[0] == _PACK for summary in summaries for name in summary["PolicyPacks"].raw_map
    )
    config = _config(next(iter(each("preludeEvent")), Value()))
    return Preview(
        steps,
        config,
        has_failed,
        shows_unchanged=True,
        is_stream=True,
        told=told if has_run else None,
        was_only_blocked=is_blocked and not is_broken,
        unrendered=_unrendered_in(each("diagnosticEvent")),
    )


def _errors_in(diagnostics: list[Value]) -> list[str]:
    return [said["message"].text or "" for said in diagnostics if said["severity"].text == "error"]


def _list_complaints(diagnostics: list[Value]) -> tuple[str, ...]:
    """Return the errors, and what went to standard error, where a compiler puts its own."""
    said = (one["message"].text or "" for one in diagnostics if one["severity"].text in ("error", "info#err"))
    return tuple(_COLOUR.sub("", message).rstrip() for message in said if not _JUST_FAILED.fullmatch(message))


def _unrendered_in(diagnostics: list[Value]) -> frozenset[tuple[str, str]]:
    """A Chart's warning has its URN. A ConfigGroup's has none, and begins with its type and its name."""
    found = set()
    for said in diagnostics:
        if "Preview is incomplete" in (message := said["message"].text or ""):
            if urn := said["urn"].text:
                found.add((type_in(urn), name_of(urn)))
            elif named := _NAMED_IN_A_WARNING.search(message):
                found.add((named[1], named[2]))
    return frozenset(found)


def _as_step(metadata: Mapping[str, Any]) -> dict[str, Any]:
    names = {"old": "oldState", "new": "newState", "keys": "replaceReasons", "diffs": "diffReasons"}
    return {names.get(key, key): value for key, value in metadata.items()}


def _checked(steps: Any) -> list[dict[str, Any]]:
    """Less those of a refresh, which come before the stack's own. What a refresh finds gone is shown as a deletion."""
    if not isinstance(steps, list):
        raise StateError("its steps are not a list")
    for number, step in enumerate(steps, 1):
        is_step = isinstance(step, dict) and all(isinstance(step.get(key), str) for key in ("op", "urn"))
        if not is_step or not all(
            step.get(side) is None or is_resource(step[side]) for side in ("oldState", "newState")
        ):
            raise StateError(f"its step number {number} is not a step")
        if step["op"] in ("replace", "delete", "delete-replaced") and step.get("oldState") is None:
            raise StateError(f"its step number {number} does not say what it deletes")
    is_start = (step["op"] in ("same", "update") and type_in(step["urn"]) == STACK_TYPE for step in steps)
    start = next((index for index, found in enumerate(is_start) if found), None)
    if start is None and any(step["op"] == "refresh" and type_in(step["urn"]) == STACK_TYPE for step in steps):
        raise StateError(
            "it is a refresh, which runs no program and plans nothing. Run `pulumi preview --refresh --json`"
        )
    return _with_first_states([step for step in steps[start:] if step["op"] != "refresh"], steps)


def _with_first_states(kept: list[dict[str, Any]], steps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A refresh overwrites the old inputs with what is deployed. Only its own step has what the program last said."""
    states = (step["oldState"] for step in reversed(steps) if step.get("oldState"))
    first = {state["urn"]: state for state in states if not state.get("delete")}
    updated = ((step, step.get("oldState") if step["op"] == "update" else None) for step in kept)
    return [step | {"firstState": first.get(old["urn"])} if old else step for step, old in updated]


def _config(holder: Value) -> dict[str, str]:
    return {key: value.text for key, value in holder["config"].items() if value.text}
