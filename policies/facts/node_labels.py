"""The labels and taints that GKE gives a pool's nodes. Read in its documentation."""

import re

POOL = "cloud.google.com/gke-nodepool"
HOSTNAME = "kubernetes.io/hostname"
MACHINE_TYPE = ("node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type")
MACHINE_FAMILY = "cloud.google.com/machine-family"
ARCHITECTURE = ("kubernetes.io/arch", "beta.kubernetes.io/arch")
SYSTEM = ("kubernetes.io/os", "beta.kubernetes.io/os")
SPOT, PREEMPTIBLE = "cloud.google.com/gke-spot", "cloud.google.com/gke-preemptible"
PROVISIONING = "cloud.google.com/gke-provisioning"
ACCELERATOR = "cloud.google.com/gke-accelerator"
ZONE = ("topology.kubernetes.io/zone", "topology.gke.io/zone", "failure-domain.beta.kubernetes.io/zone")
REGION = ("topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region")

DEFAULT_MACHINE_TYPE = "e2-medium"
ARM_FAMILIES = ("t2a", "c4a", "n4a", "a4x")
GPU_FAMILIES = ("a2", "a3", "a4", "a4x", "g2", "g4")
"""These have GPUs whatever guestAccelerators says."""

EFFECTS = {"NO_SCHEDULE": "NoSchedule", "NO_EXECUTE": "NoExecute"}
"""A taint's effect as GKE spells it -> as Kubernetes does. PREFER_NO_SCHEDULE keeps no pod off."""
PASSING_TAINTS = (
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/unreachable",
    "node.kubernetes.io/network-unavailable",
)
"""A node has these only for a while."""
ON_DEMAND_PREFIXES = ("nap-", "gk3-")
"""How auto-provisioning names its pools, and Autopilot its nodes."""

is_reserved = re.compile(r"(^|\.)(kubernetes\.io|k8s\.io|gke\.io|cloud\.google\.com)/").search
"""GKE sets many more labels under these prefixes, so one that is not listed here may or may not be on a node."""
