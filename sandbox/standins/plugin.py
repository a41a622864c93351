"""Pulumi's provider protocol, around a stand-in that deals in plain dictionaries."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import grpc
from google.protobuf import any_pb2, empty_pb2, json_format, struct_pb2, wrappers_pb2
from pulumi.runtime.proto import plugin_pb2, provider_pb2, provider_pb2_grpc

from ..wire import DEFAULTS, Json, revealed

LENIENT_VARIABLE = "STAND_IN_LENIENT"
"""When it is set, no create fails, so that one run can hold many programs and always reach its last step."""
NEVER_READY, REFUSED, HANGS = ":never-ready", ":refused", ":hangs"
"""A Kubernetes resource with one of these in its inputs, such as an image's tag, fails in that way."""
_STATUS_UP_TO_ITS_DETAILS = b"\x08\x02\x1a"
"""Field 1, the code, is UNKNOWN. Then comes the tag of field 3."""


class RefusedError(Exception):
    """What the real provider or its cloud would answer with an error."""


class NotReadyError(Exception):
    """The resource has been written, but did not become ready. The engine keeps it in the state, with the error."""

    def __init__(self, identifier: str, outputs: Json) -> None:
        self.identifier, self.outputs = identifier, outputs


def refuse(reason: str) -> None:
    if not os.environ.get(LENIENT_VARIABLE):
        raise RefusedError(reason)


class Urn(NamedTuple):
    type: str
    name: str

    @property
    def kind(self) -> str:
        return self.type.rpartition(":")[2]


class Verdict(NamedTuple):
    replaces: Sequence[str] = ()
    """The properties that force a replacement."""
    delete_first: bool = False


class StandIn(ABC):
    def __init__(self) -> None:
        self.settings: Json = {}

    def manager_of(self, urn: Urn) -> "StandIn":
        """The stand-in that checks, compares and writes this resource."""
        return self

    def check(self, urn: Urn, old: Json, new: Json, suffix: str) -> Json:
        """Fill in defaults. `suffix` is random hex for a generated name."""
        return new

    def diff_settings(self, old: Json, new: Json) -> Verdict:
        return Verdict()

    @abstractmethod
    def diff(self, urn: Urn, old: Json, state: Json, new: Json, ignored: Sequence[str]) -> Verdict: ...

    @abstractmethod
    def write(self, urn: Urn, inputs: Json, state: Json | None, preview: bool) -> tuple[str, Json]:
        """Create, if there is no state, or update. Returns the id and the outputs."""

    def read(self, urn: Urn, identifier: str, state: Json) -> Json | None:
        return state

    def delete(self, urn: Urn, identifier: str, state: Json) -> None:
        return None


def _plain(properties: struct_pb2.Struct) -> Json:
    return json_format.MessageToDict(properties)


def _struct(properties: Json) -> struct_pb2.Struct:
    return json_format.ParseDict(properties, struct_pb2.Struct())


def _urn(text: str) -> Urn:
    _, _, types, name = text.split("::", 3)
    return Urn(types.rpartition("$")[2], name)


def edited_paths(old: Json, new: Json) -> Iterator[str]:
    for key in sorted(key for key in old | new if old.get(key) != new.get(key) and key != DEFAULTS):
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            yield from (f"{key}.{path}" for path in edited_paths(old[key], new[key]))
        else:
            yield key


def _diff_response(verdict: Verdict, old: Json, new: Json) -> Any:
    response, change = provider_pb2.DiffResponse, provider_pb2.PropertyDiff
    paths = dict.fromkeys(edited_paths(old, new), change.UPDATE) | dict.fromkeys(
        verdict.replaces, change.UPDATE_REPLACE
    )
    return response(
        changes=response.DIFF_SOME if paths else response.DIFF_NONE,
        diffs=sorted({path.partition(".")[0] for path in paths}),
        replaces=sorted({path.partition(".")[0] for path in verdict.replaces}),
        deleteBeforeReplace=bool(verdict.replaces) and verdict.delete_first,
        detailedDiff={path: change(kind=kind) for path, kind in paths.items()},
        hasDetailedDiff=True,
    )


