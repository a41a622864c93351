"""What the real API server refuses or rewrites, and what becomes of the claims."""

import itertools

import pytest

from policies.facts.quantity import amount
from sandbox.api_server import api_server, eventually, programs

from ..builders import template

_numbers = itertools.count()


@pytest.fixture(scope="module")
def server(installed):
    with api_server(installed(programs)) as running:
        yield running


class Namespace:
    def __init__(self, server):
        self._server, name = server, f"n{next(_numbers)}"
        assert server.call("POST", "/api/v1/namespaces", {"metadata": {"name": name}})[0] == 201
        self._sets = f"/apis/apps/v1/namespaces/{name}/statefulsets"
        self._claims = f"/api/v1/namespaces/{name}/persistentvolumeclaims"

    def apply(self, name="redis", labels=None, **spec):
        """Server-side, as the provider does."""
        labels = {"app": name} | (labels or {})
        pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "redis", "image": "redis"}]}}
        base = {"selector": {"matchLabels": {"app": name}}, "template": pod, "volumeClaimTemplates": [template()]}
        body = {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": name}, "spec": base | spec}
        return self._server.call("PATCH", f"{self._sets}/{name}?fieldManager=pulumi", body, "apply-patch+yaml")

    def scale(self, replicas):
        patch = {"spec": {"replicas": replicas}}
        return self._server.call("PATCH", f"{self._sets}/redis/scale?fieldManager=hpa", patch, "merge-patch+json")[0]

    def delete(self, propagation="Foreground"):
        self._server.call("DELETE", f"{self._sets}/redis", {"propagationPolicy": propagation})
        eventually(lambda: self._server.call("GET", f"{self._sets}/redis")[0] == 404)

    def claim(self, name="data-redis-0"):
        status, claim = self._server.call("GET", f"{self._claims}/{name}")
        return claim if status == 200 else None


@pytest.fixture
def namespace(server):
    return Namespace(server)


def test_a_resize_is_refused_and_the_old_claims_outlive_the_replacement(namespace):
    """statefulset-claim-templates"""
    namespace.apply()
    before = eventually(namespace.claim)
    larger = {"volumeClaimTemplates": [template("2Gi")]}
    assert namespace.apply(**larger)[0] == 422
    namespace.delete()
    assert namespace.apply(**larger)[0] == 201
    assert namespace.claim()["metadata"]["uid"] == before["metadata"]["uid"]
    assert namespace.claim()["spec"]["resources"]["requests"]["storage"] == "1Gi"


def test_a_templates_type_is_rewritten_and_the_correction_is_no_change(namespace):
    """statefulset-immutable-drift"""
    _, created = namespace.apply(volumeClaimTemplates=[template(apiVersion="core/v1", kind="PVC")])
    (stored,) = created["spec"]["volumeClaimTemplates"]
    assert (stored["apiVersion"], stored["kind"], stored["status"]) == (
        "v1",
        "PersistentVolumeClaim",
        {"phase": "Pending"},
    )
    status, corrected = namespace.apply(volumeClaimTemplates=[template(apiVersion="v1", kind="PersistentVolumeClaim")])
    assert (status, corrected["metadata"]["generation"]) == (200, 1)


@pytest.mark.parametrize("size", ["1024Mi", "0.5Gi", "1.5G", "1000M", "10e8", "1073741824", "1000Mi", "+1Gi", "0.1Gi"])
def test_quantities_are_equal_to_what_the_server_makes_of_them(namespace, size):
    _, created = namespace.apply(volumeClaimTemplates=[template(size)])
    stored = created["spec"]["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"]
    assert amount(stored) == amount(size) is not None


def test_a_version_label_can_change_only_on_the_pod_template(namespace):
    """statefulset-versioned-labels"""
    old, new = {"version": "1.0"}, {"version": "1.1"}
    namespace.apply(labels=old, volumeClaimTemplates=[template(labels=old)])
    assert namespace.apply(labels=new, volumeClaimTemplates=[template(labels=new)])[0] == 422
    assert namespace.apply(labels=new)[0] == 422
    assert namespace.apply(labels=new, volumeClaimTemplates=[template(labels=old)])[0] == 200

    namespace.apply("selected", labels=old, selector={"matchLabels": old})
    assert namespace.apply("selected", labels=new, selector={"matchLabels": new})[0] == 422
    # Ignoring the selector is not enough: the pods have to keep the label too.
    assert namespace.apply("selected", labels=new, selector={"matchLabels": old})[0] == 422


def test_a_new_name_starts_on_new_claims(namespace):
    """statefulset-auto-named"""
    namespace.apply()
    old = eventually(namespace.claim)
    namespace.apply("redis-next")
    namespace.delete()
    assert eventually(lambda: namespace.claim("data-redis-next-0"))["metadata"]["uid"] != old["metadata"]["uid"]
    assert namespace.claim()["metadata"]["uid"] == old["metadata"]["uid"]


@pytest.mark.parametrize(
    ("then", "propagation", "survives"),
    [("Delete", "Foreground", False), ("Delete", "Orphan", True), ("Retain", "Foreground", True)],
)
def test_when_deleted_decides_what_becomes_of_the_claims(namespace, then, propagation, survives):
    """statefulset-claims-deleted"""
    for policy in ("Delete", then):
        assert namespace.apply(persistentVolumeClaimRetentionPolicy={"whenDeleted": policy})[0] in (200, 201)
        owned = policy == "Delete"
        eventually(
            lambda owned=owned: (claim := namespace.claim()) and ("ownerReferences" in claim["metadata"]) == owned
        )
    namespace.delete(propagation)
    if survives:
        assert "deletionTimestamp" not in namespace.claim()["metadata"]
    else:
        assert eventually(lambda: namespace.claim() is None)


def test_replicas_conflict_with_an_autoscaler_and_fall_to_one_if_removed(namespace):
    """replicas-with-autoscaler"""
    namespace.apply(replicas=3)
    assert namespace.apply()[1]["spec"]["replicas"] == 1
    namespace.apply(replicas=3)
    assert namespace.scale(5) == 200
    assert namespace.apply(replicas=3)[0] == 409
    assert namespace.apply(replicas=5)[0] == 200  # What ignoreChanges sends: the live value.


def test_a_token_that_is_no_longer_accepted(server):
    """provider-stale-credentials"""
    assert server.call("GET", "/api/v1/namespaces", token="ya29.expired")[0] == 401
