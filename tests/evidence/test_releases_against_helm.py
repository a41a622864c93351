"""Holds unapproved-replacement and release-upgrade-refused to real Helm upgrades on the real API server."""

import json
import os
import random
import re
import shutil
import subprocess
import zlib
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from sandbox import toolchain
from sandbox.api_server import api_server, eventually, programs
from sandbox.chart_repository import helm_environment, http_repository

from ..builders import ENCRYPTED, release, secret
from ..replay import GUARDS, replay

CASES = int(os.environ.get("HELM_CASES", 400))
CHARTS = Path(__file__).parent / "charts"
VERSIONS = ("1.0.0", "1.1.0", "2.0.0")
HELMS = ("3.19.0", "4.2.0")
DEFINITION = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/clusters.postgresql.cnpg.io"
WATCHED = {
    "StatefulSet": "/apis/apps/v1/namespaces/{}/statefulsets",
    "PersistentVolumeClaim": "/api/v1/namespaces/{}/persistentvolumeclaims",
    "PersistentVolume": "/api/v1/persistentvolumes",
    "CloudNativePG cluster": "/apis/postgresql.cnpg.io/v1/namespaces/{}/clusters",
}

# What each value can be, besides unset.
CLAIM_SPEC = {
    "spec.storageClassName": ["standard", "fast", '""', "null"],
    "spec.accessModes": ["[ReadWriteOnce]", "[ReadWriteMany]"],
    "spec.volumeMode": ["Filesystem", "Block", "null"],
    "spec.selector": ["null", "{}", "{matchLabels: {disk: ssd}}"],
}
STORE = {
    "enabled": [False],
    "fullnameOverride": ["db-store", "other"],
    "namespaced": [True],
    "policy": ["keep", "delete"],
    "image": ["store:2"],
    "replicas": [0, 3],
    "selector.tier": ["data", "cache"],
    "spec.serviceName": ["store", "headless"],
    "spec.podManagementPolicy": ["OrderedReady", "Parallel", "null"],
    "spec.revisionHistoryLimit": ["10", "3"],
    "disk.none": [True],
    "disk.typed": [True],
    "disk.size": ["1024Mi", "1073741824", "2Gi", "1G"],
    "disk.metadata.labels": ["{}", "null", "{tier: data}", "{chart: v{{ .Chart.Version }} }", '{tier: ""}'],
    "disk.metadata.annotations": ["{}", "null", "{backup: daily}"],
    **{f"disk.{key}": choices for key, choices in CLAIM_SPEC.items()},
}
SHOP = {
    "database": [False],
    "existingClaim": ["uploads", "mine"],
    "seed": ["pre-install", "plain"],
    "scratchOn": ["install", "upgrade"],
    "uploads.name": ["media"],
    "uploads.policy": ["keep"],
    "uploads.size": ["1Gi", "2048Mi", "4Gi"],
    **{f"uploads.{key}": choices for key, choices in CLAIM_SPEC.items()},
    **{f"store.{key}": STORE[key] for key in ("fullnameOverride", "disk.size")},
}
OPTIONS = {"store": STORE, "shop": SHOP}
# The cases take these in turn, so that even a short run makes each sort of change.
MAIN_EDITS = [
    *((chart, key) for chart, options in OPTIONS.items() for key in options),
    *((chart, "version") for chart in OPTIONS),
    ("store", "no values"),
    ("shop", "reuseValues"),
]


class Case(NamedTuple):
    chart: str
    before: dict
    after: dict
    """Values by their dotted paths."""
    versions: tuple = ("1.0.0", "1.0.0")
    flag: str = ""
    is_local: bool = False
    revision: int = 1
    renderer: str = "4.2.0"
    secret_list: str = ""
    """The value that the pack sees as a secret."""
    is_old_chart_gone: bool = False
    is_bound: bool = True


