"""How to reach the same end as a replacing change, or undo it, without the replacement."""

from collections.abc import Iterable, Iterator

from ....facts.data_stores import Store
from ....facts.families import OBJECT
from ....facts.kinds import CLAIM, CLUSTER, KUBERNETES_PROVIDER, NODE_POOL, STORAGE_CLASS, VOLUME, Kind
from ....model.change import Change
from ....model.doubt import Doubt, DoubtCause
from ....model.fix import Fix
from ....model.loss import Loss, LossKind, Trigger
from ....model.path import Path, covers, format_path
from ....model.prior import Deployed
from ....model.resource import was_defaulted
from ....model.text import listing
from ....model.value import HIDDEN
from ...wording import quoted_paths
from .pool_swap import SWAP_THE_POOL, advise_swap
from .stateful_set_steps import ADD_A_TEMPLATE, CHANGE_IN_A_PROGRAM, GROW_IN_A_PROGRAM, advise_stateful_set_steps

_NEW_POOL = Fix(
    "to get the new settings, add another NodePool and drain the old nodes.",
    when="For a setting of a cluster's own nodes",
)
_IDENTIFY = Fix(
    "if the cluster is the same, deploy a clusterIdentifier on the provider by itself, and then make the change again.",
    when="For a kubeconfig",
)
# (kind, a name on the changed path) -> the way to the same end that replaces nothing. None stands for any.
_IN_PLACE: dict[tuple[Kind | None, str | None], Fix] = {
    (CLUSTER, "nodePools"): _NEW_POOL,
    (CLUSTER, "nodeConfig"): _NEW_POOL,
    (CLUSTER, "initialNodeCount"): Fix("for more nodes, size a NodePool with nodeCount.", when="For a cluster's size"),
    (CLUSTER, "description"): Fix("use resourceLabels instead, which update in place.", when="For its description"),
    (NODE_POOL, "initialNodeCount"): Fix("size the pool with nodeCount instead.", when="For a pool's size"),
    (STORAGE_CLASS, None): Fix("add a StorageClass under another name instead.", when="For a StorageClass"),
    (KUBERNETES_PROVIDER, "kubeconfig"): _IDENTIFY,
    (None, "accountId"): Fix(
        "add a second service account instead, for a new NodePool to use.", when="For a service account"
    ),
    (None, "provider"): Fix(
        "if the provider was only renamed, give it an alias. To move for good, add a second copy of the resource under "
        "the new provider, move the data to it, and only then remove this one.",
        when="For another provider",
    ),
}
_THEN_REMOVE = "Then remove this one, and approve that."
# What cannot be changed in place is built a second time beside the first.
_SECOND_ONES = {
    CLUSTER: Fix(
        f"to get the new settings, add a second cluster, and move the workloads and their data to it. {_THEN_REMOVE}",
        when="For any other setting of a cluster",
    ),
    CLAIM: Fix(
        f"to move to other storage, create a second claim, and copy the data to it. {_THEN_REMOVE}", when="For a claim"
    ),
    VOLUME: Fix(
        f"to move to other storage, create a second volume with its own claim, and copy the data to it. {_THEN_REMOVE}",
        when="For a volume",
    ),
}
_SECOND_ONE = Fix(
    f"to make the change anyway, add a second {{noun:one}} beside it, and move any data to that. {_THEN_REMOVE}",
    when="For anything else",
)
UNDO = Fix("undo the change.", when="After an edit")
_SET_BACK = Fix("undo the change: {edits}.")
_OR_DRIFT = Fix("if you did not change {edited}, GCP did: add it to ignoreChanges.")
_IGNORE_THE_SOURCE = Fix(
    "or keep the edit, and add {sources} to ignoreChanges. It only counts when the {noun} is created, "
    "so the data stays as it is."
)
_UNLINK = Fix(
    "{plain_name:give what uses the object its name as plain text, not as an output}, add dependsOn, "
    "and deploy that by itself. Then make the change again.",
    when="For a ConfigMap or a Secret that is deleted first",
)
_ADD_A_SECOND = Fix(
    "to get the new settings, add a second {noun:one} beside it.", when="For something unguarded that others use"
)
FIND_THE_CAUSE = Fix(
    "run `pulumi preview --diff` to see why, and undo that. If you do want a new one, save its data and approve this.",
    when="Where the cause is not known",
)
_MAY_BE_THE_SAME = Fix(
    "a preview plans a replacement for a value that it does not know. If this one may stay the same, deploy its "
    "source first with --target, and preview again. If you do want a new one, save its data and approve this."
)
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
    Trigger.TAINT: Fix("run `pulumi state untaint` on it. If you do want a new one, approve this.", when="For a taint"),
    Trigger.REPLACE_FLAG: Fix(
        "leave it out of --replace. If you do want a new one, approve this.", when="For --replace"
    ),
    Trigger.REPLACE_ON_CHANGES: Fix(
        "undo the change, deploy without replaceOnChanges, and then make the change again.", when="For replaceOnChanges"
    ),
    Trigger.ANOTHER_REPLACEMENT: Fix(
        "undo the change that replaces the other resource. To replace that alone, first deploy this one without "
        "replaceWith or deletedWith.",
        when="For replaceWith",
    ),
    Trigger.UNEXPLAINED: FIND_THE_CAUSE,
}
SAFE_WAYS = (
    UNDO,
    *dict.fromkeys(_IN_PLACE.values()),
    SWAP_THE_POOL,
    GROW_IN_A_PROGRAM,
    ADD_A_TEMPLATE,
    CHANGE_IN_A_PROGRAM,
    *_SECOND_ONES.values(),
    _UNLINK,
    _ADD_A_SECOND,
    _SECOND_ONE,
    _ACCEPT_DRIFT,
    _MATCH_THE_IMPORT,
    *_OF_TRIGGERS.values(),
)


