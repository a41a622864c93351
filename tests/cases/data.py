"""Data stores, and edits in place that destroy data."""

from sandbox.wire import UNKNOWN

from ..builders import ENCRYPTED, cluster, declare, secret, stateful_set, waived
from ..replay import BLIND_UPDATE
from .case import fires, silent

RULE = "unapproved-data-loss"


def store(token, name, defaults):
    return lambda logical=name, **fields: declare(f"gcp:{token}", logical, defaults, **{"live": {}} | fields)


key = store("kms/cryptoKey:CryptoKey", "disks", {"keyRing": "ring"})
project = store("organizations/project:Project", "shop", {"projectId": "shop"})


def scaled(replicas, when_scaled="Delete", **fields):
    spec = {"replicas": replicas, "persistentVolumeClaimRetentionPolicy": {"whenScaled": when_scaled}}
    return stateful_set(spec=spec | fields.pop("spec", {}), **fields)


CASES = {
    RULE: [
        fires("a store that is replaced", key(purpose="MAC"), before=[key()], says='KMS key "disks": purpose goes'),
        fires("a store that leaves", before=[key()], on="demo-dev", says='no longer has KMS key "disks"'),
        fires(
            "a project that leaves, with what is in it",
            inside := key(project="shop"),
            before=[project(), inside],
            on="demo-dev",
            says='It takes with it KMS key "disks"',
        ),
        fires("a store that a preview creates anew", key(live=None), before=[key()], says="anew"),
        fires(
            "a scale-down",
            scaled(1),
            before=[scaled(3)],
            says=("from 3 to 1", '("data-redis-1" and "data-redis-2")', "whenScaled is Delete"),
        ),
        fires("a scale-down that turns the deletion on", scaled(2), before=[scaled(3, "Retain")], says="data-redis-2"),
        fires("replicas that are left out", scaled(None), before=[scaled(2)], says="data-redis-1"),
        fires(
            "a scale-up by hand that the program undoes",
            scaled(3),
            before=[scaled(3, live={"spec": {"replicas": 4}})],
            says=("with no edit", "data-redis-3", "write the deployed value"),
            lacks="undo",
        ),
        fires(
            "a later first pod", scaled(2, spec={"ordinals": {"start": 1}}), before=[scaled(2)], says='("data-redis-0")'
        ),
        silent("a store that is updated in place", key(labels={"a": "b"}), before=[key()]),
        silent("a retained store that leaves", before=[key(in_state={"retainOnDelete": True})]),
        silent("an abandoned store that leaves", before=[key(deletionPolicy="ABANDON")]),
        silent("a project that is only forgotten", before=[project(skipDelete=True)]),
        silent("a store with an alias", key("keys", was="disks"), before=[key()]),
        silent(
            "a store in guardedTypes", before=[key()], config={"unapproved-deletion": {"guardedTypes": ["gcp:kms/*"]}}
        ),
        silent(
            "one approval of a replacement",
            key(purpose="MAC", live=None),
            before=[key()],
            config=waived(RULE, "disks", paths=["purpose"]),
        ),
        silent("one approval of a deletion", before=[key()], config=waived(RULE, "disks")),
        silent("a cluster", before=[cluster()]),
        silent("a scale-up", scaled(4), before=[scaled(3)]),
        silent("a scale-down that keeps the claims", scaled(2, "Retain"), before=[scaled(3)]),
        silent(
            "a scale-down with no claims",
            scaled(2, spec=(bare := {"volumeClaimTemplates": []})),
            before=[scaled(3, spec=bare)],
        ),
        silent(
            "a scale-down that was made by hand already", scaled(2), before=[scaled(3, live={"spec": {"replicas": 2}})]
        ),
        silent("replicas that an autoscaler owns", scaled(None), before=[scaled(None, live={"spec": {"replicas": 5}})]),
        silent(
            "ignored replicas", scaled(3, ignore=["spec.replicas"]), before=[scaled(3, live={"spec": {"replicas": 5}})]
        ),
    ],
    "unchecked-change": [
        fires("replicas that are not known yet", scaled(UNKNOWN), before=[scaled(3)], says="can delete the claims"),
        fires(
            "secret replicas, in an update",
            scaled(secret(2)),
            before=[scaled(ENCRYPTED)],
            **BLIND_UPDATE,
        ),
        silent("secret replicas, in a preview", scaled(secret(2)), before=[scaled(ENCRYPTED)]),
        silent("unknown replicas that delete nothing", scaled(UNKNOWN, "Retain"), before=[scaled(3, "Retain")]),
    ],
}
