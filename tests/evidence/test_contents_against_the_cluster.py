"""What the pack says of a Namespace or a definition, with the real `kubectl`, API server and namespace controller."""

import json
import os
import random
import re
import tempfile
from dataclasses import replace as changed
from pathlib import Path

import pytest
import yaml

from sandbox import toolchain
from sandbox.api_server import READER, READER_TOKEN, api_server, eventually, programs
from sandbox.toolchain import ROOT

from .. import live
from ..builders import ENCRYPTED, core, declare, kubernetes_provider, release, secret, stateful_set, waived
from ..live import add_claim, add_custom, add_stateful_set, new_namespace, reading, recorded
from ..previews import document, step
from ..replay import GUARDS, VERDICTS, offered, through_policies

REPLACEMENT, DELETION = GUARDS
CASES = int(os.environ.get("NAMESPACE_CASES", 30))
CNPG = "postgresql.cnpg.io"
OPEN = {guard: {"stackWaivers": True} for guard in GUARDS}


@pytest.fixture(scope="module")
def server(installed):
    with api_server(installed(programs), authorizes=True) as running:
        live.add_definition(running, CNPG, "Cluster")
        live.add_definition(running, CNPG, "Backup")
        yield running


@pytest.fixture(autouse=True)
def kubectl(installed, monkeypatch, tmp_path):
    live.put_on_path(monkeypatch, installed(toolchain.kubectl))
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def gke(server):
    return kubernetes_provider(kubeconfig=server.kubeconfig)


def named(outcome):
    assert "hush" not in outcome.text()
    lost = (path.split(".", 2)[1:] for waiver in offered(outcome.text(*GUARDS)) for path in waiver["paths"])
    return {tuple(parts) for parts in lost}


def told(outcome):
    return [(one.verdict, one.level) for one in outcome.of(*VERDICTS)]


@pytest.mark.parametrize("seed", range(CASES))
def test_it_names_what_the_namespace_controller_then_deletes(server, gke, seed, record_property):
    chance = random.Random(seed)
    (doomed, managed), (other, _) = (new_namespace(server, gke) for _ in range(2))
    for number in range(chance.randint(0, 8)):
        namespace, name = chance.choice([doomed, doomed, other]), f"o{number}"
        match chance.choice(["set", "claim", "database", "backup", "settings"]):
            case "set":
                templates = [{"metadata": {"name": "data"}, "spec": live.STORAGE}]
                replicas = chance.randint(0, 3)
                add_stateful_set(
                    server,
                    namespace,
                    name,
                    replicas=replicas,
                    volumeClaimTemplates=templates,
                    podManagementPolicy="Parallel",
                )
                claims = f"/api/v1/namespaces/{namespace}/persistentvolumeclaims/data-{name}-"
                eventually(
                    lambda path=claims, count=replicas: all(
                        server.call("GET", f"{path}{pod}")[0] == 200 for pod in range(count)
                    )
                )
            case "claim":
                add_claim(server, namespace, name)
            case "settings":
                live.create(server, f"/api/v1/namespaces/{namespace}/configmaps", name)
            case sort:
                add_custom(server, CNPG, "Cluster" if sort == "database" else "Backup", namespace, name)

    def with_data():
        paths = {"StatefulSet": "/apis/apps/v1/statefulsets", "Cluster": f"/apis/{CNPG}/v1/clusters"}
        paths["PersistentVolumeClaim"] = "/api/v1/persistentvolumeclaims"
        found = (
            (kind, one["metadata"]) for kind, path in paths.items() for one in server.call("GET", path)[1]["items"]
        )
        return {(kind, one["name"], one["uid"]) for kind, one in found}

    before, said = with_data(), reading(gke, before=[managed])
    server.call("DELETE", f"/api/v1/namespaces/{doomed}")
    eventually(lambda: server.call("GET", f"/api/v1/namespaces/{doomed}")[0] == 404)
    deleted = {(kind, name) for kind, name, _ in before - with_data()}
    record_property("namespaces deleted", 1)
    record_property("objects with data deleted with them", len(deleted))
    assert (named(said), told(said)) == (deleted, [(DELETION, "mandatory")] * bool(deleted))


def test_an_approval_covers_what_was_named_and_not_what_appears_later(server, gke):
    name, managed = new_namespace(server, gke)
    add_claim(server, name, "first")
    how = {"before": [managed], "config": OPEN}
    waivers = offered(reading(gke, **how).text())
    assert told(reading(gke, waivers=waivers, **how)) == []
    add_claim(server, name, "second")
    assert told(reading(gke, waivers=waivers, **how)) == [(DELETION, "mandatory")]


