"""A made-up type in each family is guarded by its record alone."""

import pytest

from policies.facts import families, kinds
from policies.facts.kinds import Inside, Kind

from .builders import declare
from .replay import BLIND_UPDATE, VERDICTS, replay

REPLACEMENT, DELETION, UNCHECKED = VERDICTS
TOKENS = {
    "GCP": "gcp:made/up:{}",
    "NATIVE": "google-native:made/v1:{}",
    "OBJECT": "kubernetes:made.up/v1:{}",
    "HELM": "kubernetes:made.up/v3:{}",
    "RENDERER": "kubernetes:made.up/v4:{}",
    "PROVIDER": "pulumi:providers:{}",
    "CLUSTER_PROVIDER": "pulumi:providers:{}",
    "RANDOM": "random:made/up:{}",
    "FOREIGN": "acme:made/up:{}",
}
each_family = pytest.mark.parametrize("family", TOKENS)


@pytest.fixture(autouse=True)
def forgotten_afterwards(monkeypatch):
    known = list(kinds.KINDS)
    monkeypatch.setattr(kinds, "_BY_TOKEN", dict(kinds._BY_TOKEN))
    yield
    kinds.KINDS[:] = known
    kinds.kind_of.cache_clear()


def made_up(family, noun, **record):
    """Adds the record, and returns it with a way to declare a resource of its type."""
    token = TOKENS[family].format(noun.title())
    kind = Kind(noun, getattr(families, family), (token,), **record)

    def resource(name, **inputs):
        # A Release's objects are guarded in its place, so it is given one.
        live = {"resourceNames": {"StatefulSet.apps/apps/v1": [name]}} if family == "HELM" else {}
        return declare(token, name, {"name": name, "metadata": {"name": name}}, live=live, **inputs)

    return kind, resource


def verdicts(*resources, before):
    outcome = replay(*resources, before=before, **BLIND_UPDATE)
    return [(found.rule, found.resource) for found in outcome.of(*VERDICTS)], outcome.text(*VERDICTS)


def test_every_family_is_tried():
    assert {name for name, value in vars(families).items() if isinstance(value, families.Family)} == TOKENS.keys()


@each_family
def test_its_deletion_is_reported(family):
    _, vault = made_up(family, "vault", guarded=True)
    found, text = verdicts(before=[vault("main")])
    assert found == [(DELETION, "demo-dev")]
    assert 'no longer has vault "main"' in text


@each_family
def test_an_edit_at_a_path_of_its_record_replaces_it(family):
    _, vault = made_up(family, "vault", guarded=True, replaced_by=(("spec", "tier"),))
    found, text = verdicts(vault("main", spec={"tier": "b"}), before=[vault("main", spec={"tier": "a"})])
    assert found == [(REPLACEMENT, "main")]
    assert 'spec.tier goes from "a" to "b"' in text


@each_family
def test_unedited_it_is_safe(family):
    _, vault = made_up(family, "vault", guarded=True, replaced_by=(("spec", "tier"),))
    assert verdicts(same := vault("main", spec={"tier": "a"}), before=[same])[0] == []


@each_family
def test_a_chain_reaches_it_through_a_path_of_its_record(family):
    _, vault = made_up(family, "vault", guarded=True, replaced_by=(("seed",),))
    old, new = (
        declare("random:index/randomId:RandomId", "id", {"byteLength": size}, delete_first=True) for size in (1, 2)
    )
    main = vault("main", seed="a", uses={"seed": [old]})
    found, text = verdicts(new, main, before=[old, main])
    assert found == [(REPLACEMENT, "id")]
    assert '"main"' in text


@each_family
@pytest.mark.parametrize(("named", "is_lost"), [("main", True), ("other", False)])
def test_it_goes_with_what_its_record_says_that_it_is_in(family, named, is_lost):
    holder, vault = made_up(family, "vault")
    _, box = made_up(
        "OBJECT" if family in ("OBJECT", "HELM") else "GCP", "box", guarded=True, inside=(Inside(holder, ("vault",)),)
    )
    _, text = verdicts(gems := box("gems", vault=named), before=[vault("main"), gems])
    assert ('box "gems"' in text) is is_lost