def seeded(seed):
    rng, (chart, main) = random.Random(seed), MAIN_EDITS[seed % len(MAIN_EDITS)]
    options = OPTIONS[chart]
    while True:
        before = {key: rng.choice(choices) for key, choices in options.items() if rng.random() < 0.2}
        edited = [key for key in (main, *rng.sample(sorted(options), rng.choice([0, 0, 1, 2]))) if key in options]
        after = before | {key: rng.choice([None, *options[key]]) for key in edited}
        after = {key: value for key, value in after.items() if value is not None and main != "no values"}
        is_bumped = main == "version" or rng.random() < 0.1
        versions = tuple(rng.sample(VERSIONS, 2)) if is_bumped else (rng.choice(VERSIONS),) * 2
        flag = main if main == "reuseValues" else rng.choice([""] * 12 + ["reuseValues", "resetValues"])
        if flag == "reuseValues":
            after = {key: after[key] for key in edited if key in after}
        is_edited = before.get(main) != after.get(main) if main in options else is_bumped or before != after
        # The rule says that it cannot see whether a claim's class lets it grow, and one with no class cannot.
        may_not_grow = before.get("uploads.spec.storageClassName") == '""' and (
            before.get("uploads.size") != after.get("uploads.size")
        )
        if is_edited and not may_not_grow:
            how = rng.random() < 0.25, rng.choice([1, 1, 1, 2]), rng.choice(HELMS)
            return Case(chart, before, after, versions, flag, *how)


def nested(flat):
    values = {}
    for path, value in flat.items():
        *parents, last = path.split(".")
        inner = values
        for key in parents:
            inner = inner.setdefault(key, {})
        inner[last] = value
    return values


class Cluster:
    """The API server, the charts, and the Helm 3 that stands for the one inside the provider."""

    def __init__(self, server, helm, environment, folder, url):
        self.server, self._helm, self._environment, self._folder, self._url = server, helm, environment, folder, url

    def inputs(self, case, namespace, values, version):
        remote = {"chart": case.chart, "repositoryOpts": {"repo": self._url}}
        source = {"chart": str(self._folder / version / case.chart)} if case.is_local else remote
        return {"name": "db", "namespace": namespace, "version": version, "values": nested(values), **source}

    def helm(self, inputs, *arguments):
        command = [self._helm, *arguments, "--namespace", inputs["namespace"]]
        values = json.dumps(inputs["values"])
        return subprocess.run(command, env=self._environment, input=values, capture_output=True, text=True)

    def deploy(self, verb, inputs, *more):
        flags = [f"--version={inputs['version']}", "--values=-", "--disable-openapi-validation"]
        flags += [f"--repo={self._url}"] * ("repositoryOpts" in inputs)
        flags += (f"--{word}-values" for word in ("reuse", "reset") if f"{word}Values" in inputs)
        flags += ["--force"] * ("forceUpdate" in inputs)
        return self.helm(inputs, verb, inputs["name"], inputs["chart"], *flags, *more)

    def resource_names(self, inputs, *more):
        names = {}
        manifest = self.helm(inputs, "get", "manifest", inputs["name"], *more).stdout
        for one in filter(None, yaml.load_all(manifest, yaml.BaseLoader)):
            kind = ".".join(filter(None, (one["kind"], one["apiVersion"].rpartition("/")[0])))
            name = "/".join(filter(None, map(one["metadata"].get, ("namespace", "name"))))
            names.setdefault(f"{kind}/{one['apiVersion']}", []).append(name)
        return names

    def uids(self, namespace):
        """Of the objects that are not being deleted."""
        return {
            (kind, one["metadata"]["name"]): one["metadata"]["uid"]
            for kind, path in WATCHED.items()
            if kind != "CloudNativePG cluster" or self.has_definition()
            for one in self.server.call("GET", path.format(namespace))[1]["items"]
            if "deletionTimestamp" not in one["metadata"]
        }

    def give_volumes(self, namespace):
        """As the volume controller does when it binds a claim."""
        claims = WATCHED["PersistentVolumeClaim"].format(namespace)
        for claim in self.server.call("GET", claims)[1]["items"]:
            if "volumeName" not in claim["spec"]:
                path, patch = (
                    f"{claims}/{claim['metadata']['name']}",
                    {"spec": {"volumeName": claim["metadata"]["uid"]}},
                )
                assert self.server.call("PATCH", path, patch, "merge-patch+json")[0] == 200

    def has_definition(self):
        def settled():
            status, definition = self.server.call("GET", DEFINITION)
            return status if status == 404 or "deletionTimestamp" not in definition["metadata"] else None

        return eventually(settled) == 200


