"""The engine's flags, however they were set."""

import json
import shlex

import pytest

from policies.inputs.engine.flags import with_flags
from policies.inputs.engine.process import EngineProcess
from policies.model.engine import Engine, UrnPatterns
from policies.model.prior import StateError

POOL = "urn:pulumi:dev::demo::gcp:container/nodePool:NodePool::workers"


@pytest.fixture
def read(tmp_path):
    def read(command, version=(3, 259, 0), folder=tmp_path, **options):
        process = command and EngineProcess("pulumi", folder, tuple(shlex.split(command)))
        environment = {f"PULUMI_OPTION_{name.upper()}": value for name, value in options.items()}
        return with_flags(Engine(version=version), process, environment)

    return read


@pytest.mark.parametrize(
    ("command", "had_preview", "refreshes"),
    [
        ("up", True, False),
        ("update --yes --refresh", True, True),
        ("-C up --color never up -s up", True, False),
        ("up --skip-preview --refresh=true", False, True),
        ("up -yfr", False, True),
        ("up -f=false -r=false", True, False),
        ("up --refresh --refresh=0 --skip-preview=T", False, False),
        ("up -m --skip-preview --message --refresh", True, False),
        ("up -sfr -p4", True, False),
        ("up -- --refresh", True, False),
        ("watch -r", False, True),
        ("a-later-command", False, False),
    ],
)
def test_arguments(read, command, had_preview, refreshes):
    engine = read(command)
    assert previewing(engine) == (had_preview, refreshes)


def previewing(engine):
    return engine.follows_a_preview, engine.refreshes


def test_variables_count_from_3_208_and_yield_to_arguments(read):
    options = {"refresh": "true", "skip_preview": "1"}
    assert previewing(read("up", **options)) == (False, True)
    assert previewing(read(None, **options)) == (False, True)
    assert previewing(read("up", (3, 207, 0), **options)) == (True, False)
    assert not read("up --refresh=false", **options).refreshes
    assert POOL in read("up", replace=f'other,"{POOL}"').replaces


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Pulumi.yaml", "name: demo\r\noptions:\r\n  refresh: always\r\n"),
        ("Pulumi.yml", "{name: demo, options: {refresh: 'always'}}"),
        ("Pulumi.json", json.dumps({"options": {"refresh": "always"}}, indent="\t")),
    ],
)
def test_the_project_can_always_refresh(read, tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    (tmp_path / "below").mkdir()
    assert read("up", folder=tmp_path / "below").refreshes
    assert not read("up --refresh=false").refreshes


def test_a_project_file_that_cannot_be_parsed_is_named(read, tmp_path):
    (tmp_path / "Pulumi.yaml").write_text("a: [hush")
    with pytest.raises(StateError, match=r"^Pulumi\.yaml cannot be parsed \(line \d\)$"):
        read("up")


@pytest.mark.parametrize(
    ("command", "skips"),
    [
        ("up", False),
        ("up -t other", True),
        (f"up -t other --target={POOL}", False),
        (f"up -t other --target-replace {POOL}", False),
        ("up -t other --target-dependents", False),
        ("up --exclude **workers", True),
        ("up -x other", False),
        ("up -x **workers -t other --target-dependents", False),
    ],
)
def test_targets(read, command, skips):
    assert read(command).skips(POOL) == skips


def test_targets_in_a_variable_are_not_believed_without_the_process(read):
    assert not read(None, target="other", exclude=POOL).skips(POOL)


@pytest.mark.parametrize(("pattern", "matches"), [("**::work*", True), ("urn:*::workers", False), ("**.orkers", False)])
def test_a_single_star_stops_at_a_colon(pattern, matches):
    assert (POOL in UrnPatterns([pattern])) == matches


@pytest.mark.parametrize("flag", ["target", "target-replace"])
def test_a_list_in_a_variable_is_added_to_and_not_overridden(read, flag):
    engine = read(f"up --{flag} other", **{flag.replace("-", "_"): POOL})
    assert [engine.skips(urn) for urn in (POOL, "other", "third")] == [False, False, True]


def test_so_are_the_lists_of_what_is_replaced_or_excluded(read):
    assert POOL in read("up --replace other", replace=POOL).replaces
    assert read("up --exclude other", exclude=POOL).skips(POOL)
