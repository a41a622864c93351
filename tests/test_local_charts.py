"""A chart in a folder is edited in place, so what is on disk may not be what was deployed. Run with `helm`."""

from functools import partial

import pytest

from sandbox.wire import UNKNOWN

from .builders import declare, release
from .replay import VERDICTS, offered, replay

pytestmark = pytest.mark.usefixtures("renders")

REPLACEMENT, DELETION, UNCHECKED = VERDICTS
DATA_LOSS, REFUSED = "unapproved-data-loss", "release-upgrade-refused"
CLAIM = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: NAME\n"
KEEP = "  annotations: {helm.sh/resource-policy: keep}\n"
DATABASE = """
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: NAME}
spec:
  replicas: {{ .Values.NAME }}
  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: {{ .Values.size }}}}}}]
---
"""
ONE_CLAIM = {"PersistentVolumeClaim/v1": ["data"]}
TWO_DATABASES = {"StatefulSet.apps/apps/v1": ["a", "b"]}
SIZES = {"a": 3, "b": 3, "size": "1Gi"}


@pytest.fixture
def upgrade(tmp_path):
    def of(template, old, new, holds=ONE_CLAIM, was="1.0.0", revision=1, inputs=None, **how):
        """With `new` None, the Release leaves the program."""
        (tmp_path / "chart" / "templates").mkdir(parents=True, exist_ok=True)
        (tmp_path / "chart" / "Chart.yaml").write_text("{apiVersion: v2, name: chart, version: 1.0.0}")
        (tmp_path / "chart" / "templates" / "all.yaml").write_text(template)
        store = partial(release, "store", name="store", chart=str(tmp_path / "chart"))
        after = (
            [] if new is None else [store(version="1.0.0", values=new, **inputs or {}, live={"resourceNames": UNKNOWN})]
        )
        before = store(version=was, values=old, live={"resourceNames": holds, "status": {"revision": revision}})
        return replay(*after, before=[before], **how)

    return of


def said(outcome):
    return [(one.rule, one.message.split(". ")[0]) for one in outcome.of(*VERDICTS, DATA_LOSS, REFUSED)]


def test_a_new_version_that_keeps_the_names_passes(upgrade):
    assert said(upgrade(CLAIM.replace("NAME", "data"), {}, {}, was="0.9.0")) == []


@pytest.mark.parametrize("was", ["0.9.0", "1.0.0"])
@pytest.mark.parametrize("name", ["files", 'data-{{ now | date "20060102150405" }}', "data-{{ randNumeric 9 }}"])
def test_a_name_that_is_gone_is_a_loss(upgrade, was, name):
    ((rule, problem),) = said(upgrade(CLAIM.replace("NAME", name), {}, {"image": "b"}, was=was))
    assert (rule, 'deletes PersistentVolumeClaim "data"' in problem) == (REPLACEMENT, True)


def test_unless_the_name_may_come_from_the_cluster(upgrade):
    name = '{{ (lookup "v1" "ConfigMap" "a" "b").name | default "files" }}'
    outcome = upgrade(CLAIM.replace("NAME", name), {}, {"image": "b"})
    assert said(outcome) == [(REPLACEMENT, 'This run may lose PersistentVolumeClaim "data"')]


@pytest.mark.parametrize(
    ("new", "rule"), [({"on": False}, REPLACEMENT), (None, DELETION)], ids=["dropped", "uninstalled"]
)
@pytest.mark.parametrize("other", [{}, {"keepAlive": True}])
def test_an_annotation_that_only_the_template_has_may_not_be_deployed(upgrade, new, rule, other):
    template = "{{ if .Values.on }}\n" + CLAIM.replace("NAME", "data") + KEEP + "{{ end }}"
    outcome = upgrade(template, {"on": True} | other, new)
    assert [(one, problem.startswith("This run may lose")) for one, problem in said(outcome)] == [(rule, True)]
    assert "raising the chart's version" in outcome.text()


@pytest.mark.parametrize("new", [{"on": False}, None], ids=["dropped", "uninstalled"])
def test_one_that_a_deployed_value_brings_about_is(upgrade, new):
    template = (
        "{{ if .Values.on }}\n"
        + CLAIM.replace("NAME", "data")
        + "{{ if .Values.keep }}\n"
        + KEEP
        + "{{ end }}{{ end }}"
    )
    assert said(upgrade(template, {"on": True, "keep": True}, new)) == []


