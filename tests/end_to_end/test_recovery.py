"""The steps in docs/recovery.md for a replacement that stopped halfway."""

import json

import pytest

from ..command import run
from . import ENFORCE, GUARDED, UP, fired, program

pytestmark = pytest.mark.sweep

# Fixed names are the hard case: a plain `up` would create each pool and then delete it.
PROTECTED = """
    prod = cluster(name="prod", description="{}", deletion_protection=True)
    pools = [gcp.container.NodePool(name, name=name, cluster=prod.id) for name in ("web", "batch")]
    gcp.serviceaccount.Account("app", account_id="the-app", opts=Options(depends_on=pools))
"""


def exported(stack):
    file = stack.folder / "state.json"
    stack.must("stack", "export", "--file", str(file))
    return file


def unfinished(file):
    findings = run("audit", file, "--format=json").of("unfinished-replacement")
    return sorted(finding["urn"].rpartition("::")[2] for finding in findings)


def test_a_protected_cluster_gets_back_the_pools_that_its_replacement_deleted(stack):
    stack.deploy(program(PROTECTED.format("before")))
    deployed = stack.cloud.identifiers()
    stack.use(program(PROTECTED.format("after")))
    assert "deletion_protection is set to true" in stack.run(*UP).output
    assert sorted(stack.cloud.journal()[4:]) == ["delete batch", "delete web"]
    file = exported(stack)
    assert unfinished(file) == ["batch", "web"]

    stack.use(program(PROTECTED.format("before")))
    state = json.loads(file.read_text())
    for entry in state["deployment"]["resources"]:
        entry.pop("pendingReplacement", None)
    file.write_text(json.dumps(state))
    stack.must("stack", "import", "--file", str(file))
    stack.must("refresh", "--yes", "--skip-preview")
    repaired = stack.with_pack(*UP, config=GUARDED)
    assert (repaired.code, fired(repaired, "mandatory")) == (0, set())
    assert sorted(stack.cloud.journal()[6:]) == ["create batch", "create web"]
    assert stack.cloud.identifiers() == deployed
    assert unfinished(exported(stack)) == []


def test_a_typo_in_the_program_shows_as_it_would_without_the_pack(stack):
    stack.deploy(program("redis()"))
    stack.use(program("redis()\nclustr()"))
    result = stack.with_pack(*UP, config=ENFORCE)
    assert (result.code != 0, "name 'clustr' is not defined" in result.output) == (True, True), result.output
    finding = result.output.partition("Policies:")[2].partition("Diagnostics:")[0]
    assert ("Nothing was changed." in finding, "clustr" in finding, "To approve" in finding) == (True, False, False)


STAMPED_CHART = """
    import time
    stamp = pulumi.CustomResource("acme:index:Token", "stamp", {"seed": str(time.time())}, Options(version="1.0.0"))

    class Chart(pulumi.ComponentResource):
        # A stand-in for helm.v3.Chart, which declares its objects once its values are known.
        def __init__(self, names):
            super().__init__("kubernetes:helm.sh/v3:Chart", "shop")
            self.register_outputs({"objects": stamp.id.apply(lambda _: [self.declare(name) for name in names])})

        def declare(self, name):
            spec = {"selector": {}, "template": {}}
            return k8s.apps.v1.StatefulSet(name, metadata={"name": name}, spec=spec, opts=Options(parent=self)).id

    Chart(%r)
"""


@pytest.mark.parametrize("up", [("up", "--yes"), UP])
def test_a_chart_that_takes_a_build_stamp_deploys_and_is_still_guarded(stack, up):
    stack.deploy(program(STAMPED_CHART) % ["db", "cache"])
    result = stack.with_pack(*up, config=ENFORCE)
    assert result.code == 0, result.output
    stack.use(program(STAMPED_CHART) % ["db"])
    result = stack.with_pack(*up, config=ENFORCE)
    assert 'no longer has StatefulSet "cache"' in result.output, result.output
    assert "delete cache" not in stack.cloud.journal()
