"""endless-diff speaks exactly where the real planner plans an update, for every list that the provider's schema has."""

import copy
from itertools import pairwise

import pytest

from sandbox import toolchain
from sandbox.terraform.schema import dotted

from ..replay import replay
from . import PLANNERS
from .gke import Gke

IDENTITIES = {
    "Cluster": {"name": "prod", "location": "us-central1", "initialNodeCount": 1},
    "NodePool": {"name": "workers", "location": "us-central1", "cluster": "prod"},
}
SCOPES = [f"https://www.googleapis.com/auth/{name}" for name in ("compute", "monitoring.write")]
FILLERS = {"string": "a", "number": 1, "bool": True, "list": ["a"], "set": ["a"], "map": {"a": "a"}}


@pytest.fixture(scope="module", params=PLANNERS)
def gke(request, installed):
    with Gke(installed(toolchain.google_provider, PLANNERS[request.param]), request.param) as deployed:
        deployed.states = {kind: deployed.provider.apply(kind, None, inputs) for kind, inputs in IDENTITIES.items()}
        yield deployed


def nested(chain, value):
    """Inputs that set the chain's last field, and whatever its blocks require."""
    for block, field in reversed(list(pairwise(chain))):
        required = (child for child in block.children.values() if child.required and not child.is_block)
        fields = {child.name: FILLERS[child.type] for child in required} | {field.name: value}
        value = fields if block.type == "block" else [fields]
    return {chain[0].name: value}


def settled(gke, kind, inputs):
    """The state in which GKE has returned just what was asked for, so that only one field differs later."""
    return gke.plan(kind, gke.states[kind], inputs).state | {"id": gke.states[kind]["id"]}


def with_value(state, chain, value):
    state = holder = copy.deepcopy(state)
    for block in chain[:-1]:
        holder = holder[block.name] if block.type == "block" else holder[block.name][0]
    holder[chain[-1].name] = value
    return state


def verdicts(gke, kind, chain, written, returned):
    """Whether the planner updates the field in place, and whether the rule says so."""
    inputs = IDENTITIES[kind] | nested(chain, written)
    state = with_value(settled(gke, kind, inputs), chain, returned)
    plan = gke.plan(kind, state, inputs)
    fixed = gke.plan(kind, state, IDENTITIES[kind] | nested(chain, returned))
    updates = plan.state != fixed.state and not plan.replaces
    fires = bool(replay(gke.declared(kind, inputs, live=state), preview=False).of("endless-diff"))
    assert not (fires and (fixed.changes or plan.replaces)), f"{dotted(chain)}: GKE's value does not end the diff"
    return updates, fires


def chain_to(gke, path):
    return next(chain for chain in gke.provider.schemas["Cluster"].walk() if dotted(chain) == path)


@pytest.mark.parametrize("kind", IDENTITIES)
def test_every_list_and_set_in_another_order(gke, kind, record_property):
    chains = [chain for chain in gke.provider.schemas[kind].walk() if chain[-1].type in ("list", "set")]
    found = {dotted(chain): verdicts(gke, kind, chain, ["b", "a"], ["a", "b"]) for chain in chains}
    record_property("lists and sets tried in another order", len(found))
    record_property("endless diffs of order", sum(updates for updates, _ in found.values()))
    assert {path: pair for path, pair in found.items() if pair[0] != pair[1]} == {}
    assert set(found.values()) == {(True, True), (False, False)}


def test_the_scopes_whose_order_is_suppressed(gke):
    chain = chain_to(gke, "clusterAutoscaling.autoProvisioningDefaults.oauthScopes")
    assert verdicts(gke, "Cluster", chain, SCOPES, SCOPES[::-1]) == (False, False)


def test_the_encryption_state(gke):
    chain = chain_to(gke, "databaseEncryption.state")
    updates, fires = verdicts(gke, "Cluster", chain, "ENCRYPTED", "ALL_OBJECTS_ENCRYPTION_ENABLED")
    assert updates == fires == (gke.release != "9.24.0")


def test_the_dns_endpoint_is_reported_only_where_false_is_not_sent(gke):
    if gke.release.startswith("7."):  # It has no such setting.
        return
    chain = chain_to(gke, "controlPlaneEndpointsConfig.dnsEndpointConfig.allowExternalTraffic")
    gke.provider.apply("Cluster", None, IDENTITIES["Cluster"] | {"name": "closed"} | nested(chain, False))
    sent = gke.fake.clusters["closed"]["controlPlaneEndpointsConfig"]["dnsEndpointConfig"]
    assert verdicts(gke, "Cluster", chain, False, True) == (True, "allowExternalTraffic" not in sent)
