"""With a configuration that says only "mandatory", no runner loses anything, and all block the same programs.

The cases share a stack, so one that is blocked stops them all. Its edit is then taken back, and the run is tried again
on the deployed stack, until one goes through. None of those runs may lose a guarded resource.
"""

import re
from unittest import mock

import pytest

from sandbox import toolchain

from .differential.stage import (
    UNCHECKED_STATE,
    deletes_a_provider_first,
    play_one_stack,
    seeds_by_test,
)
from .differential.twists import helm_release
from .differential.verdict import GUARDS, Run, cases_in

MANDATORY = dict.fromkeys(GUARDS, "mandatory")
MAX_SHARE_BLOCKED = 0.01
"""Of the healthy programs of each stack. A stack has fewer than a hundred, so none may be blocked."""
BLOCKING = re.compile(r"- \[mandatory\] .*\n(?:.* needs an approval\.\n)? *(.*)")


def plain_up(stage, *more):
    flags = (*more, *stage.conditions.update_flags, *stage.flags(), UNCHECKED_STATE)
    return stage.stack.with_pack("up", "--yes", *flags, config=MANDATORY)


def skip_preview(stage):
    return plain_up(stage, "--skip-preview")


def automation_api(stage, methods="up", is_inline=False):
    replaced = [flag for flag in stage.flags() if not flag.startswith("--event-log")]
    flags = {
        "preview": [*replaced, *stage.conditions.preview_flags],
        "up": [*stage.flags(), *stage.conditions.update_flags],
        "": [UNCHECKED_STATE],
    }
    return stage.stack.automate(methods, MANDATORY, is_inline, flags)


def inline_program(stage):
    return automation_api(stage, "preview up", is_inline=True)


def with_no_helm(stage):
    with mock.patch.dict(stage.stack.env, PATH=stage.stack.env["PATH"].partition(":")[2]):
        return automation_api(stage)


@pytest.mark.parametrize(("seeds", "conditions"), list(seeds_by_test()))
def test_no_runner_loses_anything(stack, installed, seeds, conditions, record_property):
    faults = play_one_stack(stack, installed(toolchain.helm), seeds, conditions, play, record_property)
    assert not faults, "\n".join(faults)


def play(stage, cli, counts):
    stage.deploy()
    stage.edit(stage.cases)
    planned, *_ = stage.preview()
    cases = [case for case in stage.cases if cli >= (3, 260) or not deletes_a_provider_first(planned, case)]
    stage.edit(cases)
    unguarded, faults = stage.up("--skip-preview"), []
    releases = [case for case in cases if case.twist is helm_release]
    blocked_by = {}
    for runner, edited in (
        (plain_up, cases),
        (skip_preview, cases),
        (automation_api, cases),
        (inline_program, cases),
        (with_no_helm, releases),
    ):
        blocked, its_faults = until_it_goes_through(stage, runner, edited)
        faults += (f"{runner.__name__}: {fault}" for fault in its_faults)
        counts[f"{runner.__name__}: programs"] += len(edited)
        counts[f"{runner.__name__}: programs that would lose something"] += sum(
            bool(unguarded.lost(case)) for case in edited
        )
        if runner is with_no_helm or stage.conditions.fails_in == "every run":
            continue
        blocked_by[runner.__name__] = blocked
        for case in (case for case in edited if is_healthy(case, unguarded)):
            counts[f"{runner.__name__}: healthy programs"] += 1
            if case in blocked:
                counts[f"{runner.__name__}: healthy programs blocked, as {why(blocked[case])}"] += 1
    for name, blocked in blocked_by.items():
        wrongly = {case.prefix: problem for case, problem in blocked.items() if is_healthy(case, unguarded)}
        if len(wrongly) > MAX_SHARE_BLOCKED * counts[f"{name}: healthy programs"]:
            faults.append(f"{name}: too many healthy programs were blocked: {wrongly}")
    for case in cases:
        reasons = {name: blocked.get(case) for name, blocked in blocked_by.items()}
        if any(reasons.values()) and not all(reasons.values()):
            faults.append(f"the runners disagree on {case.prefix}: {reasons}")
    return faults


def until_it_goes_through(stage, runner, cases):
    """Returns each case that was blocked, with the finding, and what went wrong."""
    blocked, faults = {}, []
    while edited := [case for case in cases if case not in blocked]:
        stage.edit(edited)
        stage.log.write_text("")
        with stage.stack.undoing():
            earlier = len(stage.stack.cloud.journal())
            result = runner(stage)
            has_deleted = any(line.startswith("delete") for line in stage.stack.cloud.journal()[earlier:])
        problems = BLOCKING.findall(result.output)
        steps = Run(stage.log.read_text(), is_preview=False)
        assert steps.steps or not has_deleted, "the log lacks what the update did"
        faults += (f"lost {name}" for case in stage.cases for name in steps.lost(case))
        if stage.conditions.fails_in == "every run":
            assert result.code, result.output
            break
        found = {case: problem for problem in problems for case in edited if case.prefix in cases_in(problem)}
        if not found:
            assert (problems, bool(result.code)) == ([], bool(stage.conditions.fails_in)), result.output[-4000:]
            break
        blocked |= found
    return blocked, faults


def is_healthy(case, unguarded):
    """To replace a retained resource is a loss too, as the stack moves to an empty one."""
    replaced = {name for name, (_, step) in unguarded.steps.items() if step == "delete-replaced"}
    retained = (node.name for node in case.before if node.shape.guarded and node.options.get("retain_on_delete"))
    return not unguarded.lost(case) and all(replaced.isdisjoint((name, f"{name}n")) for name in retained)


def why(problem):
    return re.sub(r'\w+ "c\d+-\w+"', "X", problem)[:230]
