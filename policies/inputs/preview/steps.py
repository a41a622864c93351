"""Turns a preview's steps into the plan's own terms."""

from collections.abc import Sequence
from typing import Any

from ...model.guarded_types import GuardedTypes
from ...model.path import Path, valid_paths
from ...model.prior import Deployed, PriorState
from ...model.stack import StackSnapshot
from ...model.steps import EnginePlan, EngineStep
from ...model.value import WITHHELD, Value
from ..state.export import deployed_from, packed, texts_in, with_its_objects
from ..state.stored import Program, StoredMember, entry_after
from .document import Preview

_DECLARED = ("same", "create", "update", "replace", "import", "import-replacement", "create-replacement")


def program_in(preview: Preview) -> Program:
    def default_settings(package: str) -> dict[str, str]:
        config = preview.config | dict.fromkeys(preview.secret_keys, WITHHELD)
        own = ((key.partition(":"), value) for key, value in config.items())
        return {name: value for (namespace, _, name), value in own if namespace == package}

    edited = {step["urn"] for step in preview.steps if step["op"] != "same"}
    declared = (entry_after(step, edited) for step in preview.steps if step["op"] in _DECLARED and step.get("newState"))
    return Program({entry["urn"]: entry for entry in declared}, {}, default_settings)


def engine_plan(
    preview: Preview, program: Program, types: GuardedTypes, exported: Sequence[Deployed] = ()
) -> EnginePlan:
    """An export adds the default providers to the prior state, and shows what is gone or has never started."""
    never_started = {(entry.urn, entry.id) for entry in exported if entry.never_started}
    known = {(entry.urn, entry.id): entry for entry in exported if entry.is_gone or entry.kind.family.is_provider}
    replaced = {_identity(step) for step in preview.steps if step["op"] == "replace"}
    imported = {step["urn"] for step in preview.steps if step["op"] == "import"}
    deployed: dict[tuple[str, str], Deployed] = {}
    resources, steps = {urn: program.resource(entry) for urn, entry in program.entries.items()}, []
    for number, step in enumerate(preview.steps, 1):
        old, new, identity = step.get("oldState"), step.get("newState"), _identity(step)
        if old and not old.get("external") and identity not in deployed:
            # The engine marks the old state as it plans, so those marks are of this run and not of the last.
            is_gone = identity in known and known[identity].is_gone
            marks = {"pendingReplacement": is_gone, "delete": old.get("delete") and identity not in replaced}
            deployed[identity] = deployed_from(packed(old | marks), number, types)
            deployed[identity].never_started |= identity in never_started  # A refresh hides that.
        if step["op"] == "same":  # Most steps are, and the plan reads only their old state.
            continue
        uses, diff = Value(new)["propertyDependencies"].raw_map, Value(step.get("detailedDiff")).items()
        replacing = (path for path, how in diff if "replace" in (how["kind"].text or how["diffKind"].text or ""))
        reasons, changed = (_parse_reasons(step.get(key)) for key in ("replaceReasons", "diffReasons"))
        steps.append(
            EngineStep(
                step["op"],
                step["urn"],
                deployed.get(identity) if old else None,
                program.resource(new) if new else None,
                {field: texts_in(urns) for field, urns in uses.items()},
                tuple(field for field in _list_fields(reasons) if not field.startswith("__")),
                tuple(valid_paths(replacing)) or tuple(path for path in reasons if len(path) > 1),
                _list_fields(changed),
                _changed_paths(changed, [path for path, _ in diff]),
                _is_deleted_first(step),
                step["urn"] in imported or bool(new and new.get("importID")),
            )
        )
    entries = [entry for resource in (known | deployed).values() for entry in with_its_objects(resource, types)]
    # A refresh on the wrong cluster takes over the uid of that cluster's Namespace.
    recorded_uids = {entry.urn: entry.id for entry in exported if entry.holder}
    for contents in (entry for entry in entries if entry.holder):
        contents.id = recorded_uids.get(contents.urn, contents.id)
    stack = StackSnapshot(map(StoredMember, program.entries.values()))
    shown = preview.shows_unchanged, not preview.is_incomplete
    return EnginePlan(PriorState(entries), resources, stack, steps, *shown, preview.unrendered)


def _parse_reasons(reasons: Any) -> list[Path]:
    """Parse a step's reasons. Most providers give top-level properties, but Kubernetes' gives whole paths."""
    return [next(filter(None, valid_paths([text.removeprefix(".")])), (text,)) for text in texts_in(reasons)]


def _list_fields(paths: Sequence[Path]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(path[0]) for path in paths))


def _changed_paths(reasons: Sequence[Path], detailed: Sequence[str]) -> tuple[Path, ...]:
    """Return the detailed diff's paths, and each changed property of which that says nothing."""
    paths = [path for path in valid_paths(detailed) if path]
    if len(paths) < len(detailed):
        return ((),)
    named = {path[0] for path in paths}
    return (*paths, *((field,) for field in _list_fields(reasons) if field not in named))


def _identity(step: dict[str, Any]) -> tuple[str, str]:
    """The old half of an unfinished replacement shares its URN with the new one."""
    old = step.get("oldState") or {}
    return old.get("urn", ""), str(old.get("id"))


def _is_deleted_first(step: dict[str, Any]) -> bool | None:
    old = step.get("oldState") or {}
    if old.get("delete"):
        return False
    return True if old.get("pendingReplacement") or step["op"] == "delete-replaced" else None
