"""What cannot be read is never taken for safe."""

from unittest import mock

import pytest

from sandbox import engine
from sandbox.wire import UNKNOWN

from .builders import (
    ENCRYPTED,
    cluster,
    core,
    declare,
    kubeconfig,
    kubernetes_provider,
    pool,
    release,
    scoped_autopilot,
    secret,
    stateful_set,
    token,
    uid,
)
from .command import run, saved
from .replay import BLIND_UPDATE, GUARDS, VERDICTS, on_another_thread, replay, through_policies, through_serve

REPLACEMENT, DELETION, UNCHECKED = VERDICTS
each_adapter = pytest.mark.parametrize("adapter", [through_serve, through_policies])


def verdicts(outcome):
    assert "hush" not in outcome.text()
    return [(found.verdict, found.resource) for found in outcome.of(*VERDICTS)]


def scripts_and_db(data, kind="ConfigMap"):
    scripts = core(kind, "scripts", data=data)
    return scripts, stateful_set("db", uses={"spec": [scripts]})


@each_adapter
@pytest.mark.parametrize("kind", ["ConfigMap", "Secret"])
@pytest.mark.parametrize(
    ("old", "new", "is_lost"),
    [
        ({"__main__.py": "1"}, {"__main__.py": "2"}, True),
        ({"a": "1"}, {"a": "1", "__init__.py": "1"}, True),
        ({"a": "1", "__init__.py": "1"}, {"a": "1"}, True),
        ({"__main__.py": "1"}, secret({"__main__.py": "hush"}), True),
        ({"__defaults": "1"}, {"__defaults": "2"}, True),
        ({"__target": "1"}, {"__target": "2"}, True),
        ({"__main__.py": "1"}, {"__main__.py": "1"}, False),
        ({"__main__.py": "1"}, secret({"__main__.py": "1"}), False),
    ],
)
def test_a_key_that_begins_with_two_underscores_is_data(old, new, is_lost, kind, adapter):
    outcome = replay(*scripts_and_db(new, kind), before=scripts_and_db(old, kind), **BLIND_UPDATE, adapter=adapter)
    assert verdicts(outcome) == [(REPLACEMENT, "scripts")] * is_lost


def test_the_bridges_own_keys_are_no_edit():
    metadata = {"disable-legacy-endpoints": "true"}
    imported = pool(nodeConfig={"__defaults": [], "metadata": metadata | {"__defaults": []}}, __meta="a")
    assert verdicts(replay(pool(nodeConfig={"metadata": metadata}), before=[imported], **BLIND_UPDATE)) == []


@each_adapter
def test_a_key_that_the_engine_strips_from_the_outputs_is_no_drift(adapter):
    workers = pool(nodeConfig={"metadata": {"disable-legacy-endpoints": "true", "__own": "a"}}, live={})
    assert not replay(workers, before=[workers], **BLIND_UPDATE, adapter=adapter).of("live-drift", *VERDICTS)


def space(name="shop", logical="space", **fields):
    return core("Namespace", logical, metadata={"name": name}, live={}, **fields)


def disk(namespace="shop", **fields):
    return core(
        "PersistentVolumeClaim", "disk", metadata={"name": "disk", "namespace": namespace}, live=uid(), **fields
    )


def provider(name, **settings):
    return kubernetes_provider(name, **{"kubeconfig": None, **settings})


LOST, DOUBTED = [(DELETION, "demo-dev")], [(UNCHECKED, "demo-dev")]
HERE, THERE = kubeconfig("https://192.0.2.1"), kubeconfig("https://192.0.2.2")


