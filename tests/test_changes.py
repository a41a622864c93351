"""Which paths replace a resource. The GCP answers are the real planner's, and the others are read in the source.

Each row is the deployed resource, the edited one, and the paths. A `?` marks one that may or may not differ.
"""

import json

import pytest

from policies.model.ignore import IgnoreChanges
from policies.model.resource import Options, Resource
from policies.model.value import UNKNOWN, Value
from policies.plan.diff import find_possible_replacements

from .builders import (
    ENCRYPTED,
    account,
    cluster,
    core,
    declare,
    gcp_provider,
    kubeconfig,
    kubernetes_provider,
    pool,
    random_id,
    release,
    secret,
    stateful_set,
    template,
)

WRITE = "https://www.googleapis.com/auth/monitoring.write"


def changes(old, new):
    def model(declared):
        inputs, provider = declared.checked(), declared.actual_provider()
        generated = bool(inputs["__defaults"]) if "__defaults" in inputs else None
        options = Options(ignore_changes=IgnoreChanges(declared.ignore))
        return Resource(
            declared.type, declared.urn, lambda: Value(inputs), options, provider and model(provider), generated
        )

    return find_possible_replacements(model(new), Value(old.checked()), Value(old.outputs(deployed=True)))


def nodes(**config):
    return pool(nodeConfig=config)


def gpus(*counts):
    return nodes(guestAccelerators=[{"type": "l4", "count": count} for count in counts])


def affinities(*keys):
    return nodes(soleTenantConfig={"nodeAffinities": [{"key": key, "operator": "IN"} for key in keys]})


def dns(domain, **fields):
    return cluster(**{"enableAutopilot": True, "dnsConfig": {"additiveVpcScopeDnsDomain": domain}, **fields})


def confidential(kind=None, enabled=True):
    return cluster(confidentialNodes={"enabled": enabled, "confidentialInstanceType": kind})


def private(**config):
    return cluster(privateClusterConfig=config)


def provisioning(scopes, own):
    return cluster(
        clusterAutoscaling={"autoProvisioningDefaults": {"oauthScopes": scopes}}, nodeConfig={"oauthScopes": [own]}
    )


def address(kind="GlobalAddress", **fields):
    return declare(f"gcp:compute/{kind[0].lower()}{kind[1:]}:{kind}", "ip", {}, **fields)


def key(**fields):
    return declare("gcp:kms/cryptoKey:CryptoKey", "key", {}, **fields)


