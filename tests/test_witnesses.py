"""Each way of running has other witnesses, and none is believed about a value that it did not know."""

import json

import pytest

from sandbox.engine import Declared
from sandbox.wire import UNKNOWN

from . import previews
from .builders import chart, core, declare, kubernetes_provider, pool, release, secret, token
from .previews import document, events, same, step
from .replay import VERDICTS, replay, through_policies, through_serve
from .runner import UP

REPLACEMENT, DELETION, UNCHECKED = VERDICTS
DATA_LOSS = "unapproved-data-loss"
BLOCKS = {DATA_LOSS: {"enforcementLevel": "mandatory"}}
each_adapter = pytest.mark.parametrize("adapter", [through_serve, through_policies])


def instance(settings, **more):
    return declare("gcp:sql/databaseInstance:DatabaseInstance", "orders", {"settings": settings}, live={}, **more)


DEPLOYED, EDITED, HIDDEN = instance({"collation": "en"}), instance({"collation": "C"}), instance(UNKNOWN)


def said(outcome):
    return [(found.rule, found.level) for found in outcome.of(*VERDICTS, DATA_LOSS)]


@each_adapter
@pytest.mark.parametrize("command", ["preview", "preview --refresh"])
def test_a_preview_doubts_an_unknown_block_though_the_id_is_kept(adapter, command):
    outcome = replay(HIDDEN, before=[DEPLOYED], command=command, adapter=adapter)
    assert said(outcome) == [(UNCHECKED, "advisory")]
    assert 'may lose Cloud SQL instance "orders". The value for its settings is not known yet' in outcome.text()


@pytest.mark.parametrize("saved", [document, events])
def test_so_does_a_review(review, saved):
    (finding,) = review(saved(step("update", DEPLOYED, HIDDEN))).of(*VERDICTS, DATA_LOSS)
    assert (finding["rule"], finding["paths"]) == (UNCHECKED, ["settings"])


@pytest.mark.parametrize(
    ("previewed", "expected"),
    [
        (HIDDEN, [(UNCHECKED, "advisory"), (DATA_LOSS, "mandatory")]),
        (DEPLOYED, [(DATA_LOSS, "mandatory")]),  # The program gives an update other values than a preview.
        (EDITED, []),  # The refresh found that GCP has the new value.
    ],
)
def test_the_packs_own_preview_cancels_only_a_loss_whose_values_it_saw(runner, previewed, expected):
    steps = [step("update", DEPLOYED, previewed)]
    outcome = runner.update(EDITED, before=[DEPLOYED], steps=steps, flags=f"{UP} --refresh", config=BLOCKS)
    assert sorted(said(outcome)) == sorted(expected)


@pytest.mark.parametrize(("source", "is_stopped"), [("replace", True), ("same", False)])
def test_a_secret_block_may_have_been_unknown_if_its_source_changes(runner, source, is_stopped):
    blinded = instance("[secret]", uses={"settings": [token()]})
    steps = [step(source, token(), token()), step("update", DEPLOYED, blinded)]
    edited = instance(secret({"collation": "C"}))
    outcome = runner.update(edited, before=[DEPLOYED], steps=steps, flags=f"{UP} --refresh", config=BLOCKS)
    assert ((DATA_LOSS, "mandatory") in said(outcome)) is is_stopped


def warning(message, **more):
    return {"severity": "warning", "message": f"warning: {message}\n", **more}


CHART, GROUP = chart(), Declared("kubernetes:yaml/v2:ConfigGroup", "group", {})
UNRENDERED = [
    (CHART, warning("Input properties have unknown values. Preview is incomplete.", urn=CHART.urn)),
    (GROUP, warning(f"{GROUP.type}:group -- Required input properties have unknown values. Preview is incomplete.")),
]


def objects_of(parent, **more):
    return [core("PersistentVolumeClaim", "data", parent=parent, **more), core("ConfigMap", "notes", parent=parent)]


def deleting(objects):
    return [step("delete", one) for one in objects]


