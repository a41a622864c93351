"""The upgrades of a Helm Release, rendered by the real `helm`. tests/evidence holds the verdicts to real upgrades."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from policies.inputs.helm import template as helm
from sandbox.wire import UNKNOWN

from .builders import ENCRYPTED, declare, kubernetes_provider, release, secret, waived
from .replay import BLIND_UPDATE, GUARDS, offered, replay, through_policies

pytestmark = pytest.mark.usefixtures("renders")

REPLACEMENT, DELETION = GUARDS
REFUSED, UNCHECKED = "release-upgrade-refused", "unchecked-change"
CHART = Path(__file__).parent / "charts" / "vault"
SET = {"StatefulSet.apps/apps/v1": ["vault"]}
CLAIM = SET | {"PersistentVolumeClaim/v1": ["files"]}
VOLUME = SET | {"PersistentVolume/v1": ["disk"]}
DEFINITION = {"CustomResourceDefinition.apiextensions.k8s.io/apiextensions.k8s.io/v1": ["clusters.postgresql.cnpg.io"]}
KEEP = {"annotations": {"helm.sh/resource-policy": "keep"}}
ORDERS = declare("kubernetes:postgresql.cnpg.io/v1:Cluster", "orders", {"metadata": {"name": "orders"}})


def store(values=None, holds=SET, status=None, **fields):
    inputs = {"name": "store", "namespace": "shop", "chart": str(CHART), "version": "1.0.0", "values": values}
    return release("store", **inputs | fields, live={"resourceNames": holds, "status": status})


def upgrade(old, new, holds=SET, **how):
    """The preview of a Release that changes, and so does not know its resourceNames."""
    return replay(store(new, UNKNOWN), before=[store(old, holds)], **how)


def rules(outcome):
    assert "hush" not in outcome.text()
    return outcome.verdicts(*GUARDS, REFUSED, UNCHECKED)


def sized(size, **spec):
    return {"claim": {"spec": {"resources": {"requests": {"storage": size}}, **spec}}}


@pytest.mark.parametrize(
    ("old", "new", "holds", "rule", "says"),
    [
        ({}, {"name": "safe"}, SET, REPLACEMENT, 'StatefulSet "vault": metadata.name goes from "vault" to "safe"'),
        ({}, {"name": None}, SET, REPLACEMENT, "no longer renders it. The edit is to values.name."),
        ({"size": None, "image": "a"}, {"image": "a"}, SET, REFUSED, "1Gi"),
        (sized("1Gi"), {"image": "b"}, CLAIM, REPLACEMENT, 'deletes PersistentVolumeClaim "files"'),
        (sized("1Gi"), {"claim": secret({})}, CLAIM, UNCHECKED, "secret or not known"),
        ({"claim": KEEP}, {"image": "b"}, CLAIM, None, ""),
        ({}, {"size": "2Gi"}, SET, REFUSED, 'requests.storage goes from "1Gi" to "2Gi"'),
        ({}, {"labels": {"v": "2"}}, SET, REFUSED, 'spec.selector.matchLabels.v goes from unset to "2"'),
        (sized("2Gi"), sized("1Gi"), CLAIM, REFUSED, 'In PersistentVolumeClaim "files"'),
        (sized("1Gi", storageClassName="a"), sized("1Gi", storageClassName="b"), CLAIM, REFUSED, "copy the data"),
        (sized("1Gi"), sized("1Gi", storageClassName="b"), CLAIM, UNCHECKED, "which the cluster has already chosen"),
        (sized("1Gi"), sized("2Gi", volumeMode="Filesystem"), CLAIM, None, ""),
        ({"volume": {"nfs": {"path": "/a"}}}, {"volume": {"nfs": {"path": "/b"}}}, VOLUME, REFUSED, "a second volume"),
        ({"volume": {"nfs": {}}}, {"volume": {"nfs": {}, "nodeAffinity": {"required": {"a": 1}}}}, VOLUME, None, ""),
        ({}, {"size": "1024Mi", "image": "b"}, SET, None, ""),
        ({"name": "safe"}, {}, {"StatefulSet.apps/apps/v1": ["shop/safe"]}, None, ""),
        ({"failsUpgrades": True}, {"failsUpgrades": True, "size": "2Gi"}, SET, REFUSED, "2Gi"),
        ({"image": ENCRYPTED}, {"image": secret("hush"), "size": "2Gi"}, SET, REFUSED, "2Gi"),
        ({"size": ENCRYPTED}, {"size": secret("hush"), "image": "b"}, SET, UNCHECKED, "secret or not known"),
        ({"size": ENCRYPTED}, {"size": secret("hush")}, SET, UNCHECKED, "secret or not known"),
        ({"image": ENCRYPTED}, {"image": secret("hush")}, SET, None, ""),
        ({}, {"labels": secret({"hush": "hush"})}, SET, UNCHECKED, "secret or not known"),
        ({}, {"name": secret("hush")}, SET, UNCHECKED, "secret or not known"),
        ({"name": ENCRYPTED}, {"name": secret(False)}, SET, UNCHECKED, 'may lose StatefulSet "vault"'),
        ({}, {"name": UNKNOWN}, SET, UNCHECKED, "secret or not known"),
        ({"size": "1Gi"}, {"size": UNKNOWN}, SET, UNCHECKED, "secret or not known"),
        ({}, {"image": UNKNOWN}, SET, None, ""),
        ({}, {"image": UNKNOWN, "name": "safe"}, SET, REPLACEMENT, '"safe"'),
        ({}, UNKNOWN, SET, UNCHECKED, "the whole of its values"),
        (ENCRYPTED, secret({"image": "hush"}), SET, UNCHECKED, "the whole of its values"),
        ({}, {"fail": "hush"}, SET, UNCHECKED, "the chart does not render with these values"),
        ({}, {"image": "b"}, {"StatefulSet.apps/apps/v1": ["another"]}, UNCHECKED, "depend on what its chart finds"),
        ({}, {"image": "b"}, ENCRYPTED, UNCHECKED, 'may lose Helm Release "store"'),
        (
            {"database": "orders"},
            {"database": "next"},
            {"Cluster.postgresql.cnpg.io/postgresql.cnpg.io/v1": ["orders"]},
            REPLACEMENT,
            "takes its claims with it",
        ),
    ],
)
def test_an_upgrade(old, new, holds, rule, says):
    outcome = upgrade(old, new, holds)
    assert rules(outcome) == [rule] * bool(rule)
    assert says in outcome.text()


@pytest.mark.parametrize(("annotations", "is_lost"), [({}, True), (KEEP, False)])
@pytest.mark.parametrize("how", ["dropped", "uninstalled", "replaced"])
def test_a_definition_takes_its_databases_unless_helm_keeps_it(how, annotations, is_lost):
    values = {"name": "", "definition": {"on": True, **annotations}}
    after = {"dropped": [store({"name": ""}, UNKNOWN)], "uninstalled": [], "replaced": [store(values, name="next")]}
    outcome = replay(*after[how], ORDERS, before=[store(values, DEFINITION), ORDERS])
    assert rules(outcome) == [DELETION if how == "uninstalled" else REPLACEMENT] * is_lost
    assert ('"orders", by way of CustomResourceDefinition' in outcome.text()) == is_lost


def test_retaining_a_release_does_not_save_what_its_upgrade_drops():
    before = [store(in_state={"retainOnDelete": True})]
    assert rules(replay(store({"name": "safe"}), before=before)) == [REPLACEMENT]


@pytest.mark.parametrize(("flags", "found"), [({"reuseValues": True}, []), ({}, [REPLACEMENT])])
def test_reused_values_stay(flags, found):
    before = [store({"name": "safe"}, {"StatefulSet.apps/apps/v1": ["safe"]})]
    assert rules(replay(store({"image": "b"}, **flags), before=before)) == found


@pytest.mark.parametrize(
    ("old", "found"),
    [
        pytest.param(store({"name": "vault"}), [], id="a deployed value stays"),
        pytest.param(store({"image": "a"}), [REPLACEMENT], id="a default goes"),
        pytest.param(
            store({"name": None}, status={"revision": 2}, reuseValues=True), [UNCHECKED], id="it may have stayed"
        ),
    ],
)
def test_a_null_among_reused_values(old, found):
    assert rules(replay(store({"name": None, "image": "b"}, UNKNOWN, reuseValues=True), before=[old])) == found


@pytest.mark.parametrize(
    ("spec", "was", "found"),
    [
        pytest.param({}, {}, [REFUSED], id="the cluster chose both"),
        pytest.param({"storageClassName": "a"}, {}, [REFUSED], id="Helm waited until it was bound"),
        pytest.param({}, {"forceUpdate": True, "status": {"revision": 1}}, [REFUSED], id="an install forces nothing"),
        pytest.param({"storageClassName": "a"}, {"skipAwait": True}, [UNCHECKED], id="it may not be bound"),
        pytest.param({}, {"forceUpdate": True}, [UNCHECKED], id="it worked the last time"),
        pytest.param({"volumeName": "a"}, {}, [UNCHECKED], id="the cluster may have a default class"),
        pytest.param({"volumeName": "a", "storageClassName": ""}, {}, [], id="the chart chose both"),
    ],
)
def test_force_update_overwrites_even_an_unchanged_claim(spec, was, found):
    old = store(sized("1Gi", **spec), CLAIM, **{"status": {"revision": 2}} | was)
    outcome = replay(store(sized("1Gi", **spec), UNKNOWN, forceUpdate=True, timeout=9), before=[old])
    assert rules(outcome) == found
    assert ("remove forceUpdate" in outcome.text()) == bool(found)


def test_force_update_is_silent_with_no_claim_or_no_upgrade():
    assert not rules(replay(store({"image": "b"}, UNKNOWN, forceUpdate=True), before=[store()]))
    unchanged = store(sized("1Gi"), CLAIM, forceUpdate=True)
    assert not rules(replay(unchanged, before=[unchanged]))


def test_the_offered_approval_covers_that_object_and_no_other():
    both = {"StatefulSet.apps/apps/v1": ["vault"], "PersistentVolumeClaim/v1": ["files"]}
    (waiver,) = offered(upgrade(sized("1Gi"), {"claim": None}, both).text(REPLACEMENT))
    assert waiver["paths"] == ["resourceNames.PersistentVolumeClaim.files"]
    config = {guard: {"waivers": [waiver]} for guard in GUARDS}
    assert not rules(upgrade(sized("1Gi"), {"claim": None}, both, config=config))
    assert rules(upgrade(sized("1Gi"), {"claim": None, "name": "safe"}, both, config=config)) == [REPLACEMENT]
    assert rules(replay(before=[store(sized("1Gi"), both)], config=config)) == [DELETION]


def test_an_approval_may_name_the_edit_instead():
    config = waived(REPLACEMENT, "store", paths=["values.name"])
    assert not rules(upgrade({}, {"name": "safe"}, config=config))
    assert rules(upgrade({}, {"name": "safe", "image": "b"}, config=config)) == [REPLACEMENT]


@pytest.mark.parametrize("values", [{"size": "2Gi"}, {"image": secret("hush")}])
@pytest.mark.parametrize("how", [{}, BLIND_UPDATE, {"adapter": through_policies}])
def test_an_unchanged_release_is_not_rendered(renders, values, how):
    stored = {key: ENCRYPTED if isinstance(value, dict) else value for key, value in values.items()}
    assert not rules(replay(store(values), before=[store(stored)], **how))
    assert renders() == []


@pytest.mark.parametrize("values", [{"image": "b"}, {"fail": "a"}])
def test_a_release_that_holds_nothing_guarded_is_rendered_only_to_look_for_hooks(renders, values):
    assert not rules(upgrade({}, values, {"Service/v1": ["vault"]}))
    assert all(json.dumps(values) in call for call in renders())


def test_helm_gets_no_secret_no_cluster_and_no_post_renderer(renders, tmp_path):
    hook = {"postrender": str(tmp_path / "helm")}
    new = store({"image": secret("hush"), "more": [secret({"a": "hush"})]}, UNKNOWN, **hook)
    outcome = replay(new, before=[store({"image": ENCRYPTED}, **hook)])
    assert "post-renderer" in outcome.doubts
    assert len(renders()) == 2
    for call in renders():
        assert not re.search("hush|post|dry-run|validate", call.replace(str(CHART), ""))
        assert "--namespace=shop --values=values.json" in call
        assert f"-- store {CHART} KUBECONFIG={os.devnull}" in call


@pytest.mark.parametrize("field", ["name", "chart", "version", "namespace"])
def test_what_looks_like_a_flag_stays_an_argument(tmp_path, field):
    flag = {"chart": "a/b", field: f"--output-dir={tmp_path / 'written'}"}
    assert rules(replay(store({"image": "b"}, **flag), before=[store(**flag)])) == [UNCHECKED]
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize("field", ["chart", "version"])
def test_a_secret_chart_or_version_is_not_put_on_a_command_line(renders, field):
    assert rules(replay(store({"image": "b"}, **{field: secret("hush")}), before=[store()])) == [UNCHECKED]
    assert renders() == []


def test_policies_prints_nothing_that_was_rendered():
    outcome = upgrade({}, {"name": "hush"}, adapter=through_policies)
    assert rules(outcome) == [REPLACEMENT]
    assert rules(upgrade({}, {"labels": {"hush": "hush"}}, adapter=through_policies)) == [REFUSED]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ({"version": "0.9.0"}, {"reuseValues": True}, "the old chart's defaults"),
        ({}, {"chart": "/nowhere"}, "there is no chart at its path"),
        ({"values": {"fail": "hush"}}, {}, "That is the old chart"),
        ({}, {"chart": "nobody/vault"}, "the chart was not found"),
        ({}, {"chart": "a\0b"}, "could not be run"),
        ({}, {"chart": "https://user:hush@127.0.0.1:1/a.tgz"}, "may hold a credential"),
        ({}, {"repositoryOpts": {"repo": "http://127.0.0.1:1"}}, "could not be reached"),
    ],
)
@pytest.mark.parametrize("how", [{}, BLIND_UPDATE])
def test_what_cannot_be_rendered_is_unchecked_with_its_cause(old, new, says, how):
    outcome = replay(store(**{"values": {"image": "b"}} | new), before=[store(**old)], **how)
    assert rules(outcome) == [UNCHECKED]
    assert says in outcome.text()


DATABASE = {"Cluster.postgresql.cnpg.io/postgresql.cnpg.io/v1": ["orders"]}


@pytest.mark.parametrize(
    ("old", "new", "holds", "rule", "says"),
    [
        ({}, {"image": "b"}, SET, UNCHECKED, "cannot compare the fields"),
        ({}, {"name": "safe"}, SET, REPLACEMENT, 'metadata.name goes from "vault" to "safe"'),
        ({}, {"name": secret("hush")}, SET, UNCHECKED, "secret or not known"),
        (KEEP, {"name": "safe"}, SET, UNCHECKED, "may tell Helm to keep it"),
        ({}, {"name": "safe", **KEEP}, SET, REPLACEMENT, "unless the old chart, which is gone, gave it"),
        ({}, {"image": "b"}, {"PersistentVolumeClaim/v1": ["files"]}, REPLACEMENT, 'PersistentVolumeClaim "files"'),
        ({}, {"database": "orders"}, DATABASE, None, ""),
        ({}, {"image": "b"}, DATABASE, REPLACEMENT, '"orders"'),
        ({}, {"image": "b"}, ENCRYPTED, UNCHECKED, 'may lose Helm Release "store"'),
    ],
)
@pytest.mark.parametrize("gone", ["/nowhere/vault-0.9.0.tgz", "charts/vault-0.9.0.tgz"])
def test_without_the_old_chart_the_names_are_compared(gone, old, new, holds, rule, says):
    outcome = replay(store(new, UNKNOWN), before=[store(old, holds, chart=gone, version="0.9.0")])
    assert rules(outcome) == [rule] * bool(rule)
    assert says in outcome.text()


def test_a_chart_that_was_overwritten_is_compared_by_name():
    assert rules(replay(store({"name": "safe"}, UNKNOWN), before=[store(version="0.9.0")])) == [REPLACEMENT]


def test_a_relative_path_is_never_taken_from_the_packs_own_folder(monkeypatch):
    monkeypatch.chdir(CHART.parent)
    assert "relative path" in replay(store(chart="./vault"), before=[store()]).doubts


def test_without_helm(monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    assert "there is no `helm` on PATH" in upgrade({}, {"image": "b"}).doubts


def test_the_limits_of_time_and_size(monkeypatch, tmp_path):
    monkeypatch.setattr(helm, "MAX_MANIFEST_BYTES", 10)
    assert "more than the limit" in upgrade({}, {"image": "b"}).doubts
    monkeypatch.setattr(helm, "TIMEOUT_SECONDS", 0.2)
    (tmp_path / "helm").write_text(f"#!/bin/sh\nexec {shutil.which('sleep')} 600\n")
    assert "timed out" in upgrade({}, {"image": "b"}).doubts


@pytest.mark.parametrize("stream", [1, 2])
def test_a_helm_that_prints_too_much_is_stopped_while_it_runs(monkeypatch, tmp_path, stream):
    monkeypatch.setattr(helm, "MAX_MANIFEST_BYTES", 10)
    (tmp_path / "helm").write_text(f"#!/bin/sh\necho more than ten bytes >&{stream}\nexec sleep 600\n")
    assert "more than the limit" in upgrade({}, {"image": "b"}).doubts


def test_the_providers_unknown_settings_do_not_hide_an_upgrade():
    known, unknown = (kubernetes_provider(clusterIdentifier="a", context=one) for one in ("a", UNKNOWN))
    assert rules(replay(store({"size": "2Gi"}, provider=unknown), before=[store(provider=known)])) == [REFUSED]


@pytest.mark.parametrize(("claim", "found"), [({"on": True}, [DELETION]), (KEEP, [])])
def test_after_an_update_what_went_is_reported(claim, found):
    outcome = replay(store({"claim": claim}, SET), before=[store({"claim": claim}, CLAIM)], **BLIND_UPDATE)
    assert rules(outcome) == found
    assert ('no longer has PersistentVolumeClaim "files"' in outcome.text()) == bool(found)


@pytest.mark.parametrize(("config", "found"), [({}, [REPLACEMENT]), (waived(REPLACEMENT, "store"), [])])
def test_what_an_update_was_seen_to_drop_is_told_once(config, found):
    after = store({"name": "safe"}, {"StatefulSet.apps/apps/v1": ["safe"]})
    assert rules(replay(after, before=[store()], **BLIND_UPDATE, config=config)) == found
