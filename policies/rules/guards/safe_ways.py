"""How to reach the same end as a replacing change, or undo it, without the replacement."""

from collections.abc import Iterator

from ...facts.data_stores import Store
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
from ...model.fix import Fix
from ...model.loss import Loss, LossKind, Trigger
from ...model.path import format_path
from ..wording import quoted_paths

_NEW_POOL = Fix(
    "to get the new settings, add another NodePool and drain the old nodes.", when="For a setting of the nodes"
)
_MUTABLE = "to edit it in place, set {} on its provider. That does not work if it is immutable."
# (kind, a name on the changed path) -> the way to the same end that replaces nothing. None stands for any.
_IN_PLACE: dict[tuple[Kind | None, str | None], Fix] = {
    (CLUSTER, "nodePools"): _NEW_POOL,
    (CLUSTER, "nodeConfig"): _NEW_POOL,
    (CLUSTER, "initialNodeCount"): Fix("for more nodes, size a NodePool with nodeCount.", when="For a cluster's size"),
    (CLUSTER, "description"): Fix("use resourceLabels instead, which update in place.", when="For its description"),
    (NODE_POOL, "initialNodeCount"): Fix("size the pool with nodeCount instead.", when="For a pool's size"),
    (NODE_POOL, "nodeConfig"): _NEW_POOL,
    (STATEFUL_SET, "volumeClaimTemplates"): Fix(
        "to grow a volume, resize the claim itself with `kubectl patch pvc`.", when="For a claim template"
    ),
    (STORAGE_CLASS, None): Fix("add a StorageClass under another name instead.", when="For a StorageClass"),
    (KUBERNETES_PROVIDER, "kubeconfig"): Fix(
        "if the cluster is the same, first deploy a clusterIdentifier on the provider.", when="For a kubeconfig"
    ),
    (CONFIG_MAP, "data"): Fix(_MUTABLE.format(CONFIG_MAP.mutable_flag), when="For a ConfigMap"),
    (SECRET, "data"): Fix(_MUTABLE.format(SECRET.mutable_flag), when="For a Secret"),
    (None, "accountId"): Fix(
        "add a second service account instead, for a new NodePool to use.", when="For a service account"
    ),
    (None, "provider"): Fix("if the provider was only renamed, give it an alias.", when="For another provider"),
}
_UNDO = Fix("undo the change.", when="After an edit")
_UNLINK = Fix(
    "to make the change safely, first pass what depends on it a literal value in place of its output, and deploy that.",
    when="For a resource that is deleted first",
)
_IF_REFRESHED = Fix("if nobody edited it, the old value is one that a refresh found. Write that into the program.")
_ACCEPT_DRIFT = Fix(
    "write the deployed value into the program, or add {paths:the field} to ignoreChanges. Neither replaces anything.",
    when="After drift",
)
# (table, field) -> why it drifts, where that leads to a better way
_OF_DRIFT = {
    ("SqlInstance", "settings.diskSize"): Fix(
        "the provider overlooks a disk's growth only while settings.diskAutoresize is on, and only from pulumi-gcp 9.1."
    ),
    ("Cluster", "nodePools"): Fix(
        "GKE lists every pool there, not only the inline ones. To be rid of inline pools, see "
        "`gke-drift-guard explain mixed-node-pools`."
    ),
}
_MATCH_THE_IMPORT = Fix("write the old values into the program, exactly as they were imported.", when="For an import")
_BY_NAME = Fix("for a pool, that means cluster=cluster.name with location, and not cluster.id.")
_OF_TRIGGERS = {
    Trigger.TAINT: Fix("run `pulumi state untaint` on it.", when="For a taint"),
    Trigger.REPLACE_FLAG: Fix("leave it out of --replace.", when="For --replace"),
    Trigger.REPLACE_ON_CHANGES: Fix(
        "undo the change, deploy without replaceOnChanges, and then make the change again.", when="For replaceOnChanges"
    ),
    Trigger.ANOTHER_REPLACEMENT: Fix("undo the change that replaces the other resource.", when="For replaceWith"),
    Trigger.UNEXPLAINED: Fix("run `pulumi preview --diff` to see why, and undo that.", when="Otherwise"),
}
SAFE_WAYS = (
    _UNDO,
    *dict.fromkeys(_IN_PLACE.values()),
    _UNLINK,
    _ACCEPT_DRIFT,
    _MATCH_THE_IMPORT,
    *_OF_TRIGGERS.values(),
)


def safe_way(loss: Loss) -> Fix:
    if loss.is_import and loss.changes:
        is_by_id = loss.cause.kind is NODE_POOL and any(change.path == ("cluster",) for change in loss.changes)
        return _MATCH_THE_IMPORT.then(_BY_NAME) if is_by_id else _MATCH_THE_IMPORT
    ways = [_OF_TRIGGERS[trigger] for trigger in loss.triggers]
    drifted = [change.public_path for change in loss.changes if change.drifted]
    if Trigger.REPLACE_ON_CHANGES not in loss.triggers:
        if edited := [change for change in loss.changes if not change.drifted]:
            ways += _after_an_edit(loss, edited)
        if drifted:
            reasons = (_OF_DRIFT.get((loss.cause.kind.table, format_path(path))) for path in drifted)
            ways += [_ACCEPT_DRIFT, *filter(None, reasons)]
    first, *rest = ways
    return first.then(*rest).about(paths=quoted_paths(*drifted))


def _way_of(store: Store) -> Fix:
    return Fix(store.safe_way if store.safe_way.startswith("to ") else f"to make the change anyway, {store.safe_way}")


def _after_an_edit(loss: Loss, changes: list[Change]) -> Iterator[Fix]:
    kind = loss.cause.kind
    yield _UNDO
    ways = (
        way
        for (its_kind, name), way in _IN_PLACE.items()
        if its_kind in (kind, None) and (name is None or any(name in change.path for change in changes))
    )
    is_cascade = loss.how is LossKind.DELETED_FIRST and not kind.guarded and not kind.family.is_provider
    of_a_store = _way_of(kind.store) if kind.store and loss.is_of_data else None
    if way := next(ways, of_a_store or (_UNLINK if is_cascade else None)):
        yield way
    # A refresh writes what it finds into the state's inputs too, and then drift looks like an edit.
    if kind.table and any(change.path != ("provider",) for change in changes):
        yield _IF_REFRESHED
