from functools import partial

import pytest

from policies.model.value import UNKNOWN
from policies.rules import RULES

from .cases import CASES
from .replay import replay, through_policies, through_serve

each_case = pytest.mark.parametrize(("rule", "case"), CASES, ids=[f"{rule}: {case.title}" for rule, case in CASES])


@each_case
def test_case(rule, case):
    outcome = replay(*case.resources, **case.how)
    assert outcome.names(rule) == ([case.on] if case.on else [])
    for text in case.says:
        assert text in outcome.text(rule)
    for text in ("hush", "This rule failed", UNKNOWN):
        assert text not in outcome.text()
    assert all("\nFix: " in one.message for one in outcome.findings)


@each_case
def test_policies_finds_what_serve_finds(rule, case):
    served = replay(*case.resources, **case.how)
    stock = replay(*case.resources, **case.how, adapter=through_policies)
    assert sorted(one[:3] for one in stock.findings) == sorted(one[:3] for one in served.findings)
    assert "hush" not in stock.text()


@each_case
def test_the_order_of_the_rules_does_not_matter(rule, case):
    backwards = replay(*case.resources, **case.how, adapter=partial(through_serve, RULES[::-1]))
    assert backwards.names(rule) == ([case.on] if case.on else [])


@pytest.mark.parametrize("rule", [rule.name for rule in RULES])
def test_every_rule_has_a_hazard_and_a_safe_twin(rule):
    assert {bool(case.on) for name, case in CASES if name == rule} == {True, False}
