"""The examples, and the ways out that the findings offer."""

import json

import pytest

from sandbox.demo import example_names
from sandbox.toolchain import ROOT

from . import ENFORCE, UP, example, fired, program

pytestmark = pytest.mark.sweep

STORIES = {
    "autopilot-scopes": {"autopilot-node-config"},
    "mixed-node-pools": {"mixed-node-pools", "inline-node-pools"},
    "initial-node-count": {"initial-node-count"},
    "wrong-provider": {"default-provider-fallback"},
    "protected-statefulset": {
        "statefulset-immutable-drift",
        "statefulset-claim-templates",
        "protect-deadlock",
        "ineffective-ignore-changes",
    },
    "preemptible-pool": {"node-pool-replace-outage"},
    "missing-keeper": {"node-pool-missing-keeper"},
}
TESTED_ELSEWHERE = ("guarded-replacement", "helm-release", "pool-swap", "saved-disk")


def test_every_example_is_tested():
    assert set(example_names()) == {*STORIES, *TESTED_ELSEWHERE, "production", "shared-cluster"}


@pytest.mark.parametrize("story", STORIES)
def test_an_advisory_preview_warns_and_succeeds_and_the_fixed_program_is_silent(stack, story):
    for version, rules in (("broken", STORIES[story]), ("fixed", set())):
        stack.use(example(f"{story}/{version}"))
        result = stack.with_pack("preview")
        assert (result.code, fired(result)) == (0, rules)


def test_a_mandatory_preview_fails_and_an_advisory_update_warns(stack):
    stack.use(example("autopilot-scopes/broken"))
    refused = stack.with_pack("preview", config=ENFORCE)
    assert refused.code
    assert fired(refused, "mandatory") == {"autopilot-node-config"}

    updated = stack.with_pack(*UP, config=ROOT / "config" / "advisory.json")
    assert (updated.code, fired(updated, "advisory")) == (0, {"autopilot-node-config"})
    assert "to replace" in stack.must("preview")
    stack.use(example("autopilot-scopes/fixed"))
    assert "to replace" not in stack.must("preview")


def test_the_production_example_is_silent_before_during_and_after_its_deployment(stack):
    stack.use(example("production/healthy"))
    for command in (("preview",), UP, ("preview",), ("preview", "--refresh"), UP):
        result = stack.with_pack(*command, config=ENFORCE)
        assert (result.code, fired(result)) == (0, set()), result.output
    assert "13 unchanged" in result.output


def test_a_provider_sent_as_nodejs_sends_it(stack):
    # Python drops a provider whose `package` is another. Changing that one attribute sends its reference as it is.
    stack.use(
        example("wrong-provider/broken")
        .replace("\ngcp.container.NodePool", '\ngke.package = "gcp"\ngcp.container.NodePool')
        .replace("context=cluster.name", "context=cluster.id")
    )
    result = stack.with_pack("preview")
    assert fired(result) == {"provider-package-mismatch"}
    assert 'is "gke", of the package "kubernetes"' in result.output


def test_protect_with_a_wrong_path_blocks_every_preview_until_the_fix(stack):
    broken = example("protected-statefulset/broken")
    stack.deploy(broken)
    blocked = stack.with_pack("preview")
    assert blocked.code
    assert "marked for protection" in blocked.output
    assert "protect-deadlock" in fired(blocked)
    for way_out in (
        broken.replace("spec.volume_claim_templates", "spec.volumeClaimTemplates"),
        broken.replace("core/v1", "v1"),
    ):
        stack.use(way_out)
        assert "to replace" not in stack.must("preview")


def test_a_deployed_pool_gets_out_of_its_fixed_name(stack):
    def preemptible(text):
        return text.replace('"preemptible": False', '"preemptible": True')

    broken, fixed = example("preemptible-pool/broken"), example("preemptible-pool/fixed")
    stack.deploy(preemptible(broken))
    stack.deploy(broken)
    assert stack.cloud.journal()[-2:] == ["delete workers", "create workers"]

    done = len(stack.cloud.journal())
    stack.use(fixed)
    assert not fired(stack.with_pack(*UP))
    assert stack.cloud.journal()[done:] == []

    stack.use(preemptible(fixed))
    assert fired(stack.with_pack(*UP)) == {"unapproved-replacement"}
    created, deleted = stack.cloud.journal()[done:]
    assert (created[:15], deleted) == ("create workers-", "delete workers")
    assert "3 unchanged" in stack.must("preview")