GCP = [
    (nodes(serviceAccount="a"), nodes(), ""),
    (nodes(serviceAccount="a"), nodes(serviceAccount=None, spot=True), "nodeConfig.spot"),
    (nodes(serviceAccount="a"), nodes(serviceAccount=""), ""),
    (nodes(bootDiskKmsKey="a"), nodes(bootDiskKmsKey=""), "nodeConfig.bootDiskKmsKey"),
    (nodes(serviceAccount=ENCRYPTED), nodes(), ""),
    (nodes(oauthScopes=["a"]), nodes(oauthScopes=["a", UNKNOWN]), "?nodeConfig.oauthScopes"),
    (nodes(metadata={"a": "1"}), nodes(metadata={"a": UNKNOWN, "__defaults": []}), "?nodeConfig.metadata"),
    (nodes(metadata={"a": ENCRYPTED}), nodes(metadata={"a": "1"}), "?nodeConfig.metadata"),
    (nodes(spot=True), pool(), ""),
    (pool(), nodes(), "nodeConfig"),
    (pool(placementPolicy={"type": "COMPACT"}), pool(), "placementPolicy"),
    (pool(), pool(networkConfig={}), "networkConfig"),
    (cluster(), private(), ""),
    (private(), private(masterIpv4CidrBlock="a"), "privateClusterConfig.masterIpv4CidrBlock"),
    (gpus(), gpus(0), ""),
    (gpus(1), gpus(1, 0), ""),
    (gpus(1), gpus(0), "nodeConfig.guestAccelerators[0].count"),
    (gpus(1), gpus(1, 1), "nodeConfig.guestAccelerators"),
    (gpus(1), nodes(guestAccelerators=[UNKNOWN]), "?nodeConfig.guestAccelerators[0]"),
    (affinities("a", "b"), affinities("b", "a"), ""),
    (affinities("a"), affinities("b"), "nodeConfig.soleTenantConfig.nodeAffinities[0].key"),
    (affinities("a"), affinities(UNKNOWN), "?nodeConfig.soleTenantConfig.nodeAffinities"),
    (dns("a"), dns("b"), "dnsConfig.additiveVpcScopeDnsDomain"),
    (dns("a"), dns(UNKNOWN), "?dnsConfig.additiveVpcScopeDnsDomain"),
    (dns(ENCRYPTED), dns("a"), "?dnsConfig.additiveVpcScopeDnsDomain"),
    (dns("a", enableAutopilot=None), dns("b", enableAutopilot=None), ""),
    (pool(project="a"), pool(project="", provider=gcp_provider(project="b")), "project"),
    (pool(project="a"), pool(project="", provider=gcp_provider(project="a")), ""),
    (pool(project="a"), pool(project=""), ""),
    (pool(project="a"), pool(provider=gcp_provider(project="b")), ""),
    (cluster(project="a"), cluster(project="a", provider=gcp_provider(project="b")), ""),
    (dns(ENCRYPTED), dns(""), "?dnsConfig.additiveVpcScopeDnsDomain"),
    (dns(""), dns(UNKNOWN), "?dnsConfig.additiveVpcScopeDnsDomain"),
    (cluster(network="default"), cluster(), ""),
    (cluster(), cluster(datapathProvider="DATAPATH_PROVIDER_UNSPECIFIED"), ""),
    (cluster(), cluster(datapathProvider="ADVANCED_DATAPATH"), "datapathProvider"),
    (
        cluster(datapathProvider="ADVANCED_DATAPATH"),
        cluster(datapathProvider="DATAPATH_PROVIDER_UNSPECIFIED"),
        "datapathProvider",
    ),
    (confidential("SEV"), confidential(), ""),
    (confidential("TDX"), confidential(), "confidentialNodes.confidentialInstanceType"),
    (confidential("SEV"), confidential("TDX"), "confidentialNodes.confidentialInstanceType"),
    (confidential("SEV", False), confidential(None, False), "confidentialNodes.confidentialInstanceType"),
    (private(privateEndpointSubnetwork="a", masterIpv4CidrBlock="b"), private(masterIpv4CidrBlock="b"), ""),
    (private(privateEndpointSubnetwork="a"), private(), "privateClusterConfig.privateEndpointSubnetwork"),
    (
        private(privateEndpointSubnetwork="a", masterIpv4CidrBlock="b"),
        private(privateEndpointSubnetwork="c", masterIpv4CidrBlock="b"),
        "privateClusterConfig.privateEndpointSubnetwork",
    ),
    (provisioning([WRITE], "a"), provisioning(None, "b"), ""),
    (provisioning([WRITE, "c"], "a"), provisioning(["d"], "b"), "nodeConfig.oauthScopes"),
    (address(), address(addressType="EXTERNAL"), ""),
    (address(), address(addressType="INTERNAL"), "addressType"),
    (address("Address", ipVersion="IPV4"), address("Address"), ""),
    (address("Address", ipVersion="IPV6"), address("Address"), "ipVersion"),
    (key(), key(versionTemplate={"algorithm": "a"}), "versionTemplate.protectionLevel"),
    (key(versionTemplate={"protectionLevel": "SOFTWARE"}), key(versionTemplate={"algorithm": "a"}), ""),
    (account(accountId=None), account("renamed", accountId=None), ""),
    (account(), account(accountId=None), "accountId"),
]


def claim(**spec):
    return core("PersistentVolumeClaim", "disk", spec=spec)


def placed(resource_type="core/v1:ConfigMap", provider=None, live=None, **metadata):
    return declare(
        f"kubernetes:{resource_type}", "it", {"metadata": {"name": "it", **metadata}}, provider=provider, live=live
    )


def mutable(value, sdk="4.34.2", **fields):
    return core(
        "ConfigMap",
        "it",
        data={"a": value},
        provider=kubernetes_provider(sdk=sdk, enableConfigMapMutable="true"),
        **fields,
    )


def pod(*images):
    return core("Pod", "it", spec={"containers": [{"image": image} for image in images]})


def limited(amount):
    return stateful_set(spec={"volumeClaimTemplates": [{"spec": {"resources": {"limits": {"storage": amount}}}}]})


