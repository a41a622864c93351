"""The edges of a verdict: two causes at once, an odd state, and exactly what a finding names."""

from dataclasses import replace

from policies.model.value import UNKNOWN
from sandbox.engine import export

from ..builders import (
    ENCRYPTED,
    account,
    chart,
    cluster,
    core,
    declare,
    kubernetes_provider,
    pool,
    random_id,
    release,
    secret,
    stateful_set,
    token,
    uid,
)
from ..replay import BLIND_UPDATE
from .case import fires, leaves, safe_edit, silent
from .engine_options import with_leftover
from .operators import custom, definition, holding, native

ON_STACK = {"on": "demo-dev"}
GONE = {"pendingReplacement": True}
PROD = cluster(live={})
SETTINGS, EDITED = (core("ConfigMap", "settings", data={"a": value}) for value in "12")
SUFFIX, NEW_SUFFIX = random_id({"a": "1"}), random_id({"a": "2"})
SHOP = core("Namespace", "shop")
DB = stateful_set("db", metadata={"name": "db", "namespace": "shop"})
SEALED, OPENED = core("Secret", "login", data=ENCRYPTED), core("Secret", "login", data=secret({"a": "hush"}))
BETWEEN = token(uses={"seed": [SETTINGS]})
CHART, RENAMED_CHART = chart(), replace(chart("next"), was="chart")
GKE = kubernetes_provider(uses={"kubeconfig": [PROD]})


def on(source, name="redis", /, **fields):
    return stateful_set(name, uses={"spec": [source]}, **fields)


def children(parent=CHART, **fields):
    return [stateful_set(parent=parent, **fields), core("Service", "redis", parent=parent, **fields)]


def without_provider(**fields):
    """As a state that was repaired by hand may have it."""
    return stateful_set(in_state={"provider": ""}, **fields)


def rendered_to(folder):
    return kubernetes_provider(folder, kubeconfig=None, renderYamlToDirectory=folder)


def with_sealed_uid(sdk):
    """The preview gives a version, which an object has only if it is there already."""
    there = stateful_set(sdk=sdk, uses={"spec": [SEALED]}, live={"metadata": {"resourceVersion": "7"}})
    return {"resources": (OPENED, there), "before": [SEALED, replace(there, live=uid(ENCRYPTED))]}


KEPT, OVERWRITTEN = with_sealed_uid("4.34.2"), with_sealed_uid("4.28.0")
MUTABLE_SECRETS = kubernetes_provider(enableSecretMutable="true")

