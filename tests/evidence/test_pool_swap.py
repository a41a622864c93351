"""examples/pool-swap on the real CLI. The real kube-scheduler says where Postgres can run after each update."""

import json
import re

import pytest

from sandbox.api_server import api_server, eventually, programs
from sandbox.demo import EXAMPLES, STEPS
from sandbox.scheduling import Trial, nodes_of, placements
from sandbox.toolchain import ROOT

from ..end_to_end import UP, example, fired, paste_the_approval

SELF_SERVICE = ROOT / "config" / "self-service.json"
PRINTED = [
    r'1\. Since StatefulSet "postgres" selects it by its name.* add a label of your own .* select that label instead',
    r"2\. Set nodeDrainConfigs\[0\]\.respectPdbDuringNodePoolDeletion to true",
    r'3\. Add its successor .* in the same zones \("us-central1-a"\)',
    r"4\. Remove the old pool from the program, and approve its deletion",
]


def deployed(stack):
    """(the nodes, the pod's spec)"""
    entries = json.loads(stack.must("stack", "export"))["deployment"]["resources"]
    pools = (entry["inputs"] for entry in entries if entry["type"].endswith(":NodePool"))
    (postgres,) = (entry["inputs"] for entry in entries if entry["type"].endswith(":StatefulSet"))
    return [node for pool in pools for node in nodes_of(pool, [])], postgres["spec"]["template"]["spec"]


def all_at_once(stack):
    """The last step, with none of those before it, and with the old selector."""
    stack.must("config", "set", "step", str(STEPS[-1]))
    stack.use(example("pool-swap/steps").replace("step >= SELECT_THE_LABEL", "False"))


def test_following_the_finding_keeps_postgres_schedulable_at_every_step(stack, installed):
    stack.deploy(example("pool-swap/deployed"))
    stack.use(example("pool-swap/broken"))
    blocked = stack.with_pack("preview", config=SELF_SERVICE)
    assert 'No other pool can run StatefulSet "postgres"' in blocked.output
    assert re.search(r".*\s+".join(PRINTED), blocked.output), blocked.output

    with stack.undoing():
        all_at_once(stack)
        stack.must(*UP)
        stranded = deployed(stack)
    already, states = len(stack.cloud.journal()), []

    stack.use(example("pool-swap/steps"))
    for step in STEPS:
        stack.must("config", "set", "step", str(step))
        if step == STEPS[-1]:
            needs_an_approval = stack.with_pack("preview", config=SELF_SERVICE)
            assert fired(needs_an_approval, "mandatory") == {"unapproved-deletion"}
            assert "to retire the pool, approve this" in needs_an_approval.output
            paste_the_approval(stack, needs_an_approval)
        result = stack.with_pack(*UP, config=SELF_SERVICE)
        assert (result.code, fired(result) & {"node-recreation", "stranded-workload"}) == (0, set()), result.output
        states.append(deployed(stack))
    journal = [entry.partition("-spot")[0] for entry in stack.cloud.journal()[already:]]
    journal.remove("create budget")
    assert journal == ["update db", "update postgres", "update db", "create db", "delete db"]

    with api_server(installed(programs), schedules=True) as server:
        eventually(lambda: server.call("GET", "/api/v1/namespaces/default/serviceaccounts/default")[0] == 200)
        pods = [Trial(server, nodes).submit(pod) for nodes, pod in (stranded, *states)]
        is_placed = placements(server)
    assert [is_placed[pod] for pod in pods] == [False, *[True] * len(STEPS)]


@pytest.mark.parametrize("runner", ["up", "up --skip-preview", "Automation API"])
def test_an_approved_deletion_that_would_strand_postgres_is_stopped_before_any_step(stack, runner):
    stack.deploy(example("pool-swap/deployed"))
    already, approved = stack.cloud.journal(), EXAMPLES / "pool-swap" / "approved.json"
    all_at_once(stack)
    if runner.startswith("up"):
        result = stack.with_pack(*runner.split(), "--yes", config=approved)
    else:
        result = stack.automate("up", approved)
    assert (bool(result.code), fired(result, "mandatory")) == (True, {"stranded-workload"}), result.output
    assert stack.cloud.journal() == already
