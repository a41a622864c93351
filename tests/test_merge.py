"""The law by which the witnesses are reconciled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.model.change_set import Answer
from policies.model.doubt import Doubt, DoubtCause
from policies.model.loss import Loss, LossKind
from policies.plan.merge import (
    ALL_FIELDS,
    NO_FIELDS,
    Evidence,
    Fields,
    all_fields_but,
    evidence_of_a_doubt,
    evidence_of_a_loss,
    merge,
)

SAFE, LOST, UNKNOWN = Answer.SAFE, Answer.LOST, Answer.UNKNOWN
SETTINGS, COLLATION, TIER, REGION = ("settings",), ("settings", "collation"), ("settings", "tier"), ("region",)
PREDICTED = Evidence(LOST, rests_on=(COLLATION,))
DOUBTED = Evidence(UNKNOWN, rests_on=(SETTINGS,))


@pytest.mark.parametrize(
    ("knew", "path", "expected"),
    [
        (ALL_FIELDS, COLLATION, True),
        (NO_FIELDS, COLLATION, False),
        (Fields((SETTINGS,)), COLLATION, True),
        (Fields((COLLATION,)), SETTINGS, False),
        (Fields((TIER, REGION)), COLLATION, False),
        (all_fields_but([SETTINGS]), COLLATION, False),
        (all_fields_but([COLLATION]), SETTINGS, False),
        (all_fields_but([COLLATION]), TIER, True),
        (all_fields_but([REGION, COLLATION]), COLLATION, False),
    ],
)
def test_a_field_is_known_only_if_all_of_it_is(knew, path, expected):
    assert knew.include(path) is expected


@pytest.mark.parametrize(
    ("knew", "expected"),
    [(ALL_FIELDS, SAFE), (all_fields_but([TIER]), SAFE), (all_fields_but([SETTINGS]), LOST), (NO_FIELDS, LOST)],
)
def test_only_a_witness_that_knew_the_values_cancels_a_loss(knew, expected):
    assert merge([PREDICTED, Evidence(SAFE, knew=knew)]) == (expected, (PREDICTED,) if expected is LOST else (), ())


def test_it_has_to_know_every_field_that_the_loss_rests_on():
    both = Evidence(LOST, rests_on=(COLLATION, REGION))
    assert merge([both, Evidence(SAFE, knew=Fields((REGION,)))]).answer is LOST


def test_what_was_observed_is_never_cancelled():
    assert merge([Evidence(SAFE, knew=ALL_FIELDS), Evidence(LOST)]).answer is LOST


@pytest.mark.parametrize("answer", [LOST, UNKNOWN])
def test_only_a_safe_answer_cancels_a_loss(answer):
    assert merge([PREDICTED, Evidence(answer, knew=ALL_FIELDS)]).losses[0] is PREDICTED


@pytest.mark.parametrize("answer", [SAFE, LOST])
def test_a_doubt_is_settled_either_way_by_a_witness_that_knew(answer):
    assert merge([DOUBTED, Evidence(answer, knew=ALL_FIELDS)])[::2] == (answer, ())


@pytest.mark.parametrize(("answer", "expected"), [(SAFE, UNKNOWN), (LOST, LOST)])
def test_a_doubt_stands_beside_a_witness_that_did_not_know(answer, expected):
    assert merge([DOUBTED, Evidence(answer, knew=all_fields_but([COLLATION]))])[::2] == (expected, (DOUBTED,))


def test_a_cancelled_loss_settles_no_doubt():
    evidence = [Evidence(LOST, rests_on=(REGION,), knew=ALL_FIELDS), DOUBTED, Evidence(SAFE, knew=Fields((REGION,)))]
    assert merge(evidence) == (UNKNOWN, (), (DOUBTED,))


def test_what_nobody_calls_safe_is_in_doubt():
    assert merge([]).answer is UNKNOWN


def test_the_losses_that_stand_keep_their_order():
    first, second = Evidence(LOST), Evidence(LOST, is_updated=False)
    assert merge([PREDICTED, first, second, Evidence(SAFE, knew=ALL_FIELDS)]).losses == (first, second)


def test_an_observation_carries_its_account_and_its_effects():
    loss, doubt = Loss(None, "urn", LossKind.DELETED), Doubt(None, "urn", DoubtCause.MOVED)
    assert evidence_of_a_loss(loss, iter("ab"))[:4] == (LOST, loss, ("a", "b"), ())
    assert evidence_of_a_doubt(doubt, iter("ab"))[:4] == (UNKNOWN, doubt, ("a", "b"), ())


paths = st.lists(st.sampled_from([(), SETTINGS, COLLATION, TIER, REGION]), max_size=2).map(tuple)
testimony = st.tuples(st.sampled_from(Answer), paths, paths, paths).map(
    lambda drawn: Evidence(drawn[0], rests_on=drawn[1], knew=Fields(*drawn[2:]))
)


@given(st.lists(testimony, max_size=4).flatmap(lambda said: st.tuples(st.just(said), st.permutations(said))))
def test_the_answer_does_not_depend_on_who_speaks_first(orders):
    assert merge(orders[0]).answer is merge(orders[1]).answer


@given(st.lists(testimony, min_size=1, max_size=4))
def test_a_witness_that_knew_nothing_changes_nothing_by_saying_safe(said):
    assert merge([*said, Evidence(SAFE)]) == merge(said)


@pytest.mark.parametrize(
    ("untouched", "expected"), [(all_fields_but([TIER]), SAFE), (all_fields_but([SETTINGS]), UNKNOWN)]
)
def test_a_doubt_about_an_edit_is_void_only_if_the_engine_leaves_that_field_alone(untouched, expected):
    doubt = Evidence(UNKNOWN, needs_an_edit_to=(COLLATION,))
    assert merge([doubt, Evidence(SAFE, knew=ALL_FIELDS, untouched=untouched)]).answer is expected
