"""Which machines attach which disks, and which taints GKE adds. The answers are from Google's documentation."""

import pytest

from .builders import bare_cluster, core, pool, stateful_set, template
from .cases.outages import GKE, PROD, db, nodes, web
from .replay import replay

STRANDED, FAILURE = "stranded-workload", "node-pool-create-failure"


def of_class(name):
    return template() | {"spec": template()["spec"] | {"storageClassName": name}}


def storage_class(provisioner="pd.csi.storage.gke.io", **parameters):
    return core("StorageClass", "disks", provisioner=provisioner, parameters=parameters, provider=GKE, live={})


def after_a_move(old, new, *objects):
    before, after = ([PROD, nodes(machineType=machine), *objects] for machine in (old, new))
    return replay(*after, before=before).text(STRANDED)


@pytest.mark.parametrize(
    ("old", "new", "disk", "is_stranded"),
    [
        *(("n2-standard-8", f"{series}-standard-8", "pd-balanced", True) for series in ("c4", "c4d", "n4", "m4")),
        ("n2-standard-8", "c3-standard-8", "pd-standard", True),
        ("n2-standard-8", "c3-standard-8", "pd-balanced", False),
        ("n2-standard-8", "c3-standard-192-metal", "pd-balanced", True),
        ("n2-standard-8", "z9-standard-8", "pd-balanced", False),
        ("n4-standard-8", "c4-standard-8", "hyperdisk-balanced", False),
        ("c4-standard-8", "c3-standard-8", "hyperdisk-balanced", False),
        *(
            ("c4-standard-8", f"{series}-standard-8", "hyperdisk-balanced", True)
            for series in ("e2", "n2", "t2d", "c2")
        ),
        ("n2-standard-8", "c4-standard-8", "dynamic", False),
    ],
)
def test_a_workload_needs_machines_that_attach_its_disks(old, new, disk, is_stranded):
    text = after_a_move(old, new, storage_class(type=disk), db(claims=[of_class("disks")]))
    assert (f"cannot attach a {disk} disk" in text, bool(text)) == (is_stranded, is_stranded)


@pytest.mark.parametrize(
    ("objects", "disk"),
    [
        ([db(claims=[of_class("standard")])], "pd-standard"),
        ([db(claims=[of_class("standard-rwo")])], "pd-balanced"),
        ([db(claims=[of_class("premium-rwo")])], "pd-ssd"),
        ([storage_class(), db(claims=[of_class("disks")])], "pd-standard"),
        (
            [
                core("PersistentVolumeClaim", "files", spec=of_class("premium-rwo")["spec"], provider=GKE, live={}),
                web(volumes=[{"persistentVolumeClaim": {"claimName": "files"}}]),
            ],
            "pd-ssd",
        ),
        ([db(claims=[template()])], None),
        ([db(claims=[of_class("another-stacks")])], None),
        ([storage_class("filestore.csi.storage.gke.io"), db(claims=[of_class("disks")])], None),
    ],
)
def test_where_a_disks_type_comes_from(objects, disk):
    text = after_a_move("n2-standard-8", "c4-standard-8", *objects)
    assert f"cannot attach a {disk} disk" in text if disk else text == ""


def test_a_successor_that_cannot_attach_the_disks_is_no_successor():
    stack = [PROD, nodes("next", machineType="c4-standard-8", zones=["a"]), db(claims=[of_class("standard-rwo")])]
    text = replay(*stack, before=[*stack, nodes(zones=["a"])]).text("unapproved-deletion")
    assert ('No other pool can run StatefulSet "db"' in text, "Add its successor" in text) == (True, True)


def asking_for(resource):
    return {"containers": [{"resources": {"limits": {resource: 1}}}]}


