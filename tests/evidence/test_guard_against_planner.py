"""unapproved-replacement and unapproved-data-loss have to agree with the real planner: none missed, no false alarm."""

import random

import pytest

from policies.facts.gcp_spellings import SCOPE_ALIASES, SCOPE_PREFIX
from policies.facts.kinds import kind_of
from policies.facts.version import NEWEST
from policies.model.engine import Engine
from policies.model.loss import REPLACEMENTS
from policies.model.prior import Deployed, PriorState, pack
from policies.model.resource import Options, Resource
from policies.model.value import Value
from policies.plan.diff import find_possible_replacements
from policies.plan.reach.chains import is_replaced_when_unknown
from policies.session.tracker import PlanTracker
from sandbox import loopback, toolchain
from sandbox.terraform.provider import ProviderError, running
from sandbox.terraform.resources import TOKENS
from sandbox.terraform.schema import dotted
from sandbox.wire import UNKNOWN
from tools.facts.probe import BASE_INPUTS, Prober, put, smallest, two_values

from . import PLANNERS
from .store_edits import STORE_EDITS

STORES = [kind for kind, token in TOKENS.items() if kind_of(token).store]
EMPTY = {"string": "", "number": 0, "bool": False, "list": [], "set": [], "map": {}}
RANDOM_CHANGES = 300
RANDOM_CHANGES_TO_A_STORE = 25
# pulumi-gcp bridges the beta provider, which leaves this to GKE. The planner here is the GA one, which does not.
DIFFERS_IN_BETA = "enableTpu"
# Provider 7.33 does.
CRASHES_WHEN_UNKNOWN = {("NodePool", "networkConfig"), ("BigtableTable", "rowKeySchema")}


class Judge:
    def __init__(self, provider, release):
        self.provider, self.release = provider, release
        self.asked, self.replacements, self.disagreements, self.doubts = 0, 0, [], []

    def guard_fires(self, kind, state, inputs, project="acme"):
        """None for a doubt."""
        urn = f"urn:pulumi:dev::demo::{TOKENS[kind]}::it"
        settings = Value({"version": self.release, "project": project, "region": "us-central1"})
        provider = Resource("pulumi:providers:gcp", "provider", lambda: settings, Options())
        resource = Resource(TOKENS[kind], urn, lambda: Value(inputs), Options(), provider, False)
        old = Deployed(urn, kind_of(TOKENS[kind]), "it", pack({}), pack(state))
        if kind not in ("Cluster", "NodePool"):  # A network is reported only for the cluster that hangs on it.
            changes = find_possible_replacements(resource, old.inputs, old.outputs)
            return any(change.certain for change in changes) or (None if changes else False)
        changes = PlanTracker(PriorState([old]), Engine(), None).plan(old, resource).changes
        return bool(changes) and any(loss.how in REPLACEMENTS for loss in changes.losses)

    def compare(self, kind, state, inputs, what):
        try:
            replaces = self.provider.plan(kind, state, inputs).replaces
        except ProviderError:  # Inputs that the provider refuses replace nothing, and never reach a step.
            return
        self.asked += 1
        self.replacements += bool(replaces)
        fires = self.guard_fires(kind, state, inputs)
        if fires is None and kind in STORES:
            self.doubts.append(what)
        elif bool(replaces) != fires:
            self.disagreements.append(f"{'missed ' + str(sorted(replaces)) if replaces else 'false alarm'}: {what}")


@pytest.fixture(scope="module", params=PLANNERS)
def planner(request, installed):
    binary = installed(toolchain.google_provider, PLANNERS[request.param])
    with loopback.serving() as api, running(binary, api) as provider:
        yield provider, request.param


@pytest.fixture
def judge(planner, record_property):
    judge = Judge(*planner)
    yield judge
    record_property("asked, replacements, doubts", (judge.asked, judge.replacements, len(judge.doubts)))


def skip_unless_it_has(judge, kind):
    if kind not in judge.provider.schemas:
        pytest.skip(f"pulumi-gcp {judge.release} has no {kind}")


def chains(judge, kind):
    skip_unless_it_has(judge, kind)
    return [chain for chain in judge.provider.schemas[kind].walk() if dotted(chain) != DIFFERS_IN_BETA]


def deployed(judge, kind, inputs):
    """The planned state, with the zero that the provider's read puts in every leaf for which GKE returns nothing."""

    def as_read(field, value):
        if not field.is_block:
            return EMPTY[field.type] if value is None and field.settable else value
        if isinstance(value, list):
            return [as_read(field, item) for item in value]
        return value and {name: as_read(child, value[name]) for name, child in field.children.items()}

    planned = judge.provider.plan(kind, None, inputs).state
    return (
        as_read(judge.provider.schemas[kind], planned)
        | {"id": "deployed"}
        | ({"project": "acme"} if "project" in planned else {})
    )


