"""Losses that start at something unguarded."""

from dataclasses import replace

from policies.model.value import UNKNOWN
from sandbox.engine import export

from ..builders import (
    ENCRYPTED,
    account,
    cluster,
    core,
    declare,
    gcp_provider,
    kubeconfig,
    kubernetes_provider,
    pool,
    random_id,
    release,
    secret,
    stateful_set,
    uid,
)
from ..replay import BLIND_UPDATE
from .case import fires, leaves, safe_edit, silent

PROD = cluster(live={})
SHOP = core("Namespace", "space", metadata={"name": "shop"})
IN_SHOP = {"name": "db", "namespace": "shop"}
DB = stateful_set("db", metadata=IN_SHOP)
SETTINGS, EDITED = (core("ConfigMap", "settings", data={"a": value}) for value in "12")
RUNNER = core("ServiceAccount", "runner", uses={"metadata": [SETTINGS]})
NODES = account()
WORKERS = pool(on=PROD, nodeConfig={"serviceAccount": "a"}, uses={"nodeConfig": [NODES]}, live={})
SUFFIX = random_id({"a": "1"})
RING = declare("gcp:kms/keyRing:KeyRing", "ring", {"name": "ring", "location": "us"})
KEY = declare("gcp:kms/cryptoKey:CryptoKey", "key", {"name": "key", "keyRing": "ring"}, uses={"keyRing": [RING]})
MOVED_RING = declare(RING.type, "ring", {"name": "ring", "location": "eu"})
RETAINED = {"retainOnDelete": True}
PROFILE = "projects/acme/global/networkProfiles/roce"


def on(source, field="spec", **fields):
    return stateful_set(uses={field: [source]}, **fields)


def volume(file_system):
    return core("PersistentVolume", "volume", spec={"csi": {"fsType": file_system}})


def edited_under_a_stateful_set(resource_type, old, new):
    before, after = (
        declare(f"kubernetes:{resource_type}", "it", {"metadata": {"name": "it"}}, **one) for one in (old, new)
    )
    return {"resources": after, "before": [before, on(before)]}


def replaces(resource_type, old, new):
    case = edited_under_a_stateful_set(resource_type, old, new)
    return fires(f"a {resource_type}", case["resources"], before=case["before"], says='StatefulSet "redis"')


def updates(resource_type, old, new):
    case = edited_under_a_stateful_set(resource_type, old, new)
    return safe_edit(f"a {resource_type} in place", case["resources"], before=case["before"])


def containers(**fields):
    return {"spec": {"containers": [{"name": "a"}, {"name": "b", **fields}]}}


def network(profile):
    return declare("gcp:compute/network:Network", "vpc", {"name": "vpc", "networkProfile": profile})


def through(middle):
    """A ConfigMap, then this, then a StatefulSet."""
    return [SETTINGS, middle, on(middle)]


def mutable_config_map(**fields):
    provider = kubernetes_provider(enableConfigMapMutable="true")
    return core("ConfigMap", "b", data={"a": "b"}, uses={"data": [SETTINGS]}, provider=provider, **fields)


def on_a_networks_mtu(sdk):
    vpc = declare("gcp:compute/network:Network", "vpc", {"mtu": 1500}, sdk=sdk, uses={"mtu": [SETTINGS]})
    return [SETTINGS, vpc, cluster(uses={"network": [vpc]})]


def on_two_providers(first, second, **fields):
    """A Namespace on one provider, and a StatefulSet in it on another."""
    one, other = kubernetes_provider("one", **first), kubernetes_provider("other", **second)
    db = stateful_set("db", metadata=IN_SHOP, provider=other, **fields)
    return db, [core("Namespace", "space", metadata={"name": "shop"}, provider=one), db]


SAME_SERVER = on_two_providers({}, {"kubeconfig": kubeconfig(token="b")})
SAME_IDENTIFIER = on_two_providers({"clusterIdentifier": "a"}, {"clusterIdentifier": "a", "kubeconfig": None})
SAME_CLUSTER = on_two_providers({"uses": {"kubeconfig": [PROD]}}, {"uses": {"context": [PROD]}, "kubeconfig": None})
OTHER_SERVER = on_two_providers({}, {"context": "b"})
CANNOT_TELL = on_two_providers({}, {"kubeconfig": None})
BY_OUTPUT = on_two_providers({}, {"kubeconfig": None}, uses={"metadata": [SHOP]})
OTHER_CONTEXT = on_two_providers({"kubeconfig": None}, {"kubeconfig": None, "context": "b"})
HELD_ELSEWHERE = release(namespace="tools", live={"resourceNames": {"StatefulSet.apps/apps/v1": ["shop/db"]}})

