"""gke-drift-guard: catches what replaces GKE clusters, node pools and StatefulSets.

The command line is in this package too, and must load neither gRPC nor the policy SDK. So the imports wait for a call.
"""

import gc
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pulumi_policy import Policy

__all__ = ["policies", "serve"]

OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""Nearly all that a run makes lives to its end, so at Python's default the collector mostly finds nothing."""


def serve(extra_policies: "Iterable[Policy]" = ()) -> None:
    """Run the pack until Pulumi ends it. `extra_policies` run beside its rules as they would in a `PolicyPack`."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    from .crossguard.server import serve_with

    serve_with(list(extra_policies))


def policies() -> "list[Policy]":
    """Every rule, as a `ResourceValidationPolicy` or a `StackValidationPolicy`. Those of one call share one run."""
    from .crossguard.sdk_policies import SdkAdapter
    from .rules import RULES

    return SdkAdapter(RULES).policies()
