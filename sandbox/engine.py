"""A stand-in for the engine's side of the policy protocol: the requests and the export for a list of resources."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from google.protobuf import struct_pb2
from pulumi.runtime.proto import analyzer_pb2 as pb

from .wire import UNKNOWN, Json, has_unknown, laid_over

STACK_TYPE = "pulumi:pulumi:Stack"
URN_PREFIX = "urn:pulumi:dev::demo::"
STACK_URN = f"{URN_PREFIX}{STACK_TYPE}::demo-dev"
VERSIONS = {"gcp": "10.2.0", "kubernetes": "4.34.2"}


@dataclass(eq=False)
class Declared:
    type: str
    name: str
    inputs: Json
    provider: "Declared | None" = None
    """None for the default one, at `version`."""
    version: str | None = None
    uses: dict[str, list["Declared"]] = field(default_factory=dict)
    parent: "Declared | None" = None
    protect: bool = False
    ignore: list[str] = field(default_factory=list)
    delete_first: bool | None = None
    was: str | None = None
    """An alias: its earlier logical name."""
    live: Json | None = None
    """It is deployed, and the provider returned these on top of the inputs."""
    in_state: Json = field(default_factory=dict)

    @property
    def package(self) -> str:
        return self.type.partition(":")[0]

    @property
    def urn(self) -> str:
        return f"{URN_PREFIX}{self._lineage}::{self.name}"

    @property
    def _lineage(self) -> str:
        return f"{self.parent._lineage}${self.type}" if self.parent else self.type

    @property
    def id(self) -> str:
        name, clusters = self.checked().get("name", self.name), "projects/acme/locations/us-central1/clusters"
        if self.type.endswith(":NodePool"):
            return f"{clusters}/{self.inputs.get('cluster')}/nodePools/{name}"
        return f"{clusters}/{name}" if self.type.endswith(":Cluster") else str(name)

    def actual_provider(self) -> "Declared | None":
        if (
            self.provider
            or self.package not in VERSIONS
            or self.type.endswith((":Chart", ":ConfigFile", ":ConfigGroup"))
        ):
            return self.provider
        version = self.version or VERSIONS[self.package]
        return Declared(
            f"pulumi:providers:{self.package}", f"default_{version.replace('.', '_')}", {"version": version}
        )

    @property
    def provider_is_configured(self) -> bool:
        return self.provider is None or not has_unknown(self.provider.inputs)

    def checked(self) -> Json:
        """The inputs once the provider has generated a name."""
        inputs, stem = copy.copy(self.inputs), self.was or self.name
        if not self.provider_is_configured:
            return inputs
        if self.package == "gcp":
            name = "accountId" if self.type.endswith(":Account") else "name"
            return {name: f"{stem}-1a2b3c4", "__defaults": [] if name in inputs else [name], **inputs}
        is_object = self.package == "kubernetes" and not self.type.endswith(":Release")
        if is_object and isinstance(metadata := inputs.get("metadata", {}), dict) and "name" not in metadata:
            generated = {"name": f"{stem}-1a2b3c4d", "annotations": {"pulumi.com/autonamed": "true"}}
            inputs["metadata"] = laid_over(generated, metadata)
        return inputs

    def outputs(self, deployed: bool) -> Json:
        identifier = {"id": self.id if deployed else UNKNOWN} if self.package == "gcp" else {}
        outputs: Json = laid_over(laid_over(identifier, self.checked()), self.live or {})
        return outputs if self.provider_is_configured else {}


ROOT_STACK = Declared(STACK_TYPE, "demo-dev", {})


def struct(properties: Json) -> struct_pb2.Struct:
    encoded = struct_pb2.Struct()
    encoded.update(properties)
    return encoded


def _stripped(value: Any, nested: bool) -> Any:
    """Without the keys that begin with `__`. Before CLI 3.238 the engine strips nested ones too, even in a secret."""
    if isinstance(value, list):
        return [_stripped(item, nested) for item in value]
    if not isinstance(value, dict):
        return value
    return {key: _stripped(item, nested) if nested else item for key, item in value.items() if not key.startswith("__")}


def _envelope(resource: Declared, properties: Json, strips_nested: bool) -> Json:
    options = pb.AnalyzerResourceOptions(
        protect=resource.protect,
        ignoreChanges=resource.ignore,
        deleteBeforeReplace=bool(resource.delete_first),
        deleteBeforeReplaceDefined=resource.delete_first is not None,
        aliases=[resource.urn.removesuffix(resource.name) + resource.was] if resource.was else [],
    )
    fields: Json = {"type": resource.type, "urn": resource.urn, "name": resource.name, "options": options}
    if provider := resource.actual_provider():
        settings = _stripped(provider.inputs, strips_nested)
        fields["provider"] = pb.AnalyzerProviderResource(
            type=provider.type, urn=provider.urn, name=provider.name, properties=struct(settings)
        )
    return fields | {"properties": struct(properties)}


def remediate_request(resource: Declared, strips_nested: bool = True) -> bytes:
    return pb.AnalyzeRequest(**_envelope(resource, resource.checked(), strips_nested)).SerializeToString()


def analyze_request(resource: Declared, inputs: Json | None = None, strips_nested: bool = True) -> bytes:
    shown = _stripped(inputs or resource.checked(), strips_nested)
    return pb.AnalyzeRequest(**_envelope(resource, shown, strips_nested)).SerializeToString()


def _uses(resource: Declared) -> dict[str, list[str]]:
    return {key: [source.urn for source in used] for key, used in resource.uses.items()}


def stack_request(resources: Iterable[Declared], strips_nested: bool = True) -> bytes:
    request = pb.AnalyzeStackRequest(resources=[pb.AnalyzerResource(type=STACK_TYPE, urn=STACK_URN, name="demo-dev")])
    for resource in resources:
        outputs = _stripped(resource.outputs(deployed=resource.live is not None), strips_nested)
        request.resources.add(
            **_envelope(resource, outputs, strips_nested),
            parent=resource.parent.urn if resource.parent else STACK_URN,
            propertyDependencies={
                key: pb.AnalyzerPropertyDependencies(urns=urns) for key, urns in _uses(resource).items()
            },
        )
    return request.SerializeToString()


def configure_request(config: dict[str, Json]) -> bytes:
    request = pb.ConfigureAnalyzerRequest()
    for name, entry in config.items():
        properties = dict(entry)
        level = properties.pop("enforcementLevel", "advisory")
        request.policyConfig[name].enforcementLevel = pb.EnforcementLevel.Value(level.upper())
        request.policyConfig[name].properties.update(properties)
    return request.SerializeToString()


def with_default_providers(resources: Iterable[Declared]) -> list[Declared]:
    """Each resource, after its provider."""
    found = (entry for resource in resources for entry in (resource.actual_provider(), resource) if entry)
    return list({entry.urn: entry for entry in found}.values())


def export(resources: Iterable[Declared], cli: str = "v3.259.0") -> Json:
    entries = []
    for resource in with_default_providers(resources):
        entry: Json = {"urn": resource.urn, "type": resource.type, "id": resource.id, "custom": True}
        entry["parent"] = resource.parent.urn if resource.parent else STACK_URN
        entry |= {"inputs": resource.checked(), "outputs": resource.outputs(deployed=True)}
        entry |= {"protect": resource.protect, "ignoreChanges": resource.ignore}
        if provider := resource.actual_provider():
            entry["provider"] = f"{provider.urn}::{provider.id}"
        entries.append(entry | {"propertyDependencies": _uses(resource)} | resource.in_state)
    return {"version": 3, "deployment": {"manifest": {"version": cli}, "resources": entries} if entries else None}