def rewritten(sdk):
    spec = {"volumeClaimTemplates": [template(kind="PVC")]}
    return stateful_set(sdk=sdk, spec=spec, live={"spec": {"volumeClaimTemplates": [template(kind="A")]}})


IN_APPS = kubernetes_provider(namespace="apps")
CUSTOM = "acme.example/v1:Widget"
GENERATED_BY_SERVER = declare(
    "kubernetes:core/v1:ConfigMap", "it", {"metadata": {"name": ""}}, live={"metadata": {"name": "it"}}
)
MOVED = kubeconfig("https://192.0.2.2")
KUBERNETES = [
    (claim(resources={"requests": {"storage": "1Gi"}}), claim(resources={}), ""),
    (claim(), claim(storageClassName=""), "spec.storageClassName"),
    (claim(selector={"matchLabels": {}}), claim(volumeName=""), ""),
    (claim(selector={"matchLabels": {"storageClassName": ""}}), claim(), "spec.selector"),
    (claim(volumeName="1024Mi"), claim(volumeName="1Gi"), "spec.volumeName"),
    (limited("1024Mi"), limited("1Gi"), ""),
    (core("Service", "it", spec={"clusterIP": "None"}), core("Service", "it", spec={}), "spec.clusterIP"),
    (
        *(declare("kubernetes:apps/v1beta2:StatefulSet", "it", {"spec": {"serviceName": one}}) for one in "ab"),
        "spec.serviceName",
    ),
    (*(declare("kubernetes:apps/v1:StatefulSetPatch", "it", {"spec": {"serviceName": one}}) for one in "ab"), ""),
    (rewritten("4.0.0"), rewritten("4.0.0"), "spec.volumeClaimTemplates[0].kind"),
    (rewritten("3.30.0"), rewritten("3.30.0"), ""),
    (placed(name="a"), placed(name="b"), "metadata.name"),
    (placed(live={"metadata": {"name": ENCRYPTED}}), placed(), ""),
    (release(name="a", live={"name": ENCRYPTED}), release(name="a"), ""),
    (kubernetes_provider(renderYamlToDirectory="a"), kubernetes_provider(), "renderYamlToDirectory"),
    (*[kubernetes_provider(renderYamlToDirectory="a")] * 2, ""),
    (pod("a"), pod("a", "b"), "spec.containers[1].image"),
    (pod("a", "b"), pod("a"), "spec.containers[1].image"),
    (GENERATED_BY_SERVER, placed(), ""),
    (placed(name=ENCRYPTED, live={"metadata": {"name": "it"}}), placed(name="other"), "metadata.name"),
    (placed(name=ENCRYPTED), placed(), "?metadata.name"),
    (placed(namespace="a"), placed(namespace=UNKNOWN), "?metadata.namespace"),
    (placed(namespace=ENCRYPTED), placed(namespace="a"), "?metadata.namespace"),
    (placed(), placed(provider=IN_APPS), "metadata.namespace"),
    (placed(live={"metadata": {"namespace": "apps"}}), placed(provider=IN_APPS), ""),
    (placed("core/v1:Namespace"), placed("core/v1:Namespace", IN_APPS), ""),
    (placed(CUSTOM), placed(CUSTOM, IN_APPS), ""),
    (placed(CUSTOM, namespace="a"), placed(CUSTOM, namespace="b"), "metadata.namespace"),
    (placed(CUSTOM, live={"metadata": {"namespace": "a"}}), placed(CUSTOM, IN_APPS), "metadata.namespace"),
    (mutable("1", "3.17.0"), mutable("2", "3.17.0"), ""),
    (mutable("1", "3.16.0"), mutable("2", "3.16.0"), "data.a"),
    (mutable("1"), mutable("2", immutable=True), "data.a"),
    (core("Secret", "it", stringData=ENCRYPTED), core("Secret", "it", stringData={}), "?stringData"),
    (core("Secret", "it", data={"a": ""}), core("Secret", "it", stringData={"a": ""}), ""),
    (core("Secret", "it", data={"a": ""}), core("Secret", "it", data={"a": "Yg=="}, type="b"), "data type"),
    (release(name="a"), release(name="b"), "name"),
    (release(live={"name": "a"}), release(name="b"), "name"),
    (release(), release(name="b"), ""),
    (release(), release(namespace="a"), "namespace"),
    (release(name="a"), release(name=UNKNOWN), "?name"),
    (release(namespace=ENCRYPTED), release(namespace="a"), "?namespace"),
    (release(), release(namespace="default"), ""),
    (release(namespace="a"), release(namespace="a"), ""),
    (kubernetes_provider(clusterIdentifier="a"), kubernetes_provider(clusterIdentifier="b"), "clusterIdentifier"),
    (kubernetes_provider(clusterIdentifier="a"), kubernetes_provider(kubeconfig=MOVED), "kubeconfig"),
    (
        kubernetes_provider(clusterIdentifier="a"),
        kubernetes_provider(sdk="4.16.0", clusterIdentifier="a", kubeconfig=MOVED),
        "",
    ),
    (
        kubernetes_provider(clusterIdentifier="a"),
        kubernetes_provider(sdk="4.15.0", clusterIdentifier="a", kubeconfig=MOVED),
        "kubeconfig",
    ),
    (*(kubernetes_provider(renderYamlToDirectory=one) for one in "ab"), "renderYamlToDirectory"),
    (kubernetes_provider(), kubernetes_provider(kubeconfig="a/file"), "?kubeconfig"),
    (kubernetes_provider(), kubernetes_provider(kubeconfig=None), ""),
    (random_id({"a": ["1"]}), random_id({"a": ["1", "2"]}), "keepers.a"),
    (random_id({"a": "1"}), random_id(None), "keepers"),
    (random_id({"a": "1"}), random_id({"a": UNKNOWN}), "?keepers.a"),
]


