"""unapproved-replacement, unapproved-deletion, unchecked-change and `review`, against the real engine's own steps.

Each case runs twice: as a preview, and as an update with no preview. For speed, many cases share a stack.
"""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

from sandbox.standins.plugin import LENIENT_VARIABLE

from .. import command
from .differential.cases import SHARED_PROVIDER, Case
from .differential.shapes import PROVIDER
from .differential.twists import SHARES, draw_twist, secret_namespace
from .differential.verdict import GUARDS, UNCHECKED, Run

PROGRAM = Path(__file__).parent / "differential" / "program.py"
CASES, CASES_PER_STACK = int(os.environ.get("DIFFERENTIAL_CASES", 1000)), 50


def seeds_by_stack():
    """A secret Namespace may hold any object in the stack, so such a case shares its stack with no other."""
    apart = [seed for seed in range(CASES) if draw_twist(seed)[0] is secret_namespace]
    for first in range(0, CASES, CASES_PER_STACK):
        seeds = [seed for seed in range(first, min(first + CASES_PER_STACK, CASES)) if seed not in apart]
        yield pytest.param(seeds, id=str(first))
    yield from (pytest.param([seed], id=f"secret-{seed}") for seed in apart)


def use(stack, nodes):
    (stack.project / "nodes.json").write_text(json.dumps([node.as_json() for node in (SHARED_PROVIDER, *nodes)]))


def deploy(stack, cases):
    stack.env |= {LENIENT_VARIABLE: "true", "PULUMI_DEBUG_COMMANDS": "true"}
    use(stack, [node for case in cases for node in case.before])
    stack.deploy(PROGRAM.read_text())
    urns = {
        entry["urn"].rpartition("::")[2]: entry["urn"]
        for entry in json.loads(stack.must("stack", "export"))["deployment"]["resources"]
    }
    if tainted := [urns[name] for case in cases for name in case.tainted]:
        stack.must("state", "taint", "--yes", *tainted)
    use(stack, [node for case in cases for node in case.after])


def flags(cases, log):
    replaced = [f"--replace=**::{name}" for case in cases for name in case.replaced]
    # CLI 3.125 trips over its own state when an alias meets deletedWith or a delete-first chain.
    return (*replaced, f"--event-log={log}", "--disable-integrity-checking")


def run(stack, cases, *words):
    log = stack.folder / "events.json"
    result = stack.with_pack(*words, *flags(cases, log))
    assert result.code == 0, result.output.partition("Diagnostics:")[2]
    return Run(log.read_text(), is_preview=words[0] == "preview")


def review(file):
    return command.run("review", file, "--format=json").of(*GUARDS, UNCHECKED)


def review_of_a_document(stack, cases):
    """Held to the steps of a preview of its own, because two previews can differ.

    Where an edit removes a dependency, the order in which the two resources register decides whether a delete-first
    chain takes the dependant, and that order varies from run to run.
    """
    log, document = stack.folder / "document-events.json", stack.folder / "preview.json"
    document.write_text(stack.must("preview", *flags(cases, log), "--json", "--show-sames", "--show-replacement-steps"))
    return Run(log.read_text(), is_preview=True).as_reviewed(review(document))


def deletes_a_provider_first(preview, case):
    return any(node.shape is PROVIDER and node.name in preview.deleted_first for node in case.before)


def test_the_first_hundred_seeds_hold_every_twist():
    assert {draw_twist(seed)[0] for seed in range(100)} == SHARES.keys()


@pytest.mark.parametrize("seeds", list(seeds_by_stack()))
def test_every_loss_is_told_in_time_and_no_other(stack, seeds, record_property):
    cli = stack.cli_version()
    cases = [Case(seed, cli) for seed in seeds]
    deploy(stack, cases)
    preview = run(stack, cases, "preview")
    reviewed_events = preview.as_reviewed(review(stack.folder / "events.json"))
    reviewed_document = review_of_a_document(stack, cases)
    # CLI 3.125 fails such an update: it closes the provider, and then needs it to delete what is on it.
    updated = [case for case in cases if cli >= (3, 260) or not deletes_a_provider_first(preview, case)]
    use(stack, [node for case in cases for node in (case.after if case in updated else case.before)])
    update = run(stack, updated, "up", "--yes", "--skip-preview")

    faults = []
    for title, played, its_cases in (
        ("preview", preview, cases),
        ("update with no preview", update, updated),
        ("review of events", reviewed_events, cases),
        ("review of the document", reviewed_document, cases),
    ):
        faults += played.failures
        counts = Counter(cases=len(its_cases))
        for case in its_cases:
            its_counts, its_faults = played.judge(case)
            counts += its_counts
            faults += [f"{title}: {fault}" for fault in its_faults]
        if len(cases) > 1:
            assert 0 < counts["lost, reported"] < counts["guarded"]
        for name, count in counts.items():
            record_property(f"{title}: {name}", count)
    assert not faults, "\n".join(faults)
