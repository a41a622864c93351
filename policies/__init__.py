"""gke-drift-guard: catches what replaces GKE clusters, node pools and StatefulSets."""

from .crossguard.sdk_policies import policies
from .crossguard.server import serve

__all__ = ["policies", "serve"]