@pytest.mark.parametrize(("old", "new", "paths"), GCP + KUBERNETES)
def test_the_paths_that_replace(old, new, paths):
    assert [("" if one.certain else "?") + one.where for one in changes(old, new)] == paths.split()


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (dns("a"), dns("b"), ('"a"', '"b"')),
        (pool(project="a"), pool(project="", provider=gcp_provider(project="b")), ('"a"', '"b"')),
        (key(), key(versionTemplate={"algorithm": "a"}), ("unset", '"SOFTWARE"')),
        (placed(namespace="a"), placed(namespace="b"), ('"a"', '"b"')),
        (placed(name="a"), placed(name="b"), ('"a"', '"b"')),
        (kubernetes_provider(context="a"), kubernetes_provider(context="b"), ('"a"', '"b"')),
    ],
)
def test_the_values_that_are_shown(old, new, shown):
    assert [change.show() for change in changes(old, new)] == [shown]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (random_id(secret({"hush": {"hush": "hush"}})), random_id({"hush": {"hush": "hush!"}})),
        (random_id({"hush": "hush"}), random_id(secret({"hush": UNKNOWN}))),
        (claim(selector=secret({"hush": "hush"})), claim(selector={"hush": UNKNOWN})),
        (core("ConfigMap", "it", data={"hush": "hush"}), core("ConfigMap", "it", data=secret({"hush!": "hush"}))),
        (
            core(
                "PersistentVolumeClaim",
                "it",
                spec={"volumeName": secret("hush")},
                live={"spec": {"volumeName": "hush"}},
            ),
            claim(),
        ),
        (
            core(
                "PersistentVolumeClaim", "it", spec={"volumeName": "a"}, live={"spec": {"volumeName": secret("hush")}}
            ),
            claim(),
        ),
        (core("Secret", "it", data={"hush": "hush"}), core("Secret", "it")),
        (core("Secret", "it"), core("Secret", "it", data={"hush": "hush"})),
        (core("Secret", "it", data={"hush": "hush"}), core("Secret", "it", data={"hush": UNKNOWN})),
        (kubernetes_provider(kubeconfig="hush"), kubernetes_provider(kubeconfig="hush!")),
        (kubernetes_provider(kubeconfig=kubeconfig("hush")), kubernetes_provider(kubeconfig=kubeconfig("hush!"))),
        (
            kubernetes_provider(),
            kubernetes_provider(kubeconfig=kubeconfig().replace('"b"', '"hush"'), context=secret("hush")),
        ),
    ],
)
def test_neither_the_keys_nor_the_values_of_a_secret_are_shown(old, new):
    shown = [(change.where, *change.show()) for change in changes(old, new)]
    assert shown
    assert "hush" not in json.dumps(shown)