GPUS = {"machineType": "n1-standard-8", "guestAccelerators": [{"type": "nvidia-tesla-t4", "count": 1}]}
SPECIAL = {
    "nvidia.com/gpu": (GPUS, asking_for("nvidia.com/gpu")),
    "google.com/tpu": ({"machineType": "ct5lp-hightpu-4t"}, asking_for("google.com/tpu")),
    "sandbox.gke.io/runtime": ({"sandboxConfig": {"type": "GVISOR"}}, {"runtimeClassName": "gvisor"}),
    "node.kubernetes.io/os": (
        {"imageType": "WINDOWS_LTSC_CONTAINERD"},
        {"nodeSelector": {"kubernetes.io/os": "windows"}},
    ),
}
each_taint = pytest.mark.parametrize(
    ("key", "config", "pod"), [(key, *its) for key, its in SPECIAL.items()], ids=SPECIAL
)


def deployed_with(key, config, name="special"):
    taints = [{"key": key, "value": "present", "effect": "NO_SCHEDULE"}] if key else []
    return nodes(name, **config, Live={"nodeConfig": {"effectiveTaints": taints}})


@each_taint
def test_a_new_pool_gets_the_taint_that_gke_adds(key, config, pod):
    text = replay(PROD, nodes("special", **config, Live=None), web(), before=[PROD, nodes(), web()]).text(STRANDED)
    assert f"has the taint {key}" in text


@each_taint
def test_a_pod_that_asks_for_such_a_pool_gets_the_toleration_and_needs_the_pool(key, config, pod):
    special = deployed_with(key, config)
    before = [PROD, nodes(), special, web(**pod)]
    assert replay(PROD, special, web(**pod), before=before).of(STRANDED) == []
    assert replay(PROD, nodes(), web(**pod), before=before).names(STRANDED) == ["web"]


@pytest.mark.parametrize(("key", "is_stranded"), [("nvidia.com/gpu", True), (None, False), ("added-by-hand", True)])
def test_a_deployed_pools_effective_taints_come_first(key, is_stranded):
    special = deployed_with(key, GPUS)
    assert bool(replay(PROD, special, web(), before=[PROD, nodes(), special, web()]).of(STRANDED)) == is_stranded


def test_a_gpu_pool_is_not_tainted_in_a_cluster_that_has_no_other_kind():
    new = nodes("next", **GPUS, Live=None)
    assert replay(PROD, new, web(), before=[PROD, deployed_with(None, GPUS), web()]).of(STRANDED) == []


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        ({"machineType": "c4-standard-8", "diskType": "pd-balanced"}, 'nodeConfig.diskType to "hyperdisk-balanced"'),
        ({"machineType": "n4-standard-2", "bootDisk": {"diskType": "pd-ssd"}}, "nodeConfig.bootDisk.diskType to"),
        ({"machineType": "c3-standard-4", "diskType": "pd-standard"}, '"pd-balanced"'),
        ({"diskType": "hyperdisk-balanced"}, '"e2-medium" machines'),
        ({"machineType": "c3-standard-4", "diskType": "hyperdisk-throughput"}, '"pd-balanced"'),
        ({"machineType": "c4-standard-8"}, None),
        ({"machineType": "c4-standard-8", "diskType": "hyperdisk-balanced"}, None),
        ({"machineType": "z9-standard-8", "diskType": "pd-balanced"}, None),
    ],
)
def test_a_boot_disk_that_the_machines_cannot_use(config, advice):
    text = replay(pool(nodeConfig=config)).text(FAILURE)
    assert advice in text if advice else text == ""
    assert bool(replay(bare_cluster(nodePools=[{"nodeConfig": config}])).of(FAILURE)) == bool(advice)


def test_a_pair_that_gke_has_accepted_passes_and_an_edit_to_a_bad_one_does_not():
    accepted, old = (
        pool(nodeConfig={"machineType": name, "diskType": "hyperdisk-balanced"}, live={})
        for name in ("n2-standard-8", "c4-standard-8")
    )
    assert replay(accepted, before=[accepted]).of(FAILURE) == []
    assert replay(accepted, before=[old]).names(FAILURE) == ["workers"]


def test_a_renamed_claim_template_is_not_told_to_adopt_the_pods():
    renamed = stateful_set(spec={"volumeClaimTemplates": [template() | {"metadata": {"name": "other"}}]})
    assert "--cascade=orphan" not in replay(renamed, before=[stateful_set()]).text()