def versioned(chart, version, into):
    shutil.copytree(CHARTS / chart, into / chart)
    about = into / chart / "Chart.yaml"
    about.write_text(about.read_text().replace("version: 1.0.0", f"version: {version}"))
    if chart == "shop":
        versioned("store", min(version, "1.1.0"), into / chart / "charts")
    return into / chart


@pytest.fixture(scope="module")
def cluster(installed, tmp_path_factory):
    helm, folder = installed(toolchain.helm, "3.19.0"), tmp_path_factory.mktemp("charts")
    charts = [versioned(chart.name, version, folder / version) for chart in CHARTS.iterdir() for version in VERSIONS]
    with api_server(installed(programs)) as server, helm_environment(helm) as env, http_repository(helm, charts) as url:
        server.add_storage_class("standard", is_default=True)
        server.add_storage_class("fast")
        (folder / "kubeconfig").write_text(server.kubeconfig)
        yield Cluster(server, helm, env | {"KUBECONFIG": str(folder / "kubeconfig")}, folder, url)


def as_the_pack_sees(case, old, new):
    if key := case.secret_list:
        old = old | {"values": old["values"] | {key: ENCRYPTED}}
        new = new | {"values": new["values"] | {key: secret(new["values"][key])}}
    if case.is_old_chart_gone:
        old = old | {"chart": f"{old['chart']}-deleted.tgz"}
    return old | ({} if case.is_bound else {"skipAwait": True}), new


def refused_in(complaint):
    patched = re.findall(r'cannot patch "([^"]+)" with kind (\w+): [^&]*? is (?:invalid|forbidden)', complaint)
    replaced = re.findall(r'failed to replace object: (\w+)[\w.]* "([^"]+)" is invalid', complaint)
    return {(kind, name) for name, kind in patched} | set(replaced)


def named_in(text):
    return set(re.findall(rf'({"|".join(WATCHED)}) "(?:[^"/]+/)?([^"]+)"', text))


