"""Data stores, and edits in place that destroy data."""

from sandbox.wire import UNKNOWN

from ..builders import ENCRYPTED, cluster, declare, kubeconfig, kubernetes_provider, secret, stateful_set, uid, waived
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


def patch(replicas, **fields):
    inputs = {"metadata": {"name": "redis"}, "spec": {"replicas": replicas} if replicas is not None else {}}
    return declare("kubernetes:apps/v1:StatefulSetPatch", "fewer", inputs, **fields)


THREE, KEEPS = scaled(3, live=uid()), scaled(3, "Retain", live=uid())
OF_ANOTHER_STACK = {"spec": scaled(3).inputs["spec"]}
ELSEWHERE = kubernetes_provider("elsewhere", kubeconfig=kubeconfig("https://192.0.2.2"))
HERE = kubernetes_provider("here")

CASES = {
    RULE: [
        fires(
            "a patch scales down",
            THREE,
            patch(1),
            before=[THREE],
            says=('StatefulSet "redis", through the patch "fewer"', '"data-redis-1" and "data-redis-2"'),
        ),
        fires("the same in an update", THREE, patch(0), before=[THREE], **BLIND_UPDATE),
        fires("a patch is edited", THREE, patch(4), before=[THREE, patch(5)], says="from 5 to 4"),
        fires("a patch lets go of the replicas", THREE, patch(None), before=[THREE, patch(5)], says="from 5 to unset"),
        fires("a patch is removed", THREE, before=[THREE, patch(5)], on="demo-dev", says='"fewer" is removed'),
        fires(
            "a patch to another stack's object is edited",
            patch(2),
            before=[patch(3, live=OF_ANOTHER_STACK)],
            says='the StatefulSet that the patch "fewer" applies to',
        ),
        fires("the same is removed", before=[patch(3, live=OF_ANOTHER_STACK)], on="demo-dev"),
        fires("the claims become deletable beside a patch", THREE, patch(1), before=[KEEPS]),
        silent("a patch scales up", THREE, patch(5), before=[THREE]),
        silent("a patch stays", THREE, patch(1), before=[THREE, patch(1)]),
        silent("a patch scales down what keeps its claims", KEEPS, patch(0), before=[KEEPS]),
        silent("a patch that only repeats the program is removed", THREE, before=[THREE, patch(3)]),
        silent("a patch leaves with its object", before=[THREE, patch(5)]),
        silent(
            "a patch on another cluster",
            here := scaled(3, provider=HERE, live=uid()),
            patch(0, provider=ELSEWHERE),
            before=[here, ELSEWHERE],
        ),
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
