"""Answers the engine's three calls about resources, from their bytes."""

from functools import lru_cache, partial
from typing import Any

from pulumi.runtime.proto import analyzer_pb2

from ..facts.kinds import kind_of
from ..model.decision import Decision
from ..model.ignore import IgnoreChanges
from ..model.path import Path
from ..model.resource import Options, Resource
from ..model.rule import ResourceRule
from ..model.stack import Member, StackSnapshot
from ..model.value import SIGNATURE, Value
from ..report.text import Messages, ignored_entry
from ..session import Session
from .envelopes import RemediateReply, ResourceRequest, StackRequest, decode, defaulted, replace_properties
from .metadata import PACK_NAME, PLACEHOLDER_VERSION, severity_of
from .stripped_keys import StrippedKeys

# A remediation sends the whole resource back, and there can be two. Past this the finding is reported instead.
MAX_REMEDIATED_BYTES = 1_500_000

MAX_WARNINGS = 100

_ABOUT_CONFIGURATION = "Every entry in the policy configuration should be one that the pack understands."
_NO_OPTIONS = Options()
_PACK = {"policyPackName": PACK_NAME, "policyPackVersion": PLACEHOLDER_VERSION}


class Analyzer:
    """Each call takes a serialised request and returns a serialised reply."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._remediating = [
            rule
            for rule in session.rules.values()
            if isinstance(rule, ResourceRule) and rule.remediates and session.settings[rule.name].level == "remediate"
        ]
        self._providers: dict[str, Resource] = {}
        self._name_was_defaulted: dict[str, bool] = {}
        self._stripped = StrippedKeys()
        self._messages = Messages()

    def remediate(self, data: bytes) -> bytes:
        request = ResourceRequest.FromString(data)
        self._stripped.note(request.urn, request.properties)
        kind = kind_of(request.type)
        if not (kind.family.is_bridged and kind.tokens):
            return b""
        # Only this call is told which inputs the provider filled in.
        if (defaults := defaulted(request.properties)) is not None:
            self._name_was_defaulted[request.urn] = kind.name_field in defaults
        if not self._remediating:
            return b""
        reply = RemediateReply()
        for rule in self._remediating:
            if (
                kind in rule.kinds
                and len(data) <= MAX_REMEDIATED_BYTES
                and (edits := self._session.edits(rule, self._resource(request)))
            ):
                request.properties = _edited(request.properties, edits)
                reply.remediations.add(
                    policyName=rule.name, description=rule.description, properties=request.properties, **_PACK
                )
        result: bytes = reply.SerializeToString()
        return result

    def analyze(self, data: bytes) -> bytes:
        request = ResourceRequest.FromString(data)
        if not self._session.reads(request.type):
            return b""
        return self._reply(self._session.resource(self._resource(request)), request.urn)

    def analyze_stack(self, data: bytes) -> bytes:
        snapshot = StackSnapshot(
            _RequestMember(message, self._stripped) for message in StackRequest.FromString(data).resources
        )
        return self._reply(self._session.finish(snapshot), snapshot.urn)

    def _resource(self, request: Any) -> Resource:
        urn = request.urn
        return Resource(
            request.type,
            urn,
            partial(_read, self._stripped, urn, request.properties),
            _options(request.options),
            self._provider(request.provider) if request.HasField("provider") else None,
            self._name_was_defaulted.get(urn),
        )

    def _provider(self, provider: Any) -> Resource:
        urn = provider.urn
        if urn not in self._providers:
            read_inputs = partial(_read, self._stripped, urn, provider.properties)
            self._providers[urn] = Resource(provider.type, urn, read_inputs, _NO_OPTIONS)
        return self._providers[urn]

    def _reply(self, decision: Decision, urn: str) -> bytes:
        if not decision.entries:
            return b""
        reply = analyzer_pb2.AnalyzeResponse()
        for rule, entries in decision.by_rule().items():
            for violation in self._messages.of(entries, urn):
                reply.diagnostics.add(
                    policyName=rule.name,
                    description=rule.description,
                    message=violation.message,
                    urn=violation.urn,
                    enforcementLevel=analyzer_pb2.MANDATORY if violation.blocks else analyzer_pb2.ADVISORY,
                    severity=severity_of(rule),
                    **_PACK,
                )
        return reply.SerializeToString()


def configuration_warnings(mistakes: list[str]) -> bytes:
    """They are no rule's, so that no entry can turn them off or make them block."""
    reply = analyzer_pb2.AnalyzeResponse()
    for mistake in mistakes[:MAX_WARNINGS]:
        reply.diagnostics.add(
            policyName="configuration",
            description=_ABOUT_CONFIGURATION,
            message=ignored_entry(mistake),
            enforcementLevel=analyzer_pb2.ADVISORY,
            **_PACK,
        )
    return reply.SerializeToString()


class _RequestMember(Member):
    __slots__ = ("_message", "_stripped")

    def __init__(self, message: Any, stripped: StrippedKeys) -> None:
        self._message, self._stripped, self.type, self.urn = message, stripped, message.type, message.urn

    @property
    def parent(self) -> str:
        return str(self._message.parent)

    @property
    def aliases(self) -> list[str]:
        return list(self._message.options.aliases)

    def uses(self, field: str) -> tuple[str, ...]:
        used = self._message.propertyDependencies.get(field)
        return tuple(used.urns) if used else ()

    def outputs(self) -> Value:
        return _read(self._stripped, self.urn, self._message.properties)

    def output(self, field: str) -> Value:
        return Value(decode(self._message.properties, only=field))[field]


def _read(stripped: StrippedKeys, urn: str, bag: bytes) -> Value:
    return Value(stripped.restored(urn, decode(bag)))


_ignoring = lru_cache(maxsize=1024)(IgnoreChanges)


def _options(options: Any) -> Options:
    if not (options.protect or options.ignoreChanges or options.deleteBeforeReplaceDefined or options.aliases):
        return _NO_OPTIONS
    delete_first = options.deleteBeforeReplace if options.deleteBeforeReplaceDefined else None
    return Options(options.protect, _ignoring(tuple(options.ignoreChanges)), delete_first, tuple(options.aliases))


def _edited(bag: bytes, edits: list[tuple[Path, str]]) -> bytes:
    properties = decode(bag)
    for path, value in edits:
        _with_edit(properties, path, value)
    return replace_properties(bag, {str(path[0]): properties[str(path[0])] for path, _ in edits})


def _with_edit(node: Any, path: Path, value: str) -> Any:
    """Write in place, inside any secret wrappers, which stay as they are."""
    if isinstance(node, dict) and SIGNATURE in node:
        path = ("value", *path)
    if not path:
        return value
    key = path[0]
    node[key] = _with_edit(node.get(key) if isinstance(node, dict) else node[key], path[1:], value)
    return node
