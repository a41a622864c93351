"""Pasting what a finding prints leaves nothing to delete or replace, and a true deletion is never called a rename.

The CLI and the SDKs are real. The providers and the charts are stand-ins. For speed, many cases share a stack.
"""

import json
import os
import re
from collections import Counter
from pathlib import Path

import pytest

from sandbox import toolchain
from sandbox.demo import EXAMPLES

from .. import command
from .differential.stage import UNCHECKED_STATE
from .refactorings.cases import Case, as_json

FILES = Path(__file__).parent / "refactorings"
CASES, CASES_PER_STACK = int(os.environ.get("RENAME_CASES", 300)), 30
TO_PASTE = re.compile(r'^Add to the (options|arguments) of [^"]*(".*?(?<!\\)").*\n +(.*)', re.MULTILINE)
RENAME = "This looks like a rename"


def language_of(first):
    return ("python", "nodejs", "python", "python", "other")[first // CASES_PER_STACK % 5]


def use(stack, nodes):
    (stack.project / "nodes.json").write_text(as_json(nodes))


def preview(stack):
    """(the pack's messages, the steps, the document's file, the events' file)"""
    document, log = stack.folder / "preview.json", stack.folder / "events.json"
    flags = ("--json", "--show-sames", "--show-replacement-steps", f"--event-log={log}", UNCHECKED_STATE)
    result = stack.with_pack("preview", *flags)
    assert result.code == 0, result.output[-3000:]
    document.write_text(result.output[: result.output.rindex("\n}") + 2])
    events = map(json.loads, log.read_text().splitlines())
    messages = [event["policyEvent"]["message"] for event in events if "policyEvent" in event]
    return messages, json.loads(document.read_text())["steps"], document, log


def reviewed(file, project):
    findings = command.run("review", file, "--format=json", "--source-root", project).of(
        "unapproved-replacement", "unapproved-deletion", "unapproved-data-loss"
    )
    return [f"{one['problem']}\n{one['fix']}" for one in findings]


def to_paste(messages):
    return {found for message in messages for found in TO_PASTE.findall(message)}


def paste(nodes, lines, language):
    by_name = {node.name: node for node in nodes}
    for where, name, line in lines:
        node = by_name[json.loads(name)]
        if where == "options":
            node.pasted = line.replace("aliases: ", "aliases=") if language == "other" else line
        else:
            key, value = re.split("=|: ", line, maxsplit=1)
            node.arguments[key.replace("_p", "P")] = json.loads(value)


@pytest.mark.parametrize("first", range(0, CASES, CASES_PER_STACK))
def test_what_is_printed_keeps_everything(stack, installed, first, record_property):
    cases, language = [Case(seed) for seed in range(first, first + CASES_PER_STACK)], language_of(first)
    stack.use_chart(EXAMPLES / "helm-release" / "chart", installed(toolchain.helm))
    stack.env["PULUMI_DEBUG_COMMANDS"] = "true"
    if language == "nodejs":
        stack.switch_to_typescript(installed(toolchain.node))
    use(stack, [node for case in cases for node in case.before])
    stack.deploy((FILES / ("program.ts" if language == "nodejs" else "program.py")).read_text())
    after = [node for case in cases for node in case.after]
    use(stack, after)
    messages, _, *files = preview(stack)
    # On an old CLI the pack prints no alias for a v4 Chart. A review cannot know the version, and prints it with a
    # warning. The stand-in charts are components of the SDK, on which it works all the same.
    needs_an_upgrade = any("upgrade the Pulumi CLI" in message for message in messages)
    of_the_reviews = [reviewed(file, stack.project) for file in files]
    warned = [message for message in of_the_reviews[0] if "only from CLI 3.217" in message]
    assert bool(warned) == needs_an_upgrade or stack.cli_version() >= (3, 217)
    messages += warned
    for file, of_a_review in zip(files, of_the_reviews, strict=True):
        assert to_paste(of_a_review) == to_paste(messages), file.name
    if language == "other":  # With no project, `review` prints URNs.
        messages = reviewed(files[0], stack.folder)
    called_renames = "".join(message for message in messages if RENAME in message)
    assert [case.prefix for case in cases if case.is_a_deletion and f'"{case.prefix}' in called_renames] == []

    paste(after, to_paste(messages), language)
    use(stack, after)
    messages, steps, *_ = preview(stack)
    destroyed = [step for step in steps if step["op"] in ("delete", "replace") and step["oldState"].get("custom")]
    for case in cases:
        its = [step["urn"] for step in destroyed if case.prefix in step["urn"]]
        assert bool(its) == case.is_a_deletion, (case.prefix, case.edit, its)
    assert [message for message in messages if RENAME in message] == []
    for name, count in Counter(f"refactorings: {case.edit}" for case in cases).items():
        record_property(name, count)
