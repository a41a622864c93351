"""What the pack cannot tell, and what settles it."""

from policies.model.value import UNKNOWN
from sandbox.engine import export

from ..builders import (
    ENCRYPTED,
    bare_cluster,
    chart,
    cluster,
    core,
    declare,
    kubeconfig,
    kubernetes_provider,
    pool,
    release,
    secret,
    stateful_set,
    token,
    uid,
)
from ..replay import BLIND_UPDATE
from .case import fires, leaves, safe_edit, silent

SEALED = core("Secret", "login", data=ENCRYPTED, live=uid("login"))
OPENED = core("Secret", "login", data=secret({"password": "hush"}))
SETTINGS, EDITED = (core("ConfigMap", "settings", data={"a": value}) for value in "12")
SEALED_GKE, GKE = (
    kubernetes_provider(kubeconfig=ENCRYPTED),
    kubernetes_provider(kubeconfig=secret(kubeconfig(token="hush"))),
)
CHART = chart()
CHILDREN = [CHART, stateful_set(parent=CHART), core("Service", "redis", parent=CHART)]
HOLDS = {"resourceNames": {"StatefulSet.apps/apps/v1": ["default/postgres"]}}
OFF = {guard: {"enforcementLevel": "disabled"} for guard in ("unapproved-replacement", "unapproved-deletion")}
TRIGGERED = {"replacementTrigger": "a"}


def on(source, **fields):
    return stateful_set(uses={"spec": [source]}, **{"live": uid(), **fields})


def edited_on(source):
    """Its preview has no uid, as with credentials that may only read."""
    return on(source, spec={"replicas": 2}, live=None)


def job(**fields):
    metadata = {"name": "job", "annotations": {"pulumi.com/replaceUnready": "true"}}
    return declare("kubernetes:batch/v1:Job", "job", {"metadata": metadata}, **fields)


def topic(**fields):
    return declare("gcp:pubsub/topic:Topic", "topic", {"tier": "a"}, **fields)


def by_file(path):
    return kubernetes_provider(kubeconfig=path)


ON_SECRET = [SEALED, on(SEALED)]
CLIENT_SIDE = kubernetes_provider(enableServerSideApply="false")
GROUP = declare("kubernetes:yaml/v2:ConfigGroup", "group", {})
FILE = declare("kubernetes:yaml/v2:ConfigFile", "file", {}, parent=GROUP)
BETWEEN = token(uses={"seed": [SETTINGS]})

