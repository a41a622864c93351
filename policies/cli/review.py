"""`gke-drift-guard review`: what the engine's own plan loses, and what the rules find in the program."""

from collections.abc import Iterator, Mapping

from ..facts.kinds import RELEASE, kind_of
from ..inputs.engine_steps import engine_steps, program_in
from ..inputs.invocation import Invocation
from ..inputs.json_file import read_bytes
from ..inputs.preview import Preview, read_preview
from ..model.engine import Engine
from ..model.rule import Guard, StackRule
from ..model.settings import Settings, guarded_types
from ..model.steps import EngineStep
from ..model.text import inert
from ..model.urn import type_in
from ..plan import plan_steps
from ..plan.causes.steps import Upgrades
from ..plan.situation import situation_at_start
from ..report.summary import Row, Summary
from ..rules import RULES
from ..run.report import Entry
from .stored_run import evaluate, newest_gcp_provider, notes_on, rows_of, stack_name, without_what_a_file_lacks

_RULES = {rule.name: rule for rule in RULES}
_FAILED = "the preview failed or was cut short, so its plan may lack steps. Run it without --json to see why"


def review(file: str, settings: Mapping[str, Settings]) -> Summary:
    preview = read_preview(read_bytes(file))
    program = program_in(preview)
    prior, steps = engine_steps(preview, program, guarded_types(settings))
    situation = situation_at_start(prior, Engine(preview=True, was_found=True))
    upgrades: Upgrades = "not rendered" if preview.told is None else "told already"
    plan = plan_steps(situation, steps, preview.shows_unchanged, upgrades).plan
    invocation = Invocation(preview=True).with_configuration(preview.config)
    found = evaluate(program, without_what_a_file_lacks(settings), invocation, plan, prior.resources)
    if preview.is_stream:
        changed = {step.urn: {*step.changed, *step.reasons} for step in steps if step.op != "same"}
        found = [entry for entry in found if _holds_without_options(entry, changed)]

    stack = stack_name((step.urn for step in steps), otherwise=file)
    entries = {step["urn"]: step["oldState"] for step in preview.steps if step.get("oldState")} | program.entries
    summary = Summary("review", rows_of(found, stack, entries), [stack])
    summary.rows += list(_told_by_the_pack(preview, summary.rows, stack, settings))
    summary.notes += [*_notes(preview, steps), *notes_on(newest_gcp_provider(program))]
    if preview.has_failed:
        summary.errors.append(f"{inert(file)}: {_FAILED}")
        urn, fix = next((step.urn for step in steps), ""), "make the preview succeed, and review it again."
        problem = "The preview failed or was cut short, so a loss may be missing from this review."
        summary.rows.append(Row(_RULES["unchecked-change"], stack, urn, problem, fix))
    return summary


def _holds_without_options(entry: Entry, changed: Mapping[str, set[str]]) -> bool:
    """Events have no ignoreChanges and no dependencies, so a finding that either could undo needs the engine's diff."""
    paths = entry.finding.paths
    if paths:
        return any(path[0] in changed.get(entry.finding.urn, ()) for path in paths)
    return not isinstance(entry.rule, StackRule)


def _told_by_the_pack(preview: Preview, ours: list[Row], stack: str, settings: Mapping[str, Settings]) -> Iterator[Row]:
    """The pack's findings among the events. The engine's plan has the last word on a loss, except in a Release."""
    known = {(row.rule.name, row.urn) for row in ours}
    for name, urn, message in preview.told or ():
        rule, lines = _RULES.get(name), [inert(line) for line in message.splitlines()[1:]]
        if rule is None or not lines or not settings[name].is_on or (name, urn) in known:
            continue
        if not isinstance(rule, Guard) or kind_of(type_in(urn)) is RELEASE:
            fix = "\n".join(lines).partition("\nFix: ")[2].partition("\nMore: ")[0]
            yield Row(rule, stack, urn, lines[0], fix, blocks=settings[name].blocks)


def _notes(preview: Preview, steps: list[EngineStep]) -> Iterator[str]:
    if preview.is_stream and preview.told is None:
        yield "Events leave out ignoreChanges and dependencies, so few rules ran. Give the preview --policy-pack too."
    if not preview.shows_unchanged:
        yield "The preview leaves out unchanged resources, so no rule has seen them. Add --show-sames."
    operations = {step.op for step in steps}
    if "replace" in operations and "create-replacement" not in operations:
        yield "The preview leaves out some deletions that are part of a replacement. Add --show-replacement-steps."
