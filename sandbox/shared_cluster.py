"""Deploys the three stacks of examples/shared-cluster to a real API server."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from . import toolchain
from .api_server import ApiServer, api_server, eventually, programs
from .workspace import Workspace, workspace

FOLDER = toolchain.ROOT / "examples" / "shared-cluster"


class SharedCluster(NamedTuple):
    server: ApiServer
    platform: Workspace
    namespaces: Workspace
    shop: Workspace


@contextmanager
def shared_cluster() -> Iterator[SharedCluster]:
    cli, planner, kubectl = toolchain.pulumi(), toolchain.google_provider(), toolchain.kubectl()
    with ExitStack() as running:
        server, stacks = running.enter_context(api_server(programs())), []
        for name in SharedCluster._fields[1:]:
            stack = running.enter_context(workspace(cli, planner))
            stack.use_api_server(server.kubeconfig, kubectl)
            stack.must("config", "set", "--secret", "kubeconfig", server.kubeconfig)
            stack.deploy((FOLDER / f"{name}_stack.py").read_text(encoding="utf-8"))
            stacks.append(stack)
        claims = "/api/v1/namespaces/shop/persistentvolumeclaims"
        eventually(lambda: len(server.call("GET", claims)[1]["items"]) == 2)
        yield SharedCluster(server, *stacks)