CASES = {
    "unapproved-replacement": [
        fires("a volume", volume("xfs"), before=[volume("ext4")], says='PersistentVolume "volume"'),
        fires(
            "a volume and its claim",
            volume("xfs"),
            before=[volume("ext4"), core("PersistentVolumeClaim", "disk", uses={"spec": [volume("ext4")]})],
            says='PersistentVolumeClaim "disk"',
        ),
        fires(
            "through a kind that no rule reads", EDITED, before=through(RUNNER), says=('"redis", by way of', '"runner"')
        ),
        fires(
            "a service account",
            account(accountId="two"),
            before=[PROD, NODES, WORKERS],
            says=('"workers"', "accountId"),
        ),
        fires(
            "a key ring, through its key",
            MOVED_RING,
            before=[RING, KEY, pool(nodeConfig={"bootDiskKmsKey": "key"}, uses={"nodeConfig": [KEY]})],
            says='"workers"',
        ),
        fires(
            "an address",
            declare("gcp:compute/address:Address", "ip", {"name": "ip", "description": "b"}),
            before=[ip := declare("gcp:compute/address:Address", "ip", {"name": "ip"}), on(ip)],
        ),
        fires(
            "a random value", random_id({"a": "2"}, delete_first=True), before=[SUFFIX, on(SUFFIX)], says="keepers.a"
        ),
        fires("through a random value", EDITED, before=through(random_id({}, uses={"keepers": [SETTINGS]}))),
        fires(
            "through a provider",
            EDITED,
            before=[SETTINGS, stateful_set(provider=kubernetes_provider(uses={"kubeconfig": [SETTINGS]}))],
        ),
        fires(
            "a Release's name", EDITED, before=[SETTINGS, release(uses={"name": [SETTINGS]}, live=HELD_ELSEWHERE.live)]
        ),
        fires(
            "a setting that cannot be turned off",
            EDITED,
            before=[SETTINGS, cluster(enableL4IlbSubsetting=True, uses={"enableL4IlbSubsetting": [SETTINGS]})],
        ),
        replaces("apps/v1:Deployment", {"spec": {"selector": {"a": "1"}}}, {"spec": {"selector": {"a": "2"}}}),
        replaces("apps/v1:DaemonSet", {"spec": {"selector": {"a": "1"}}}, {"spec": {"selector": {"a": "2"}}}),
        replaces("batch/v1:Job", {"spec": {"template": {"a": "1"}}}, {"spec": {"template": {"a": "2"}}}),
        replaces("core/v1:Pod", containers(image="a"), containers(image="b")),
        replaces("core/v1:ResourceQuota", {"spec": {"scopes": ["a"]}}, {"spec": {"scopes": ["b"]}}),
        replaces("policy/v1beta1:PodDisruptionBudget", {"spec": {"minAvailable": 1}}, {"spec": {"minAvailable": 2}}),
        replaces("rbac.authorization.k8s.io/v1:RoleBinding", {"roleRef": {"name": "a"}}, {"roleRef": {"name": "b"}}),
        updates("apps/v1:Deployment", {"spec": {"replicas": 1}}, {"spec": {"replicas": 2}}),
        updates("core/v1:Pod", containers(resizePolicy=["a"]), containers(resizePolicy=["b"])),
        updates("policy/v1:PodDisruptionBudget", {"spec": {"minAvailable": 1}}, {"spec": {"minAvailable": 2}}),
        updates("core/v1:ConfigMap", {"data": {"a": "1"}}, {"data": {"a": "1"}, "metadata": {"name": "renamed"}}),
        fires(
            "a retained cause, which the engine still deletes its dependants for",
            EDITED,
            before=[core("ConfigMap", "settings", data={"a": "1"}, in_state=RETAINED), on(SETTINGS)],
        ),
        fires(
            "a retained cluster",
            cluster(description="a"),
            before=[cluster(in_state=RETAINED), pool(on=PROD)],
            says="is retained: it keeps running outside the stack, and the new one starts empty.\nFix",
        ),
        fires(
            "a retained StatefulSet in a Namespace that is not",
            core("Namespace", "space", metadata={"name": "next"}),
            before=[SHOP, stateful_set("db", metadata=IN_SHOP, in_state=RETAINED)],
        ),
        fires(
            "another GCP provider on an old CLI",
            cluster(name="prod", provider=gcp_provider("other")),
            before=export([cluster(name="prod", provider=gcp_provider())], cli="v3.125.0"),
            says='provider goes from "google" to "other"',
            lacks="deleted first",
            **BLIND_UPDATE,
        ),
        fires(
            "a secret map, whose keys stay hidden",
            stateful_set(spec={"selector": secret({"hush": {"hush": "a"}})}),
            before=[stateful_set()],
            says="spec.selector changes",
        ),
        fires(
            "a known key beside an unknown one",
            pool(nodeConfig={"metadata": {"a": "2", "b": UNKNOWN}}),
            before=[pool(nodeConfig={"metadata": {"a": "1", "b": "1"}})],
        ),
        fires(
            "other scopes", pool(nodeConfig={"oauthScopes": ["a"]}), before=[pool(nodeConfig={"oauthScopes": ["b"]})]
        ),
        fires(
            "a key that is not the ignored one",
            pool(nodeConfig={"metadata": {"a": "1"}}, ignore=["nodeConfig.metadata.added"]),
            before=[
                pool(nodeConfig={"metadata": {"a": "1"}}, live={"nodeConfig": {"metadata": {"added": "", "b": ""}}})
            ],
        ),
        fires(
            "a Namespace, though what is in it is declared first now",
            DB,
            core("Namespace", "space", metadata={"name": "next"}),
            before=[SHOP, DB],
            says='"db"',
        ),
        fires(
            "a cluster, though what runs on it is declared first now",
            stateful_set(provider=kubernetes_provider()),
            cluster(description="a"),
            before=[PROD, stateful_set(provider=kubernetes_provider(uses={"kubeconfig": [PROD]}))],
            says='"redis"',
        ),
        fires("a direct dependant", EDITED, before=[SETTINGS, on(SETTINGS)], says='StatefulSet "redis". The claims'),
        fires(
            "a Release's namespace",
            EDITED,
            before=[SETTINGS, release(uses={"namespace": [SETTINGS]}, live=HELD_ELSEWHERE.live)],
        ),
        *(
            fires(
                f"a provider's {setting}",
                EDITED,
                before=[
                    SETTINGS,
                    stateful_set(provider=kubernetes_provider(**{setting: "a"}, uses={setting: [SETTINGS]})),
                ],
            )
            for setting in ("clusterIdentifier", "renderYamlToDirectory")
        ),
        fires(
            "through another ConfigMap's data",
            EDITED,
            before=through(core("ConfigMap", "b", data={"a": "b"}, uses={"data": [SETTINGS]})),
        ),
        fires(
            "through a Secret's type", EDITED, before=through(core("Secret", "b", type="a", uses={"type": [SETTINGS]}))
        ),
        fires("through an immutable ConfigMap", EDITED, before=through(mutable_config_map(immutable=True))),
        fires("a field that replaced on that provider version", EDITED, before=on_a_networks_mtu("8.32.0")),
        safe_edit("the same field since", EDITED, before=on_a_networks_mtu("8.33.0")),
        fires(
            "a pool that is known by its dependency alone",
            cluster(description="a"),
            before=[PROD, pool(on=PROD, in_state={"id": "of another shape"})],
            says='"workers"',
        ),
        fires(
            "a pool that is known by its id alone",
            cluster(description="a"),
            before=[PROD, pool(cluster="prod-1a2b3c4")],
            says='"workers"',
        ),
        silent(
            "a provider that was renamed with an alias, on an old CLI",
            stateful_set(provider=kubernetes_provider("main", was="gke")),
            before=export([stateful_set(provider=kubernetes_provider())], cli="v3.125.0"),
        ),
        fires(
            "from the default provider, on an old CLI",
            cluster(provider=gcp_provider()),
            before=export([cluster()], cli="v3.150.0"),
        ),
        safe_edit("the same on CLI 3.151", cluster(provider=gcp_provider()), before=[cluster()], cli="3.151.0"),
        fires(
            "another provider, which does not ask to delete first",
            cluster(name="prod", description="a", provider=gcp_provider()),
            before=export([cluster(name="prod")], cli="v3.150.0"),
            lacks="deleted first",
        ),
        safe_edit(
            "an ignored key of a map",
            pool(nodeConfig={"metadata": {"a": "1"}}, ignore=["nodeConfig.metadata.added"]),
            before=[pool(nodeConfig={"metadata": {"a": "1"}}, live={"nodeConfig": {"metadata": {"added": "true"}}})],
        ),
        safe_edit(
            "a network's profile as a partial URL",
            network(PROFILE),
            before=[
                vpc := network(f"https://www.googleapis.com/compute/v1/{PROFILE}"),
                cluster(uses={"network": [vpc]}),
            ],
        ),
        safe_edit(
            "another GCP provider", cluster(provider=gcp_provider("other")), before=[cluster(provider=gcp_provider())]
        ),
        safe_edit("a display name", account(displayName="Nodes"), before=[PROD, NODES, WORKERS]),
        safe_edit(
            "a generated account id",
            account(accountId=None, project="b"),
            before=[PROD, account(accountId=None, project="a"), WORKERS],
        ),
        safe_edit("a random value that is created first", random_id({"a": "2"}), before=[SUFFIX, on(SUFFIX)]),
        safe_edit(
            "a key that a cluster updates in place",
            MOVED_RING,
            before=[RING, KEY, cluster(uses={"databaseEncryption": [KEY]})],
        ),
        safe_edit(
            "a setting that is off", EDITED, before=[SETTINGS, cluster(uses={"enableL4IlbSubsetting": [SETTINGS]})]
        ),
        safe_edit(
            "a Service with no address",
            EDITED,
            before=through(core("Service", "web", spec={"ports": []}, uses={"spec": [SETTINGS]})),
        ),
        safe_edit(
            "a Secret's folded stringData",
            EDITED,
            before=through(core("Secret", "keys", data={"a": "b"}, uses={"stringData": [SETTINGS]})),
        ),
        safe_edit(
            "a mutable ConfigMap in between",
            EDITED,
            before=through(mutable_config_map()),
        ),
        safe_edit(
            "a provider with an identifier in between",
            EDITED,
            before=[
                SETTINGS,
                stateful_set(provider=kubernetes_provider(clusterIdentifier="a", uses={"kubeconfig": [SETTINGS]})),
            ],
        ),
        safe_edit(
            "a GCP provider in between",
            EDITED,
            before=[SETTINGS, cluster(provider=gcp_provider(uses={"project": [SETTINGS]}))],
        ),
        safe_edit(
            "a Release's values",
            EDITED,
            before=[SETTINGS, release(uses={"values": [SETTINGS]}, live=HELD_ELSEWHERE.live)],
        ),
        safe_edit(
            "a component in between",
            EDITED,
            before=through(declare("acme:index:App", "app", {}, uses={"a": [SETTINGS]}, in_state={"custom": False})),
        ),
        safe_edit("a retained dependant", EDITED, before=[SETTINGS, on(SETTINGS, in_state=RETAINED)]),
        silent("a dependant that is declared first now", stateful_set(), EDITED, before=[SETTINGS, on(SETTINGS)]),
        silent(
            "a dependant that is gone already",
            EDITED,
            before=[SETTINGS, on(SETTINGS, in_state={"pendingReplacement": True})],
        ),
        silent(
            "the re-creation of what is gone, and of what was in it",
            cluster(description="a"),
            pool(on=PROD, maxPodsPerNode=8),
            before=[cluster(in_state={"pendingReplacement": True}), pool(on=PROD)],
        ),
        safe_edit(
            "a retained Namespace",
            core("Namespace", "space", metadata={"name": "next"}),
            before=[core("Namespace", "space", metadata={"name": "shop"}, in_state=RETAINED), DB],
        ),
    ],
    "unapproved-deletion": [
        fires("a Namespace", DB, before=[SHOP, DB], on="demo-dev", says=('Namespace "space"', '"db"', "alias")),
        fires("a Namespace and what is in it, once", before=[SHOP, DB], on="demo-dev"),
        fires(
            "a Release's objects in it", HELD_ELSEWHERE, before=[SHOP, HELD_ELSEWHERE], on="demo-dev", says='"postgres"'
        ),
        *(
            fires(
                f"a Namespace on another provider, {title}",
                PROD,
                db,
                before=[PROD, *before],
                on="demo-dev",
                says='"db"',
            )
            for title, (db, before) in {
                "with the same server": SAME_SERVER,
                "with the same identifier": SAME_IDENTIFIER,
                "of the same cluster": SAME_CLUSTER,
                "whose name it takes": BY_OUTPUT,
            }.items()
        ),
        fires(
            "a Namespace on an earlier default provider",
            DB,
            before=[core("Namespace", "space", metadata={"name": "shop"}, sdk="4.30.0"), DB],
            on="demo-dev",
        ),
        fires(
            "a Namespace that is created anew",
            SHOP,
            kept := stateful_set("db", metadata=IN_SHOP, live=uid()),
            before=[core("Namespace", "space", metadata={"name": "shop"}, live=uid("two")), kept],
            on="space",
            says='"db"',
        ),
        fires("a volume", before=[volume("ext4")], on="demo-dev"),
        fires(
            "a retained pool in a cluster that is not",
            before=[PROD, pool(on=PROD, in_state=RETAINED)],
            on="demo-dev",
            says='"workers"',
        ),
        fires(
            "a pool of a retained cluster",
            before=[cluster(in_state=RETAINED), pool(on=PROD)],
            on="demo-dev",
            says="no longer has node pool",
        ),
        fires(
            "a Release whose objects are in its own namespace",
            own := release(
                namespace="shop", live={"resourceNames": {"StatefulSet.apps/apps/v1": ["db", "another/db"]}}
            ),
            before=[SHOP, own],
            on="demo-dev",
        ),
        *(
            fires(
                f"a Namespace whose name is encrypted in a {held.type}",
                replace(held, inputs={"spec": held.inputs.get("spec")}),
                before=[SHOP, held],
                on="demo-dev",
                doubting=doubting,
                allow_unchecked=bool(doubting),
            )
            for held, doubting in (
                (stateful_set(metadata=ENCRYPTED, uses={"metadata": [SHOP]}), ""),
                (
                    release(
                        namespace=ENCRYPTED,
                        uses={"namespace": [SHOP]},
                        in_state={"outputs": {"resourceNames": ENCRYPTED}},
                    ),
                    "postgres",
                ),
            )
        ),
        leaves(
            "a Namespace under a context that may be the same",
            OTHER_CONTEXT[0],
            before=OTHER_CONTEXT[1],
            to={"unchecked-change": "demo-dev"},
            allow_unchecked=True,
        ),
        silent(
            "a Namespace whose contents are gone already",
            before=[SHOP, stateful_set("db", metadata=IN_SHOP, in_state={"pendingReplacement": True})],
        ),
        silent(
            "a volume that only takes its name",
            labelled := core("PersistentVolume", "v", uses={"metadata": [SHOP]}),
            before=[SHOP, labelled],
        ),
        silent("a Namespace of that name on another cluster", OTHER_SERVER[0], before=OTHER_SERVER[1]),
        silent("a Namespace with an alias", core("Namespace", "shop", was="space"), DB, before=[SHOP, DB]),
        silent("a Namespace that holds nothing guarded", stateful_set(), before=[SHOP, stateful_set()]),
        silent(
            "a Namespace that only gives a label",
            elsewhere := stateful_set(metadata={"name": "db", "namespace": "a"}, uses={"metadata": [SHOP]}),
            before=[SHOP, elsewhere],
        ),
        silent(
            "a retained Namespace",
            DB,
            before=[core("Namespace", "space", metadata={"name": "shop"}, in_state=RETAINED), DB],
        ),
        silent("abandoned", before=[cluster(deletionPolicy="ABANDON"), pool(live={"deletionPolicy": "ABANDON"})]),
    ],
    "unchecked-change": [
        fires(
            "a Namespace that may be on its cluster",
            CANNOT_TELL[0],
            before=CANNOT_TELL[1],
            on="demo-dev",
            says='"db"',
            allow_unchecked=True,
        ),
        leaves(
            "a Namespace that is certain to hold it",
            BY_OUTPUT[0],
            before=BY_OUTPUT[1],
            to={"unapproved-deletion": "demo-dev"},
        ),
        fires(
            "its update says so again",
            CANNOT_TELL[0],
            before=CANNOT_TELL[1],
            command="up",
            **BLIND_UPDATE,
            on="demo-dev",
            allow_unchecked=True,
        ),
        silent("a Namespace on another cluster", OTHER_SERVER[0], before=OTHER_SERVER[1]),
    ],
}
