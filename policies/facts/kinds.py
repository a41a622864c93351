"""The resource types that the pack knows."""

from enum import Enum
from functools import lru_cache


class Kind(Enum):
    """Each value is the kind's name in a message."""

    CLUSTER = "cluster"
    NODE_POOL = "node pool"
    NETWORK = "network"
    SUBNETWORK = "subnetwork"
    KUBERNETES_PROVIDER = "Kubernetes provider"
    STATEFUL_SET = "StatefulSet"
    CLAIM = "PersistentVolumeClaim"
    RELEASE = "Helm Release"
    CONFIG_MAP = "ConfigMap"
    SECRET = "Secret"
    STORAGE_CLASS = "StorageClass"
    NAMESPACE = "Namespace"
    SERVICE = "Service"
    AUTOSCALER = "autoscaler"
    CHART = "chart"
    MANIFEST = "manifest"
    RANDOM = "random value"
    OTHER_GCP = "GCP resource"
    OTHER_KUBERNETES = "Kubernetes resource"
    FOREIGN = "resource"


STACK_TYPE = "pulumi:pulumi:Stack"

GKE_KINDS = frozenset({Kind.CLUSTER, Kind.NODE_POOL})
GCP_KINDS = GKE_KINDS | {Kind.NETWORK, Kind.SUBNETWORK, Kind.OTHER_GCP}
GUARDED_KINDS = GKE_KINDS | {Kind.STATEFUL_SET, Kind.CLAIM, Kind.RELEASE}
RENDERER_KINDS = frozenset({Kind.CHART, Kind.MANIFEST})
"""Components whose children come from templates or files."""
CLOUD_KINDS = frozenset(Kind) - RENDERER_KINDS - {Kind.KUBERNETES_PROVIDER, Kind.RANDOM, Kind.FOREIGN}
"""What a GCP or a Kubernetes provider manages."""

_KINDS = {
    "gcp:container/cluster:Cluster": Kind.CLUSTER,
    "gcp:container/nodePool:NodePool": Kind.NODE_POOL,
    "gcp:compute/network:Network": Kind.NETWORK,
    "gcp:compute/subnetwork:Subnetwork": Kind.SUBNETWORK,
    "pulumi:providers:kubernetes": Kind.KUBERNETES_PROVIDER,
    **{f"kubernetes:apps/{api}:StatefulSet": Kind.STATEFUL_SET for api in ("v1", "v1beta1", "v1beta2")},
    "kubernetes:core/v1:PersistentVolumeClaim": Kind.CLAIM,
    "kubernetes:helm.sh/v3:Release": Kind.RELEASE,
    "kubernetes:core/v1:ConfigMap": Kind.CONFIG_MAP,
    "kubernetes:core/v1:Secret": Kind.SECRET,
    "kubernetes:storage.k8s.io/v1:StorageClass": Kind.STORAGE_CLASS,
    "kubernetes:core/v1:Namespace": Kind.NAMESPACE,
    "kubernetes:core/v1:Service": Kind.SERVICE,
    **{
        f"kubernetes:autoscaling/{api}:HorizontalPodAutoscaler": Kind.AUTOSCALER
        for api in ("v1", "v2", "v2beta1", "v2beta2")
    },
    "kubernetes:keda.sh/v1alpha1:ScaledObject": Kind.AUTOSCALER,
    **{f"kubernetes:helm.sh/{api}:Chart": Kind.CHART for api in ("v2", "v3", "v4")},
    **{
        f"kubernetes:{module}{api}:{name}": Kind.MANIFEST
        for module, name in (("yaml", "ConfigFile"), ("yaml", "ConfigGroup"), ("kustomize", "Directory"))
        for api in ("", "/v2")
    },
}
_BY_PACKAGE = {"gcp": Kind.OTHER_GCP, "kubernetes": Kind.OTHER_KUBERNETES, "random": Kind.RANDOM}


@lru_cache(maxsize=4096)
def kind_of(resource_type: str) -> Kind:
    return _KINDS.get(resource_type) or _BY_PACKAGE.get(resource_type.partition(":")[0], Kind.FOREIGN)