def values(field):
    """Two values, then the ways of saying nothing that the field allows."""
    if field.is_block:
        one = smallest(field)
        return [one, *([one * 2] if field.type == "blocks" else []), *([] if field.required else [None])]
    return [*two_values(field), *([] if field.required else [None, EMPTY[field.type]])]


@pytest.mark.parametrize("kind", TOKENS)
def test_every_single_field_change(judge, kind):
    prober = Prober(judge.provider, kind)
    for chain in chains(judge, kind):
        field = chain[-1]
        inputs, state = prober.settled(chain if field.is_block else chain[:-1])
        first, *others = values(field)
        moves = [(first, other) for other in others] + [(other, first) for other in others[:2] if other is not None]
        if field.is_block:
            moves = [("settled", other) for other in others] + [(None, first)]
        elif not field.required:
            moves.append((EMPTY[field.type], first))
        if dotted(chain) in ("name", "accountId"):  # Pulumi generates one when the program gives none.
            moves = moves[:1]
        for old, new in moves:
            before = state if old == "settled" else put(state, chain, old)
            judge.compare(kind, before, put(inputs, chain, new), f"{dotted(chain)}: {old!r} -> {new!r}")
    assert not judge.disagreements, "\n".join(judge.disagreements)
    assert 0 < judge.replacements < judge.asked
    assert len(judge.doubts) <= judge.asked / 50, judge.doubts


@pytest.mark.parametrize("kind", ["Cluster", "NodePool", *STORES])
def test_seeded_random_changes_to_several_fields(judge, kind):
    chance, every = (
        random.Random(2026),
        [chain for chain in chains(judge, kind) if dotted(chain) not in BASE_INPUTS[kind]],
    )
    shallow = [chain for chain in every if len(chain) <= 3]
    count = RANDOM_CHANGES_TO_A_STORE if kind in STORES else RANDOM_CHANGES

    def edited(inputs, edits):
        for chain, value in edits:
            inputs = put(inputs, chain, value)
        return inputs

    for _ in range(count):
        picked = chance.sample(shallow, min(5, len(shallow))) + chance.sample(every, 3)
        first = [(chain, chance.choice(values(chain[-1])[:2])) for chain in picked]
        second = [
            (chain, chance.choice(values(chain[-1]))) for chain in chance.sample(picked, 3) + chance.sample(every, 1)
        ]
        old = edited(BASE_INPUTS[kind], first)
        try:
            state = deployed(judge, kind, old)
        except ProviderError:
            continue
        what = [[(dotted(chain), value) for chain, value in edits] for edits in (first, second)]
        judge.compare(kind, state, edited(old, second), what)
    assert not judge.disagreements, "\n".join(judge.disagreements)
    assert judge.asked if kind in STORES else count / 10 < judge.replacements < judge.asked - count / 10


def scopes(*names):
    return {"nodeConfig": {"oauthScopes": list(names)}}


def accelerators(*counts):
    return {"nodeConfig": {"guestAccelerators": [{"type": "nvidia-l4", "count": count} for count in counts]}}