@pytest.mark.parametrize(
    ("name", "namespace", "expected"),
    [
        (ENCRYPTED, ENCRYPTED, DOUBTED),
        (ENCRYPTED, "shop", DOUBTED),
        ("shop", ENCRYPTED, DOUBTED),
        ("shop", "shop", LOST),
        ("shop", "other", []),
        ("default", None, LOST),
    ],
)
def test_a_secret_name_does_not_put_a_claim_outside_a_namespace(name, namespace, expected):
    stays = disk(secret("hush") if namespace is ENCRYPTED else namespace)
    assert verdicts(replay(stays, before=[space(name), disk(namespace)])) == expected


@pytest.mark.parametrize("name", [ENCRYPTED, "hush"])
@pytest.mark.parametrize("is_encrypted", [True, False])
@pytest.mark.parametrize(("namespace", "expected"), [("hush", LOST), ("other", [])])
def test_the_providers_ids_tell_what_the_secrets_hide(name, is_encrypted, namespace, expected):
    leaves = space(name, in_state={"id": "hush"})
    deployed = disk(ENCRYPTED if is_encrypted else namespace, in_state={"id": f"{namespace}/disk"})
    outcome = replay(disk(secret(namespace) if is_encrypted else namespace), before=[leaves, deployed])
    assert verdicts(outcome) == expected
    assert "hush" not in outcome.text(*VERDICTS)


@pytest.mark.parametrize(
    ("theirs", "ours", "expected"),
    [
        ({}, {"context": "prod"}, DOUBTED),
        ({"context": "prod"}, {"context": "prod"}, LOST),
        ({"context": "prod"}, {"context": "test"}, []),
        ({"context": "prod"}, {"context": ENCRYPTED}, DOUBTED),
        ({"context": "prod", "kubeconfig": "a.yaml"}, {"context": "prod", "kubeconfig": "b.yaml"}, DOUBTED),
        ({"kubeconfig": "a.yaml"}, {"kubeconfig": "b.yaml"}, DOUBTED),
        ({"kubeconfig": HERE}, {"kubeconfig": THERE}, []),
        ({"kubeconfig": HERE}, {"kubeconfig": HERE, "context": "a", "namespace": "other"}, LOST),
        ({"kubeconfig": HERE}, {"kubeconfig": ENCRYPTED}, DOUBTED),
        ({"kubeconfig": HERE}, {"context": "prod"}, DOUBTED),
        ({"clusterIdentifier": "a"}, {"clusterIdentifier": "a", "context": "prod"}, LOST),
        ({"clusterIdentifier": "a", "context": "prod"}, {"clusterIdentifier": "b"}, []),
        ({"clusterIdentifier": "a", "context": "prod"}, {"clusterIdentifier": ENCRYPTED}, DOUBTED),
    ],
)
def test_providers_differ_only_by_a_context_a_server_or_an_identifier(theirs, ours, expected):
    one_provider, stays = provider("theirs", **theirs), disk(provider=provider("ours", **ours))
    assert verdicts(replay(one_provider, stays, before=[space(provider=one_provider), stays])) == expected


def test_a_second_namespace_of_that_name_settles_nothing():
    first, second, ours = (provider(name, kubeconfig=f"{name}.yaml") for name in ("first", "second", "ours"))
    stay = (first, space(logical="twin", provider=second), disk(provider=ours))
    assert verdicts(replay(*stay, before=[space(provider=first), *stay])) == DOUBTED


def test_each_secret_namespace_that_leaves_draws_a_doubt_of_its_own():
    outcome = replay(disk(), before=[space(ENCRYPTED, "first"), space(ENCRYPTED, "second"), disk()])
    assert verdicts(outcome) == DOUBTED * 2


def test_a_release_with_a_secret_namespace_may_be_in_any():
    store = release("store", namespace=ENCRYPTED, live={"resourceNames": {"StatefulSet.apps/apps/v1": ["db"]}})
    outcome = replay(release("store", namespace=secret("hush"), live=store.live), before=[space(), store])
    assert verdicts(outcome) == DOUBTED
    assert 'StatefulSet "db"' in outcome.doubts