BOTH = DATABASE.replace("NAME", "a") + DATABASE.replace("NAME", "b")


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"a": 4}, []),
        ({"a": 2}, [(DATA_LOSS, "This run may lose data")]),
        ({"size": "2Gi"}, [(UNCHECKED, 'The upgrade of Helm Release "store" may fail halfway')]),
    ],
)
def test_beside_a_new_version_the_values_show_what_may_change(upgrade, edit, expected):
    config = {DATA_LOSS: {"enforcementLevel": "mandatory"}}
    assert said(upgrade(BOTH, SIZES, SIZES | edit, TWO_DATABASES, was="0.9.0", config=config)) == expected


def test_the_approval_of_a_scale_down_is_for_one_statefulset(upgrade):
    (waiver,) = offered(upgrade(BOTH, SIZES, SIZES | {"a": 2}, TWO_DATABASES).text(DATA_LOSS))
    outcome = upgrade(BOTH, SIZES, SIZES | {"a": 2, "b": 2}, TWO_DATABASES, config={DATA_LOSS: {"waivers": [waiver]}})
    assert [('"b"' in problem, rule) for rule, problem in said(outcome)] == [(True, DATA_LOSS)]


def hook(events, policy=""):
    policy = f", helm.sh/hook-delete-policy: '{policy}'" if policy else ""
    return CLAIM.replace("NAME", "cache") + f"  annotations: {{helm.sh/hook: '{events}'{policy}}}\n"


@pytest.mark.parametrize("holds", [ONE_CLAIM, {"Service/v1": ["web"]}], ids=["beside a claim", "alone"])
@pytest.mark.parametrize(
    ("template", "how", "is_lost"),
    [
        (hook("pre-install,pre-upgrade"), {}, True),
        (hook("post-install, post-upgrade", "before-hook-creation"), {}, True),
        (hook("pre-upgrade"), {"revision": 2}, True),
        (hook("pre-upgrade"), {}, False),
        (hook("pre-install"), {}, False),
        (hook("pre-install,pre-upgrade", "before-hook-creation,hook-succeeded"), {}, False),
        (hook("pre-install,pre-upgrade", "hook-failed"), {}, False),
        (hook("pre-install,pre-upgrade"), {"inputs": {"disableCRDHooks": True}}, False),
    ],
)
def test_a_claim_that_is_a_hook_of_every_upgrade_is_a_loss(upgrade, holds, template, how, is_lost):
    outcome = upgrade(f"{CLAIM.replace('NAME', 'data')}---\n{template}", {}, {"image": "b"}, holds, **how)
    assert [(rule, '"cache" and creates it again' in problem) for rule, problem in said(outcome)] == [
        (REPLACEMENT, True)
    ] * is_lost


@pytest.mark.parametrize(
    ("template", "revision", "is_lost"),
    [
        ("{{ if lt .Release.Revision 3 }}\n" + CLAIM + "{{ end }}", 1, False),
        ("{{ if lt $.Release.Revision 3 }}\n" + CLAIM + "{{ end }}", 2, True),
        (CLAIM + "  labels: {revision: '{{ .Release.Revision }}'}", 7, False),
    ],
)
def test_the_chart_is_rendered_with_the_revision_that_helm_will_give_it(upgrade, template, revision, is_lost):
    outcome = upgrade(template.replace("NAME", "data"), {}, {"image": "b"}, revision=revision)
    assert [rule for rule, problem in said(outcome) if "deletes" in problem] == [REPLACEMENT] * is_lost
    assert len(said(outcome)) == is_lost


def test_a_patch_scales_down_an_object_of_a_release(tmp_path, upgrade):
    upgrade(BOTH, SIZES, SIZES, TWO_DATABASES)
    store = release(
        "store", name="store", chart=str(tmp_path / "chart"), values=SIZES, live={"resourceNames": TWO_DATABASES}
    )
    patch = declare(
        "kubernetes:apps/v1:StatefulSetPatch", "fewer", {"metadata": {"name": "b"}, "spec": {"replicas": 1}}
    )
    ((rule, problem),) = said(replay(store, patch, before=[store]))
    assert (rule, 'StatefulSet "b" of Helm Release "store"' in problem) == (DATA_LOSS, True)