@pytest.fixture
def compare(cluster, installed, monkeypatch, record_property, request):
    """Installs, asks the pack, upgrades, and returns what was lost and what was refused."""
    namespace = re.sub(r"[^a-z0-9]+", "-", request.node.name)[-40:].strip("-")

    def run(case):
        assert cluster.server.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})[0] == 201
        old = cluster.inputs(case, namespace, case.before, case.versions[0])
        new = cluster.inputs(case, namespace, case.after, case.versions[1]) | ({case.flag: True} if case.flag else {})
        done = cluster.deploy("install", old)
        assert done.returncode == 0, done.stderr
        # A claim with a null class cannot be upgraded even to the same values.
        revision = 1 if case.before.get("uploads.spec.storageClassName") == "null" else case.revision
        if revision > 1:
            done = cluster.deploy("upgrade", old)
            assert done.returncode == 0, done.stderr
        if case.is_bound:
            cluster.give_volumes(namespace)
            cluster.server.bind_claims(namespace)
        live = {"resourceNames": cluster.resource_names(old), "status": {"status": "deployed", "revision": revision}}

        with helm_environment(installed(toolchain.helm, case.renderer)) as env, monkeypatch.context() as patched:
            for name, value in env.items():
                patched.setenv(name, value)
            was, now = (release(live=live, **side) for side in as_the_pack_sees(case, old, new))
            said = replay(now, before=[was])

        uids, done = cluster.uids(namespace), cluster.deploy("upgrade", new)
        lost = {where for where, _ in uids.items() - cluster.uids(namespace).items()}
        refused = refused_in(done.stderr)
        # Helm's own refusal, before it changes anything. The pack cannot see an object that no Release lists.
        is_not_adopted = "cannot be imported into the current release" in done.stderr
        assert bool(refused or is_not_adopted) == bool(done.returncode), done.stderr

        said_lost = named_in("\n".join(one.message for one in said.findings if one.verdict in GUARDS))
        said_refused, unchecked = named_in(said.text("release-upgrade-refused")), named_in(said.doubts)
        missed = ((lost - said_lost) | (refused - said_refused)) - unchecked
        # Helm stops at a refusal, before it deletes what the chart has dropped.
        false = (said_refused - refused) | (set() if done.returncode else said_lost - lost)
        counts = {"lost": lost, "refused": refused, "unchecked": unchecked, "missed": missed, "false": false}
        for name, found in {"cases": 1, "not adopted": is_not_adopted, **counts}.items():
            record_property(f"helm upgrades, {name}", int(bool(found)))
        story = f"{case}\n{said.text()}\n{done.stderr[:600]}"
        assert (missed, false) == (set(), set()), story
        # A pack that could render nothing would miss nothing.
        assert "could not render" not in said.text(), story
        return lost, refused, unchecked

    return run


@pytest.mark.parametrize("seed", range(CASES))
def test_a_seeded_upgrade(compare, seed):
    compare(seeded(seed))


def test_random_values_cause_no_finding(compare):
    assert compare(Case("shop", {}, {"store.image": "store:2"})) == (set(), set(), set())


@pytest.mark.parametrize(("kept_before", "is_lost"), [(True, False), (False, True)], ids=["earlier", "late"])
def test_keep_has_to_be_deployed_first(compare, kept_before, is_lost):
    keep = {"uploads.policy": "keep"}
    lost, _, unchecked = compare(Case("shop", keep if kept_before else {}, keep | {"existingClaim": "uploads"}))
    assert (bool(lost), unchecked) == (is_lost, set())


@pytest.mark.parametrize(
    ("before", "after", "is_lost"),
    [
        ({}, {"instances": 3}, False),
        ({}, {"name": "books"}, True),
        ({"policy": "keep"}, {"name": ""}, False),
        ({"policy": "keep"}, {"policy": "keep", "definition": False}, True),
    ],
    ids=["scaled", "renamed", "kept", "undefined"],
)
def test_an_operators_object(cluster, compare, before, after, is_lost):
    try:
        # The object is rendered once its definition is there, which is in the second revision.
        lost, _, unchecked = compare(Case("ledger", before, after, revision=2))
    finally:
        cluster.server.call("DELETE", DEFINITION)
    assert (bool(lost), unchecked, cluster.has_definition()) == (is_lost, set(), False)


RARE = {
    "an empty label": Case("store", {}, {"disk.metadata.labels": '{tier: ""}'}),
    "an empty label in the selector": Case("store", {}, {"selector.tier": ""}),
    "an empty selector in a template": Case("store", {}, {"disk.spec.selector": "{}"}),
    "an empty selector in a claim": Case("shop", {}, {"uploads.spec.selector": "{}"}),
    "a null class in a template": Case("store", {}, {"disk.spec.storageClassName": "null"}),
    "a null class in a claim": Case("shop", {}, {"uploads.spec.storageClassName": "null"}),
    "a class that stays null": Case(
        "shop", {"uploads.spec.storageClassName": "null"}, {"uploads.spec.storageClassName": "null", "seed": "plain"}
    ),
    "a null volume mode": Case("shop", {}, {"uploads.spec.volumeMode": "null"}),
    "a zero time in a template": Case("store", {}, {"disk.metadata.creationTimestamp": "null"}),
    "the first upgrade, on reused values": Case("shop", {"scratchOn": "install"}, {}),
}


