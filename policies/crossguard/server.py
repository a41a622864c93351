"""The policy server."""

import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

import grpc
from google.protobuf import empty_pb2
from pulumi.runtime.proto import analyzer_pb2, plugin_pb2

from ..inputs.configuration.keys import ConfigurationError, misspelling, read_settings
from ..inputs.engine.process import invocation_from_environment
from ..inputs.state.source import LiveSource
from ..model.invocation import Invocation
from ..model.rule import Rule
from ..model.settings import Level
from ..model.text import quote
from ..rules import RULES
from ..session import Session
from .analyzer import Analyzer, configuration_warnings
from .envelopes import RemediateReply, ResourceRequest, decode
from .metadata import PLACEHOLDER_VERSION, pack_info

if TYPE_CHECKING:
    from pulumi_policy import Policy

MAX_REQUEST_BYTES = 400 * 1024 * 1024
"""The same as the SDK's."""

Call = Callable[[bytes], bytes]


def serve_with(extras: "list[Policy]") -> None:
    # The pack's own calls take turns at the plan anyway, and cost less on one thread. Extra policies may wait on I/O.
    listen(Pack(RULES, extras).calls(), threads=4 if extras else 1)


class Pack:
    """The analyzer runs the pack's own rules. The SDK runs the extra policies, and is loaded only for those."""

    def __init__(self, rules: Sequence[Rule], extra_policies: "list[Policy]") -> None:
        self._extras: Any = None
        if extra_policies:
            from .sdk_servicer import sdk_servicer

            self._extras = sdk_servicer(extra_policies)
        self._names = [rule.name for rule in rules] + [policy.name for policy in extra_policies]
        if repeated := sorted({name for name in self._names if self._names.count(name) > 1}):
            raise ValueError(f"more than one policy is named {', '.join(repeated)}")
        self._rules = {rule.name: rule for rule in rules}
        self._settings = {rule.name: read_settings(rule) for rule in rules}
        self._invocation = invocation_from_environment()
        self._mistakes: list[str] = []
        self._started: Analyzer | None = None
        self._lock = threading.Lock()

    def _analyzer(self) -> Analyzer:
        if self._started:
            return self._started
        with self._lock:
            if self._started is None:
                invocation = self._invocation._replace(has_other_policies=self._extras is not None)
                source = LiveSource(self._settings, invocation)
                session = Session(list(self._rules.values()), self._settings, invocation, source)
                session.start()
                self._started = Analyzer(session)
            return self._started

    def calls(self) -> dict[str, Call]:
        return {
            "GetAnalyzerInfo": self._describe,
            "GetPluginInfo": lambda _: plugin_pb2.PluginInfo(version=PLACEHOLDER_VERSION).SerializeToString(),
            "ConfigureStack": self._configure_stack,
            "Configure": self._configure,
            "Remediate": self._remediate,
            "Analyze": self._analyze,
            "AnalyzeStack": self._analyze_stack,
        }

    def _configure_stack(self, data: bytes) -> bytes:
        request = analyzer_pb2.AnalyzerStackConfigureRequest.FromString(data)
        self._invocation = Invocation(
            request.organization,
            request.project,
            request.stack,
            request.dry_run,
            dict(request.tags),
            recent_engine=True,
        ).with_configuration(request.config, request.config_secret_keys)
        return self._ask_extras("ConfigureStack", analyzer_pb2.AnalyzerStackConfigureRequest, data)

    def _configure(self, data: bytes) -> bytes:
        entries = analyzer_pb2.ConfigureAnalyzerRequest.FromString(data).policyConfig
        for name in sorted(entries):
            properties = decode(entries[name].properties.SerializeToString())
            level = cast(Level, analyzer_pb2.EnforcementLevel.Name(entries[name].enforcementLevel).lower())
            if name in self._rules:
                self._settings[name] = read_settings(self._rules[name], level, properties)
                self._mistakes += self._settings[name].mistakes
            elif name == "all":
                self._mistakes += (
                    f"all: only enforcementLevel reaches the rules, not {quote(key)}" for key in properties
                )
            elif name not in self._names and (mistake := misspelling(name, level, self._names)):
                self._mistakes.append(mistake)
        self._analyzer()  # The export runs while the program starts.
        return self._ask_extras("Configure", analyzer_pb2.ConfigureAnalyzerRequest, data)

    # Two serialised replies, end to end, are one reply that holds both.

    def _describe(self, data: bytes) -> bytes:
        return pack_info(self._rules.values()) + self._ask_extras("GetAnalyzerInfo", empty_pb2.Empty, data)

    def _remediate(self, data: bytes) -> bytes:
        reply = self._analyzer().remediate(data)
        if reply and self._extras:
            request = ResourceRequest.FromString(data)
            request.properties = RemediateReply.FromString(reply).remediations[-1].properties
            data = request.SerializeToString()
        return reply + self._ask_extras("Remediate", analyzer_pb2.AnalyzeRequest, data)

    def _analyze(self, data: bytes) -> bytes:
        return self._analyzer().analyze(data) + self._ask_extras("Analyze", analyzer_pb2.AnalyzeRequest, data)

    def _analyze_stack(self, data: bytes) -> bytes:
        reply = self._analyzer().analyze_stack(data) + configuration_warnings(self._mistakes)
        return reply + self._ask_extras("AnalyzeStack", analyzer_pb2.AnalyzeStackRequest, data)

    def _ask_extras(self, method: str, request_type: Any, data: bytes) -> bytes:
        if self._extras is None:
            return b""
        reply: bytes = getattr(self._extras, method)(request_type.FromString(data), None).SerializeToString()
        return reply


def _handler(call: Call) -> "grpc.RpcMethodHandler[bytes, bytes]":
    def handle(data: bytes, context: grpc.ServicerContext) -> bytes:
        try:
            return call(data)
        except ConfigurationError as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))

    return grpc.unary_unary_rpc_method_handler(handle)


def listen(calls: dict[str, Call], threads: int) -> None:
    server = grpc.server(ThreadPoolExecutor(threads), options=[("grpc.max_receive_message_length", MAX_REQUEST_BYTES)])
    handlers: dict[str, Any] = {name: _handler(call) for name, call in calls.items()}
    server.add_registered_method_handlers("pulumirpc.Analyzer", handlers)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    sys.stdout.buffer.write(f"{port}\n".encode())  # The engine reads it from the first line.
    sys.stdout.buffer.flush()
    with suppress(KeyboardInterrupt):
        server.wait_for_termination()
    server.stop(0)
