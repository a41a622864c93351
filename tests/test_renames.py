"""The alias in each language, and on each runner. tests/cases has what counts as a rename."""

import ast
import json
import re
from dataclasses import replace

import pytest

from .builders import core, declare, pool, stateful_set, waived
from .cases.renames import RENAME, V3, app, chart, inside, named
from .previews import document, events, same, step
from .replay import BLIND_UPDATE, GUARDS, offered, replay

REPLACEMENT, DELETION = GUARDS
MOVES = {
    "name": ([named("db")], [named("orders")]),
    "into a component": ([named("db")], inside(app(), named("db"))),
    "out of one": (inside(app(), named("db")), [named("db")]),
    "type": (chart("db", V3), chart("db")),
}
APP = "urn:pulumi:dev::demo::acme:index:App::app"


def steps(before, after):
    return [*(step("create", None, new) for new in after), *(step("delete", old) for old in reversed(before))]


@pytest.fixture
def pasted(review, tmp_path):
    def of(runtime, before, after, form=document):
        (tmp_path / "Pulumi.yaml").write_text(json.dumps({"name": "demo", "runtime": runtime}))
        (finding,) = review(form(*steps(before, after)), "--source-root", tmp_path).of(*GUARDS)
        return re.findall("^    (.*)", finding["fix"], re.MULTILINE)

    return of


@pytest.mark.parametrize("form", [document, events])
@pytest.mark.parametrize(
    ("runtime", "move", "lines"),
    [
        ("python", "name", ['aliases=[pulumi.Alias(name="db")]']),
        ("python", "into a component", ["aliases=[pulumi.Alias(parent=pulumi.ROOT_STACK_RESOURCE)]"]),
        ({"name": "python"}, "out of one", [f'aliases=[pulumi.Alias(parent="{APP}")]']),
        ("python", "type", [f'aliases=[pulumi.Alias(type_="{V3}")]', 'resource_prefix=""']),
        ("nodejs", "name", ['aliases: [{ name: "db" }]']),
        ("nodejs", "into a component", ["aliases: [{ parent: pulumi.rootStackResource }]"]),
        ("go", "name", ['pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String("db")}})']),
        ("go", "into a component", ["pulumi.Aliases([]pulumi.Alias{{NoParent: pulumi.Bool(true)}})"]),
        ("go", "out of one", [f'pulumi.Aliases([]pulumi.Alias{{{{ParentURN: pulumi.URN("{APP}")}}}})']),
        ("yaml", "name", ['aliases: ["urn:pulumi:dev::demo::kubernetes:apps/v1:StatefulSet::db"]']),
    ],
)
def test_the_alias_is_in_the_programs_language(pasted, form, runtime, move, lines):
    assert pasted(runtime, *MOVES[move], form) == lines


@pytest.mark.parametrize(
    "name", ['a")] + evil("', "a\nb\\", "%s {aliases} \x1b[31m <{%fg 1%}>", "\U000e0041é", "a" * 300]
)
def test_a_name_stays_text(pasted, name):
    (line,) = pasted("python", [named(name)], [named("orders")])
    (alias,) = ast.parse(line).body[0].value.elts
    assert alias.keywords[0].value.value == name
    assert not re.search("[\x00-\x1f]|<{%", line)


def test_an_update_that_skips_its_preview_is_stopped_with_the_alias(runner):
    before, after = MOVES["name"]
    outcome = runner.update(*after, before=before, steps=steps(before, after))
    assert (outcome.of(DELETION)[0].level, "aliases: [" in outcome.text(DELETION)) == ("mandatory", True)


def test_the_alias_comes_before_the_approval_which_still_works():
    before, after = MOVES["name"]
    text = replay(*after, before=before).text(DELETION)
    assert text.index("aliases: [") < text.index("To approve it")
    assert replay(*after, before=before, config={DELETION: {"waivers": offered(text)}}).of(*GUARDS) == []


def test_to_approve_one_finding_does_not_approve_the_deletions_that_it_stood_for():
    before, after = (inside(app(name), named(f"{name}-a"), stateful_set(f"{name}-b")) for name in ("app", "shop"))
    assert len(replay(*after, before=before).of(DELETION)) == 1
    (finding,) = replay(*after, before=before, config=waived(DELETION, "app-a")).of(DELETION)
    assert (finding.level, finding.message.startswith('The program no longer has StatefulSet "app-b"')) == (
        "mandatory",
        True,
    )


def test_a_generated_name_that_is_pinned_is_the_same_name():
    assert "has the same name" in replay(pool("b", name="a-1a2b3c4", nodeCount=2), before=[pool("a")]).text(DELETION)


def test_two_that_were_alike_are_not_matched():
    assert RENAME not in replay(pool("c"), before=[pool("a"), pool("b")]).text()


def test_nothing_is_called_a_rename_once_it_has_been_deleted():
    before, after = MOVES["name"]
    assert RENAME not in replay(*after, before=before, **BLIND_UPDATE).text()


def test_a_namespace_with_a_generated_name_has_its_alias_beside_the_replacement_that_it_causes():
    def program(name):
        space = core("Namespace", name, metadata=None)
        return [space, replace(named("db", namespace=f"{name}-1a2b3c4d"), uses={"metadata": [space]})]

    config = {DELETION: {"enforcementLevel": "mandatory"}}
    replaced, hint = replay(*program("store"), before=program("shop"), config=config).of(*GUARDS)
    assert (replaced.level, hint.level) == ("mandatory", "advisory")
    assert 'Add to the options of Namespace "store"' in hint.message


def test_what_takes_a_renamed_resources_generated_name_points_to_its_alias():
    def program(name, was=None):
        server = declare("gcp:sql/databaseInstance:DatabaseInstance", name, {}, was=was)
        uses = {"instance": [server]}
        return [server, declare("gcp:sql/database:Database", "books", {"instance": f"{name}-1a2b3c4"}, uses=uses)]

    replaced, deleted = replay(*program("orders"), before=program("db")).of("unapproved-data-loss")
    assert 'Fix: its instance came from Cloud SQL instance "db". If you renamed' in replaced.message
    assert 'options of Cloud SQL instance "orders"' in deleted.message
    assert "If you renamed" not in replay(*program("orders", was="db"), before=program("db")).text()


def test_a_review_does_not_list_what_one_finding_covers_as_no_finding(review):
    before, after = (inside(app(name), named(f"{name}-a"), stateful_set(f"{name}-b")) for name in ("app", "shop"))
    ran = review(document(same(pool()), *steps(before, after)))
    assert [one["urn"] for one in json.loads(ran.out)["alsoDestroyed"]] == [APP]
