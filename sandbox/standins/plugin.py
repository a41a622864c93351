"""Pulumi's provider protocol, around a stand-in that deals in plain dictionaries."""

from abc import ABC, abstractmethod
from typing import Any

import grpc
from google.protobuf import empty_pb2, json_format, struct_pb2
from pulumi.runtime.proto import plugin_pb2, provider_pb2, provider_pb2_grpc

from policies.model.ignore import IgnoreChanges
from policies.model.resource import Options, Resource
from policies.model.value import Value

Json = dict[str, Any]


class RefusedError(Exception):
    """What the real provider or its cloud would answer with an error."""


class StandIn(ABC):
    def __init__(self) -> None:
        self.settings: Json = {}

    def check(self, resource: Resource, old: Json, new: Json, suffix: str) -> Json:
        """Fill in defaults. `suffix` is random hex for a generated name."""
        return new

    @abstractmethod
    def replaces(self, resource: Resource, old_inputs: Json, state: Json) -> list[str]:
        """The top-level properties that force a replacement."""

    @abstractmethod
    def write(self, resource: Resource, inputs: Json, state: Json | None, preview: bool) -> tuple[str, Json]:
        """Create, if there is no state, or update. Returns the id and the outputs."""

    def read(self, identifier: str, state: Json) -> Json | None:
        return state

    def delete(self, identifier: str, state: Json) -> None:
        return None


def _plain(properties: struct_pb2.Struct) -> Json:
    return json_format.MessageToDict(properties)


def _struct(properties: Json) -> struct_pb2.Struct:
    return json_format.ParseDict(properties, struct_pb2.Struct())


class Plugin(provider_pb2_grpc.ResourceProviderServicer):
    def __init__(self, stand_in: StandIn, version: str) -> None:
        self._stand_in = stand_in
        self._version = version

    def _resource(self, urn: str, inputs: Json, ignored: Any = ()) -> Resource:
        provider = Resource("", "", lambda: Value(self._stand_in.settings), Options())
        generated = "name" in inputs["__defaults"] if "__defaults" in inputs else None
        resource_type = urn.split("::")[2].rpartition("$")[2]
        options = Options(ignore_changes=IgnoreChanges(ignored))
        return Resource(resource_type, urn, lambda: Value(inputs), options, provider, generated)

    def GetPluginInfo(self, request: Any, context: Any) -> Any:
        return plugin_pb2.PluginInfo(version=self._version)

    def CheckConfig(self, request: Any, context: Any) -> Any:
        return provider_pb2.CheckResponse(inputs=request.news)

    def DiffConfig(self, request: Any, context: Any) -> Any:
        return self.Diff(request, context)

    def Configure(self, request: Any, context: Any) -> Any:
        self._stand_in.settings = _plain(request.args)
        return provider_pb2.ConfigureResponse(supportsPreview=True)

    def Check(self, request: Any, context: Any) -> Any:
        new = _plain(request.news)
        try:
            checked = self._stand_in.check(
                self._resource(request.urn, new), _plain(request.olds), new, request.randomSeed.hex()
            )
        except RefusedError as error:
            context.abort(grpc.StatusCode.UNKNOWN, str(error))
        return provider_pb2.CheckResponse(inputs=_struct(checked))

    def Diff(self, request: Any, context: Any) -> Any:
        old, new = _plain(request.old_inputs), _plain(request.news)
        resource = self._resource(request.urn, new, request.ignoreChanges)
        replaces = self._stand_in.replaces(resource, old, _plain(request.olds))
        edited = {key for key in old | new if old.get(key) != new.get(key) and not key.startswith("__")}
        same_name = resource.physical_name.plain() == Value(old).at(resource.physical_name.path).plain()
        response = provider_pb2.DiffResponse
        return response(
            changes=response.DIFF_SOME if replaces or edited else response.DIFF_NONE,
            diffs=sorted(edited.union(replaces)),
            replaces=sorted(set(replaces)),
            deleteBeforeReplace=resource.is_deleted_first and (same_name or resource.type.startswith("gcp:")),
        )

    def Create(self, request: Any, context: Any) -> Any:
        inputs = _plain(request.properties)
        try:
            identifier, outputs = self._stand_in.write(
                self._resource(request.urn, inputs), inputs, None, request.preview
            )
        except RefusedError as error:
            context.abort(grpc.StatusCode.UNKNOWN, str(error))
        return provider_pb2.CreateResponse(id="" if request.preview else identifier, properties=_struct(outputs))

    def Update(self, request: Any, context: Any) -> Any:
        inputs = _plain(request.news)
        resource = self._resource(request.urn, inputs)
        _, outputs = self._stand_in.write(resource, inputs, _plain(request.olds), request.preview)
        return provider_pb2.UpdateResponse(properties=_struct(outputs))

    def Read(self, request: Any, context: Any) -> Any:
        outputs = self._stand_in.read(request.id, _plain(request.properties))
        if outputs is None:
            return provider_pb2.ReadResponse()
        return provider_pb2.ReadResponse(id=request.id, properties=_struct(outputs), inputs=request.inputs)

    def Delete(self, request: Any, context: Any) -> Any:
        try:
            self._stand_in.delete(request.id, _plain(request.properties))
        except RefusedError as error:
            context.abort(grpc.StatusCode.UNKNOWN, str(error))
        return empty_pb2.Empty()

    def Cancel(self, request: Any, context: Any) -> Any:
        return empty_pb2.Empty()
