"""What the provider does with a data store that is replaced or deleted."""

from ....facts.traits import Protection
from ....model.fix import Fix
from ....model.loss import Loss, LossKind, Trigger
from ....model.prior import Deployed
from ....model.text import listing
from .store_commands import add_commands

_FROM_ITS_SNAPSHOT = Fix("if this was a mistake, create a disk from the snapshot that the provider took.")


def describe_collision(loss: Loss) -> str:
    """Return a sentence to append if the update fails because the new store is created under the old one's name.

    That happens where a replacement creates first, and keeps a fixed name and place. Otherwise the text is empty.
    """
    old, new, store = loss.cause, loss.declared, loss.cause.kind.store
    if store is None or new is None or loss.how is not LossKind.REPLACED or new.has_generated_name is not False:
        return ""
    address = (store.name_field, *store.named_within, *(store.inside[1:] if store.inside else ()))
    if Trigger.ANOTHER_REPLACEMENT in loss.triggers or any(
        one.path[0] in (*address, "provider") for one in loss.changes
    ):
        return ""
    if not all(
        new.inputs[name].fully_known and new.inputs[name].plain() == old.inputs[name].plain() for name in address
    ):
        return ""
    return (
        f" As written, the update fails before that: the new one is created first, "
        f"and its {store.name_field} is taken. deleteBeforeReplace would get past that, by deleting the data."
    )


def describe_protection(loss: Loss) -> str:
    """Return sentences to append on what the provider does when asked to delete the first lost store.

    It refuses, deletes only an empty store, takes a snapshot, or just deletes. The text is empty if the resource is
    retained or no store, or if the update fails earlier on its name.
    """
    old = loss.destroyed[0]
    store = old.kind.store
    if old.retained or store is None or describe_collision(loss):
        return ""
    name = old.label if loss.victims else "it"
    if protection := old.protection:
        refusal = f" {protection.path} makes the provider refuse to delete {name}, so the update fails there."
        return refusal + _describe_unprotected_contents(loss) if old is loss.cause else refusal
    if force := store.forced_by:
        if _is_on(old, force):
            return f" {force.path} is on, so everything in {name} is deleted."
        return f" {force.path} is off, so the provider deletes {name} only if it is empty."
    if store.snapshot_by and _is_on(old, store.snapshot_by):
        return (
            f" {store.snapshot_by.path} is on, so the provider takes a snapshot of {name} first. "
            "A new disk does not start from that unless you name it."
        )
    if old.kind.protections:
        return f" {old.kind.protections[0].path} is off{f' for {name}' if loss.victims else ''}."
    return f" The provider has no protection for {name}. {store.when_deleted}".rstrip()


def _describe_unprotected_contents(loss: Loss) -> str:
    """Return a sentence to append that names the victims which the holder's protection does not save, or nothing.

    The engine deletes dependants first, so a holder's protection comes too late for them.
    """
    exposed = [old.label for old in loss.destroyed[1:] if not (old.protection or old.retained or old.protect)]
    if not exposed:
        return ""
    return (
        f" That does not protect {listing(exposed)}: "
        "whatever Pulumi removes or replaces along with it is deleted before then."
    )


def advise_recovery(loss: Loss, usual: Fix) -> Fix:
    """Return the fix for data that an update has deleted: the way back for each kind of thing that it took.

    `usual` is the fix for a resource whose type has no way of its own.
    """
    first, *rest = dict.fromkeys(_find_way_back(old) or usual for old in loss.destroyed or (loss.cause,))
    return first.then(*rest)


def _find_way_back(old: Deployed) -> Fix | None:
    """Return how to recover a deleted store: from its final snapshot, or in its type's own way. Otherwise None."""
    store = old.kind.store
    if store and store.snapshot_by and _is_on(old, store.snapshot_by):
        return _FROM_ITS_SNAPSHOT
    return Fix(add_commands(store.way_back, store.way_back_commands, old)) if store and store.way_back else None


def _is_on(old: Deployed, switch: Protection) -> bool:
    """Say whether the resource was deployed with this setting switched on."""
    return bool(old.stored(*switch.path.split(".")).plain() == switch.on)
