"""What the two guards say."""

from collections.abc import Iterable

from ...facts.kinds import (
    CLUSTER,
    CONFIG_MAP,
    KUBERNETES_PROVIDER,
    NODE_POOL,
    SECRET,
    STATEFUL_SET,
    STORAGE_CLASS,
    Kind,
)
from ...model.change import Change
from ...model.finding import Finding
from ...model.prior import Deployed, StateError
from ...model.text import listing
from ...model.urn import label
from ...model.value import HIDDEN

_NEW_POOL = "add another NodePool with the new settings, then drain the old nodes"
# (kind, a name on the changed path) -> the way to the same end that replaces nothing. None stands for any.
_IN_PLACE: dict[tuple[Kind, str | None], str] = {
    (CLUSTER, "nodePools"): _NEW_POOL,
    (CLUSTER, "nodeConfig"): _NEW_POOL,
    (CLUSTER, "initialNodeCount"): "size a NodePool with nodeCount",
    (CLUSTER, "description"): "use resourceLabels, which update in place",
    (NODE_POOL, "initialNodeCount"): "size the pool with nodeCount",
    (NODE_POOL, "nodeConfig"): _NEW_POOL,
    (STATEFUL_SET, "volumeClaimTemplates"): "edit the claims themselves, which can be resized in place",
    (STATEFUL_SET, "provider"): "give a renamed provider an alias",
    (STORAGE_CLASS, None): "add a StorageClass under another name",
    (
        KUBERNETES_PROVIDER,
        "kubeconfig",
    ): "if the cluster is the same, deploy a clusterIdentifier first",
    (CONFIG_MAP, "data"): f"set {CONFIG_MAP.mutable_flag} on its provider, unless it is immutable",
    (SECRET, "data"): f"set {SECRET.mutable_flag} on its provider, unless it is immutable",
}


def describe(change: Change) -> str:
    old, new = change.show()
    return f"{change.where} changes" if old == new == HIDDEN else f"{change.where} goes from {old} to {new}"


def in_place_way(kind: Kind, changes: list[Change]) -> str | None:
    ways = (
        way
        for (its_kind, name), way in _IN_PLACE.items()
        if its_kind is kind and (name is None or any(name in change.path for change in changes))
    )
    return next(ways, None)


def takes_with_it(lost: Iterable[Deployed]) -> str:
    """A sentence to append, or nothing."""
    names = listing(label(one.urn) for one in lost if one.guarded)
    return f" It takes with it {names}." if names else ""


def unreadable_state(urn: str, error: StateError, unchecked: str) -> Finding:
    return Finding(
        urn,
        f"The prior state could not be read, so {unchecked} cannot be ruled out. It comes from {error}.",
        'make that work, or set this rule\'s priorState to "auto" or to the path of an export of this stack. '
        "A backend named only in Pulumi.yaml needs PULUMI_BACKEND_URL as well.",
    )
