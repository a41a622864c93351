"""When a Release is rendered, and what `helm` is given."""

import json
import re
from pathlib import Path

import pytest

from sandbox.wire import UNKNOWN

from .builders import ENCRYPTED, release, secret
from .replay import BLIND_UPDATE, VERDICTS, replay, through_policies

CHART = str(Path(__file__).parent / "charts" / "vault")
HIDDEN = "a placeholder"


def store(values=None, revision=2, found=None, **fields):
    """`found` is what a refresh has put into its outputs."""
    live = {"resourceNames": {"StatefulSet.apps/apps/v1": ["vault"]}, "status": {"revision": revision}}
    inputs = {"name": "store", "chart": CHART, "version": "1.0.0", "values": values}
    return release("store", **inputs | fields, live=live | (found or {}))


def values_given(calls):
    def readable(call):
        return json.loads(re.sub(r'"[a-z]*placeholder0*"', f'"{HIDDEN}"', call[call.index("{") :]))

    return sorted(map(readable, calls), key=repr)


@pytest.mark.parametrize(
    ("old", "new", "sides"),
    [
        pytest.param({"a": "1"}, {"a": UNKNOWN}, [{"a": HIDDEN}] * 2, id="unknown text"),
        pytest.param({}, {"a": UNKNOWN}, [{"a": HIDDEN}] * 2, id="an unknown that is added"),
        pytest.param({"a": 3}, {"a": UNKNOWN}, [{"a": 3}] * 2, id="an unknown number is taken to stay"),
        pytest.param({"a": True}, {"a": UNKNOWN}, [{"a": True}] * 2, id="an unknown switch is taken to stay"),
        pytest.param(
            {"a": {"b": ["1"], "c": None}}, {"a": UNKNOWN}, [{"a": {"b": [HIDDEN], "c": None}}] * 2, id="a shape stays"
        ),
        pytest.param({"b": 1}, {"b": 1, "a": secret("hush")}, [{"b": 1}, {"b": 1, "a": HIDDEN}], id="a new secret"),
        pytest.param({"b": 1, "a": ENCRYPTED}, {"b": 2}, [{"b": 2}, {"b": 1, "a": HIDDEN}], id="a secret that goes"),
        *(
            pytest.param({"a": old, "b": 1}, {"a": new, "b": 2}, [{"a": shown, "b": b} for b in (1, 2)], id=title)
            for title, old, new, shown in (
                ("a secret switch", ENCRYPTED, secret(False), False),
                ("a secret that reads like a switch", ENCRYPTED, secret("true"), HIDDEN),
                ("a secret number", ENCRYPTED, secret(4711), HIDDEN),
                ("a secret list", ENCRYPTED, secret(["hush"]), [HIDDEN]),
                ("a secret that is now plain, in a list", [ENCRYPTED], ["hush"], [HIDDEN]),
            )
        ),
    ],
)
def test_a_hidden_value_is_the_same_placeholder_on_both_sides(renders, old, new, sides):
    replay(store(new), before=[store(old)])
    assert values_given(renders()) == sorted(sides, key=repr)


OLD, NEW = {"a": {"b": 1, "c": 1}}, {"a": {"b": 2}}


@pytest.mark.parametrize(
    ("new", "upgraded_with"),
    [
        (store(NEW), NEW),
        (store(NEW, reuseValues=True), {"a": {"b": 2, "c": 1}}),
        (store(NEW, reuseValues=True, resetValues=True), NEW),
        (store(resetValues=True), {}),
    ],
)
def test_which_of_the_deployed_values_an_upgrade_keeps(renders, new, upgraded_with):
    replay(new, before=[store(OLD)])
    assert values_given(renders()) == sorted([OLD, upgraded_with], key=repr)


@pytest.mark.parametrize(
    ("old", "new", "is_rendered"),
    [
        pytest.param(store(OLD), store(), True, id="no values any more"),
        pytest.param(store(OLD), store(OLD, timeout=9), True, id="an edit that the chart does not read"),
        pytest.param(store(OLD), store(OLD, timeout=UNKNOWN), True, id="an unknown that the chart does not read"),
        pytest.param(store(OLD, 1), store(OLD), False, id="no edit"),
        pytest.param(store({"a": 1}), store({"a": 1, "b": None}), True, id="a null, which removes a default"),
        pytest.param(store(OLD, found={"values": NEW}), store(OLD), True, id="a value that has drifted"),
        pytest.param(store(OLD, found={"values": {"d": 1}}), store(OLD), False, id="a value that someone added"),
        pytest.param(store(OLD), store(OLD, chart=f"{CHART}/../vault"), True, id="another path"),
    ],
)
def test_a_release_is_rendered_only_if_it_is_upgraded(renders, old, new, is_rendered):
    assert not replay(new, before=[old]).of(*VERDICTS)
    assert bool(renders()) == is_rendered


@pytest.mark.parametrize(("revision", "upgrades"), [(1, 1), (2, 2)])
def test_the_deployed_side_is_rendered_as_it_was_last_applied(renders, revision, upgrades):
    replay(store(NEW), before=[store(OLD, revision)])
    assert (len(renders()), sum("--is-upgrade" in call for call in renders())) == (2, upgrades)


def test_helm_is_told_of_the_apis_that_the_release_uses(renders):
    replay(store(NEW), before=[store(OLD)])
    assert [call.count("--api-versions=apps/v1") for call in renders()] == [2, 2]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (store(), store(version=UNKNOWN), "secret or not known yet"),
        (store(), store(chart=UNKNOWN), "secret or not known yet"),
        (store(chart=ENCRYPTED), store(NEW), "secret or not known yet"),
        (store(version=ENCRYPTED), store(NEW), "secret or not known yet"),
        (store(), store(NEW, name=secret("store")), "secret or not known yet"),
        (store(), store(NEW, namespace=secret("default")), "secret or not known yet"),
        (store(), store(repositoryOpts={"repo": UNKNOWN}), "secret or not known yet"),
        (store(), store(valueYamlFiles=["a.yaml"]), "secret or not known yet"),
    ],
)
def test_a_render_that_would_prove_nothing_is_not_made(renders, old, new, says):
    outcome = replay(new, before=[old], **BLIND_UPDATE)
    assert outcome.verdicts(*VERDICTS) == ["unchecked-change"]
    assert says in outcome.text()
    assert renders() == []


@pytest.mark.usefixtures("renders")
@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (None, {"name": "b", "a": {"b": 1, "c": 2}}, "values.a.b, values.a.c and values.name."),
        ({"a": {"b": 1}}, {"name": "b"}, "values.a.b and values.name."),
        ({}, {"name": "b", "a": secret({"hush": 1})}, "values.a and values.name."),
        ({"a": {"b": 1}}, {"name": "b", "a": secret({"hush": {"hush": 1}})}, "values.a and values.name."),
        ({"a": ENCRYPTED}, {"name": "b", "a": secret("hush")}, "values.name."),
        ({"a": None}, {"name": "b", "a": None}, "values.name."),
    ],
)
def test_a_loss_names_each_edited_value_and_no_key_of_a_secret(old, new, says):
    assert f"The edit is to {says}" in replay(store(new, timeout=9), before=[store(old)]).text()


@pytest.mark.usefixtures("renders")
def test_policies_names_no_key_of_the_values():
    text = replay(store({"name": "b", "hush": 1}), before=[store({})], adapter=through_policies).text()
    assert 'deletes StatefulSet "vault"' in text
    assert "hush" not in text
