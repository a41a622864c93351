"""What the two guards say."""

from collections.abc import Iterable

from ...facts.kinds import Kind
from ...model.change import Change
from ...model.finding import Finding
from ...model.prior import Deployed, StateError
from ...model.text import listing
from ...model.urn import label
from ...model.value import HIDDEN
from ...plan.kubernetes_changes import mutable_flag

_NEW_POOL = "add another NodePool with the new settings, then drain the old nodes"
# (kind, a name on the changed path) -> the way to the same end that replaces nothing. None stands for any.
_IN_PLACE: dict[tuple[Kind, str | None], str] = {
    (Kind.CLUSTER, "nodePools"): _NEW_POOL,
    (Kind.CLUSTER, "nodeConfig"): _NEW_POOL,
    (Kind.CLUSTER, "initialNodeCount"): "size a NodePool with nodeCount",
    (Kind.CLUSTER, "description"): "use resourceLabels, which update in place",
    (Kind.NODE_POOL, "initialNodeCount"): "size the pool with nodeCount",
    (Kind.NODE_POOL, "nodeConfig"): _NEW_POOL,
    (Kind.STATEFUL_SET, "volumeClaimTemplates"): "edit the claims themselves, which can be resized in place",
    (Kind.STATEFUL_SET, "provider"): "give a renamed provider an alias",
    (Kind.STORAGE_CLASS, None): "add a StorageClass under another name",
    (
        Kind.KUBERNETES_PROVIDER,
        "kubeconfig",
    ): "if the cluster is the same, deploy a clusterIdentifier first",
    (Kind.CONFIG_MAP, "data"): f"set {mutable_flag(Kind.CONFIG_MAP)} on its provider, unless it is immutable",
    (Kind.SECRET, "data"): f"set {mutable_flag(Kind.SECRET)} on its provider, unless it is immutable",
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