LINK = "projects/acme/global/networks/vpc"
PROFILE = "projects/acme/global/networkProfiles/roce"
PRIVATE = {"enablePrivateNodes": True, "masterIpv4CidrBlock": "172.16.0.0/28"}
WITH_WRITE = {"clusterAutoscaling": {"autoProvisioningDefaults": {"oauthScopes": [f"{SCOPE_PREFIX}monitoring.write"]}}}
SPELLINGS = [
    *(("NodePool", scopes(SCOPE_PREFIX + url), scopes(alias)) for alias, url in SCOPE_ALIASES.items()),
    ("NodePool", scopes("a", "b"), scopes("b", "a")),
    ("NodePool", scopes("a"), scopes("gke-default")),
    ("NodePool", accelerators(), accelerators(0)),
    ("NodePool", accelerators(1), accelerators(1, 0)),
    ("NodePool", accelerators(1), accelerators(0)),
    (
        "NodePool",
        {"networkConfig": {"podIpv4CidrBlock": "10.4.0.0/14"}},
        {"networkConfig": {"podIpv4CidrBlock": "/14"}},
    ),
    *(
        ("Cluster", {"network": LINK}, {"network": name})
        for name in ("vpc", "other", f"https://www.googleapis.com/compute/v1/{LINK}", LINK.replace("acme", "b"), None)
    ),
    *(
        (
            "Cluster",
            {"ipAllocationPolicy": {"clusterIpv4CidrBlock": "10.4.0.0/14"}},
            {"ipAllocationPolicy": {"clusterIpv4CidrBlock": block}},
        )
        for block in ("/14", "/16")
    ),
    ("Cluster", {}, {"datapathProvider": "DATAPATH_PROVIDER_UNSPECIFIED"}),
    (
        "Cluster",
        {"privateClusterConfig": PRIVATE | {"privateEndpointSubnetwork": LINK}},
        {"privateClusterConfig": PRIVATE},
    ),
    ("Cluster", WITH_WRITE | scopes("a"), WITH_WRITE | scopes("b")),
    ("Cluster", {"enableAutopilot": True, "dnsConfig": {"clusterDns": "CLOUD_DNS"}}, {"enableAutopilot": True}),
    ("Cluster", {"enableAutopilot": True}, {"enableAutopilot": True, "dnsConfig": {"additiveVpcScopeDnsDomain": "a"}}),
    ("Cluster", {}, {"dnsConfig": {"additiveVpcScopeDnsDomain": "a"}}),
    (
        "Cluster",
        {"confidentialNodes": {"enabled": True, "confidentialInstanceType": "SEV"}},
        {"confidentialNodes": {"enabled": True}},
    ),
    ("Subnetwork", {"ipCidrRange": "10.0.0.0/20"}, {"ipCidrRange": "10.9.0.0/16"}),
    *(
        ("Network", {"networkProfile": f"https://www.googleapis.com/compute/v1/{PROFILE}"}, {"networkProfile": profile})
        for profile in (PROFILE, f"https://www.googleapis.com/compute/beta/{PROFILE}", f"{PROFILE}-2", "roce")
    ),
    *(
        ("CryptoKey", {}, {"keyRing": ring})
        for ring in ("acme/us-central1/gke", "us-central1/gke", "acme/us-central1/b")
    ),
    ("GlobalAddress", {}, {"addressType": "EXTERNAL"}),
    ("GlobalAddress", {"ipVersion": "IPV4"}, {}),
    ("Address", {}, {"ipVersion": "IPV4"}),
    ("Address", {"address": "2001:db8::1"}, {"address": "2001:0db8:0::1"}),
]


def test_other_spellings_and_contexts(judge):
    for kind, old, new in SPELLINGS:
        try:
            state = deployed(judge, kind, BASE_INPUTS[kind] | old)
            judge.compare(kind, state, BASE_INPUTS[kind] | new, f"{old} -> {new}")
        except KeyError:  # A field that this provider does not have yet.
            continue
    assert not judge.disagreements, "\n".join(judge.disagreements)
    assert judge.asked >= len(SPELLINGS) - 7


@pytest.mark.parametrize("group", STORE_EDITS)
def test_the_providers_own_logic_for_data_stores(judge, group):
    for kind, old, new in STORE_EDITS[group]:
        try:
            state = deployed(judge, kind, BASE_INPUTS[kind] | old) | (
                {"project": old["project"]} if "project" in old else {}
            )
            judge.compare(kind, state, BASE_INPUTS[kind] | new, f"{kind}: {old} -> {new}")
        except (KeyError, ProviderError):  # A field or a value that this provider does not have.
            continue
    assert not judge.disagreements, "\n".join(judge.disagreements)
    assert judge.asked > len(STORE_EDITS[group]) / 2
    assert len(judge.doubts) <= judge.asked / 10, judge.doubts


@pytest.mark.parametrize("kind", [kind for kind in TOKENS if kind not in ("CryptoKey", "Project")])
def test_a_change_of_the_providers_project(judge, kind):
    skip_unless_it_has(judge, kind)
    inputs, state = Prober(judge.provider, kind).settled(())
    judge.compare(kind, state | {"project": "former"}, inputs, "the provider's project")
    assert (judge.asked, judge.disagreements) == (1, [])


@pytest.mark.parametrize("kind", TOKENS)
def test_each_top_level_property_unknown_as_in_a_delete_first_chain(judge, kind):
    prober, wrong = Prober(judge.provider, kind), []
    provider = Deployed("provider", kind_of("pulumi:providers:gcp"), "", pack({"version": judge.release}))
    for (field,) in (chain for chain in chains(judge, kind) if len(chain) == 1):
        if (kind, field.name) in CRASHES_WHEN_UNKNOWN:
            continue
        inputs, state = prober.settled((field,) if field.is_block else ())
        if not field.is_block:
            inputs, state = (put(one, (field,), two_values(field)[0]) for one in (inputs, state))
        try:
            replaces = bool(judge.provider.plan(kind, state, inputs | {field.name: UNKNOWN}).replaces)
        except ProviderError:
            continue
        judge.asked, judge.replacements = judge.asked + 1, judge.replacements + replaces
        old = Deployed("it", kind_of(TOKENS[kind]), "it", pack(inputs), pack(state))
        answer = is_replaced_when_unknown(old, field.name, provider, NEWEST)
        if answer is None and kind in STORES:
            judge.doubts.append(field.name)
        elif answer != replaces:
            wrong.append(field.name)
    assert wrong == []
