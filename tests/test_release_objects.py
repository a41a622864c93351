"""What an upgrade does to each object of a Release. The chart here renders the objects that its values spell out."""

from pathlib import Path

import pytest

from sandbox.wire import UNKNOWN

from .builders import ENCRYPTED, core, kubernetes_provider, release, secret, stateful_set, template, uid, waived
from .replay import BLIND_UPDATE, GUARDS, VERDICTS, replay, through_policies

pytestmark = pytest.mark.usefixtures("renders")

REPLACEMENT, DELETION, UNCHECKED = VERDICTS
REFUSED = "release-upgrade-refused"
CHART = Path(__file__).parent / "charts" / "verbatim"
LISTED_AS = {"StatefulSet": "StatefulSet.apps/apps/v1"}


def manifest(api, kind, name, namespace=None, **spec):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api, "kind": kind, "metadata": metadata, "spec": spec}


def database(name="db", namespace=None, **spec):
    return manifest("apps/v1", "StatefulSet", name, namespace, **spec)


def claim(name="files", **spec):
    return manifest("v1", "PersistentVolumeClaim", name, **spec)


def volume(name="disk"):
    return manifest("v1", "PersistentVolume", name)


def namespace(name="apps"):
    return manifest("v1", "Namespace", name)


def templated(**fields):
    return database(volumeClaimTemplates=[template() | fields])


def resource_names(objects):
    names = {}
    for item in objects:
        place = filter(None, (item["metadata"].get("namespace"), item["metadata"]["name"]))
        names.setdefault(LISTED_AS.get(item["kind"], f"{item['kind']}/v1"), []).append("/".join(place))
    return names


def store(objects, name="store", /, **fields):
    inputs = {"name": name, "namespace": "shop", "chart": str(CHART), "version": "1.0.0"}
    return release(name, **inputs | {"values": {"objects": objects}, "live": {"resourceNames": UNKNOWN}} | fields)


def deployed(objects, name="store", /, lists=None, **fields):
    names = resource_names(objects if lists is None else lists)
    live = {"status": {"status": "deployed", "revision": 2}} | ({"resourceNames": names} if names else {})
    return store(objects, name, live=live, **fields)


def told(outcome):
    assert "hush" not in outcome.text()
    return outcome.verdicts(*VERDICTS, REFUSED)


SIZE = template()["spec"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param(database(), database(podManagementPolicy="OrderedReady"), id="the default policy, spelt out"),
        pytest.param(templated(), templated(spec=SIZE | {"volumeMode": "Filesystem"}), id="the default volume mode"),
        pytest.param(templated(), templated(apiVersion="v1", kind="PersistentVolumeClaim"), id="a template's kind"),
        pytest.param(database(), database(replicas=3, revisionHistoryLimit=2), id="fields that update"),
        pytest.param(claim(storageClassName="a"), claim(storageClassName="a", resources={}), id="the same class"),
        pytest.param(templated(), templated(metadata={"name": "data", "labels": {}}), id="no labels, spelt out"),
        pytest.param(
            database(selector={"matchLabels": {"a": ""}}),
            database(selector={"matchLabels": {"a": ""}}, replicas=2),
            id="an empty label that stays",
        ),
    ],
)
def test_the_server_accepts(old, new):
    assert told(replay(store([new]), before=[deployed([old])])) == []


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (database(), database(podManagementPolicy="Parallel"), 'Policy goes from "OrderedReady" to "Parallel"'),
        (database(serviceName="a"), database(serviceName="b"), 'spec.serviceName goes from "a" to "b"'),
        (claim(), claim(volumeMode="Block"), 'spec.volumeMode goes from "Filesystem" to "Block"'),
        (templated(), templated(metadata={"name": "next"}), 'Templates[0].metadata.name goes from "data" to "next"'),
        (templated(), templated(spec=SIZE | {"volumeMode": "Block"}), "Templates[0].spec.volumeMode goes from"),
        (claim(), claim(selector={}), "spec.selector goes from unset to"),
        (templated(spec=SIZE | {"selector": {}}), templated(), "Templates[0].spec.selector goes from"),
        (
            database(selector={"matchLabels": {"a": "1"}}),
            database(selector={"matchLabels": {"a": "1", "b": ""}}),
            'spec.selector.matchLabels.b goes from unset to ""',
        ),
        *(
            (
                templated(metadata={"name": "data", marks: {"a": ""}}),
                templated(),
                f'metadata.{marks}.a goes from "" to unset',
            )
            for marks in ("labels", "annotations")
        ),
    ],
)
def test_the_server_refuses(old, new, says):
    outcome = replay(store([new]), before=[deployed([old])])
    assert told(outcome) == [REFUSED]
    assert says in outcome.text()


@pytest.mark.parametrize("field", ["storageClassName", "volumeName"])
def test_a_null_would_remove_what_the_cluster_chose_for_a_claim(field):
    outcome = replay(store([claim(**{field: None}), volume()]), before=[deployed([claim(**{field: None})])])
    assert told(outcome) == [UNCHECKED]
    assert "which the cluster has already chosen" in outcome.text()


GONE = ", as the chart no longer renders it"


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ([database()], [database("next")], 'StatefulSet "db": metadata.name goes from "db" to "next", so'),
        ([database()], [database(namespace="next")], 'metadata.namespace goes from "shop" to "next", so'),
        ([database(), database("b")], [database("next"), database("b"), claim()], 'goes from "db" to "next", so'),
        ([database()], [database("a"), database("b")], f'StatefulSet "db"{GONE}'),
        ([database("a"), database("b")], [database()], f'StatefulSet "b"{GONE}'),
        ([database()], [claim("db")], f'StatefulSet "db"{GONE}'),
        ([volume()], [], f'PersistentVolume "disk"{GONE}'),
    ],
)
def test_a_dropped_object_is_called_renamed_only_where_its_successor_is_clear(old, new, says):
    outcome = replay(store(new), before=[deployed(old)])
    assert told(outcome) == [REPLACEMENT]
    assert says in outcome.text()
    assert "The edit is to values.objects" in outcome.text()