def test_a_release_with_one_secret_name_among_its_objects_is_guarded_itself():
    store = release("store", live={"resourceNames": {"StatefulSet.apps/apps/v1": [ENCRYPTED]}})
    assert verdicts(replay(before=[store])) == LOST


def test_a_secret_definition_may_be_of_any_kind():
    api = "kubernetes:apiextensions.k8s.io/v1:CustomResourceDefinition"
    orders = declare("kubernetes:postgresql.cnpg.io/v1:Cluster", "orders", {"metadata": {"name": "orders"}})
    before = [declare(api, "definition", {"metadata": ENCRYPTED, "spec": ENCRYPTED}), orders, stateful_set()]
    outcome = replay(*before[1:], before=before)
    assert verdicts(outcome) == DOUBTED
    assert "redis" not in outcome.doubts


def test_a_waiver_of_that_doubt_names_the_namespace():
    waivers = [{"rule": UNCHECKED, "resource": "space", "reason": "Checked"}]
    outcome = replay(disk(), before=[space(ENCRYPTED), disk()], waivers=waivers, allow_unchecked=True)
    assert not outcome.of(*VERDICTS, "ineffective-waiver")


def test_a_review_doubts_it_too(tmp_path):
    entries = engine.export([space("[secret]"), disk()])["deployment"]["resources"]
    steps = [
        {"op": "delete", "urn": entries[1]["urn"], "oldState": entries[1]},
        {"op": "same", "urn": entries[2]["urn"], "oldState": entries[2], "newState": entries[2]},
    ]
    preview = saved(tmp_path / "preview.json", {"steps": steps, "changeSummary": {"same": 1, "delete": 1}})
    (doubt,) = run("review", preview, "--format=json").of(*VERDICTS)
    assert doubt["rule"] == UNCHECKED
    assert 'may lose PersistentVolumeClaim "disk"' in doubt["problem"]


def test_a_healthy_stack_full_of_secrets_draws_nothing_in_a_preview():
    def stack(hidden):
        gke, live = provider("gke", kubeconfig=hidden(HERE)), {"uid": "a", "resourceVersion": "1"}
        return [
            core("Namespace", "space", metadata={"name": hidden("shop")}, provider=gke, live={"metadata": live}),
            stateful_set(metadata=hidden({"name": "db", **live}), provider=gke),
            pool(fieldOfTomorrow=hidden("a"), live={}),
        ]

    assert verdicts(replay(*stack(secret), before=stack(lambda _: ENCRYPTED))) == []


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ({}, {"fieldOfTomorrow": True}, "fieldOfTomorrow"),
        ({"fieldOfTomorrow": {"on": True}}, {}, "fieldOfTomorrow"),
        ({"nodeConfig": {}}, {"nodeConfig": {"tomorrow": 1}}, "nodeConfig.tomorrow"),
        ({"nodeConfig": {"taints": [{"key": "a"}]}}, {"nodeConfig": {"taints": [{"key": "a", "b": 1}]}}, "taints[0].b"),
        ({"fieldOfTomorrow": 1, "nodeCount": 1}, {"fieldOfTomorrow": 1, "nodeCount": 2}, None),
        ({"nodeConfig": {}}, {"nodeConfig": {"labels": {"tomorrow": "a"}}}, None),
        ({}, {"fieldOfTomorrow": 1, "ignore": ["fieldOfTomorrow"]}, None),
    ],
)
def test_an_edit_to_a_field_that_the_tables_lack_is_a_doubt_with_no_preview(old, new, field):
    outcome = replay(pool(**new, live={}), before=[pool(**old)], **BLIND_UPDATE)
    assert verdicts(outcome) == [(UNCHECKED, "workers")] * bool(field)
    assert (field or "") in outcome.doubts
    assert verdicts(replay(pool(**new, live={}), before=[pool(**old)])) == []  # A preview shows that it keeps its id.


