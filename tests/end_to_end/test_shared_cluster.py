"""examples/shared-cluster, on the real CLI, `kubectl` and API server."""

import pytest

from sandbox import toolchain
from sandbox.api_server import eventually, programs
from sandbox.demo import main
from sandbox.shared_cluster import shared_cluster

from . import SELF_SERVICE, UP, fired, paste_the_approval

pytestmark = pytest.mark.sweep

RUNNERS = {
    "a plain up": lambda stack: stack.with_pack("up", "--yes", config=SELF_SERVICE),
    "--skip-preview": lambda stack: stack.with_pack(*UP, config=SELF_SERVICE),
    "the Automation API": lambda stack: stack.automate("up", SELF_SERVICE),
}


@pytest.fixture(autouse=True)
def what_it_needs(installed):
    for program in (programs, toolchain.pulumi, toolchain.kubectl, toolchain.google_provider):
        installed(program)


@pytest.fixture
def shared():
    with shared_cluster() as deployed:
        yield deployed


def test_the_demo_shows_both_findings(capfd):
    assert main("shared-cluster") is None
    output = capfd.readouterr().out
    assert 'It takes with it StatefulSet "postgres", PersistentVolumeClaim "data-postgres-0"' in output
    assert 'StatefulSet "shop/postgres" has no node to run on' in output


def test_no_runner_takes_what_another_stack_has_and_a_routine_run_makes_no_call(shared):
    server, platform, namespaces, shop = shared
    namespaces.must("config", "set", "teams", "shop,sandbox,new")
    for stack in (platform, namespaces, shop):
        for run in RUNNERS.values():
            result = run(stack)
            assert (result.code, fired(result, "mandatory")) == (0, set()), result.output
    assert server.requests_by_kubectl() == []

    platform.must("config", "set", "dbRole", "database")
    namespaces.must("config", "set", "teams", "sandbox")
    for stack, rule in ((platform, "stranded-workload"), (namespaces, "unapproved-deletion")):
        changes = stack.cloud.journal()
        for run in RUNNERS.values():
            result = run(stack)
            assert (bool(result.code), fired(result), stack.cloud.journal()) == (True, {rule}, changes), result.output
            assert "not-a-secret" not in result.output
        assert not [
            file
            for file in (stack.folder / "tmp").rglob("*")
            if file.is_file() and b"not-a-secret" in file.read_bytes()
        ]

    paste_the_approval(namespaces, namespaces.with_pack("preview", config=SELF_SERVICE))
    approved = RUNNERS["--skip-preview"](namespaces)
    assert (approved.code, fired(approved)) == (0, {"approved-loss"}), approved.output
    eventually(lambda: server.call("GET", "/api/v1/namespaces/shop")[0] == 404)
    assert {verb for verb, _ in server.requests_by_kubectl()} == {"get", "list"}
