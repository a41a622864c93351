"""A month of routine work under self-service.json, with its failures, retries and rollbacks. Nothing is blocked."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from sandbox import toolchain
from sandbox.api_server import eventually
from sandbox.toolchain import ROOT

from . import SELF_SERVICE, fired, program

pytestmark = pytest.mark.sweep

PLAIN, SKIPPING = ("up", "--yes"), ("up", "--yes", "--skip-preview")
REFRESHING, BOTH = (*PLAIN, "--refresh"), (*SKIPPING, "--refresh")
ABOUT_A_LOSS = {"unapproved-replacement", "unapproved-deletion", "unapproved-data-loss", "unchecked-change"}
FAILS, IS_KILLED = "fails", "is killed"

PROGRAM = """
    now = %r
    prod = cluster(resource_labels={"cost": now["cost"]})
    gcp.container.NodePool("workers", cluster=prod.name, location="us-central1", node_count=now["nodes"])
    gcp.storage.Bucket("logs", location="EU", labels={"cost": now["cost"]})
    shop = k8s.core.v1.Namespace("shop", metadata={"name": "shop"})
    settings = k8s.core.v1.ConfigMap("settings", metadata={"namespace": "shop"}, data={"level": now["level"]})
    login = k8s.core.v1.Secret("login", metadata={"namespace": "shop"}, string_data={"password": now["password"]})

    def database(name, image, replicas=1, storage_class="standard"):
        volumes = [
            {"name": "a", "config_map": {"name": settings.metadata.name}},
            {"name": "b", "secret": {"secret_name": login.metadata.name}},
        ]
        claim = {"metadata": {"name": "data"}, "spec": {"storage_class_name": storage_class}}
        pod = {"spec": {"containers": [{"name": name, "image": image}], "volumes": volumes}}
        spec = {"selector": {"match_labels": {"app": name}}, "template": pod, "volume_claim_templates": [claim]}
        metadata = {"name": name, "namespace": shop.metadata.name}
        k8s.apps.v1.StatefulSet(name, metadata=metadata, spec=spec | {"replicas": replicas})

    def release(name, image):
        k8s.helm.v3.Release(name, name=name, namespace=name, chart="./chart", values={"image": image})

    database("db", now["db"], now["replicas"])
    release("store", now["store"])
    if now["cache"]:
        database("cache", *now["cache"])
    if now["queue"]:
        release("queue", now["queue"])
"""
START = {"cost": "a", "nodes": 1, "level": "info", "password": "one", "replicas": 1}
START |= {"db": "db:1", "store": "store:1", "cache": None, "queue": None}

MONTH = [
    (PLAIN, {}),
    (PLAIN, {"db": "db:2"}),
    (SKIPPING, {"level": "debug"}),
    (REFRESHING, {"nodes": 2}),
    # An upgrade fails, is tried again, and is rolled back.
    (PLAIN, {"store": "store:never-ready"}, FAILS),
    (SKIPPING, {}, FAILS),
    (PLAIN, {"store": "store:1"}),
    # Another fails, and is corrected.
    (SKIPPING, {"store": "store:never-ready"}, FAILS),
    (REFRESHING, {"store": "store:2"}),
    (PLAIN, {"password": "two"}),
    # A first install times out, and is taken away. The next is tried again, and then corrected.
    (PLAIN, {"queue": "queue:never-ready"}, FAILS),
    (SKIPPING, {"queue": None}),
    (SKIPPING, {"queue": "queue:never-ready"}, FAILS),
    (PLAIN, {}, FAILS),
    (BOTH, {"queue": "queue:1"}),
    (PLAIN, {"cost": "b"}),
    # A StatefulSet's update does not become ready, and another is refused.
    (PLAIN, {"db": "db:never-ready"}, FAILS),
    (REFRESHING, {}, FAILS),
    (SKIPPING, {"db": "db:2"}),
    (PLAIN, {"db": "db:refused"}, FAILS),
    (PLAIN, {"db": "db:2"}),
    # A new StatefulSet never starts. Once it is taken away, and once it is replaced by a corrected one.
    (SKIPPING, {"cache": ("cache:never-ready",)}, FAILS),
    (REFRESHING, {"cache": None}),
    (PLAIN, {"cache": ("cache:never-ready", 1, "typo")}, FAILS),
    (PLAIN, {"cache": ("cache:1",)}),
    # The replacement of a ConfigMap is refused.
    (SKIPPING, {"level": "trace:refused"}, FAILS),
    (PLAIN, {}, FAILS),
    (PLAIN, {"level": "debug"}),
    # A replacement is left unfinished, as what uses the new ConfigMap fails.
    (PLAIN, {"level": "warn", "db": "db:never-ready"}, FAILS),
    (SKIPPING, {"level": "debug", "db": "db:2"}),
    # The runner dies in the middle of a step, which stays pending.
    (SKIPPING, {"db": "db:hangs"}, IS_KILLED),
    (PLAIN, {"db": "db:2"}),
    (BOTH, {"replicas": 3, "db": "db:3"}),
    (SKIPPING, {"replicas": 2}),
    (REFRESHING, {}),
]


def kill_at_its_first_step(stack, arguments):
    written = len(stack.cloud.journal())
    command = [stack.cli, *arguments, "--non-interactive", "--policy-pack", ROOT, "--policy-pack-config", SELF_SERVICE]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=stack.project, env=stack.env, **quiet) as update:
        try:
            eventually(lambda: len(stack.cloud.journal()) > written)
        finally:
            for process in [psutil.Process(update.pid), *psutil.Process(update.pid).children(recursive=True)]:
                with suppress(ProcessLookupError):
                    os.kill(process.pid, signal.SIGKILL)
    stack.must("cancel", "--yes")
    assert "pending_operations" in stack.must("stack", "export")


def test_no_run_is_blocked_or_doubted(stack, installed):
    stack.use_chart(Path(__file__).parents[1] / "charts" / "vault", installed(toolchain.helm))
    now = START
    for number, (arguments, edit, *end) in enumerate(MONTH):
        now = now | edit
        stack.use(program(PROGRAM) % now)
        if end == [IS_KILLED]:
            kill_at_its_first_step(stack, arguments)
            continue
        result = stack.with_pack(*arguments, config=SELF_SERVICE)
        assert not fired(result) & ABOUT_A_LOSS and not fired(result, "mandatory"), (number, result.output)
        assert bool(result.code) == (end == [FAILS]), (number, result.output)
    assert {"delete db", "delete shop"}.isdisjoint(stack.cloud.journal())