def test_so_does_the_approval_of_a_replacement(server, gke):
    name, managed = new_namespace(server, gke)
    add_claim(server, name, "first")
    renamed, how = (
        core("Namespace", name, metadata={"name": "other"}, provider=gke),
        {"before": [managed], "config": OPEN},
    )
    waivers = offered(reading(renamed, **how).text())
    assert [waiver["paths"] for waiver in waivers] == [["metadata.name.PersistentVolumeClaim.first"]]
    for run in ({}, {"preview": False, "preview_first": False}):
        assert told(reading(renamed, waivers=waivers, **how, **run)) == []
    add_claim(server, name, "second")
    assert told(reading(renamed, waivers=waivers, **how)) == [(REPLACEMENT, "mandatory")]


def test_it_says_which_volumes_are_retained(server, gke):
    name, managed = new_namespace(server, gke)
    for claim, policy in (("kept", "Retain"), ("gone", "Delete")):
        add_claim(server, name, claim)
        reference = {"namespace": name, "name": claim}
        live.add_volume(server, f"pv-{claim}", claimRef=reference, persistentVolumeReclaimPolicy=policy)
    text = reading(gke, before=[managed]).text()
    assert 'The volume behind PersistentVolumeClaim "kept" is set to Retain, so its data stays: "pv-kept".' in text
    assert "pv-gone" not in text


def test_one_whose_objects_this_run_deletes_with_an_approval_passes(server, gke):
    name, managed = new_namespace(server, gke)
    redis = stateful_set(
        metadata={"name": "redis", "namespace": name}, provider=gke, **recorded(add_stateful_set(server, name, "redis"))
    )
    assert named(reading(gke, before=[managed, redis])) == {("StatefulSet", "redis")}
    approval = waived(DELETION, "redis", paths=["delete.StatefulSet.redis"])
    assert told(reading(gke, before=[managed, redis], config=approval)) == []


@pytest.mark.parametrize("is_in_it", [True, False])
def test_the_live_uids_say_whether_an_object_on_another_provider_is_in_it(server, gke, is_in_it):
    name, managed = new_namespace(server, gke)
    stored = (
        recorded(add_stateful_set(server, name, "redis")) if is_in_it else {"live": {"metadata": {"uid": "elsewhere"}}}
    )
    other = kubernetes_provider("other", kubeconfig=ENCRYPTED)
    cache = stateful_set("cache", metadata={"name": "redis", "namespace": name}, provider=other, **stored)
    after = changed(cache, provider=kubernetes_provider("other", kubeconfig=secret("hush")))
    outcome = reading(gke, after, before=[managed, cache])
    assert (named(outcome), outcome.doubts) == ({("StatefulSet", "cache")} if is_in_it else set(), "")


def test_nor_is_it_doubted_once_the_update_has_run(server, gke, runner):
    name, managed = new_namespace(server, gke)
    other = kubernetes_provider("other", kubeconfig=None)
    cache = stateful_set(metadata={"name": "redis", "namespace": name}, provider=other, live={"metadata": {"uid": "a"}})
    steps = document(step("same", gke, gke), step("same", cache, cache), step("delete", managed))["steps"]
    assert told(reading(gke, cache, before=[managed, cache], steps=steps, play=runner.update)) == []


def test_a_namespace_of_the_same_name_on_another_cluster_blocks_whatever_is_approved(server, gke):
    _, managed = new_namespace(server, gke)
    elsewhere = changed(managed, live={"metadata": {"uid": "of-the-other-cluster"}})
    outcome = reading(gke, before=[elsewhere], config=waived(DELETION, "*"), allow_unchecked=True)
    assert told(outcome) == [(DELETION, "mandatory")]
    assert ("moved to another cluster" in outcome.text(), "To approve" in outcome.text()) == (True, False)


def test_a_namespace_that_is_gone_already_passes(gke):
    assert told(reading(gke, before=[core("Namespace", "long-gone", provider=gke)])) == []


def test_a_namespace_inside_a_release_is_read_too(server, gke):
    name, _ = new_namespace(server, gke)
    add_claim(server, name, "files")
    installed = release(provider=gke, live={"resourceNames": {"Namespace/v1": [name]}})
    assert named(reading(gke, before=[installed])) == {("PersistentVolumeClaim", "files")}


@pytest.mark.parametrize(
    ("group", "kind", "is_guarded"), [("acid.zalan.do", "postgresql", True), ("acme.example", "Ledger", False)]
)
def test_a_definition_takes_its_objects_and_what_they_own(server, gke, group, kind, is_guarded):
    definition, (name, _) = live.add_definition(server, group, kind), new_namespace(server, gke)
    inputs = {key: definition[key] for key in ("metadata", "spec")}
    token = "kubernetes:apiextensions.k8s.io/v1:CustomResourceDefinition"
    managed = declare(token, "definition", inputs, provider=gke, **recorded(definition))
    assert told(reading(gke, before=[managed])) == []
    owner = add_custom(server, group, kind, name, "books")
    add_claim(server, name, "owned", live.owned_by(owner))
    add_claim(server, name, "unowned")
    expected = {("PersistentVolumeClaim", f"{name}/owned"), *[(kind, f"{name}/books")] * is_guarded}
    assert named(reading(gke, before=[managed])) == expected