def test_a_chain_may_run_through_a_field_that_the_tables_lack():
    old, new = (
        declare("random:index/randomId:RandomId", "id", {"byteLength": size}, delete_first=True) for size in (1, 2)
    )
    workers = pool(fieldOfTomorrow="a", uses={"fieldOfTomorrow": [old]}, live={})
    assert verdicts(replay(new, workers, before=[old, workers], **BLIND_UPDATE)) == [(UNCHECKED, "id")]


def test_an_unknown_switch_does_not_make_a_config_map_mutable():
    def stack(data, mutable):
        gke = provider("gke", enableConfigMapMutable=mutable)
        scripts = core("ConfigMap", "scripts", data={"a": data}, provider=gke)
        return scripts, stateful_set(uses={"spec": [scripts]}, provider=gke)

    assert verdicts(replay(*stack("2", UNKNOWN), before=stack("1", "true"))) == [(UNCHECKED, "scripts")]
    assert verdicts(replay(*stack("2", "true"), before=stack("1", "true"))) == []


def unreadable(levels=("mandatory", "mandatory"), state="missing.json", **keys):
    return {
        guard: {"enforcementLevel": level, "priorState": state, **keys}
        for guard, level in zip(GUARDS, levels, strict=True)
    }


@pytest.mark.parametrize("levels", [("mandatory", "disabled"), ("advisory", "mandatory"), ("mandatory", "advisory")])
@pytest.mark.parametrize(
    ("sign", "blocks"),
    [
        ({"stack_config": ["gcp:project"]}, True),
        ({"stack_config": ["kubernetes:context"]}, True),
        ({"waivers": []}, True),
        ({"stack_config": ["aws:region"]}, False),
    ],
)
def test_an_emptied_program_is_blocked_if_its_configuration_shows_the_cloud(sign, blocks, levels):
    outcome = replay(config=unreadable(levels), **sign)
    assert any(found.level == "mandatory" for found in outcome.findings) is blocks


def test_with_no_preview_that_is_said_before_the_first_step():
    first, *_ = replay(token(), config=unreadable(), stack_config=["gcp:project"], **BLIND_UPDATE).findings
    assert first[:3] == (REPLACEMENT, "demo-dev", "mandatory")


@pytest.mark.parametrize(("deployed", "expected"), [(cluster(), LOST), (token(), [])])
def test_the_text_of_a_state_that_cannot_be_parsed_shows_it_too(deployed, expected):
    assert verdicts(replay(before=engine.export([deployed]) | {"version": 5})) == expected


def test_a_new_stack_passes():
    assert replay(before=[], stack_config=["gcp:project"], **BLIND_UPDATE).findings == []


@pytest.mark.parametrize("glob", ["*rds*", "aws:rds/*", "a*Instance", "aws:rds/instance:Instance"])
@pytest.mark.parametrize(
    "sign", [{"resources": [declare("aws:s3:Bucket", "files", {})]}, {"stack_config": ["aws:region"]}]
)
def test_a_glob_starts_the_advisory_guards_as_an_exact_type_does(glob, sign):
    config = unreadable(("advisory", "advisory"), "auto", guardedTypes=[glob])
    with mock.patch("policies.inputs.state.source.shutil.which", return_value=None):
        outcome = replay(*sign.get("resources", ()), config=config, stack_config=sign.get("stack_config", ()))
    assert "there is no `pulumi` on PATH" in outcome.text(DELETION)


def test_a_stacks_waiver_does_not_count_when_the_levels_cannot_be_learnt():
    rule = "autopilot-node-config"
    waivers = [{"rule": rule, "resource": "prod", "reason": "Planned"}]
    config = {rule: {"enforcementLevel": "mandatory"}}
    outcome = replay(scoped_autopilot(), config=config, waivers=waivers, adapter=on_another_thread)
    (finding,) = outcome.of(rule)
    assert finding.level == "mandatory"
    assert "could not learn whether this rule is mandatory" in finding.message
