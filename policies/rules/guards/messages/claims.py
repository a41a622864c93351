"""What a finding says about claims and volumes, to answer a reader's first question: whether data is lost."""

import shlex
from collections import defaultdict

from ....facts.kinds import CLAIM, NATIVE_POOL, NODE_POOL
from ....model.advice import DataFate, Volumes
from ....model.loss import Loss
from ....model.text import MAX_LISTED, PASTE, inert, listing, quote

MAX_CLAIMS_IN_A_COMMAND = 12
_SENTENCES = {
    DataFate.CLAIMS_DELETED: "{claims} are deleted, with their data{names}.",
    DataFate.CLAIMS_FOUND: "{claims} stay, and the new one will find them.",
    DataFate.CLAIMS_ORPHANED: "{claims} stay, but the new one will not find them, and starts empty.",
    DataFate.CLAIMS_STAY: "{claims} stay{names}. Only a StatefulSet with the same name and namespace finds them.",
    DataFate.MOUNTS_CLAIMS: "{claims} are separate objects, so it does not delete them{names}.",
    DataFate.NO_VOLUME: "There is no volume behind {owners}, so the cost there is downtime.",
    DataFate.VOLUME_RETAINED: "The volume behind {owners} is set to Retain, so its data stays{names}.",
    DataFate.UNKNOWN: "{claims} may be deleted too: the pack cannot tell.",
}


def describe_lost_data(loss: Loss) -> str:
    """Return sentences to append on what the loss does to claims, volumes and other contents. Empty if there are none.

    The other contents are other stacks' workloads, and what an operator deletes with its object.
    """
    by_fate: dict[DataFate, list[Volumes]] = defaultdict(list)
    for volumes in loss.advice.volumes:
        by_fate[volumes.fate].append(volumes)
    sentences = []
    if loss.explanation.takes_workloads and not loss.is_of_data:
        sentences.append("Whatever other stacks run in it goes too.")
    if any(old.kind is CLAIM and old.is_live for old in loss.destroyed):
        sentences.append("A claim takes its data with it, unless its volume is set to Retain.")
    sentences += [_describe_data_fate(loss, fate, by_fate[fate]) for fate in DataFate if fate in by_fate]
    kinds = dict.fromkeys(old.kind for old in loss.destroyed if old.kind.operator_deletes and not old.retained)
    sentences += (f"By default, each {kind.noun} takes {kind.operator_deletes} with it." for kind in kinds)
    return "".join(f" {sentence}" for sentence in sentences)


def write_commands_to_remove_claims(loss: Loss) -> str:
    """Return a `kubectl delete pvc` line to paste for each StatefulSet whose claims stay behind, or nothing.

    A StatefulSet is left out if its claims are too many, or their names or namespace cannot be shown. There are at most
    MAX_LISTED lines.
    """
    lines = []
    for volumes in loss.advice.volumes:
        namespace = volumes.owner.stored("metadata", "namespace")
        if (
            volumes.fate is DataFate.CLAIMS_STAY
            and 0 < len(volumes.names) <= MAX_CLAIMS_IN_A_COMMAND
            and not (namespace.secret or namespace.unknown)
        ):
            where = ["--namespace", namespace.text] if namespace.text else []
            lines.append(PASTE + inert(shlex.join(["kubectl", "delete", "pvc", *where, *volumes.names])))
    return "\n".join(lines[:MAX_LISTED])


def loses_data(loss: Loss) -> bool:
    """Say whether the loss destroys anything but node pools and resources whose volumes are known to survive."""
    surviving = {volumes.owner for volumes in loss.advice.volumes if volumes.survive}
    return any(old not in surviving and old.kind not in (NODE_POOL, NATIVE_POOL) for old in loss.destroyed)


def _describe_data_fate(loss: Loss, fate: DataFate, group: list[Volumes]) -> str:
    """Return one sentence on the StatefulSets or claims whose data has this fate, with names where it shows them."""
    owners = listing(
        volumes.owner.label_in_release if volumes.owner.release else volumes.owner.label for volumes in group
    )
    if loss.victims:
        claims = f"The claims of {owners}"
    else:
        owners, claims = "it", "Its claims"
    names = listing(quote(name) for volumes in group for name in volumes.names)
    return _SENTENCES[fate].format(owners=owners, claims=claims, names=f": {names}" if names else "")
