"""An edit in place that destroys a store's data is reported, and its harmless twins are not."""

from dataclasses import replace

import pytest

from policies.facts.data_stores import STORES
from policies.facts.gcp_fields import load_table

from .builders import waived
from .cases.store_edits import DOUBT, EDITS, SAFE, TABLE, WEEK, appended, bucket, registry, rule, spanner
from .replay import BLIND_UPDATE, GUARDS, offered, replay

RULE = "unapproved-data-loss"
RULES = (RULE, *GUARDS, "unchecked-change")
LOSSES = [name for name, (_, _, answer) in EDITS.items() if answer not in (SAFE, DOUBT)]


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_safe_a_loss_or_a_doubt(name):
    before, after, answer = EDITS[name]
    found = replay(after, before=[before], **BLIND_UPDATE).of(*RULES)
    doubts = ["unchecked-change"] * name.endswith("beside a secret one")  # That one may have been edited too.
    assert [one.verdict for one in found] == {SAFE: [], DOUBT: ["unchecked-change"]}.get(answer, [RULE, *doubts])
    if answer not in (SAFE, DOUBT):
        assert answer in found[0].message
        assert "hush" not in found[0].message


@pytest.mark.parametrize("name", LOSSES)
def test_a_preview_offers_an_approval_that_works_and_the_next_run_is_silent(name):
    before, after, _ = EDITS[name]
    (waiver,) = offered(replay(after, before=[before], config={RULE: {"enforcementLevel": "mandatory"}}).text(RULE))
    assert not replay(after, before=[before], config=waived(RULE, "main", paths=waiver["paths"])).of(*RULES)
    assert not replay(after, before=[after]).of(*RULES)
    assert not replay(replace(after, live=None), before=[]).of(*RULES)


def test_the_approval_of_one_statement_does_not_cover_the_next():
    before, after = appended("DROP TABLE Orders", "DROP TABLE Users")
    text = replay(after, before=[before], config=waived(RULE, "main", paths=["ddls[1]"])).text(RULE)
    assert ("DROP TABLE Users" in text, "DROP TABLE Orders" in text) == (True, False)


def test_the_approval_of_a_rule_does_not_cover_a_replacement():
    config = waived(RULE, "main", paths=["lifecycleRules[0]"])
    assert replay(bucket(rule(age=1), location="EU"), before=[bucket()], config=config, **BLIND_UPDATE).of(RULE)


def test_a_registry_is_told_to_start_with_a_dry_run():
    assert "with cleanupPolicyDryRun: true" in replay(registry(WEEK), before=[registry()]).text(RULE)


@pytest.mark.parametrize("junk", [7, "text", [None], [[]], {"a": 1}, [{"action": 1, "condition": [2]}], "9" * 5000])
def test_a_value_of_the_wrong_shape_raises_nothing(junk):
    for healthy, field in (
        (bucket(rule(age=1)), "lifecycleRules"),
        (registry(WEEK), "cleanupPolicies"),
        (spanner(TABLE), "ddls"),
    ):
        broken = replace(healthy, inputs=healthy.inputs | {field: junk})
        for before, after in ((healthy, broken), (broken, healthy)):
            assert "Error" not in replay(after, before=[before], **BLIND_UPDATE).text()


@pytest.mark.parametrize("store", [store for store in STORES if store.erasures], ids=lambda store: store.table)
def test_each_erasure_names_an_input_of_the_sdk(store):
    paths = {path for erasure in store.erasures for path in (erasure.path, erasure.needs, erasure.rival) if path}
    assert paths <= load_table(store.table).keys()
