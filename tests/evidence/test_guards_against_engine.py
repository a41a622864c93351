"""unapproved-replacement, unapproved-deletion, unchecked-change and `review`, against the real engine's own steps.

Each case runs as a preview, as an update with no preview, and through the Automation API's up() with previewFirst.
For speed, many cases share a stack.
"""

import json
import os
from collections import Counter
from math import inf
from pathlib import Path
from unittest import mock

import pytest

from sandbox.standins.plugin import LENIENT_VARIABLE

from .. import command
from .differential.cases import SHARED_PROVIDER, Case
from .differential.shapes import GUARDED_IN_A_NAMESPACE, PROVIDER
from .differential.twists import SHARES, draw_twist, secret_namespace
from .differential.verdict import GUARDS, UNCHECKED, Run, hides_a_namespace

PROGRAM = Path(__file__).parent / "differential" / "program.py"
CASES, CASES_PER_STACK = int(os.environ.get("DIFFERENTIAL_CASES", 1000)), 50
SEEDS_PER_SECRET_TEST = 200
NAMED_IN_A_FINDING = 20
# CLI 3.125 trips over its own state when an alias meets deletedWith or a delete-first chain.
UNCHECKED_STATE = "--disable-integrity-checking"


def seeds_by_test():
    """A secret Namespace may hold any object in the stack, so such cases are kept from the rest."""
    apart = [seed for seed in range(CASES) if draw_twist(seed)[0] is secret_namespace]
    for first in range(0, CASES, CASES_PER_STACK):
        seeds = [seed for seed in range(first, min(first + CASES_PER_STACK, CASES)) if seed not in apart]
        yield pytest.param(seeds, id=str(first))
    for first in range(0, CASES, SEEDS_PER_SECRET_TEST):
        if seeds := [seed for seed in apart if first <= seed < first + SEEDS_PER_SECRET_TEST]:
            yield pytest.param(seeds, id=f"secret-{first}")


def by_stack(cases):
    """Cases with a secret Namespace share a stack only while one finding can still name every object in it."""
    if cases[0].twist is not secret_namespace:
        return [cases]

    def objects(*cases):
        return sum(node.shape in GUARDED_IN_A_NAMESPACE for case in cases for node in case.before)

    stacks = []
    for case in sorted(cases, key=objects, reverse=True):
        if shared := next((others for others in stacks if objects(case, *others) <= NAMED_IN_A_FINDING), None):
            shared.append(case)
        else:
            stacks.append([case])
    return stacks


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


def replaced(cases):
    return [f"**::{name}" for case in cases for name in case.replaced]


def flags(cases, log):
    return (*(f"--replace={urn}" for urn in replaced(cases)), f"--event-log={log}", UNCHECKED_STATE)


def run(stack, cases, *words):
    log = stack.folder / "events.json"
    result = stack.with_pack(*words, *flags(cases, log))
    assert result.code == 0, result.output.partition("Diagnostics:")[2]
    return Run(log.read_text(), is_preview=words[0] == "preview")


def automated(stack, cases, level):
    """Each case registers in a fixed order here, so that the steps of one run are the truth for another."""
    log, done = stack.folder / "automation-events.json", stack.cloud.journal()
    config = {guard: {"enforcementLevel": level, "previewFirst": True} for guard in GUARDS}
    more = {"up": [f"--event-log={log}"], "": [UNCHECKED_STATE]}
    with stack.undoing(), mock.patch.dict(stack.env, REGISTER_IN_ORDER="true"):
        result = stack.automate("up", config, flags=more, replace=replaced(cases))
        played = Run(log.read_text(), is_preview=False, previews_first=True)
        is_stopped = level == "mandatory" and bool(played.told)
        assert bool(result.code) == is_stopped, result.output[-4000:]
        if is_stopped and (played.first_change < inf or stack.cloud.journal() != done):
            played.failures.append("a run that was stopped changed something")
    return played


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


@pytest.mark.parametrize("seeds", list(seeds_by_test()))
def test_every_loss_is_told_in_time_and_no_other(stack, seeds, record_property):
    cli, counts = stack.cli_version(), Counter()
    faults = []
    for cases in by_stack([Case(seed, cli) for seed in seeds]):
        with stack.undoing():
            faults += play(stack, cases, cli, counts)
    for name, count in counts.items():
        record_property(name, count)
    assert not faults, "\n".join(faults)


def play(stack, cases, cli, totals):
    """Returns what went wrong, and adds to the totals."""
    deploy(stack, cases)
    preview = run(stack, cases, "preview")
    reviewed_events = preview.as_reviewed(review(stack.folder / "events.json"))
    reviewed_document = review_of_a_document(stack, cases)
    # CLI 3.125 fails such an update: it closes the provider, and then needs it to delete what is on it.
    updated = [case for case in cases if cli >= (3, 260) or not deletes_a_provider_first(preview, case)]
    use(stack, [node for case in cases for node in (case.after if case in updated else case.before)])
    warned = automated(stack, updated, "advisory")
    stopped = automated(stack, updated, "mandatory").held_to(warned)
    update = run(stack, updated, "up", "--yes", "--skip-preview")

    faults = []
    for title, played, its_cases in (
        ("preview", preview, cases),
        ("update with no preview", update, updated),
        ("Automation API, advisory", warned, updated),
        ("Automation API, mandatory", stopped, updated),
        ("review of events", reviewed_events, cases),
        ("review of the document", reviewed_document, cases),
    ):
        faults += [f"{title}: {failure}" for failure in played.failures]
        counts = Counter(cases=len(its_cases))
        for case in its_cases:
            its_counts, its_faults = played.judge(case)
            counts += its_counts
            if played.previews_first and hides_a_namespace(case):
                counts += {f"{name}, with a secret Namespace or a second provider": n for name, n in its_counts.items()}
            faults += [f"{title}: {fault}" for fault in its_faults]
        if len(cases) > 3:
            assert 0 < counts["lost, reported"] < counts["guarded"]
        totals.update({f"{title}: {name}": count for name, count in counts.items()})
    return faults