CASES = {
    "unapproved-replacement": [
        fires(
            "a google-native cluster's location, in a chain",
            EDITED,
            before=[SETTINGS, native(uses={"location": [SETTINGS]})],
        ),
        leaves(
            "a google-native cluster's network, in a chain",
            EDITED,
            on_settings := native(uses={"network": [SETTINGS]}),
            before=[SETTINGS, on_settings],
            to={"unchecked-change": "settings"},
            **BLIND_UPDATE,
        ),
        fires(
            "a taint and --replace",
            cluster(),
            before=[cluster(in_state={"taint": True})],
            command="preview --replace **::prod",
            says=("it is tainted", "--replace names it"),
        ),
        fires(
            "--replace on a follower, with what only it takes",
            NEW_SUFFIX,
            core("ConfigMap", "settings", data={"a": "1"}, delete_first=True),
            before=[SUFFIX, replace(SETTINGS, in_state={"replaceWith": [SUFFIX.urn]}), on(SETTINGS)],
            command="preview --replace **::settings",
            says=("--replace names it", "replaceWith"),
        ),
        safe_edit("--replace on another resource", before=[PROD, SETTINGS], command="preview --replace **::settings"),
        fires(
            "a taint beside an edit, which the provider is not asked to delete first",
            pool(name="a", maxPodsPerNode=8),
            before=[pool(name="a", in_state={"taint": True})],
            lacks="deleted first",
        ),
        fires(
            "a Secret's type beside its data",
            core("Secret", "login", type="b", data={"a": "hush"}),
            before=[core("Secret", "login", type="a", data={"a": "hush!"}), on(SEALED)],
            says='data changes and type goes from "a" to "b"',
        ),
        fires(
            "a move to another provider names both",
            stateful_set(provider=kubernetes_provider("eu", context="b")),
            before=[stateful_set(provider=kubernetes_provider("us"))],
            says='provider goes from "us" to "eu"',
        ),
        fires(
            "an object whose provider the state has lost",
            stateful_set(spec={"serviceName": "b"}, metadata={"name": "redis", "namespace": "a"}),
            before=[without_provider(live=uid())],
        ),
        fires(
            "removeDefaultNodePool offers an approval of that field",
            PROD,
            before=[cluster(removeDefaultNodePool=False, live={"nodePools": [{"name": "default-pool"}]})],
            says='"paths": ["removeDefaultNodePool"]',
            **BLIND_UPDATE,
        ),
        safe_edit(
            "an ignored keeper",
            random_id({"a": "2"}, ignore=["keepers"], delete_first=True),
            before=[SUFFIX, on(SUFFIX)],
        ),
        fires(
            "an edit under a fixed name beside a move of provider, which is not asked to delete first",
            stateful_set(spec={"serviceName": "b"}, provider=kubernetes_provider("eu", context="b")),
            before=[stateful_set(provider=kubernetes_provider("us"))],
            lacks="deleted first",
        ),
        safe_edit(
            "an ignored field of an object",
            stateful_set(spec={"serviceName": "b"}, ignore=["spec.serviceName"]),
            before=[stateful_set(live=uid())],
        ),
        safe_edit(
            "an edit that may be encrypted, beside replaceOnChanges",
            pool(autoscaling=secret({"maxNodeCount": 3})),
            before=[pool(autoscaling=ENCRYPTED, in_state={"replaceOnChanges": ["nodeCount"]})],
            **BLIND_UPDATE,
        ),
        safe_edit(
            "a whole block that is added, in which replaceOnChanges names nothing that is set",
            pool(autoscaling={"maxNodeCount": 3}),
            before=[pool(in_state={"replaceOnChanges": ["autoscaling.locationPolicy"]})],
            **BLIND_UPDATE,
        ),
        silent(
            "a dependant that is declared before its cause, after another resource",
            PROD,
            stateful_set(),
            EDITED,
            before=[PROD, SETTINGS, on(SETTINGS)],
        ),
        fires(
            "a dependant that is declared before a second cause only",
            stateful_set("other"),
            EDITED,
            on(SETTINGS),
            before=[SETTINGS, on(SETTINGS, "other"), on(SETTINGS)],
            on="settings",
            says='takes with it StatefulSet "redis".',
        ),
        fires(
            "an edit of its own, where the doubtful source is not deleted first",
            token("seed", length=9),
            OPENED,
            on(SEALED, spec={"serviceName": "b"}),
            before=[token("seed"), replace(SEALED, uses={"immutable": [token("seed")]}), on(SEALED)],
            doubting="login",
            **BLIND_UPDATE,
        ),
    ],
    "unapproved-deletion": [
        fires(
            "a cluster, told before the Namespace that is on it",
            before=[
                replace(SHOP, provider=GKE),
                replace(DB, provider=GKE),
                PROD,
            ],
            says='no longer has cluster "prod"',
            **ON_STACK,
        ),
        fires(
            "a Namespace, told before the Release that is in it",
            before=[holding("store", {"StatefulSet.apps/apps/v1": ["db"]}), SHOP],
            says='no longer has Namespace "shop"',
            **ON_STACK,
        ),
        fires(
            "a Namespace, with a Release in it whose list of objects is encrypted",
            release(namespace="shop", live={"resourceNames": secret({})}),
            before=[SHOP, release(namespace="shop", live={"resourceNames": ENCRYPTED})],
            says='Helm Release "postgres"',
            **ON_STACK,
        ),
        fires(
            "a definition whose plural ends in ies",
            registry := custom("kubernetes:acme.example/v1:Registry"),
            before=[
                holding(
                    "operator",
                    {
                        "CustomResourceDefinition.apiextensions.k8s.io/apiextensions.k8s.io/v1": [
                            "registries.acme.example"
                        ]
                    },
                ),
                registry,
            ],
            config={"unapproved-deletion": {"guardedTypes": ["*:Registry"]}},
            says='"orders"',
            **ON_STACK,
        ),
        fires(
            "a definition that gives its group and no kind",
            custom(),
            before=[definition(kind=None), custom()],
            says='"orders"',
            **ON_STACK,
        ),
        fires("the only object of a chart", CHART, before=[CHART, children()[0]], **ON_STACK),
        fires(
            "an object of a chart, whose provider the state has lost",
            CHART,
            children()[1],
            before=[CHART, without_provider(parent=CHART), children()[1]],
            **ON_STACK,
        ),
        fires(
            "an unedited object with no uid, whose provider the state has lost",
            stateful_set(live=uid("two")),
            before=[without_provider(live=uid())],
        ),
        fires(
            "a leftover of a chart that is not rendered",
            CHART,
            before=with_leftover(children()[0], CHART, children()[1]),
            says="unfinished replacement",
            doubting="chart",
            **ON_STACK,
        ),
        fires(
            "a leftover whose uid a new resource has",
            stateful_set(live=uid("two")),
            stateful_set("cache", live=uid()),
            before=with_leftover(stateful_set(live=uid("two")), cli="v3.272.0", outputs=uid()),
            says="unfinished replacement",
            **ON_STACK,
        ),
        fires("another id after an update", cluster(live={"id": "other"}), before=[PROD], **BLIND_UPDATE),
        leaves(
            "a Namespace on a provider that renders to another folder",
            elsewhere := replace(DB, provider=rendered_to("a")),
            before=[replace(SHOP, provider=rendered_to("b")), elsewhere],
            to={"unchecked-change": "demo-dev"},
            allow_unchecked=True,
        ),
        silent(
            "what was in a Namespace that is gone, and has left the program",
            before=[replace(SHOP, in_state=GONE), DB],
        ),
        silent("what --target skips, beside what it names", before=[PROD, SETTINGS], command="preview -t **::settings"),
    ],
    "unchecked-change": [
        fires(
            "a chart under its new name",
            RENAMED_CHART,
            before=[CHART, *children()],
            says='could not render chart "next"',
        ),
        fires(
            "a default pool that may be there names the cluster",
            cluster(),
            before=[cluster(removeDefaultNodePool=False, live={"nodePools": ENCRYPTED})],
            says='may lose cluster "prod"',
            **BLIND_UPDATE,
        ),
        fires(
            "an edit with no uid names the object",
            stateful_set(spec={"replicas": 2}, sdk="4.0.0"),
            before=export([stateful_set(live=uid(), sdk="4.0.0")], cli="v3.162.0"),
            says='may lose StatefulSet "redis"',
            allow_unchecked=True,
        ),
        fires(
            "an object with no uid is named once, under the doubt that may explain it",
            OPENED,
            on(SEALED, spec={"replicas": 2}),
            before=export([SEALED, on(SEALED, live=uid())], cli="v3.162.0"),
            on="login",
            allow_unchecked=True,
        ),
        leaves(
            "an object with no uid that a chain deletes for certain",
            EDITED,
            on(SETTINGS, spec={"replicas": 2}),
            before=export([SETTINGS, on(SETTINGS, live=uid())], cli="v3.162.0"),
            to={"unapproved-replacement": "settings"},
        ),
        fires(
            "an unlisted type names the top-level input that changes",
            token(keepers={"a": 2}, delete_first=True),
            before=[token(keepers={"a": 1}), on(token())],
            says='changes the keepers of resource "token"',
            **BLIND_UPDATE,
        ),
        fires(
            "an unlisted provider, whose resources move with it",
            declare("pulumi:providers:acme", "acme", {"region": "b"}),
            before=[token(provider=declare("pulumi:providers:acme", "acme", {"region": "a"}))],
            config={"unapproved-deletion": {"guardedTypes": ["acme:*"]}},
            **BLIND_UPDATE,
        ),
        safe_edit(
            "a replacementTrigger on a provider, which stays on its cluster",
            kubernetes_provider(),
            before=[stateful_set(provider=kubernetes_provider(in_state={"replacementTrigger": "a"}))],
            **BLIND_UPDATE,
        ),
        fires(
            "a move to a provider with a kubeconfig file",
            stateful_set(provider=kubernetes_provider("next", kubeconfig="b")),
            before=[stateful_set(provider=kubernetes_provider(kubeconfig="a"))],
            says=("changes its provider", "kubeconfig file"),
            **BLIND_UPDATE,
        ),
        fires(
            "a move to a provider with an unknown kubeconfig",
            stateful_set(provider=kubernetes_provider("next", kubeconfig=UNKNOWN)),
            before=[stateful_set(provider=kubernetes_provider(), live=uid())],
            says="The value for its provider is not known",
        ),
        fires(
            "a move off an encrypted kubeconfig says so",
            stateful_set(provider=kubernetes_provider("next")),
            before=[stateful_set(provider=kubernetes_provider(kubeconfig=ENCRYPTED))],
            says="its provider, which is encrypted",
            **BLIND_UPDATE,
        ),
        silent("an encrypted uid of an object that is there", *KEPT["resources"], before=KEPT["before"]),
        fires(
            "the same where creating overwrites",
            *OVERWRITTEN["resources"],
            before=OVERWRITTEN["before"],
            on="login",
            allow_unchecked=True,
        ),
        fires(
            "an edit to a Secret that may be immutable",
            core("Secret", "login", data={"a": "hush!"}, immutable=UNKNOWN, provider=MUTABLE_SECRETS),
            on(SEALED, spec={"replicas": 2}),
            before=[core("Secret", "login", data={"a": "hush"}, provider=MUTABLE_SECRETS), on(SEALED, live=uid())],
            on="login",
            says="depends on a setting",
        ),
        fires(
            "a ConfigMap in a chain that may be immutable",
            EDITED,
            before=[
                SETTINGS,
                unsure := core(
                    "ConfigMap",
                    "b",
                    data={"a": "1"},
                    immutable=ENCRYPTED,
                    uses={"data": [SETTINGS]},
                    provider=kubernetes_provider(enableConfigMapMutable="true"),
                ),
                on(unsure),
            ],
            **BLIND_UPDATE,
        ),
        fires(
            "a field that no table knows, under a fixed name",
            account(newField="b"),
            before=[account(newField="a"), on(account())],
            says='changes the newField of service account "nodes"',
            **BLIND_UPDATE,
        ),
        safe_edit(
            "the same under a generated name",
            account(accountId=None, newField="b"),
            before=[account(accountId=None, newField="a"), on(account())],
            **BLIND_UPDATE,
        ),
        fires(
            "an encrypted field that no table knows",
            pool(newField=secret("hush")),
            before=[pool(newField=ENCRYPTED)],
            says="is encrypted in the state",
            **BLIND_UPDATE,
        ),
        fires(
            "a chain of unknown reach can be waived by the edited field",
            EDITED,
            before=[SETTINGS, BETWEEN, on(BETWEEN)],
            says="paths: [data.a]",
            **BLIND_UPDATE,
        ),
    ],
}
