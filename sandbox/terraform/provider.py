"""Starts the real provider and asks it to plan, apply and refresh."""

import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc
import msgpack

from ..loopback import confinement
from ..wire import Json
from . import protocol
from .resources import RESOURCES
from .schema import Field, proposed, read_block, to_pulumi, to_terraform

PROJECT = "acme"
_ENDPOINT = "_custom_endpoint"
_HANDSHAKE = {
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    "PLUGIN_PROTOCOL_VERSIONS": "5",
}


class ProviderError(Exception):
    """The provider refused a call."""


@dataclass(frozen=True)
class Plan:
    state: Json
    """The planned state, with None for what is not known until apply."""
    replaces: frozenset[str]
    """Dotted Pulumi paths, without indexes, that force the replacement."""
    changes: bool


def settings(api: str, project: str = PROJECT) -> Json:
    """Provider configuration, in Terraform's names, that sends every call to the server at `api`."""
    return {
        "project": project,
        "region": "us-central1",
        "access_token": "not-a-token",
        "container_custom_endpoint": f"http://{api}/container/v1/",
        "compute_custom_endpoint": f"http://{api}/compute/v1/",
    }


def _pack(value: Json | None) -> Json:
    return {"msgpack": msgpack.packb(value)}


def _unpack(dynamic: Any, keep_unknowns: bool = False) -> Any:
    return msgpack.unpackb(dynamic.msgpack, ext_hook=msgpack.ExtType if keep_unknowns else lambda code, data: None)


def _follow(value: Any, path: Any) -> Any:
    for step in path.steps:
        if isinstance(value, msgpack.ExtType):
            break
        if step.HasField("index"):
            value = value[step.index] if value and step.index < len(value) else None
        else:
            value = (value or {}).get(step.name or step.key)
    return value


def _pulumi_path(block: Field, path: Any) -> str:
    names = []
    for step in path.steps:
        if step.name:
            block = next(child for child in block.children.values() if child.terraform_name == step.name)
            names.append(block.name)
    return ".".join(names)


class GoogleProvider:
    """Takes and returns inputs and states in Pulumi's shape. `kind` is a key of RESOURCES."""

    def __init__(self, channel: grpc.Channel, api: str, project: str) -> None:
        self._channel = channel
        schemas = self._call("GetSchema")
        named = {entry.name: entry.schema for entry in schemas.resources}
        present = {kind: named[name] for kind, name in RESOURCES.items() if name in named}
        self.schemas = {kind: read_block(schema.block) for kind, schema in present.items()}
        self.schema_versions: dict[str, int] = {kind: schema.version for kind, schema in present.items()}
        unset = to_terraform(read_block(schemas.provider.block), {})
        endpoints = {
            name: f"http://{api}/{name.removesuffix(_ENDPOINT)}/v1/" for name in unset if name.endswith(_ENDPOINT)
        }
        self._call("Configure", terraform_version="1.5.0", config=_pack(unset | endpoints | settings(api, project)))

    def plan(self, kind: str, state: Json | None, inputs: Json) -> Plan:
        block = self.schemas[kind]
        prior, _, reply = self._plan(kind, state, inputs)
        planned = _unpack(reply.state, keep_unknowns=True)
        # As Terraform does, drop the id and any path whose value stays the same.
        replaces = {
            _pulumi_path(block, path)
            for path in reply.requires_replace
            if prior is not None and _follow(prior, path) != _follow(planned, path)
        }
        return Plan(to_pulumi(block, _unpack(reply.state)), frozenset(replaces - {"id"}), planned != prior)

    def apply(self, kind: str, state: Json | None, inputs: Json) -> Json:
        """Create, or update in place."""
        prior, config, reply = self._plan(kind, state, inputs)
        applied = self._call(
            "ApplyResourceChange",
            type_name=RESOURCES[kind],
            prior=_pack(prior),
            proposed=reply.state,
            config=_pack(config),
            private=reply.private,
        )
        return to_pulumi(self.schemas[kind], _unpack(applied.state))

    def refresh(self, kind: str, state: Json) -> Json:
        block = self.schemas[kind]
        reply = self._call("ReadResource", type_name=RESOURCES[kind], state=_pack(to_terraform(block, state)))
        return to_pulumi(block, _unpack(reply.state))

    def import_state(self, kind: str, identifier: str) -> Json:
        (found,) = self._call("ImportResourceState", type_name=RESOURCES[kind], id=identifier).resources
        return self.refresh(kind, to_pulumi(self.schemas[kind], _unpack(found.state)))

    def _plan(self, kind: str, state: Json | None, inputs: Json) -> tuple[Json | None, Json, Any]:
        block = self.schemas[kind]
        prior = None if state is None else to_terraform(block, state)
        config = to_terraform(block, inputs)
        reply = self._call(
            "PlanResourceChange",
            type_name=RESOURCES[kind],
            prior=_pack(prior),
            proposed=_pack(proposed(block, prior or {}, config)),
            config=_pack(config),
        )
        return prior, config, reply

    def _call(self, method: str, **fields: Any) -> Any:
        request, response = map(protocol.message, protocol.CALLS[method])
        call: Any = self._channel.unary_unary(
            f"/tfplugin5.Provider/{method}", request.SerializeToString, response.FromString
        )
        reply = call(request(**fields), timeout=120)
        if errors := [f"{one.summary} {one.detail}" for one in reply.diagnostics if one.severity == protocol.ERROR]:
            raise ProviderError("; ".join(errors))
        return reply


@contextmanager
def running(binary: Path, api: str, project: str = PROJECT) -> Iterator[GoogleProvider]:
    """The provider, with its endpoints, proxies and metadata lookups all pointed at the server at `api`."""
    with tempfile.TemporaryDirectory() as home:
        # Logging each call to stderr would take longer than planning it.
        quiet = dict.fromkeys(("TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_HELPER_SCHEMA"), "off")
        env = {"HOME": home, "TMPDIR": home, "GOGC": "400", **quiet, **_HANDSHAKE, **confinement(api)}
        with subprocess.Popen([binary], env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as child:
            try:
                assert child.stdout is not None
                socket = child.stdout.readline().split("|")[3]
                options = [("grpc.max_receive_message_length", -1), ("grpc.default_authority", "localhost")]
                with grpc.insecure_channel(f"unix:{socket}", options) as channel:
                    # The provider buffers what it prints until someone reads this stream, and then blocks.
                    printed: Any = channel.unary_stream("/plugin.GRPCStdio/StreamStdio")
                    threading.Thread(target=_discard, args=(printed(b""),), daemon=True).start()
                    yield GoogleProvider(channel, api, project)
            finally:
                child.kill()


def _discard(stream: Iterator[bytes]) -> None:
    with suppress(grpc.RpcError):
        for _ in stream:
            pass
