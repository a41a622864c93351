"""A preview plans to replace a pool whose whole nodeConfig it does not know. A guarded update waits for the value."""

import pytest

from sandbox.wire import UNKNOWN

from .builders import cluster, declare, pool
from .previews import document, losses, replace, step
from .replay import GUARDS, VERDICTS, replay
from .runner import UP

OLD, HIDDEN = pool(nodeConfig={"spot": False}), pool(nodeConfig=UNKNOWN)
LABELLED, SPOT = pool(nodeConfig={"spot": False, "labels": {"a": "b"}}, live={}), pool(nodeConfig={"spot": True})
PLANNED = document(replace(OLD, HIDDEN, "nodeConfig"))
UPDATES = pytest.mark.parametrize("flags", [UP, "up", "up --refresh"])


def blocking(outcome):
    return [(one.resource, one.message.splitlines()[0]) for one in outcome.of(*VERDICTS) if one.level == "mandatory"]


def update(runner, flags, new, *previews, beside=(), old=OLD):
    how = {"previews": previews, "flags": flags}
    return runner.update(*beside, new, before=[*beside, old], previewed=[*beside, HIDDEN], **how)


@pytest.mark.parametrize("command", ["up", "up --refresh"])
def test_the_preview_of_a_plain_up_only_warns(command):
    outcome = replay(HIDDEN, before=[OLD], command=command)
    assert blocking(outcome) == []
    assert "nodeConfig is not known yet" in outcome.text("unchecked-change")


@pytest.mark.parametrize(
    ("command", "config"),
    [
        ("preview", {}),
        (None, {}),
        ("up", {GUARDS[0]: {"previewFirst": False}}),
        ("preview --client=127.0.0.1:1", {}),
    ],
    ids=["a preview by itself", "no process", "previewFirst is off", "an SDK that cannot run a program twice at once"],
)
def test_it_is_blocked_if_the_pack_may_not_look_again(command, config):
    assert blocking(replay(HIDDEN, before=[OLD], command=command, config=config))


def test_and_a_review_reports_it(review):
    ((name, problem),) = losses(review(PLANNED))
    assert (name, "replaces" in problem) == ("workers", True)


@pytest.mark.parametrize("field", [{"name": UNKNOWN}, {"maxPodsPerNode": UNKNOWN}, {"maxPodsPerNode": 8}])
def test_another_field_that_may_replace_it_is_blocked_in_the_preview(field):
    before = [pool(nodeConfig={"spot": False}, maxPodsPerNode=16)]
    new = pool(**{"nodeConfig": UNKNOWN, "maxPodsPerNode": 16} | field)
    assert blocking(replay(new, before=before, command="up"))


def test_so_is_a_resource_that_takes_others_with_it():
    before = [deployed := cluster(nodeConfig={"spot": False}), pool(on=deployed)]
    hidden = cluster(nodeConfig=UNKNOWN)
    assert blocking(replay(hidden, pool(on=hidden, live={}), before=before, command="up"))


@UPDATES
def test_an_edit_in_place_passes_once_a_preview_has_seen_it(runner, flags):
    outcome = update(runner, flags, LABELLED, PLANNED, document(step("update", OLD, LABELLED)))
    assert (blocking(outcome), len(runner.calls)) == ([], 2)


@UPDATES
def test_a_replacement_is_stopped_before_its_own_step(runner, flags):
    ((resource, problem),) = blocking(update(runner, flags, SPOT, PLANNED, document(replace(OLD, SPOT, "nodeConfig"))))
    assert (resource, "nodeConfig.spot" in problem) == ("workers", True)


@UPDATES
@pytest.mark.parametrize(
    ("later", "says"),
    [
        (document(replace(OLD, LABELLED, "nodeConfig")), "This replaces"),
        (PLANNED, "no later preview has shown"),
        ("cut short", "no later preview has shown"),
    ],
    ids=["an option replaces it", "the block is unknown again", "it fails"],
)
def test_so_is_one_that_the_later_preview_does_not_rule_out(runner, flags, later, says):
    ((resource, problem),) = blocking(update(runner, flags, LABELLED, PLANNED, later))
    assert (resource, says in problem) == ("workers", True)


@UPDATES
def test_a_chain_that_deletes_it_first_is_stopped_before_any_step(runner, flags):
    source = declare("acme:index:Token", "token", {"seed": 1})
    old = pool(nodeConfig={"spot": False}, uses={"nodeConfig": [source]})
    chain = document(
        step("delete-replaced", old, pendingReplacement=True),
        step("replace", source, source, "seed", pendingReplacement=True),
        step("replace", old, HIDDEN, pendingReplacement=True),
    )
    outcome = update(runner, flags, LABELLED, chain, beside=[source], old=old)
    ((resource, problem),) = blocking(outcome)
    assert (resource, '"workers"' in problem, len(runner.calls)) == ("token", True, 1)