CASES = {
    "unchecked-change": [
        fires(
            "an encrypted Secret",
            OPENED,
            before=ON_SECRET,
            says=("encrypted", '"redis"', "as plain text"),
            **BLIND_UPDATE,
        ),
        fires("the same under --skip-preview", OPENED, before=ON_SECRET, command="up --skip-preview", **BLIND_UPDATE),
        fires(
            "the same in a preview with no uids",
            OPENED,
            edited_on(SEALED),
            before=ON_SECRET,
            on="login",
            says="read the plan",
            allow_unchecked=True,
        ),
        fires(
            "encrypted inline pools",
            bare_cluster(nodePools=secret([{"name": "hush"}])),
            before=[bare_cluster(nodePools=ENCRYPTED)],
            says="nodePools",
            **BLIND_UPDATE,
        ),
        fires(
            "a default pool that may be among encrypted ones",
            cluster(),
            before=[cluster(removeDefaultNodePool=False, live={"nodePools": ENCRYPTED})],
            says="removeDefaultNodePool",
            **BLIND_UPDATE,
        ),
        fires(
            "an encrypted kubeconfig",
            GKE,
            before=[stateful_set(provider=SEALED_GKE)],
            says="clusterIdentifier",
            **BLIND_UPDATE,
        ),
        fires(
            "a move off an encrypted kubeconfig",
            stateful_set(provider=kubernetes_provider("next")),
            before=[stateful_set(provider=SEALED_GKE)],
            says="clusterIdentifier",
            **BLIND_UPDATE,
        ),
        fires(
            "another kubeconfig file",
            by_file("b"),
            before=[stateful_set(provider=by_file("a"))],
            says="a kubeconfig file",
            **BLIND_UPDATE,
        ),
        fires(
            "an unknown kubeconfig",
            stateful_set(provider=kubernetes_provider(kubeconfig=UNKNOWN)),
            before=[stateful_set(provider=kubernetes_provider(), live=uid())],
            on="gke",
            says="not known yet",
        ),
        fires(
            "an unknown selector",
            stateful_set(spec={"selector": UNKNOWN}),
            before=[stateful_set(live=uid())],
            says="spec.selector",
        ),
        fires(
            "an unknown name of a Namespace, whose contents keep their uids",
            core("Namespace", "shop", metadata={"name": UNKNOWN}),
            inside := stateful_set(metadata={"name": "db", "namespace": "shop"}, live=uid()),
            before=[core("Namespace", "shop", live=uid("two")), inside],
            on="shop",
        ),
        fires(
            "an unknown block that the update will not check again",
            cluster(privateClusterConfig=UNKNOWN, live={}),
            before=[cluster()],
            command="preview --refresh",
        ),
        fires(
            "an unlisted type",
            token(length=9, delete_first=True),
            before=[token(), on(token())],
            says="length",
            **BLIND_UPDATE,
        ),
        fires(
            "an unlisted type with a name",
            token(name="a", length=9),
            before=[token(name="a"), on(token())],
            **BLIND_UPDATE,
        ),
        fires(
            "an unlisted GCP type with a name",
            topic(name="a", tier="b"),
            before=[topic(name="a"), on(topic())],
            **BLIND_UPDATE,
        ),
        fires(
            "an unlisted type with an encrypted input",
            token(length=secret(8), delete_first=True),
            before=[token(length=ENCRYPTED), on(token())],
            says="encrypted",
            **BLIND_UPDATE,
        ),
        fires("an unlisted type that is given a name", token(name="a"), before=[token(), on(token())], **BLIND_UPDATE),
        fires("a name in place of a generated one", topic(name="a"), before=[topic(), on(topic())], **BLIND_UPDATE),
        fires(
            "an unlisted type in a chain",
            EDITED,
            before=[SETTINGS, BETWEEN, on(BETWEEN)],
            says="what goes with it",
            **BLIND_UPDATE,
        ),
        fires(
            "the same in a preview",
            EDITED,
            BETWEEN,
            edited_on(BETWEEN),
            before=[SETTINGS, BETWEEN, on(BETWEEN)],
            on="settings",
            allow_unchecked=True,
        ),
        fires(
            "a deep replaceOnChanges in a chain",
            EDITED,
            before=[SETTINGS, pool(uses={"autoscaling": [SETTINGS]}, in_state={"replaceOnChanges": ["autoscaling.a"]})],
            **BLIND_UPDATE,
        ),
        fires(
            "replaceOnChanges inside an encrypted value",
            pool(autoscaling=secret({"a": 1})),
            before=[pool(autoscaling=ENCRYPTED, in_state={"replaceOnChanges": ["autoscaling.a"]})],
            **BLIND_UPDATE,
        ),
        fires(
            "a replacementTrigger",
            cluster(),
            before=[cluster(in_state=TRIGGERED)],
            says="replacementTrigger",
            **BLIND_UPDATE,
        ),
        fires(
            "a Job that is replaced unless ready",
            job(),
            before=[job(), on(job())],
            says="replaceUnready",
            **BLIND_UPDATE,
        ),
        fires("a chart that is not rendered", CHART, before=CHILDREN, says=("could not render", '"redis"')),
        fires(
            "a migration, or an import",
            stateful_set("cache", live=uid()),
            before=export([stateful_set(live=uid())], cli="v3.272.0"),
            says="state migration",
            allow_unchecked=True,
        ),
        fires(
            "an edit with no uid, on a CLI that does not record replaceOnChanges",
            stateful_set(spec={"replicas": 2}),
            before=export([stateful_set(live=uid())], cli="v3.162.0"),
            says="check that the plan says update",
            allow_unchecked=True,
        ),
        silent(
            "the same on a later CLI",
            stateful_set(spec={"replicas": 2}),
            before=export([stateful_set(live=uid())], cli="v3.163.0"),
        ),
        silent(
            "the same with a provider that never asks the server",
            stateful_set(spec={"replicas": 2}, sdk="3.30.0"),
            before=export([stateful_set(live=uid(), sdk="3.30.0")], cli="v3.162.0"),
        ),
        *(
            silent(f"an edit with no uid on an old CLI, {title}", after, before=export([before], cli="v3.162.0"))
            for title, before, after in (
                ("and none before", stateful_set(), stateful_set(spec={"replicas": 2})),
                ("with an unknown in it", stateful_set(live=uid()), stateful_set(spec={"replicas": UNKNOWN})),
                (
                    "applied by the client",
                    stateful_set(provider=CLIENT_SIDE, live=uid()),
                    stateful_set(provider=CLIENT_SIDE, spec={"replicas": 2}),
                ),
            )
        ),
        leaves(
            "an edit with no uid on an old CLI, that is known to replace it",
            stateful_set(spec={"serviceName": "b"}),
            before=export([stateful_set(live=uid())], cli="v3.162.0"),
            to={"unapproved-replacement": "redis"},
        ),
        fires(
            "a chart inside a group, whose outermost parent is not rendered",
            GROUP,
            before=[GROUP, FILE, stateful_set(parent=FILE), core("Service", "redis", parent=FILE)],
        ),
        fires(
            "a dynamic provider's resource",
            token(length=9),
            before=[token(__provider="a"), on(token())],
            **BLIND_UPDATE,
        ),
        fires(
            "a bridged resource with no generated name",
            token(length=9),
            before=[token(__defaults=[]), on(token())],
            **BLIND_UPDATE,
        ),
        fires(
            "a replaceOnChanges beside an encrypted value that would delete it first",
            core("Secret", "login", data=secret({}), immutable=True),
            before=[core("Secret", "login", data=ENCRYPTED, in_state={"replaceOnChanges": ["immutable"]}), on(SEALED)],
            **BLIND_UPDATE,
        ),
        safe_edit(
            "a taint, which the provider is not asked about",
            OPENED,
            before=[core("Secret", "login", data=ENCRYPTED, in_state={"taint": True}), on(SEALED)],
            **BLIND_UPDATE,
        ),
        safe_edit(
            "a replacementTrigger on something that is created first",
            SETTINGS,
            before=[core("ConfigMap", "settings", data={"a": "1"}, in_state=TRIGGERED), on(SETTINGS)],
            **BLIND_UPDATE,
        ),
        safe_edit(
            "an unedited Job",
            plain := declare(job().type, "job", {"metadata": {"name": "job"}}),
            before=[plain, on(plain)],
            **BLIND_UPDATE,
        ),
        silent("a dependant that is declared first now", edited_on(SEALED), OPENED, before=ON_SECRET),
        silent(
            "a dependant that is gone already",
            OPENED,
            before=[SEALED, on(SEALED, in_state={"pendingReplacement": True})],
        ),
        silent(
            "an encrypted value under --refresh, whose cluster keeps its id",
            bare_cluster(nodePools=secret([{}]), live={}),
            before=[bare_cluster(nodePools=ENCRYPTED)],
            command="preview --refresh",
        ),
        silent(
            "removeDefaultNodePool with no such pool",
            cluster(),
            before=[cluster(removeDefaultNodePool=False)],
            **BLIND_UPDATE,
        ),
        fires(
            "a Release that a preview changes",
            GKE,
            release(provider=GKE, live={"resourceNames": UNKNOWN}),
            before=[release(provider=SEALED_GKE, live=HOLDS)],
            on="gke",
            allow_unchecked=True,
        ),
        silent("the update of a plain up", OPENED, on(SEALED), before=ON_SECRET, command="up --yes", **BLIND_UPDATE),
        silent("the dependant keeps its uid", OPENED, on(SEALED), before=ON_SECRET),
        silent(
            "the Secret keeps its uid",
            core("Secret", "login", data=secret({"a": "b"}), live=uid("login")),
            edited_on(SEALED),
            before=ON_SECRET,
        ),
        leaves(
            "the preview shows the loss",
            OPENED,
            on(SEALED, live=None),
            before=ON_SECRET,
            to={"unapproved-deletion": "redis"},
        ),
        silent(
            "something else on the provider keeps its uid",
            core("ConfigMap", "settings", provider=GKE, live=uid("two")),
            stateful_set(provider=GKE, spec={"replicas": 2}),
            before=[
                core("ConfigMap", "settings", provider=SEALED_GKE, live=uid("two")),
                stateful_set(provider=SEALED_GKE, live=uid()),
            ],
        ),
        silent(
            "a Release that is left alone",
            release(provider=GKE, live=HOLDS),
            before=[release(provider=SEALED_GKE, live=HOLDS)],
        ),
        silent(
            "the cluster keeps its id",
            bare_cluster(nodePools=secret([{}]), live={}),
            before=[bare_cluster(nodePools=ENCRYPTED)],
        ),
        silent(
            "only the output is encrypted",
            cluster(description="a"),
            before=[cluster(description="a", live={"description": ENCRYPTED})],
            **BLIND_UPDATE,
        ),
        safe_edit(
            "an encrypted kubeconfig beside an identifier",
            kubernetes_provider(clusterIdentifier="a"),
            before=[stateful_set(provider=kubernetes_provider(kubeconfig=ENCRYPTED, clusterIdentifier="a"))],
            **BLIND_UPDATE,
        ),
        safe_edit(
            "the same kubeconfig file", by_file("a"), before=[stateful_set(provider=by_file("a"))], **BLIND_UPDATE
        ),
        silent(
            "nothing guarded on the Secret", OPENED, stateful_set(), before=[SEALED, stateful_set()], **BLIND_UPDATE
        ),
        safe_edit(
            "a Secret with a generated name",
            core("Secret", "login", metadata=None, data=secret({})),
            before=[core("Secret", "login", metadata=None, data=ENCRYPTED), on(SEALED)],
            **BLIND_UPDATE,
        ),
        safe_edit(
            "an unlisted type, unedited", token(delete_first=True), before=[token(), on(token())], **BLIND_UPDATE
        ),
        safe_edit("an unlisted type with no name", token(length=9), before=[token(), on(token())], **BLIND_UPDATE),
        safe_edit(
            "an unlisted type with a generated name", topic(tier="b"), before=[topic(), on(topic())], **BLIND_UPDATE
        ),
        safe_edit(
            "an unlisted type that is created first",
            token(name="a", length=9, delete_first=False),
            before=[token(name="a"), on(token())],
            **BLIND_UPDATE,
        ),
        leaves(
            "what is lost for certain anyway",
            EDITED,
            BETWEEN,
            on_both := stateful_set(uses={"spec": [BETWEEN, SETTINGS]}),
            before=[SETTINGS, BETWEEN, on_both],
            to={"unapproved-replacement": "settings"},
            **BLIND_UPDATE,
        ),
        silent("both guards off", OPENED, before=ON_SECRET, config=OFF, **BLIND_UPDATE),
    ],
    "unapproved-deletion": [
        fires(
            "the loss, traced to its doubtful cause",
            OPENED,
            on(SEALED, live=None),
            before=ON_SECRET,
            says='data of Secret "login", which is encrypted',
        ),
    ],
    "unapproved-replacement": [
        leaves(
            "a pool that a doubtful cause has probably deleted already",
            token(length=9, delete_first=True),
            pool(nodeConfig={"serviceAccount": "b"}),
            before=[token(), pool(nodeConfig={"serviceAccount": "a"}, uses={"nodeConfig": [token()]})],
            to={"unchecked-change": "token", "unapproved-deletion": "workers"},
            **BLIND_UPDATE,
        ),
        fires(
            "a dependency that was not edited",
            token(),
            pool(maxPodsPerNode=8),
            before=[token(), pool(uses={"maxPodsPerNode": [token()]})],
            **BLIND_UPDATE,
        ),
        fires(
            "an edit of its own beside that cause",
            token(length=9, delete_first=True),
            pool(nodeConfig={}, maxPodsPerNode=8),
            before=[token(), pool(nodeConfig={}, uses={"nodeConfig": [token()]})],
            doubting="token",
            **BLIND_UPDATE,
        ),
        fires(
            "an edit of its own under a Secret that may not have changed",
            OPENED,
            on(SEALED, spec={"serviceName": "b"}),
            before=ON_SECRET,
            doubting="login",
            **BLIND_UPDATE,
        ),
        fires(
            "the same, after a doubtful edit that does not reach it",
            token(length=9, delete_first=True),
            OPENED,
            on(SEALED, spec={"serviceName": "b"}),
            before=[token(), pool(nodeConfig={}, uses={"nodeConfig": [token()]}), *ON_SECRET],
            doubting="token login",
            **BLIND_UPDATE,
        ),
        leaves(
            "a StatefulSet that a doubtful cause has probably deleted through a Secret",
            token(length=9, delete_first=True),
            on(SEALED, spec={"serviceName": "b"}),
            before=[token(), core("Secret", "login", data=ENCRYPTED, uses={"data": [token()]}), on(SEALED)],
            to={"unchecked-change": "token", "unapproved-deletion": "redis"},
            **BLIND_UPDATE,
        ),
    ],
}
