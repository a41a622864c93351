"""A data store on the real engine. Google's real planner decides what replaces it."""

from sandbox.demo import EXAMPLES
from sandbox.toolchain import ROOT

from . import UP, example, fired

RULE = {"unapproved-data-loss"}


def test_a_disk_is_saved_from_a_description_and_from_leaving_the_program(stack):
    stack.deploy(example("saved-disk/deployed"))
    for program, config in (
        ("saved-disk/broken", EXAMPLES / "saved-disk" / "guarded.json"),
        (None, ROOT / "config" / "enforce.json"),
    ):
        stack.use(example(program) if program else "")
        assert fired(stack.with_pack(*UP, config=config), "mandatory") == RULE
        assert stack.cloud.journal() == ["create ledger"]

    stack.use(example("saved-disk/fixed"))
    assert not fired(stack.with_pack(*UP, config=EXAMPLES / "saved-disk" / "guarded.json"))
    stack.use(example("saved-disk/broken"))
    assert fired(stack.with_pack(*UP, config=EXAMPLES / "saved-disk" / "approved.json")) == {"approved-loss"}
    assert stack.cloud.journal()[1:] == ["update ledger", "delete ledger", "create ledger"]