@pytest.mark.parametrize("name", RARE)
def test_a_rare_case(compare, name):
    compare(RARE[name])


def stored(before, after, **how):
    return Case("store", before, after, **how)


def labelled(before, after):
    return stored(*({"disk.metadata.annotations": f"{{at: {text} }}"} for text in (before, after)))


def forced(before, after=None, **how):
    """Version 2 has one claim."""
    return Case("shop", before, before | (after or {}), ("2.0.0", "2.0.0"), "forceUpdate", **how)


def reused(before, after):
    return stored(before, after, flag="reuseValues")


def sourced(before, after):
    return Case("disk", {"source": before}, {"source": after})


def csi(more=""):
    return f"csi: {{driver: disks.example.com, volumeHandle: a, {more}}}"


def affinity(label, zone="a"):
    term = {"matchExpressions": [{"key": label, "operator": "In", "values": [zone]}]}
    return {"spec.nodeAffinity": json.dumps({"required": {"nodeSelectorTerms": [term]}})}


def vendored(chart, values, version):
    return Case(chart, values, values, ("1.0.0", version), is_local=True, is_old_chart_gone=True)


SAFE, LOST, REFUSED, UNCHECKED = set(), {"lost"}, {"refused"}, {"unchecked"}
GROWN, RENAMED, CLASS = {"disk.size": "2Gi"}, {"fullnameOverride": "other"}, {"uploads.spec.storageClassName": "fast"}
API = {"needs": "apps/v1/Deployment"}  # The server has it, and `helm template` does not assume so.
USERS = {"users": [{"role": "reader", "password": "hush"}]}
ZONE, BETA_ZONE = "topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"
EXPANDS = "controllerExpandSecretRef: {name: a, namespace: a}"
DISK, RBD = "gcePersistentDisk: {pdName: a%s}", "rbd: {monitors: [a], image: a%s}"
# What the server shows, and whether the pack may leave it unchecked.
AS_REAL_CHARTS_DO = {
    "api safe": (stored({}, API), SAFE),
    "api refused": (stored({}, API | GROWN), REFUSED),
    "api lost": (stored(API, API | RENAMED, is_local=True, renderer="3.19.0"), LOST),
    "secret list safe": (stored(USERS, USERS | {"image": "store:2"}, secret_list="users"), SAFE),
    "secret list refused": (stored(USERS, USERS | GROWN, secret_list="users"), REFUSED),
    "secret list lost": (stored(USERS, USERS | RENAMED, secret_list="users"), LOST),
    "equals sign": (stored({"argument": "="}, {"argument": "="} | GROWN), REFUSED),
    "time in quotes": (labelled("12:30", '"12:30"'), SAFE),
    "timestamp in quotes": (labelled("2024-01-01T00:00:00Z", '"2024-01-01T00:00:00Z"'), SAFE),
    "timestamp respelt": (labelled("2024-01-01T00:00:00Z", "2024-01-01T00:00:00+00:00"), REFUSED),
    "forced": (forced({}), REFUSED),
    "forced with class": (forced(CLASS, revision=2), REFUSED),
    "forced with both": (forced(CLASS | {"uploads.spec.volumeName": "a"}), SAFE),
    "forced with volume": (forced({"uploads.spec.volumeName": "a"}), REFUSED | UNCHECKED),
    "forced unbound": (forced(CLASS, is_bound=False), UNCHECKED),
    "forced unbound default": (forced({}, is_bound=False), REFUSED),
    "forced no claim": (stored({}, {"image": "store:2"}, flag="forceUpdate"), SAFE),
    "null name": (reused(RENAMED, {"fullnameOverride": None}), SAFE),
    "null size": (reused(GROWN, {"disk.size": None}), SAFE),
    "null map": (reused({"selector.tier": "a"}, {"selector": None}), SAFE),
    "null default": (reused({"image": "store:2"}, {"enabled": None}), LOST),
    "null inner default": (reused({"spec.revisionHistoryLimit": "3"}, {"spec.serviceName": None}), REFUSED),
    "volume grows": (Case("disk", {}, {"spec.capacity": "{storage: 2Gi}", "spec.storageClassName": "a"}), SAFE),
    "volume source": (sourced(csi(), DISK % ""), REFUSED),
    "volume attribute": (sourced(csi(), csi("volumeAttributes: {a: ''}")), REFUSED),
    "volume type": (sourced(csi(), csi("fsType: ext4")), REFUSED),
    "volume empty fields": (sourced(csi(), csi("readOnly: false, fsType: '', volumeAttributes: {}")), SAFE),
    "volume first secret": (sourced(csi(), csi(EXPANDS)), SAFE),
    "volume no secret": (sourced(csi(EXPANDS), csi()), REFUSED),
    "volume partition": (sourced(DISK % "", DISK % ", partition: 0"), SAFE),
    "volume defaults": (sourced(RBD % "", RBD % ", pool: rbd, user: admin, keyring: /etc/ceph/keyring"), SAFE),
    "volume mode": (Case("disk", {}, {"spec.volumeMode": "Block"}), REFUSED),
    "volume default mode": (Case("disk", {}, {"spec.volumeMode": "Filesystem"}), SAFE),
    "volume first zone": (Case("disk", {}, affinity(ZONE)), SAFE),
    "volume other zone": (Case("disk", affinity(ZONE), affinity(ZONE, "b")), REFUSED),
    "volume from beta": (Case("disk", affinity(BETA_ZONE), affinity(ZONE)), SAFE),
    "volume to beta": (Case("disk", affinity(ZONE), affinity(BETA_ZONE)), REFUSED),
    "vendored": (vendored("store", {}, "1.1.0"), UNCHECKED),
    "vendored renamed": (vendored("store", {}, "2.0.0"), LOST),
    "vendored kept": (vendored("store", {"policy": "keep"}, "2.0.0"), UNCHECKED),
}


