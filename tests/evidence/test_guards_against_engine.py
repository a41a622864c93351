"""The three guards, unchecked-change and `review`, against the real engine's own steps.

Each case runs as a preview, as a plain `pulumi up`, as an update with no preview, and through the Automation API's up()
with previewFirst. `review` reads the preview as a document and as events. For speed, many cases share a stack.
"""

import re
from collections import Counter
from unittest import mock

import pytest

from sandbox import toolchain

from .differential.stage import (
    NO_CHECKPOINTS,
    deletes_a_provider_first,
    play_one_stack,
    seeds_by_test,
)
from .differential.twists import SHARES, draw_twist
from .differential.verdict import hides_from_the_steps


def test_the_first_hundred_seeds_hold_every_twist():
    assert {draw_twist(seed)[0] for seed in range(100)} == SHARES.keys()


@pytest.mark.parametrize(("seeds", "conditions"), list(seeds_by_test()))
def test_every_loss_is_told_in_time_and_no_other(stack, installed, seeds, conditions, record_property):
    stack.env |= NO_CHECKPOINTS
    faults = play_one_stack(stack, installed(toolchain.helm), seeds, conditions, play, record_property)
    assert not faults, "\n".join(faults)


def play(stage, cli, totals):
    """Returns what went wrong, and adds to the totals."""
    stage.deploy()
    stage.edit(stage.cases)
    preview, document, events = stage.preview()
    # CLI 3.125 fails such an update: it closes the provider, and then needs it to delete what is on it.
    updated = [case for case in stage.cases if cli >= (3, 260) or not deletes_a_provider_first(preview, case)]
    stage.edit(updated)
    warned = stage.automate("advisory")
    with mock.patch.dict(stage.stack.env, REGISTER_IN_ORDER=""):  # This one is its own truth, so it may race.
        unpreviewed = stage.up("--skip-preview")
    previews = {"preview": preview, "review of the document": document, "review of events": events}
    updates = {"previewFirst, advisory": warned, "update with no preview": unpreviewed}
    if stage.conditions.fails_in == "every run":  # The preview fails, which stops a plain `up` and warns its reader.
        preview.warnings.append("the preview failed")
        assert warned.warnings
        warned.has_preview = False  # It is held to what an update can tell by itself.
    else:
        with mock.patch.dict(stage.stack.env, PULUMI_EXPERIMENTAL=""):  # That would bind the update to its preview.
            updates["plain up"] = stage.up().after(preview)
        updates["previewFirst, mandatory"] = stage.automate("mandatory").held_to(warned)

    faults = []
    for title, played in (previews | updates).items():
        faults += [f"{title}: {failure}" for failure in played.failures]
        if played.warnings and not is_blind(stage.conditions, played):
            faults.append(f"{title}: {played.warnings[0]}")
        counts = Counter()
        for case in stage.cases if title in previews else updated:
            held = played.held_to(warned) if title in previews and case in updated else played
            # The engine's own steps leave little to doubt.
            may_doubt = title in ("preview", "plain up") or not played.has_preview or hides_from_the_steps(case)
            planned = preview.held_to(warned) if played.has_preview else None
            its_counts, its_faults = held.judge(case, may_doubt, planned)
            counts += its_counts + Counter(cases=1)
            faults += [f"{title}: {fault}" for fault in its_faults]
        if len(stage.cases) > 20:
            assert 0 < counts["lost, reported"] < counts["guarded"]
        totals.update({f"{title}: {name}": count for name, count in counts.items()})
    if stage.conditions.fails_in != "every run":
        faults += disagreements(updated, previews | {"previewFirst": warned}, totals)
    return faults


def is_blind(conditions, played):
    """Whether the pack has reason to say that it cannot check the run."""
    return conditions.fails_in == "every run" or (conditions.refreshes and not played.has_preview)


def disagreements(cases, runs, totals):
    """Whatever has a preview names the same resources before anything changes."""
    for case in cases:
        flagged = {title: sorted(played.flagged(case)) for title, played in runs.items()}
        if any(names != flagged["preview"] for names in flagged.values()):
            said = {
                problem
                for run in runs.values()
                for name, (_, problem) in (run.told | run.doubted).items()
                if name.startswith(case.prefix)
            }
            # Only its objects' ids tell a policy whether such a provider has moved, and an unknown input hides an id.
            of_a_provider = {one for one in said if re.search("(kubeconfig|context) of Kubernetes.*is encrypted", one)}
            # A review reads no cluster.
            of_a_namespace = {one for one in said if re.search("Pulumi deletes Namespace .* cannot tell what", one)}
            if said == of_a_provider | of_a_namespace:
                totals["preview: doubts a provider that the engine's steps show to be safe"] += bool(of_a_provider)
                totals["review: doubts a Namespace that the cluster shows to be safe"] += bool(of_a_namespace)
                continue
            yield f"the previews disagree: {flagged}, in {sorted(said)}"