@pytest.mark.parametrize(("parent", "warned"), UNRENDERED)
@pytest.mark.parametrize("form", ["a document", "without --show-sames", "events"])
def test_a_review_only_doubts_the_objects_of_an_unrendered_chart(review, parent, warned, form):
    steps = deleting(objects_of(parent))
    saved = {
        "a document": document(same(parent), *steps, diagnostics=[warned]),
        "without --show-sames": document(*steps, hidden=1, diagnostics=[warned]),
        "events": events(same(parent), *steps, more=[{"diagnosticEvent": warned}, {"summaryEvent": {}}]),
    }[form]
    ran = review(saved)
    assert [(one["rule"], one["urn"]) for one in ran.of(*VERDICTS)] == [(UNCHECKED, parent.urn)]
    assert (ran.status, json.loads(ran.out)["alsoDestroyed"]) == (0, [])


@pytest.mark.parametrize(("parent", "warned"), UNRENDERED)
def test_and_so_does_the_packs_own_preview(runner, parent, warned):
    objects = objects_of(parent, live={})
    steps, more = [same(parent), *deleting(objects)], {"diagnostics": [warned]}
    outcome = runner.update(before=[parent, *objects], steps=steps, more=more)
    assert said(outcome)[0] == (UNCHECKED, "advisory")
    assert "The preview could not render" in outcome.findings[0].message


def test_a_chart_that_gave_no_warning_has_dropped_its_objects(review):
    assert [one["rule"] for one in review(document(same(CHART), *deleting(objects_of(CHART)))).findings] == [DELETION]


@pytest.mark.parametrize(("kubeconfig", "rule"), [(UNKNOWN, UNCHECKED), ("[secret]", DELETION)])
def test_unless_its_provider_could_not_be_configured(review, kubeconfig, rule):
    old, new = (kubernetes_provider(clusterIdentifier="a", kubeconfig=text) for text in ("[secret]", kubeconfig))
    ran = review(document(step("update", old, new), same(CHART), *deleting(objects_of(CHART, provider=old))))
    assert [one["rule"] for one in ran.of(*VERDICTS)] == [rule]


def test_a_chart_that_an_sdk_renders_never_warns_so_losing_every_object_is_a_doubt(review):
    older = Declared("kubernetes:helm.sh/v3:Chart", "chart", {})
    assert [one["rule"] for one in review(document(same(older), *deleting(objects_of(older)))).findings] == [UNCHECKED]


@pytest.mark.parametrize("saved", ["a document", "events"])
def test_an_approved_upgrade_is_a_loss_in_a_review_of_either_form(review, renders, tmp_path, saved):
    claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}}
    chart_path = str(previews.VERBATIM_CHART)
    names = {"resourceNames": {"PersistentVolumeClaim/v1": ["data"]}}
    old = release("store", name="store", chart=chart_path, values={"objects": [claim]}, live=names)
    upgrade = step("update", old, release("store", name="store", chart=chart_path, values={"objects": []}))
    the_pack_ran = {"summaryEvent": {"PolicyPacks": {"gke-drift-guard|0.3.0": "0.3.0"}}}
    approval = {"resource": "store", "reason": "Planned", "expires": "2099-01-01"}
    (tmp_path / "config.json").write_text(json.dumps({REPLACEMENT: {"waivers": [approval]}}))
    preview = document(upgrade) if saved == "a document" else events(upgrade, more=[the_pack_ran])
    ran = review(preview, "--config", tmp_path / "config.json", "--fail-on-approved")
    assert ran.status == 3
    assert 'deletes PersistentVolumeClaim "data"' in ran.of(REPLACEMENT)[0]["problem"]


def test_a_retained_resource_that_follows_a_replacement_is_still_said_to_start_empty(review):
    retained = {"uses": {"spec": [pool()]}, "in_state": {"retainOnDelete": True}}
    old, new = (core("PersistentVolumeClaim", "data", spec={"volumeName": name}, **retained) for name in "ab")
    steps = previews.replace(pool(name="a"), pool(name="b"), "name"), previews.replace(old, new, "spec")
    assert [name for name, _ in previews.losses(review(document(*steps)))] == ["workers", "data"]


def test_the_engines_step_outweighs_a_prediction_in_a_review(review):
    drifted = pool(maxPodsPerNode=8, live={"maxPodsPerNode": 16})
    assert review(document(same(drifted))).of(*VERDICTS) == []