def test_an_api_group_that_is_down_does_not_fail_the_rest(server, gke):
    service = {"namespace": "default", "name": "nobody"}
    spec = {"group": "metrics.k8s.io", "version": "v1beta1", "service": service, "insecureSkipTLSVerify": True}
    services = "/apis/apiregistration.k8s.io/v1/apiservices"
    live.create(
        server, services, "v1beta1.metrics.k8s.io", spec=spec | {"groupPriorityMinimum": 1, "versionPriority": 1}
    )
    try:
        eventually(lambda: "metrics.k8s.io" in json.dumps(server.call("GET", "/apis")[1]))
        name, managed = new_namespace(server, gke)
        add_claim(server, name, "files")
        live.create(server, f"/api/v1/namespaces/{name}/secrets", "login")
        everything = {DELETION: {"guardedTypes": ["kubernetes:*:Secret", "kubernetes:*:PodMetrics"]}}
        assert named(reading(gke, before=[managed], config=everything)) == {("PersistentVolumeClaim", "files")}
    finally:
        server.call("DELETE", f"{services}/v1beta1.metrics.k8s.io")
    assert not [path for _, path in server.requests_by_kubectl() if re.search("secrets|configmaps", path)]


def test_the_role_in_the_rollout_guide_is_enough_and_none_is_a_doubt(server):
    gke = kubernetes_provider(kubeconfig=server.kubeconfig_with(READER_TOKEN))
    name, managed = new_namespace(server, gke)
    add_custom(server, CNPG, "Cluster", name, "orders")
    refused = reading(gke, before=[managed])
    assert told(refused) == [("unchecked-change", "mandatory")]
    assert ("these credentials may not read" in refused.text(), "hush" in refused.text()) == (True, False)

    (text,) = re.findall(r"```yaml\n(apiVersion: rbac.*?)```", (ROOT / "docs" / "rollout.md").read_text(), re.S)
    role, rbac = yaml.safe_load(text), "/apis/rbac.authorization.k8s.io/v1"
    assert server.call("POST", f"{rbac}/clusterroles", role)[0] == 201
    reference = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role["metadata"]["name"]}
    live.create(
        server, f"{rbac}/clusterrolebindings", READER, roleRef=reference, subjects=[{"kind": "User", "name": READER}]
    )
    assert eventually(lambda: named(reading(gke, before=[managed])) == {("Cluster", "orders")}, 20)


@pytest.mark.parametrize("way", ["a path", "the user's own", "a context", "a provider that has left", "policies()"])
def test_each_way_to_name_the_cluster(server, tmp_path, monkeypatch, way):
    config = json.loads(server.kubeconfig)
    if way in ("a context", "a provider that has left"):
        config |= {"current-context": "other"}
    (file := tmp_path / "config").write_text(yaml.safe_dump(config))
    settings = {"a path": {"kubeconfig": str(file)}, "a context": {"kubeconfig": None, "context": secret("local")}}
    settings |= {"the user's own": {"kubeconfig": None}}
    gke = kubernetes_provider(
        **settings.get(
            way, {"kubeconfig": server.kubeconfig.replace("not-a-secret", "stale" if "left" in way else "not-a-secret")}
        )
    )
    if way not in ("a path", "policies()"):
        monkeypatch.setenv("KUBECONFIG", str(file))
    name, managed = new_namespace(server, gke)
    add_claim(server, name, "files")
    how = {"adapter": through_policies} if way == "policies()" else {}
    assert named(reading(*[gke] * ("left" not in way), before=[managed], **how)) == {("PersistentVolumeClaim", "files")}


def test_an_update_asks_when_the_provider_with_a_secret_kubeconfig_registers(server, runner, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(scratch := Path(tempfile.mkdtemp(dir=runner.folder))))
    stored, printed, real = (
        kubernetes_provider(kubeconfig=one) for one in (ENCRYPTED, "[secret]", secret(server.kubeconfig))
    )
    name, managed = new_namespace(server, stored)
    add_claim(server, name, "files")
    steps = document(step("same", stored, printed), step("delete", managed))["steps"]
    outcome = reading(real, before=[managed], steps=steps, play=runner.update)
    first = next(one for one in outcome.findings if one.level == "mandatory")
    assert ('PersistentVolumeClaim "files"' in first.message, outcome.doubts) == (True, "")
    assert list(scratch.iterdir()) == []


def test_only_reads_reach_the_server_and_none_in_a_routine_run(server, gke):
    _, managed = new_namespace(server, gke)
    earlier = len(server.requests_by_kubectl())
    labelled = changed(managed, inputs={"metadata": managed.inputs["metadata"] | {"labels": {"a": "b"}}})
    assert told(reading(labelled, before=[managed])) == []
    assert told(reading(gke, before=[managed], config={REPLACEMENT: {"readCluster": False}})) == []
    assert len(server.requests_by_kubectl()) == earlier
    reading(gke, before=[managed])
    assert {verb for verb, _ in server.requests_by_kubectl()[earlier:]} == {"get", "list"}