def _fail_partly(context: Any, error: NotReadyError, inputs: struct_pb2.Struct) -> None:
    """End the call with an ErrorResourceInitFailed, inside a google.rpc.Status that is put together by hand."""
    reason, detail = "timed out waiting for the condition", any_pb2.Any()
    failed = provider_pb2.ErrorResourceInitFailed
    detail.Pack(failed(id=error.identifier, properties=_struct(error.outputs), reasons=[reason], inputs=inputs))
    length_and_detail = wrappers_pb2.BytesValue(value=detail.SerializeToString()).SerializeToString()[1:]
    context.set_trailing_metadata([("grpc-status-details-bin", _STATUS_UP_TO_ITS_DETAILS + length_and_detail)])
    context.abort(grpc.StatusCode.UNKNOWN, reason)


class Plugin(provider_pb2_grpc.ResourceProviderServicer):
    def __init__(self, stand_in: StandIn, version: str) -> None:
        self._stand_in = stand_in
        self._version = version

    def GetPluginInfo(self, request: Any, context: Any) -> Any:
        return plugin_pb2.PluginInfo(version=self._version)

    def CheckConfig(self, request: Any, context: Any) -> Any:
        return provider_pb2.CheckResponse(inputs=request.news)

    def DiffConfig(self, request: Any, context: Any) -> Any:
        old, new = _plain(request.old_inputs), _plain(request.news)
        return _diff_response(self._stand_in.diff_settings(old, new), old, new)

    def Configure(self, request: Any, context: Any) -> Any:
        # Only this call has secrets marked. From the others the engine takes the marks, and puts them on the reply.
        self._stand_in.settings = {name: revealed(value) for name, value in _plain(request.args).items()}
        return provider_pb2.ConfigureResponse(supportsPreview=True)

    def Check(self, request: Any, context: Any) -> Any:
        old, new = _plain(request.olds), _plain(request.news)
        urn = _urn(request.urn)
        try:
            checked = self._stand_in.manager_of(urn).check(urn, old, new, request.randomSeed.hex())
        except RefusedError as error:
            context.abort(grpc.StatusCode.UNKNOWN, str(error))
        return provider_pb2.CheckResponse(inputs=_struct(checked))

    def Diff(self, request: Any, context: Any) -> Any:
        old, new = _plain(request.old_inputs), _plain(request.news)
        urn = _urn(request.urn)
        verdict = self._stand_in.manager_of(urn).diff(urn, old, _plain(request.olds), new, request.ignoreChanges)
        return _diff_response(verdict, old, new)

    def Create(self, request: Any, context: Any) -> Any:
        identifier, outputs = self._write(request, request.properties, None, context)
        return provider_pb2.CreateResponse(id="" if request.preview else identifier, properties=_struct(outputs))

    def Update(self, request: Any, context: Any) -> Any:
        _, outputs = self._write(request, request.news, _plain(request.olds), context)
        return provider_pb2.UpdateResponse(properties=_struct(outputs))

    def _write(self, request: Any, inputs: struct_pb2.Struct, state: Json | None, context: Any) -> tuple[str, Json]:
        urn = _urn(request.urn)
        try:
            return self._stand_in.manager_of(urn).write(urn, _plain(inputs), state, request.preview)
        except RefusedError as error:
            context.abort(grpc.StatusCode.UNKNOWN, str(error))
            raise
        except NotReadyError as error:
            _fail_partly(context, error, inputs)
            raise

    def Read(self, request: Any, context: Any) -> Any:
        urn = _urn(request.urn)
        outputs = self._stand_in.manager_of(urn).read(urn, request.id, _plain(request.properties))
        if outputs is None:
            return provider_pb2.ReadResponse()
        return provider_pb2.ReadResponse(id=request.id, properties=_struct(outputs), inputs=request.inputs)

    def Delete(self, request: Any, context: Any) -> Any:
        try:
            self._stand_in.delete(_urn(request.urn), request.id, _plain(request.properties))
        except RefusedError as error:
            context.abort(grpc.StatusCode.UNKNOWN, str(error))
        return empty_pb2.Empty()

    def Cancel(self, request: Any, context: Any) -> Any:
        return empty_pb2.Empty()
