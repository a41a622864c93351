"""The kinds of resource that a random program is made of."""

from typing import NamedTuple


class Shape(NamedTuple):
    type: str
    inputs: dict
    output: str | None = None
    """The one that others may take."""
    name: str | None = None
    """The input that fixes its name."""
    slots: tuple = ()
    """The inputs that may take another resource's output."""
    edits: tuple = ()
    """(input, new value). Some replace it and some do not."""
    weight: int = 2
    guarded: bool = False


def gcp(kind, inputs, output="name", name="name", **more):
    return Shape(f"gcp:{kind}", inputs, output, name, **more)


def kubernetes(api, kind, inputs, slots=(), edits=(), **more):
    metadata = {"annotations": {"pulumi.com/skipAwait": "true"}}
    return Shape(
        f"kubernetes:{api}:{kind}",
        {"apiVersion": api.removeprefix("core/"), "kind": kind, "metadata": metadata, **inputs},
        "metadata.name",
        "metadata.name",
        (*slots, *slots, "metadata.annotations.from"),
        (*edits, *edits, ("metadata.annotations.note", "b")),
        **more,
    )


def workload(**spec):
    pod = {"metadata": {"labels": {"app": "a", "tier": "a"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    return {"spec": {"selector": {"matchLabels": {"app": "a"}}, "template": pod, "replicas": 0, **spec}}


IN_POD = "spec.template.metadata.annotations.from"
STORAGE = {"accessModes": ["ReadWriteOnce"]}

CLUSTER = gcp(
    "container/cluster:Cluster",
    {"location": "us-central1", "initialNodeCount": 1, "removeDefaultNodePool": True, "deletionProtection": False},
    slots=("description", "resourceLabels.from", "loggingService"),
    edits=(("initialNodeCount", 2), ("enableTpu", False), ("resourceLabels.note", "b"), ("network", "other")),
    weight=3,
    guarded=True,
)
POOL = gcp(
    "container/nodePool:NodePool",
    {"cluster": "elsewhere", "location": "us-central1", "nodeCount": 1, "nodeConfig": {"machineType": "e2-small"}},
    slots=("nodeConfig.serviceAccount", "nodeConfig.labels.from", "version"),
    edits=(("nodeConfig.spot", True), ("nodeConfig.machineType", "e2-medium"), ("nodeCount", 2), ("maxPodsPerNode", 8)),
    weight=5,
    guarded=True,
)
NAMESPACE = kubernetes("core/v1", "Namespace", {}, weight=4)
CONFIG_MAP = kubernetes("core/v1", "ConfigMap", {"data": {"a": "a"}}, ("data.from",), (("data.a", "b"),), weight=4)
SECRET = kubernetes("core/v1", "Secret", {"data": {"secret": {"a": "YQ=="}}}, edits=(("data.secret.a", "Yg=="),))
RANDOM_ID = Shape(
    "random:index/randomId:RandomId", {"byteLength": 4}, "hex", None, ("keepers.from",), (("keepers.a", "b"),)
)
PROVIDER = Shape("pulumi:providers:kubernetes", {}, weight=1)
GCP_PROVIDER = Shape("pulumi:providers:gcp", {"project": "acme"}, edits=(("region", "europe-west1"),), weight=0)
SQL_INSTANCE = gcp(
    "sql/databaseInstance:DatabaseInstance",
    {
        "region": "us-central1",
        "databaseVersion": "POSTGRES_16",
        "deletionProtection": False,
        "settings": {"tier": "db-f1-micro"},
    },
    slots=("settings.userLabels.from",),
    edits=(("settings.collation", "C"), ("settings.tier", "db-g1-small")),
    guarded=True,
)
CLAIM = kubernetes(
    "core/v1",
    "PersistentVolumeClaim",
    {"spec": {**STORAGE, "resources": {"requests": {"storage": "1Gi"}}}},
    ("spec.volumeName",),
    (("spec.storageClassName", "fast"),),
    guarded=True,
)
STATEFUL_SET = kubernetes(
    "apps/v1",
    "StatefulSet",
    workload(serviceName="a"),
    (IN_POD, IN_POD, "spec.serviceName"),
    (("spec.serviceName", "b"), ("spec.minReadySeconds", 5)),
    weight=7,
    guarded=True,
)
RELEASE = Shape(
    "kubernetes:helm.sh/v3:Release",
    {"chart": "./chart", "version": "1.0.0", "values": {"note": "a"}},
    name="name",
    slots=("values.note",),
    edits=(("values.note", "b"),),
)
INSTALLED_CLAIM = Shape("", {}, guarded=True)
"""A Release installs it, so the program does not declare it."""
CHART = Shape("kubernetes:helm.sh/v4:Chart", {})
FAILING = Shape("acme:index:Token", {})

SHAPES = (
    CLUSTER,
    POOL,
    NAMESPACE,
    PROVIDER,
    gcp(
        "serviceaccount/account:Account",
        {},
        "email",
        "accountId",
        slots=("description",),
        edits=(("displayName", "b"), ("project", "other")),
        weight=3,
    ),
    gcp("kms/keyRing:KeyRing", {"location": "us"}, "id", edits=(("location", "eu"),), weight=1),
    gcp(
        "kms/cryptoKey:CryptoKey",
        {"keyRing": "ring"},
        "id",
        slots=("keyRing", "labels.from"),
        edits=(("purpose", "MAC"), ("labels.note", "b")),
        weight=1,
        guarded=True,
    ),
    SQL_INSTANCE,
    gcp(
        "compute/disk:Disk",
        {"zone": "us-central1-a", "size": 10},
        slots=("description", "labels.from"),
        edits=(("size", 20), ("size", 5), ("type", "pd-ssd")),
        guarded=True,
    ),
    gcp(
        "storage/bucket:Bucket",
        {"location": "US"},
        slots=("labels.from",),
        edits=(("location", "EU"), ("labels.note", "b")),
        weight=1,
        guarded=True,
    ),
    gcp("compute/address:Address", {}, slots=("description",), edits=(("addressType", "INTERNAL"),), weight=1),
    gcp("compute/network:Network", {}, edits=(("description", "b"), ("routingMode", "GLOBAL")), weight=1),
    RANDOM_ID,
    Shape("acme:index:Token", {"length": 8}, "value", "name", ("seed", "memo"), (("length", 9), ("note", "b"))),
    CONFIG_MAP,
    SECRET,
    kubernetes("core/v1", "ServiceAccount", {}, weight=1),
    kubernetes(
        "core/v1",
        "Service",
        {"spec": {"ports": [{"port": 80}]}},
        ("spec.selector.from",),
        (("spec.clusterIP", "None"),),
        weight=1,
    ),
    kubernetes("storage.k8s.io/v1", "StorageClass", {"provisioner": "a"}, edits=(("provisioner", "b"),), weight=1),
    kubernetes("apps/v1", "Deployment", workload(), (IN_POD,), (("spec.selector.matchLabels.tier", "a"),), weight=1),
    kubernetes(
        "core/v1",
        "PersistentVolume",
        {"spec": {**STORAGE, "capacity": {"storage": "1Gi"}, "csi": {"driver": "a", "volumeHandle": "a"}}},
        ("spec.csi.volumeHandle",),
        (("spec.csi.fsType", "xfs"),),
        weight=1,
        guarded=True,
    ),
    CLAIM,
    STATEFUL_SET,
)
GUARDED = [shape for shape in SHAPES if shape.guarded]
GUARDED_IN_A_NAMESPACE = [
    shape for shape in GUARDED if shape.inputs.get("kind") in ("PersistentVolumeClaim", "StatefulSet")
]
