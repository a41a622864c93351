"""Reading an export, and what the guards say when there is none."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.inputs import json_file
from policies.inputs.state import export, source
from policies.model.guarded_types import GuardedTypes
from policies.model.prior import StateError
from sandbox import engine

from .builders import cluster, core, declare, pool, stateful_set, token
from .replay import GUARDS, replay
from .strategies import damaged

PROD = cluster(description="é", live={})
EXPORT = engine.export([PROD, pool(on=PROD), stateful_set()])
TEXT = json.dumps(EXPORT, indent=2, ensure_ascii=False)
BUCKET = declare("aws:s3/bucket:Bucket", "logs", {})


def read(content):
    return export.read_export(
        io.BytesIO(content if isinstance(content, bytes) else json.dumps(content).encode()),
        "demo",
        "dev",
        GuardedTypes(),
    )


def guards(**settings):
    return {guard: {"enforcementLevel": "mandatory", **settings} for guard in GUARDS}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_export_reads_the_same_however_it_was_saved(encoding, newline):
    state = read(TEXT.replace("\n", newline).encode(encoding))
    assert state.resources[PROD.urn].inputs["description"].text == "é"
    assert state.resources.keys() == read(EXPORT).resources.keys()


@pytest.mark.parametrize("order", [1, -1])
def test_a_resource_pending_deletion_is_not_the_live_one(order):
    (doomed,) = engine.export([cluster(description="old", in_state={"delete": True})])["deployment"]["resources"][1:]
    document = {"version": 3, "deployment": {"resources": [*EXPORT["deployment"]["resources"], doomed][::order]}}
    assert read(document).resources[PROD.urn].inputs["description"].text == "é"


def test_an_export_with_its_secrets_shown_is_compared_and_not_printed():
    shown = {"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "plaintext": '"hush"'}
    assert not replay(cluster(description="hush", live={}), before=[cluster(description=shown)]).findings
    text = replay(cluster(description="other"), before=[cluster(description=shown)]).text()
    assert "description changes" in text
    assert "hush" not in text


def test_format_4_is_read():
    assert read(EXPORT | {"version": 4, "features": ["hooks"]}).resources


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "not valid JSON"),
        (TEXT[:200].encode(), "not valid JSON (line"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        ([], "not the output of"),
        ({"version": 3, "resources": []}, "not the output of"),
        (EXPORT | {"version": 5}, "format version is 5"),
        (EXPORT | {"version": 4, "features": ["time-travel"]}, '"time-travel", which is newer'),
        ({"version": 3, "deployment": {"resources": [{"urn": 1}]}}, "number 1 has no URN"),
        ({"version": 3, "deployment": {"resources": {"a": 1}}}, "not a list"),
        (TEXT.replace("pulumi:dev:", "pulumi:prod:").encode(), '"demo/prod", not "demo/dev"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_export_names_its_fault(content, says):
    with pytest.raises(StateError) as raised:
        read(content)
    assert says in str(raised.value)


def test_an_export_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("w+b") as file:
        file.truncate(json_file.MAX_BYTES + 1)
        with pytest.raises(StateError, match="limit of 512 MB"):
            export.read_export(file, "", "", GuardedTypes())


@pytest.mark.sweep
@given(damaged(EXPORT))
def test_a_damaged_export_is_read_or_refused_and_fails_no_rule(document):
    outcome = replay(cluster(description="a"), stateful_set(), before=document if isinstance(document, dict) else {})
    assert "This rule failed" not in outcome.text()


@given(st.binary(max_size=64))
def test_no_bytes_are_mistaken_for_an_export(content):
    with pytest.raises(StateError):
        read(content)


@pytest.mark.parametrize("path", ["missing.json", ".", "a\0b"])
def test_a_state_that_cannot_be_had_is_one_finding(path):
    outcome = replay(cluster(), stateful_set(), core("ConfigMap", "settings"), config=guards(priorState=path))
    (finding,) = outcome.of(*GUARDS, "unapproved-data-loss")
    assert finding[:3] == (GUARDS[0], "prod", "mandatory")
    assert "relative to the policy pack's folder" in finding.message


def test_it_blocks_a_stack_that_may_have_just_lost_its_cluster_but_not_one_on_another_cloud():
    config = guards(priorState="missing.json")
    assert replay(declare("gcp:storage/bucket:Bucket", "logs", {}), config=config).names(*GUARDS) == ["demo-dev"]
    assert not replay(BUCKET, config=config).findings


def test_running_out_of_memory_blocks_no_stack_on_another_cloud(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(source, "read_export", exhausted)
    assert not replay(BUCKET, before=[BUCKET]).findings
    assert "not enough memory" in replay(cluster(), before=[BUCKET]).text(*GUARDS)


def test_an_unforeseen_error_is_named_by_its_type_alone(monkeypatch):
    monkeypatch.setattr(source, "read_export", lambda *_: {}["hush"])
    text = replay(cluster(), before=[]).text(*GUARDS)
    assert "failed with KeyError" in text
    assert "hush" not in text


def test_an_update_with_no_state_is_stopped_at_what_may_be_deleted_first():
    resources = core("ConfigMap", "settings"), core("ConfigMap", "generated", metadata=None), stateful_set()
    config = guards(priorState="missing.json")
    assert replay(*resources, config=config, preview=False).names(GUARDS[0]) == ["settings"]


def test_it_is_stopped_at_any_type_with_delete_before_replace_once_the_stack_shows_gcp():
    resources, how = (token(delete_first=True), token("other")), {"config": guards(priorState="a"), "preview": False}
    assert replay(*resources, stack_config=["gcp:project"], **how).names(GUARDS[0]) == ["demo-dev"]
    assert replay(core("ConfigMap", "generated", metadata=None), *resources, **how).names(GUARDS[0]) == ["token"]
    assert not replay(*resources, **how).findings


@pytest.mark.parametrize(
    ("resource", "is_contradiction"),
    [
        (cluster(live={}), True),
        (stateful_set(live={"metadata": {"uid": "a", "resourceVersion": "7"}}), True),
        (stateful_set(live={"metadata": {"uid": "of a dry run"}}), False),
        (cluster(), False),
    ],
)
def test_a_state_that_lacks_what_the_preview_shows_deployed_is_no_pass(resource, is_contradiction):
    outcome = replay(resource, before=[])
    assert [one[:3] for one in outcome.of(*GUARDS)] == [(GUARDS[1], resource.name, "mandatory")] * is_contradiction
    alone = replay(resource, before=[], config={GUARDS[1]: {"enforcementLevel": "disabled"}})
    assert ("the priorState file does not have it" in alone.text(GUARDS[0])) == is_contradiction


def test_a_resource_that_was_only_read_or_has_an_alias_contradicts_nothing():
    assert not replay(cluster(live={}), before=[cluster(in_state={"external": True})]).of(*GUARDS)
    assert not replay(cluster("main", was="prod", live={}), before=[cluster()]).of(*GUARDS)
