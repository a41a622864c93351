"""Losses that the state, a resource option or a flag brings about, and those that only outputs show."""

from policies.model.value import UNKNOWN
from sandbox.engine import export

from ..builders import cluster, core, kubernetes_provider, pool, random_id, stateful_set, template, uid, waived
from ..replay import BLIND_UPDATE
from .case import fires, leaves, safe_edit, silent

PROD = cluster(live={})
WORKERS = pool(on=PROD, live={})
REDIS, SCALED = stateful_set(live=uid()), stateful_set(spec={"replicas": 2})
SUFFIX, NEW_SUFFIX = random_id({"a": "1"}), random_id({"a": "2"})
SETTINGS, EDITED = (core("ConfigMap", "settings", data={"a": value}) for value in "12")
TAINTED = {"taint": True}
WITH_DEFAULT_POOL = cluster(removeDefaultNodePool=None, live={"nodePools": [{"name": "default-pool"}]})
RESIZED = pool(initialNodeCount=1, live={"initialNodeCount": 4})
UPSERTING = "4.28.0"


def watching(*paths, **fields):
    return stateful_set(in_state={"replaceOnChanges": list(paths)}, **fields)


def with_leftover(resource, *others, cli="v3.259.0", **changed):
    document = export([resource, *others], cli)
    entries = document["deployment"]["resources"]
    entry = next(entry for entry in entries if entry["urn"] == resource.urn)
    entries.append(entry | {"id": f"{entry['id']}-old", "delete": True} | changed)
    return document


def managed_by(*managers):
    return {"metadata": {"uid": "one", "managedFields": [{"manager": manager} for manager in managers]}}


def on_cli(version, *resources):
    return export(resources, cli=f"v{version}")


def following(source, resource):
    resource.in_state = {"replaceWith": [source.urn]}
    return resource


FOLLOWING_SETTINGS = following(SETTINGS, core("ConfigMap", "b", data={"a": "1"}))
DELETED_WITH = stateful_set(in_state={"deletedWith": SUFFIX.urn})
IGNORING_SPEC = stateful_set(uses={"spec": [SETTINGS]}, in_state={"ignoreChanges": ["spec"]})

