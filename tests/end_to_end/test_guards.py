"""The guards, with the prior state from the real `pulumi stack export`."""

import json

from sandbox.demo import EXAMPLES

from . import GUARDED, UP, example, fired, program

REPLACEMENT, DELETION = {"unapproved-replacement"}, {"unapproved-deletion"}
MOUNTED = """
    settings = k8s.core.v1.ConfigMap("settings", metadata={{"name": "settings"}}, data={{"a": "{}"}})
    redis(settings={}, depends_on=[settings])
"""


def test_a_replacement_is_stopped_without_a_preview_and_goes_through_once_approved(stack):
    stack.deploy(example("guarded-replacement/deployed"))
    deployed = stack.cloud.identifiers()
    stack.use(example("guarded-replacement/broken"))
    blocked = stack.with_pack(*UP, config=GUARDED)
    assert blocked.code
    assert fired(blocked, "mandatory") == REPLACEMENT
    assert stack.cloud.identifiers() == deployed
    assert deployed[0] in stack.must("stack", "export")

    approved = stack.with_pack("up", "--yes", config=EXAMPLES / "guarded-replacement" / "approved.json")
    assert (approved.code, fired(approved)) == (0, {"initial-node-count"})
    assert len(set(stack.cloud.identifiers()) - set(deployed)) == 2


def test_the_cause_of_a_cascade_is_stopped_before_its_dependant_is_deleted(stack):
    stack.deploy(program(MOUNTED.format(1, "settings.metadata.name")))
    stack.use(program(MOUNTED.format(2, "settings.metadata.name")))
    assert fired(stack.with_pack(*UP, config=GUARDED), "mandatory") == REPLACEMENT
    assert stack.cloud.journal() == ["create settings", "create redis"]

    assert fired(stack.with_pack(*UP)) == {"named-dependency-cascade"}
    assert stack.cloud.journal()[2:] == ["delete redis", "delete settings", "create settings", "create redis"]

    stack.deploy(program(MOUNTED.format(2, '"settings"')))
    stack.use(program(MOUNTED.format(3, '"settings"')))
    assert not fired(stack.with_pack(*UP, config=GUARDED))
    assert stack.cloud.journal()[6:] == ["delete settings", "create settings"]


def test_a_rename_needs_an_alias_and_only_a_preview_stops_a_deletion(stack):
    stack.deploy(program("redis()"))
    stack.use(program('redis("cache")'))
    assert fired(stack.with_pack("up", "--yes", config=GUARDED), "mandatory") == DELETION
    stack.use(program('redis("cache", aliases=[pulumi.Alias(name="redis")])'))
    assert not fired(stack.with_pack("up", "--yes", config=GUARDED))
    assert "delete redis" not in stack.cloud.journal()

    stack.use("")
    late = stack.with_pack(*UP, config=GUARDED)
    assert fired(late, "mandatory") == DELETION
    assert "was deleted" in late.output
    assert stack.cloud.identifiers() == []


def test_the_backstop_sees_what_only_the_preview_knows(stack):
    stack.deploy(example("mixed-node-pools/broken"))
    assert not fired(stack.with_pack("preview", config=GUARDED), "mandatory")
    refreshed = stack.with_pack("preview", "--refresh", config=GUARDED)
    assert fired(refreshed, "mandatory") == DELETION
    assert "anew" in refreshed.output
    # An update saves what its refresh found before the export is taken, so the replacement itself is stopped.
    assert fired(stack.with_pack(*UP, "--refresh", config=GUARDED), "mandatory") == REPLACEMENT
    assert not any(entry.startswith("delete") for entry in stack.cloud.journal())


def test_a_saved_export_serves_as_the_prior_state(stack):
    stack.deploy(program("cluster(description=pulumi.Output.secret('hush'))"))
    saved = stack.folder / "saved.json"
    saved.write_bytes(stack.must("stack", "export").replace("\n", "\r\n").encode("utf-16"))
    config = {guard: entry | {"priorState": str(saved)} for guard, entry in json.loads(GUARDED.read_text()).items()}
    assert not fired(stack.with_pack("preview", config=config))
    stack.use(program("cluster(description=pulumi.Output.secret('hush'), location='europe-west1')"))
    moved = stack.with_pack("preview", config=config)
    assert fired(moved) == REPLACEMENT
    assert "hush" not in moved.output