def advise_safe_way(loss: Loss) -> Fix:
    if loss.explanation.is_import and loss.changes:
        is_by_id = loss.cause.kind is NODE_POOL and any(change.path == ("cluster",) for change in loss.changes)
        return _MATCH_THE_IMPORT.then(_BY_NAME) if is_by_id else _MATCH_THE_IMPORT
    ways = [_OF_TRIGGERS[trigger] for trigger in loss.triggers]
    drifted = [change.public_path for change in loss.changes if change.drifted]
    if Trigger.REPLACE_ON_CHANGES not in loss.triggers:
        if edited := [change for change in loss.changes if not change.drifted]:
            ways += _after_an_edit(loss, edited)
        if drifted:
            reasons = (_OF_DRIFT.get((loss.cause.kind.table, format_path(path))) for path in drifted)
            ways += [_ACCEPT_DRIFT.about(paths=quoted_paths(*drifted)), *filter(None, reasons)]
    first, *rest = ways
    return first.then(*rest)


def advise_second_copy(kind: Kind) -> Fix:
    return _SECOND_ONES.get(kind, _SECOND_ONE.about(noun=kind.noun if kind.tokens else "one"))


def advise_on_a_hidden_cause(doubt: Doubt) -> Fix:
    """For a loss whose likely cause the pack cannot read."""
    if doubt.cause.kind is KUBERNETES_PROVIDER:
        return UNDO.then(_IDENTIFY)
    if advice := advise_plain_name(doubt.cause, doubt.at_risk):
        return UNDO.then(_UNLINK.about(plain_name=advice))
    return _MAY_BE_THE_SAME if doubt.why is DoubtCause.UNKNOWN_VALUE else FIND_THE_CAUSE


def advise_plain_name(cause: Deployed, lost: Iterable[Deployed]) -> str:
    """How to break a delete-first chain at a Kubernetes object, whose successor has the same name. Or nothing."""
    if cause.kind.family is not OBJECT or cause.guarded or cause.kind.holds_others:
        return ""
    users = listing(old.owner.label for old in lost if any(cause.urn in urns for urns in old.owner.uses.values()))
    name = cause.stored("metadata", "name")
    text = f"the name {name.show()}" if name.text and not name.secret else "its name"
    return f"give {users or 'what uses it'} {text} as plain text, not as the {cause.kind.noun}'s output"


def _way_of(store: Store) -> Fix:
    return Fix(store.safe_way if store.safe_way.startswith("to ") else f"to make the change anyway, {store.safe_way}")


def _after_an_edit(loss: Loss, changes: list[Change]) -> Iterator[Fix]:
    kind = loss.cause.kind
    if loss.advice.set_edit and not loss.cause.retained:
        yield advise_stateful_set_steps(loss.cause, loss.advice.set_edit)
        return
    undo, *or_drift = _undoing(loss.cause, changes)
    yield undo
    sources = [_source_of(kind, change) for change in changes]
    if any(sources):
        yield _IGNORE_THE_SOURCE.about(sources=quoted_paths(*dict.fromkeys(filter(None, sources))), noun=kind.noun)
        if all(sources) and all(change.new.empty for change in changes):
            return  # Nobody who removes a source wants other data.
    ways = (
        way
        for (its_kind, name), way in _IN_PLACE.items()
        if its_kind in (kind, None) and (name is None or any(name in change.path for change in changes))
    )
    if way := next(ways, _way_of(kind.store) if kind.store and loss.is_of_data else None):
        yield way
    elif loss.advice.swap:
        yield from or_drift
        yield advise_swap(loss.cause, loss.advice.swap)
        return
    elif kind.guarded or kind.holds_others or loss.cause.guarded:
        yield advise_second_copy(kind)
    else:
        advice = advise_plain_name(loss.cause, loss.destroyed) if loss.how is LossKind.DELETED_FIRST else ""
        yield _UNLINK.about(plain_name=advice) if advice else _ADD_A_SECOND.about(noun=kind.noun)
    yield from or_drift


def _source_of(kind: Kind, change: Change) -> Path:
    """The store's create-only source that the change is in, or nothing."""
    sources = (tuple(source.split(".")) for source in (kind.store.sources if kind.store else ()))
    return next((source for source in sources if covers(source, change.path)), ())


def _undoing(old: Deployed, changes: list[Change]) -> list[Fix]:
    """A refresh writes what it finds into the state's inputs, and then drift looks like an edit. Those undo either."""
    if not old.kind.table or any(change.path == ("provider",) or not change.new.fully_known for change in changes):
        return [UNDO]
    edits = [_setting_back(old, change) for change in changes]
    if all(edits):
        return [_SET_BACK.about(edits=listing(edits))]
    # A refresh adds no input, and leaves none that differs from what is deployed.
    if any(change.new.absent or old.inputs.at(change.path).plain() != change.old.plain() for change in changes):
        return [UNDO]
    return [UNDO, _OR_DRIFT.about(edited=quoted_paths(*(change.public_path for change in changes)))]


def _setting_back(old: Deployed, change: Change) -> str:
    """Nothing, if the old input is not one plain value."""
    was = old.inputs.at(change.path)
    if HIDDEN in change.show() or not was.fully_known or was.secret or was.is_map or was.is_list:
        return ""
    if was.plain() == change.new.plain():
        return ""
    if was.absent or was_defaulted(old.inputs.at(change.path[:-1]), str(change.path[-1])):
        return f"remove {change.where}"
    return "" if was.show().endswith("...") else f"set {change.where} to {was.show()}"