CASES = {
    "unapproved-replacement": [
        fires(
            "a taint",
            stateful_set(),
            before=[stateful_set(in_state=TAINTED)],
            says=("tainted", "untaint"),
            lacks="deleted first",
        ),
        fires("--replace", PROD, before=[PROD], command="preview --replace **::prod", says="--replace names it"),
        fires(
            "replaceOnChanges",
            SCALED,
            before=[watching("spec.replicas")],
            says=("replaceOnChanges", '["spec.replicas"]'),
        ),
        fires("replaceOnChanges on everything", SCALED, before=[watching("*")], lacks="deleted first"),
        fires(
            "replaceOnChanges in a chain",
            EDITED,
            before=[SETTINGS, pool(uses={"nodeCount": [SETTINGS]}, in_state={"replaceOnChanges": ["nodeCount"]})],
        ),
        fires(
            "replaceWith",
            NEW_SUFFIX,
            before=[SUFFIX, stateful_set(in_state={"replaceWith": [SUFFIX.urn]})],
            says='"redis"',
        ),
        fires(
            "replaceWith on something that is then deleted first",
            NEW_SUFFIX,
            core("ConfigMap", "settings", data={"a": "1"}, delete_first=True),
            before=[
                SUFFIX,
                core("ConfigMap", "settings", data={"a": "1"}, in_state={"replaceWith": [SUFFIX.urn]}),
                stateful_set(uses={"spec": [SETTINGS]}),
            ],
            says=("replaceWith or deletedWith", "deleted first", '"redis"'),
        ),
        fires("deletedWith, from CLI 3.260", NEW_SUFFIX, before=on_cli("3.260.0", SUFFIX, DELETED_WITH)),
        fires("ignoreChanges in a chain, before CLI 3.163", EDITED, before=on_cli("3.162.0", SETTINGS, IGNORING_SPEC)),
        fires(
            "a tainted provider, before CLI 3.151",
            kubernetes_provider(),
            before=on_cli("3.150.0", stateful_set(provider=kubernetes_provider(in_state=TAINTED))),
        ),
        fires(
            "removeDefaultNodePool",
            PROD,
            before=[WITH_DEFAULT_POOL],
            says=('"default-pool"', '["removeDefaultNodePool"]'),
        ),
        fires(
            "removeDefaultNodePool, with a NodePool of that name",
            PROD,
            before=[cluster(removeDefaultNodePool=False), pool("main", name="default-pool", on=PROD)],
            says='node pool "main"',
        ),
        fires(
            "drift", RESIZED, before=[RESIZED], says=("with no edit", "is 4, where the program has 1", "ignoreChanges")
        ),
        fires(
            "drift in a claim template",
            wrong := stateful_set(spec={"volumeClaimTemplates": [template(kind="PVC")]}),
            before=[
                stateful_set(spec=wrong.inputs["spec"], live={"spec": {"volumeClaimTemplates": [template(kind="A")]}})
            ],
            says="with no edit",
        ),
        fires(
            "an edit",
            pool(initialNodeCount=2),
            before=[pool(initialNodeCount=1)],
            says=("from 1 to 2", "undo the change"),
        ),
        fires(
            "--refresh, where the preview does replace",
            pool(initialNodeCount=2),
            before=[pool(initialNodeCount=1)],
            command="preview --refresh",
            says="from 1 to 2",
        ),
        fires(
            "--refresh, on an object",
            stateful_set(spec={"serviceName": "b"}),
            before=[REDIS],
            command="preview --refresh",
            says="without --refresh",
        ),
        fires(
            "--refresh with no preview",
            PROD,
            before=[PROD],
            command="up --refresh --skip-preview",
            **BLIND_UPDATE,
            on="demo-dev",
            says=("cannot see the drift", "as a step of its own", '"paths": ["refresh"]'),
            doubting="demo-dev",
            allow_unchecked=True,
        ),
        fires(
            "a taint in an update that refreshes",
            cluster(),
            before=[cluster(in_state=TAINTED)],
            command="up --refresh",
            **BLIND_UPDATE,
        ),
        fires(
            "replaceWith on a cause that is deleted first",
            EDITED,
            before=[SETTINGS, following(SETTINGS, stateful_set())],
        ),
        safe_edit(
            "what hangs on such a follower, which the engine does not ask about",
            EDITED,
            core("ConfigMap", "b", data={"a": "1"}, delete_first=True),
            before=[SETTINGS, FOLLOWING_SETTINGS, stateful_set(uses={"spec": [FOLLOWING_SETTINGS]})],
        ),
        safe_edit(
            "a provider that follows",
            NEW_SUFFIX,
            before=[SUFFIX, stateful_set(provider=following(SUFFIX, kubernetes_provider()))],
        ),
        fires(
            "a provider that follows, and is deleted first",
            NEW_SUFFIX,
            kubernetes_provider(delete_first=True),
            before=on_cli("3.207.0", SUFFIX, stateful_set(provider=following(SUFFIX, kubernetes_provider()))),
        ),
        safe_edit(
            "a tainted provider on CLI 3.151",
            kubernetes_provider(),
            before=[stateful_set(provider=kubernetes_provider(in_state=TAINTED))],
            cli="3.151.0",
        ),
        safe_edit(
            "removeDefaultNodePool, with only other NodePools",
            PROD,
            before=[cluster(removeDefaultNodePool=False), WORKERS],
        ),
        fires(
            "removeDefaultNodePool, with a NodePool that names its cluster by a literal",
            PROD,
            before=[cluster(removeDefaultNodePool=False), pool("main", name="default-pool", cluster="prod-1a2b3c4")],
        ),
        fires(
            "removeDefaultNodePool beside an edit that a refresh makes harmless",
            cluster(description="a", live={}),
            before=[WITH_DEFAULT_POOL],
            command="preview --refresh",
            says='"default-pool"',
        ),
        silent("an edit beside replaceOnChanges", SCALED, before=[watching("spec.template")]),
        leaves(
            "replaceOnChanges under a provider that is not configured",
            stateful_set(metadata=None, provider=kubernetes_provider(kubeconfig=UNKNOWN, clusterIdentifier="a")),
            before=[watching("*", metadata=None, provider=kubernetes_provider(clusterIdentifier="a"))],
            to={"unchecked-change": "redis"},
        ),
        safe_edit(
            "a taint on a fixed-name ConfigMap",
            SETTINGS,
            before=[
                core("ConfigMap", "settings", data={"a": "1"}, in_state=TAINTED),
                stateful_set(uses={"spec": [SETTINGS]}),
            ],
        ),
        safe_edit(
            "a tainted provider",
            kubernetes_provider(),
            before=[stateful_set(provider=kubernetes_provider(in_state=TAINTED))],
        ),
        safe_edit("deletedWith, before CLI 3.260", NEW_SUFFIX, before=[SUFFIX, DELETED_WITH], cli="3.259.0"),
        safe_edit("ignoreChanges in a chain", EDITED, before=[SETTINGS, IGNORING_SPEC], cli="3.163.0"),
        silent(
            "removeDefaultNodePool, with that pool gone",
            PROD,
            before=[cluster(removeDefaultNodePool=False, live={"nodePools": [{"name": "a"}]})],
        ),
        silent("removeDefaultNodePool, on as before", PROD, before=[cluster(live=WITH_DEFAULT_POOL.live)]),
        silent("removeDefaultNodePool, off as before", WITH_DEFAULT_POOL, before=[WITH_DEFAULT_POOL]),
        silent("drift that --target skips", RESIZED, before=[RESIZED], command="preview --target other"),
        silent(
            "--refresh, where the program matches GKE",
            pool(initialNodeCount=2, live={}),
            before=[pool(initialNodeCount=1)],
            command="preview --refresh",
        ),
        silent(
            "the update that follows such a preview, under guards that only warn",
            pool(initialNodeCount=2, live={}),
            before=[pool(initialNodeCount=1)],
            command="up --refresh",
            preview=False,
            shipped=False,
        ),
        silent(
            "--refresh with no preview and nothing guarded",
            SETTINGS,
            before=[SETTINGS],
            command="up -rf",
            **BLIND_UPDATE,
        ),
    ],
    "unapproved-deletion": [
        fires("a leftover", PROD, before=with_leftover(PROD), on="demo-dev", says="unfinished replacement"),
        fires(
            "a leftover Namespace",
            space := core("Namespace", "space", metadata={"name": "next"}),
            db := stateful_set(metadata={"name": "db", "namespace": "shop"}),
            before=with_leftover(space, db, outputs={"metadata": {"name": "shop"}}),
            on="demo-dev",
            says='"redis"',
        ),
        fires("an unedited object with no uid", stateful_set(), before=[REDIS], says="anew"),
        fires("an edited object with another uid", stateful_set(spec={"replicas": 2}, live=uid("two")), before=[REDIS]),
        fires(
            "a generated name that has changed",
            stateful_set(metadata=None, spec={"replicas": 2}, live={"metadata": {"name": "redis-ffffffff"}}),
            before=[stateful_set(metadata=None, live=uid())],
        ),
        fires(
            "the same uid under a new field manager, where creating overwrites",
            stateful_set(sdk=UPSERTING, live=managed_by("pulumi-kubernetes-1", "pulumi-kubernetes-2")),
            before=[stateful_set(sdk=UPSERTING, live=managed_by("pulumi-kubernetes-1"))],
        ),
        fires("an alias under --target", cluster("main", was="prod"), before=[PROD], command="preview -t **::main"),
        fires("another id", cluster(live={"id": "other"}), before=[PROD]),
        fires(
            "an unknown value",
            cluster(description=UNKNOWN),
            before=[PROD],
            says="its description, which is not known",
        ),
        fires(
            "after an update",
            stateful_set(live=uid("two")),
            before=[REDIS],
            **BLIND_UPDATE,
            says="This update replaced",
        ),
        fires(
            "under --refresh",
            cluster(),
            before=[PROD],
            command="preview -r",
            says=("gone already", "without --refresh"),
        ),
        fires(
            "an import under a new name, on a CLI with no migrations",
            stateful_set("cache", live=uid()),
            before=on_cli("3.260.0", REDIS),
            on="demo-dev",
        ),
        fires(
            "a new name for the same object, where creating overwrites",
            stateful_set("cache", sdk=UPSERTING, live=uid()),
            before=on_cli("3.272.0", stateful_set(sdk=UPSERTING, live=uid())),
            on="demo-dev",
        ),
        fires("what --target names", before=[PROD], command="preview -t **::prod", on="demo-dev"),
        fires(
            "a leftover whose successor has left too",
            before=export([cluster(in_state={"delete": True})]),
            on="demo-dev",
        ),
        fires(
            "a new field manager under upsertExistingObjects",
            stateful_set(
                provider=kubernetes_provider(upsertExistingObjects="true"), live=managed_by("pulumi-kubernetes-2")
            ),
            before=[stateful_set(provider=kubernetes_provider(upsertExistingObjects="true"), live=uid())],
        ),
        silent(
            "a new field manager from 4.29",
            stateful_set(sdk="4.29.0", live=managed_by("pulumi-kubernetes-2")),
            before=[stateful_set(sdk="4.29.0", live=uid())],
        ),
        silent(
            "the field manager that the state has",
            stateful_set(sdk=UPSERTING, live=managed_by("pulumi-kubernetes-2")),
            before=[
                stateful_set(
                    sdk=UPSERTING, live=uid(), in_state={"outputs": uid() | {"__fieldManager": "pulumi-kubernetes-2"}}
                )
            ],
        ),
        silent("no id in the outputs", cluster(live={"id": 7}), before=[PROD]),
        silent("an unknown id after an update", cluster(), before=[PROD], **BLIND_UPDATE),
        silent("a retained leftover", PROD, before=with_leftover(PROD, retainOnDelete=True)),
        silent("a leftover that is not guarded", SETTINGS, before=with_leftover(SETTINGS)),
        silent("what --target skips", before=[PROD], command="preview -t other"),
        silent("the same uid", REDIS, before=[REDIS]),
        silent(
            "the same uid and field manager",
            stateful_set(sdk=UPSERTING, live=managed_by("pulumi-kubernetes-1", "kubectl")),
            before=[stateful_set(sdk=UPSERTING, live=managed_by("pulumi-kubernetes-1"))],
        ),
        silent("an edited object with no uid", SCALED, before=[REDIS]),
        silent(
            "an object that failed to start",
            stateful_set(),
            before=[stateful_set(live=uid(), in_state={"initErrors": ["a"]})],
        ),
        silent(
            "an object that something else rewrites",
            SCALED,
            before=[stateful_set(spec={"replicas": 2}, live=uid() | {"spec": {"replicas": 3}})],
        ),
        silent("an update's outputs with no uid", stateful_set(), before=[REDIS], **BLIND_UPDATE),
        silent(
            "made again after a refresh",
            stateful_set(live=uid("two")),
            before=[REDIS],
            command="up -r",
            config=waived("unapproved-replacement", "demo-dev", paths=["refresh"]),
            **BLIND_UPDATE,
        ),
        silent(
            "a retained cluster that is created anew", cluster(), before=[cluster(in_state={"retainOnDelete": True})]
        ),
        silent("what was in a cluster that is gone", before=[cluster(in_state={"pendingReplacement": True}), WORKERS]),
        leaves(
            "a migrated object",
            stateful_set("cache", live=uid()),
            before=on_cli("3.261.0", REDIS),
            to={"unchecked-change": "cache"},
            allow_unchecked=True,
        ),
        leaves(
            "a migrated cluster",
            cluster("b", name="a", live={}),
            before=on_cli("3.272.0", cluster(name="a")),
            to={"unchecked-change": "b"},
            allow_unchecked=True,
        ),
    ],
    "statefulset-claim-templates": [
        fires(
            "new, while the guard only warns",
            stateful_set(),
            before=[],
            config={"unapproved-replacement": {"enforcementLevel": "advisory"}},
        ),
        silent(
            "deployed, while it warns",
            REDIS,
            before=[REDIS],
            config={"unapproved-replacement": {"enforcementLevel": "advisory"}},
        ),
    ],
}
