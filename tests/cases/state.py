from policies.model.value import UNKNOWN
from sandbox.engine import export

from ..builders import (
    CLOUD_PLATFORM,
    ENCRYPTED,
    bare_cluster,
    chart,
    cluster,
    core,
    declare,
    gcp_provider,
    kubeconfig,
    kubernetes_provider,
    pool,
    release,
    scoped_autopilot,
    secret,
    stateful_set,
    template,
)
from ..replay import BLIND_UPDATE
from .case import fires, leaves, safe_edit, silent

PROD = cluster(live={})
WORKERS = pool(on=PROD, nodeConfig={"machineType": "e2-medium"}, live={"maxPodsPerNode": 110})
GKE = kubernetes_provider(uses={"kubeconfig": [PROD]})
REDIS = stateful_set(provider=GKE)
MOVED = kubernetes_provider(kubeconfig=kubeconfig("https://192.0.2.2", token="hush"))
SETTINGS = core("ConfigMap", "settings", data={"a": "1"})
KEYS = core("Secret", "keys", data={"a": "aHVzaA=="})
CACHE = core("Namespace", "cache")
STATEFUL = {"resourceNames": {"StatefulSet.apps/apps/v1": ["default/postgres"]}}
CHART = chart()
CHILDREN = [CHART, stateful_set(parent=CHART, provider=GKE), core("Service", "redis", parent=CHART, provider=GKE)]


def network(**fields):
    return declare("gcp:compute/network:Network", "vpc", {"name": "vpc"}, **fields)


def subnetwork(cidr="10.0.0.0/20", **fields):
    return declare("gcp:compute/subnetwork:Subnetwork", "nodes", {"name": "nodes", "ipCidrRange": cidr}, **fields)


SUBNET = subnetwork(uses={"network": [network()]})
ON_SUBNET = [network(), SUBNET, cluster(subnetwork="nodes", uses={"subnetwork": [SUBNET]})]


def sized(size, **fields):
    return stateful_set(spec={"volumeClaimTemplates": [template(size)]}, **fields)


def inline(spot, **fields):
    return bare_cluster(nodePools=[{"name": "a", "nodeConfig": {"spot": spot}}], **fields)


WILDCARD = ["nodePools[*].nodeConfig.spot"]