@pytest.mark.parametrize("name", AS_REAL_CHARTS_DO)
def test_usage(compare, name):
    case, expected = AS_REAL_CHARTS_DO[name]
    found = zip(("lost", "refused", "unchecked"), compare(case), strict=True)
    assert {answer for answer, objects in found if objects} == expected


def test_an_upgrade_that_times_out_has_already_deleted_what_it_drops(cluster):
    assert cluster.server.call("POST", "/api/v1/namespaces", {"metadata": {"name": "late"}})[0] == 201
    old, new = (cluster.inputs(stored({}, {}, is_local=True), "late", values, "1.0.0") for values in ({}, RENAMED))
    assert cluster.deploy("install", old).returncode == 0
    # With no nodes, the new StatefulSet never becomes ready.
    assert cluster.helm(new, "upgrade", "db", new["chart"], "--values=-", "--wait", "--timeout=1s").returncode
    assert [name for kind, name in cluster.uids("late") if kind == "StatefulSet"] == ["other"]


def test_helm_does_not_adopt_the_claim_that_a_hook_left_and_nothing_is_lost(compare):
    assert compare(Case("shop", {"seed": "pre-install"}, {"seed": "plain"})) == (set(), set(), set())


def test_a_claim_that_is_an_upgrade_hook_is_created_anew(compare):
    hook = {"seed": "pre-install,pre-upgrade"}
    compare(Case("shop", hook, hook | {"uploads.size": "4Gi"}))