def test_the_fixed_wrong_provider_example_deploys(stack):
    stack.deploy(example("wrong-provider/fixed"))
    assert any("/nodePools/workers-" in identifier for identifier in stack.cloud.identifiers("projects/acme-prod"))


def test_a_name_that_only_looks_generated_is_known_to_be_the_programs(stack):
    stack.use(example("preemptible-pool/broken").replace('name="workers"', 'name="workers-1a2b3c4"'))
    assert fired(stack.with_pack("preview")) == {"node-pool-replace-outage"}


def test_a_missing_keeper_fails_the_update_and_the_keeper_mends_it(stack):
    stack.deploy(example("missing-keeper/broken"))
    stack.use(example("missing-keeper/broken").replace("True, 1", "True, 2"))
    assert "already exists" in stack.run(*UP).output
    stack.deploy(example("missing-keeper/fixed").replace("True, 1", "True, 2"))
    assert [entry.split()[0] for entry in stack.cloud.journal()[-2:]] == ["create", "delete"]


def test_an_unlinked_pool_stays_in_the_state_when_its_cluster_goes(stack):
    unlinked = """
        main = cluster(name="main", description="{}")
        gcp.container.NodePool("workers", cluster="main", location="us-central1", opts=Options(depends_on=[main]))
    """
    stack.deploy(program(unlinked.format("one")))
    stack.use(program(unlinked.format("two")))
    assert fired(stack.with_pack(*UP)) == {"node-pool-unlinked-cluster", "unapproved-replacement"}
    assert not any("nodePools" in identifier for identifier in stack.cloud.identifiers())
    assert "NodePool::workers" in stack.must("stack", "export")


def test_a_remediation_is_what_gets_deployed(stack):
    stack.use(
        program("""
            metadata = {"token": pulumi.Output.secret("hush")}
            gcp.container.NodePool("workers", cluster=cluster().id, node_config={"metadata": metadata})
        """)
    )
    config = {"node-metadata-drift": {"enforcementLevel": "remediate"}}
    first = stack.with_pack("up", "--yes", config=config)
    assert first.code == 0
    assert "hush" not in first.output + stack.must("stack", "export")
    deployed = json.loads(stack.must("stack", "export", "--show-secrets"))["deployment"]["resources"][-1]
    assert "disable-legacy-endpoints" in json.dumps(deployed["inputs"])
    again = stack.with_pack("preview", config=config)
    assert "3 unchanged" in again.output
    assert not fired(again, "(?:advisory|mandatory)")


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ({"autopilot-node-config": {"waivers": [{"resource": "a"}]}}, ("autopilot-node-config", "waivers.0", "reason")),
        (
            {"autopilot-node-config": {"enforcementLevel": "mandatory", "waviers": []}},
            ('autopilot-node-config: unknown key "waviers"',),
        ),
        ({"autopilot-node-conf": {"enforcementLevel": "mandatory"}}, ('there is no rule "autopilot-node-conf"',)),
    ],
)
def test_the_cli_refuses_a_malformed_waiver_or_a_mistake_in_an_entry_that_blocks(stack, config, says):
    stack.use("")
    result = stack.with_pack("preview", config=config)
    assert result.code
    assert all(part in result.output for part in says), result.output


def test_a_mistake_in_an_advisory_entry_is_a_warning_and_the_rest_applies(stack):
    stack.use(example("autopilot-scopes/broken"))
    config = {
        "autopilot-node-config": {"enforcementLevel": "advisory", "waviers": []},
        "mixed-node-pool": {"enforcementLevel": "advisory"},
    }
    result = stack.with_pack("preview", config=config)
    assert result.code == 0, result.output
    assert "autopilot-node-config" in fired(result, "advisory")
    says = ('unknown key "waviers"', 'there is no rule "mixed-node-pool"')
    assert all(part in result.output for part in says), result.output


def test_the_audit_configuration(stack):
    """Through `pulumi policy analyze` where the CLI has it (3.229), and otherwise through a preview."""
    stack.deploy(example("preemptible-pool/broken").replace('"preemptible": False', '"metadata": {"a": "b"}'))
    command = ("policy", "analyze") if "analyze" in stack.must("policy", "--help") else ("preview",)
    result = stack.with_pack(*command, config=ROOT / "config" / "audit.json")
    assert result.code == 0
    assert "node-metadata-drift" in result.output
    assert "node-pool-replace-outage" not in result.output