CASES = {
    "live-drift": [
        fires(
            "another value", pool(maxPodsPerNode=300, live={"maxPodsPerNode": 256}), says=("300", "256"), **BLIND_UPDATE
        ),
        fires(
            "an added block",
            pool(nodeConfig={}, live={"nodeConfig": {"advancedMachineFeatures": {"threadsPerCore": 1}}}),
            says="advancedMachineFeatures",
            **BLIND_UPDATE,
        ),
        fires(
            "a secret echoed in the clear",
            cluster(description=secret("hush"), live={"description": "hush!"}),
            **BLIND_UPDATE,
        ),
        fires("a resize", pool(initialNodeCount=3, live={"initialNodeCount": 5}), **BLIND_UPDATE),
        silent(
            "other spellings",
            cluster(
                network="vpc",
                ipAllocationPolicy={"clusterIpv4CidrBlock": "/14"},
                live={
                    "network": "projects/a/global/networks/vpc",
                    "ipAllocationPolicy": {"clusterIpv4CidrBlock": "10.0.0.0/14"},
                },
            ),
            pool(
                nodeConfig={"oauthScopes": ["cloud-platform"]}, live={"nodeConfig": {"oauthScopes": [CLOUD_PLATFORM]}}
            ),
            **BLIND_UPDATE,
        ),
        silent(
            "left to GKE, or updatable", pool(nodeCount=2, live={"nodeCount": 5, "maxPodsPerNode": 110}), **BLIND_UPDATE
        ),
        silent("another rule's", scoped_autopilot(live={"nodeConfig": {"oauthScopes": ["other"]}}), **BLIND_UPDATE),
        silent(
            "Autopilot's own DNS, while the block was create-only",
            bare_cluster(enableAutopilot=True, sdk="7.2.1", live={"dnsConfig": {"clusterDns": "CLOUD_DNS"}}),
            **BLIND_UPDATE,
        ),
        silent("just replaced, under a new name", pool(live={"name": "workers-fffffff"}), **BLIND_UPDATE),
        silent(
            "ignored", pool(maxPodsPerNode=9, live={"maxPodsPerNode": 8}, ignore=["maxPodsPerNode"]), **BLIND_UPDATE
        ),
        silent("a preview", pool(maxPodsPerNode=9, live={"maxPodsPerNode": 8})),
    ],
    "unapproved-replacement": [
        fires(
            "a cluster, with what is on it",
            cluster(initialNodeCount=2),
            before=[PROD, WORKERS, REDIS],
            says=(
                "from 1 to 2",
                '"workers"',
                '"redis"',
                "nodeCount",
                PROD.urn,
            ),
        ),
        fires("only the cause", moved := cluster(name="next"), pool(on=moved), before=[PROD, WORKERS], on="prod"),
        fires("through an alias", cluster("main", was="prod", description="x"), before=[PROD]),
        fires("a secret", cluster(description=secret("hush")), before=[cluster(description="hush too")]),
        fires("a dropped line", cluster(), before=[cluster(enableFqdnNetworkPolicy=True)]),
        fires("a dropped name", pool(), before=[pool(name="workers")], says="name goes"),
        fires("a fixed name", pool(name="a", maxPodsPerNode=8), before=[pool(name="a")], says="deleted first"),
        fires("another project", pool(project="b"), before=[pool(live={"project": "acme"})]),
        fires(
            "GKE's rewrite under a wildcard",
            inline(True, ignore=WILDCARD),
            before=[inline(True, live=inline(False).inputs)],
        ),
        fires(
            "a machine type before 7.4", pool(on=PROD, nodeConfig={"machineType": "n2"}, sdk="7.3.0"), before=[WORKERS]
        ),
        fires("a resize", sized("2Gi"), before=[sized("1Gi")], says=('from "1Gi" to "2Gi"', "deleted first")),
        fires("a default spelt out", stateful_set(spec={"revisionHistoryLimit": 10}), before=[stateful_set()]),
        fires(
            "a pinned name that differs", stateful_set(), before=[stateful_set(metadata=None)], lacks="deleted first"
        ),
        fires("a new endpoint", stateful_set(provider=MOVED), before=[REDIS], on="gke", says='"redis"'),
        fires("a new context", stateful_set(provider=kubernetes_provider(context="b")), before=[REDIS], on="gke"),
        fires(
            "an identifier added too late",
            stateful_set(provider=kubernetes_provider(kubeconfig=MOVED.inputs["kubeconfig"], clusterIdentifier="a")),
            before=[REDIS],
            on="gke",
        ),
        fires(
            "another cluster's provider", stateful_set(provider=kubernetes_provider("eu", context="b")), before=[REDIS]
        ),
        fires(
            "a renamed provider on an old CLI",
            stateful_set(provider=kubernetes_provider("main")),
            before=export([REDIS], cli="v3.125.0"),
            says="alias",
        ),
        fires(
            "a ConfigMap",
            core("ConfigMap", "settings", data={"a": "2"}),
            before=[SETTINGS, stateful_set(uses={"spec": [SETTINGS]})],
            says=('Give StatefulSet "redis" the name "settings" as plain text', "by itself"),
        ),
        fires(
            "a Secret",
            core("Secret", "keys", stringData={"a": "hush!"}),
            before=[KEYS, stateful_set(uses={"spec": [KEYS]})],
        ),
        fires(
            "a Namespace",
            core("Namespace", "cache", metadata={"name": "other"}),
            before=[CACHE, stateful_set(metadata={"name": "redis", "namespace": "cache"})],
        ),
        fires("a network, two steps away", network(description="x"), before=ON_SUBNET, says='cluster "prod"'),
        fires("a smaller subnetwork", subnetwork("10.0.0.0/22"), before=ON_SUBNET),
        fires("a Release", release(namespace="other"), before=[release(live=STATEFUL)]),
        silent("nothing changed", PROD, WORKERS, REDIS, before=[PROD, WORKERS, REDIS]),
        safe_edit(
            "the provider's project", pool(provider=gcp_provider(project="b")), before=[pool(live={"project": "a"})]
        ),
        silent("a new stack", cluster(initialNodeCount=2), before=[]),
        safe_edit(
            "in place",
            pool(on=PROD, nodeCount=9, nodeConfig={"machineType": "n2"}, maxPodsPerNode=110),
            before=[WORKERS],
        ),
        leaves(
            "unknown",
            cluster(description=UNKNOWN),
            stateful_set(spec={"selector": UNKNOWN}),
            before=[PROD, stateful_set()],
            to={"unapproved-deletion": "prod", "unchecked-change": "redis"},
        ),
        safe_edit("encrypted", cluster(description=secret("hush")), before=[cluster(description=ENCRYPTED)]),
        safe_edit("ignored", cluster(initialNodeCount=2, ignore=["initialNodeCount"]), before=[PROD]),
        safe_edit("an edit under a wildcard", inline(True, ignore=WILDCARD), before=[inline(False)]),
        silent("the same size", sized("1024Mi"), before=[sized("1Gi")]),
        silent(
            "the server's defaults", sized("1Gi"), before=[sized("1Gi", live={"spec": {"revisionHistoryLimit": 10}})]
        ),
        silent(
            "a kind corrected to the server's",
            corrected := stateful_set(spec={"volumeClaimTemplates": [template(apiVersion="v1")]}),
            before=[
                stateful_set(spec={"volumeClaimTemplates": [template(apiVersion="core/v1")]}, live=corrected.inputs)
            ],
        ),
        silent(
            "the name pinned", stateful_set(metadata={"name": "redis-1a2b3c4d"}), before=[stateful_set(metadata=None)]
        ),
        leaves(
            "an unknown kubeconfig",
            stateful_set(metadata=None, provider=kubernetes_provider(kubeconfig=UNKNOWN)),
            before=[stateful_set(metadata={"namespace": "cache"}, provider=GKE)],
            to={"unchecked-change": "gke"},
        ),
        silent(
            "a new token", stateful_set(provider=kubernetes_provider(kubeconfig=kubeconfig(token="b"))), before=[REDIS]
        ),
        silent(
            "the same identifier",
            stateful_set(provider=kubernetes_provider(context="b", clusterIdentifier="a")),
            before=[stateful_set(provider=kubernetes_provider(clusterIdentifier="a"))],
        ),
        silent("a renamed provider", stateful_set(provider=kubernetes_provider("main")), before=[REDIS]),
        silent("a provider upgrade", stateful_set(), before=export([stateful_set(sdk="4.30.0")], cli="v3.125.0")),
        silent("a provider that holds nothing", MOVED, before=[GKE, core("ConfigMap", "a", provider=GKE)]),
        safe_edit(
            "a literal ConfigMap name",
            core("ConfigMap", "settings", data={"a": "2"}),
            before=[SETTINGS, stateful_set()],
        ),
        safe_edit(
            "a generated ConfigMap name",
            core("ConfigMap", "settings", data={"a": "2"}, metadata=None),
            before=[
                generated := core("ConfigMap", "settings", metadata=None),
                stateful_set(uses={"spec": [generated]}),
            ],
        ),
        safe_edit(
            "the same Secret",
            core("Secret", "keys", stringData={"a": "hush"}),
            before=[KEYS, stateful_set(uses={"spec": [KEYS]})],
        ),
        safe_edit("a larger subnetwork", subnetwork("10.0.0.0/16"), before=ON_SUBNET),
        silent(
            "a stateless Release",
            release(namespace="other"),
            before=[release(live={"resourceNames": {"Service/v1": ["a"]}})],
        ),
    ],
    "unapproved-deletion": [
        fires("a rename", stateful_set("cache"), before=[stateful_set()], on="demo-dev", says=('"redis"', "alias")),
        fires("a cluster, once", before=[PROD, WORKERS, REDIS], on="demo-dev", says=('"workers"', '"redis"')),
        fires("after the fact", before=[stateful_set()], on="demo-dev", says="was deleted", **BLIND_UPDATE),
        fires("a Release", before=[release(live=STATEFUL)], on="demo-dev"),
        fires("created anew", cluster(), pool(on=PROD), before=[PROD, WORKERS], on="prod", says="anew"),
        fires("created anew, as older providers show it", cluster(live={"id": ""}), before=[PROD]),
        fires("a whole chart", kubernetes_provider(kubeconfig=UNKNOWN), before=CHILDREN, on="demo-dev"),
        fires("one child of a chart", CHART, CHILDREN[2], before=CHILDREN, on="demo-dev"),
        silent("an alias", stateful_set("cache", was="redis"), before=[stateful_set()]),
        silent("only read", before=[cluster(in_state={"external": True})]),
        silent("retained", before=[cluster(in_state={"retainOnDelete": True})]),
        silent("already deleted", before=[pool(in_state={"pendingReplacement": True})]),
        silent("not guarded", before=[SETTINGS, release(live={})]),
        leaves(
            "a predicted replacement",
            cluster(initialNodeCount=2),
            pool(on=PROD),
            before=[PROD, WORKERS],
            to={"unapproved-replacement": "prod"},
        ),
        leaves(
            "an unknown provider",
            CHART,
            kubernetes_provider(kubeconfig=UNKNOWN),
            before=CHILDREN[:2],
            to={"unchecked-change": "chart gke"},
        ),
        leaves("unknown values", CHART, GKE, before=CHILDREN, to={"unchecked-change": "chart"}),
    ],
}