@pytest.mark.parametrize("is_atomic", [False, True], ids=["left as it failed", "rolled back by --atomic"])
@pytest.mark.parametrize(
    ("bad", "next_values", "is_lost"),
    [
        ({"image": "typo"}, {}, False),
        ({"image": "typo"}, {"image": "store:2"}, False),
        ({"disk.size": "2Gi"}, {}, False),
        ({"image": "typo"}, {"fullnameOverride": "other"}, True),
    ],
    ids=["rollback", "retry", "rollback of a refusal", "rename"],
)
def test_what_follows_a_failed_upgrade(cluster, renders, request, is_atomic, bad, next_values, is_lost):
    """The state holds what the provider stores for a failure: the failed revision's inputs and names."""
    namespace = f"failed-{zlib.crc32(request.node.name.encode())}"
    assert cluster.server.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})[0] == 201
    case = Case("store", {}, {}, is_local=True)
    good, failed, new = (cluster.inputs(case, namespace, values, "1.0.0") for values in ({}, bad, next_values))
    assert cluster.deploy("install", good).returncode == 0
    # No pod ever runs here, so an upgrade that waits times out.
    assert cluster.deploy("upgrade", failed, "--atomic" if is_atomic else "--wait", "--timeout=1s").returncode != 0
    live = {
        "resourceNames": cluster.resource_names(failed, "--revision=2"),
        "status": {"status": "failed", "revision": 2},
    }
    said = replay(release(live=live, **new), before=[release(live=live, in_state={"initErrors": ["failed"]}, **failed)])

    uids, done = cluster.uids(namespace), cluster.deploy("upgrade", new)
    lost = {where for where, _ in uids.items() - cluster.uids(namespace).items()}
    assert (done.returncode, bool(lost)) == (0, is_lost), done.stderr
    assert named_in(said.text()) == lost


def test_a_failed_install_can_be_tried_again(cluster, renders):
    namespace = "failed-install"
    assert cluster.server.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})[0] == 201
    inputs = cluster.inputs(Case("store", {}, {}, is_local=True), namespace, {}, "1.0.0")
    assert cluster.deploy("install", inputs, "--wait", "--timeout=1s").returncode != 0
    live = {"resourceNames": cluster.resource_names(inputs), "status": {"status": "failed", "revision": 1}}
    said = replay(release(live=live, **inputs), before=[release(live=live, in_state={"initErrors": ["a"]}, **inputs)])
    uids, done = cluster.uids(namespace), cluster.deploy("upgrade", inputs)
    assert (done.returncode, cluster.uids(namespace), said.findings) == (0, uids, []), done.stderr
    assert uids


@pytest.mark.parametrize(
    ("values", "is_lost"),
    [
        ({}, True),
        ({"always": True}, False),
        ({"ifOurs": True}, False),
        ({"keep": True}, False),
        ({"looksFor": "other"}, False),
    ],
    ids=["only if missing", "always", "if it is the Release's", "kept", "another claim"],
)
def test_a_chart_that_looks_up_its_own_claim(cluster, renders, request, values, is_lost):
    namespace = f"lookup-{zlib.crc32(request.node.name.encode())}"
    assert cluster.server.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})[0] == 201
    base = {
        "name": "db",
        "namespace": namespace,
        "version": "1.0.0",
        "chart": str(CHARTS.parents[1] / "charts" / "once"),
    }
    old, new = (base | {"values": values | {"note": note}} for note in "ab")
    assert cluster.deploy("install", old).returncode == 0
    live = {"resourceNames": cluster.resource_names(old), "status": {"status": "deployed", "revision": 1}}
    said = replay(release(live=live, **new), before=[release(live=live, **old)])
    uids, done = cluster.uids(namespace), cluster.deploy("upgrade", new)
    lost = {where for where, _ in uids.items() - cluster.uids(namespace).items()}
    assert (done.returncode, bool(lost), named_in(said.doubts), named_in(said.text())) == (0, is_lost, lost, lost)