@pytest.mark.parametrize("hidden", [{"name": secret("hush")}, {"name": UNKNOWN}, {"namespace": secret("hush")}])
def test_a_successor_with_a_hidden_name_may_be_the_same_object(hidden):
    outcome = replay(store([claim(), database(**hidden)]), before=[deployed([database()])])
    assert told(outcome) == [UNCHECKED]
    assert "secret or not known" in outcome.text()


@pytest.mark.parametrize("listed", [namespace(), database()])
def test_a_deployed_object_that_only_the_new_inputs_render_stays(listed):
    assert told(replay(store([listed]), before=[deployed([], lists=[listed])])) == []


def test_a_deployed_object_that_neither_side_renders_is_dropped():
    outcome = replay(store([claim()]), before=[deployed([], lists=[volume()])])
    assert told(outcome) == [REPLACEMENT]
    assert 'deletes PersistentVolume "disk"' in outcome.text()


@pytest.mark.parametrize(("old", "new"), [("a", None), (None, "a"), ("a", "b")])
def test_a_post_renderer_on_either_side_is_a_doubt(old, new):
    outcome = replay(store([database()], postrender=new), before=[deployed([database()], postrender=old)])
    assert told(outcome) == [UNCHECKED]
    assert "post-renderer" in outcome.text()


def in_apps(**fields):
    return stateful_set(metadata={"name": "redis", "namespace": "apps"}, live=uid(), **fields)


def test_a_dropped_namespace_takes_what_the_program_has_in_it():
    outcome = replay(store([]), in_apps(), before=[deployed([namespace()]), in_apps()])
    assert told(outcome) == [REPLACEMENT]
    assert 'deletes StatefulSet "redis", by way of Namespace "apps"' in outcome.text()


def test_a_dropped_namespace_may_take_what_another_provider_has_in_it():
    redis = in_apps(provider=kubernetes_provider())
    outcome = replay(store([]), redis, before=[deployed([namespace()]), redis])
    assert (told(outcome), outcome.names(*VERDICTS)) == ([UNCHECKED], ["store"])
    assert 'deletes Namespace "apps"' in outcome.text()
    assert 'may lose StatefulSet "redis"' in outcome.text()


def test_a_dropped_namespace_whose_contents_are_gone_loses_nothing():
    before = [deployed([namespace()]), in_apps(in_state={"pendingReplacement": True})]
    assert told(replay(store([]), before=before)) == []


def test_what_is_lost_with_its_namespace_is_not_told_again_for_the_upgrade():
    before = [core("Namespace", "shop"), deployed([database()])]
    outcome = replay(core("Namespace", "shop", metadata={"name": "next"}), store([]), before=before)
    assert outcome.names(*VERDICTS) == ["shop"]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (database(), database(secret("hush")), "secret or not known"),
        (database(serviceName=ENCRYPTED), database(serviceName=secret("hush"), replicas=2), "secret or not known"),
        (templated(), templated(spec=SIZE | {"accessModes": secret(["hush"])}), "secret or not known"),
    ],
)
def test_a_secret_in_a_list_is_hidden_from_helm(renders, old, new, says):
    outcome = replay(store([new]), before=[deployed([old])])
    assert told(outcome) == [UNCHECKED]
    assert says in outcome.text()
    assert "hush" not in str(renders())


@pytest.mark.parametrize("new", [database("hush"), database(serviceName="hush"), database(namespace="hush")])
def test_policies_prints_no_rendered_value(new):
    assert len(told(replay(store([new]), before=[deployed([database()])], adapter=through_policies))) == 1


def updated(old, new, others=(), **how):
    """An update in which only `resourceNames` shows a change, as when a secret value decides it."""
    return replay(*others, deployed(old, lists=new), before=[*others, deployed(old)], **BLIND_UPDATE, **how)


@pytest.mark.parametrize("left", [[claim()], []], ids=["something is left", "the chart renders nothing"])
def test_an_update_reports_what_the_release_no_longer_lists(left):
    outcome = updated([database(), *left], left, others=[deployed([], "empty")])
    assert told(outcome) == [DELETION]
    assert 'Helm Release "store" no longer has StatefulSet "db".' in outcome.text()


@pytest.mark.parametrize("live", [{}, {"resourceNames": UNKNOWN, "status": {}}], ids=["no outputs", "unknown ones"])
def test_outputs_that_list_nothing_show_no_loss(live):
    assert told(replay(store([database()], live=live), before=[deployed([database()])], **BLIND_UPDATE)) == []


@pytest.mark.parametrize(
    ("config", "found"), [({}, [REPLACEMENT, DELETION]), (waived(REPLACEMENT, "store"), [])], ids=["told", "approved"]
)
def test_a_drop_that_only_warned_is_reported_by_the_guard_that_blocks(config, found):
    config = {REPLACEMENT: config.get(REPLACEMENT, {}) | {"enforcementLevel": "advisory"}}
    outcome = replay(deployed([claim()]), before=[deployed([database(), claim()])], **BLIND_UPDATE, config=config)
    assert [finding.rule for finding in outcome.of(*GUARDS)] == found
