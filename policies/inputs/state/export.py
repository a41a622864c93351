"""Reads the output of `pulumi stack export`."""

import sys
from typing import IO, Any

from ...facts.kinds import CONTENTS, DEFINITION, NAMESPACE, kind_of
from ...facts.version import parse_version
from ...model.guarded_types import GuardedTypes
from ...model.prior import Deployed, PriorState, StateError, pack
from ...model.release import list_installed_objects
from ...model.text import quote
from ...model.urn import stack_of
from ...model.value import Value
from ..json_file import parse, refuse_if_too_large
from .failed_create import has_never_started

FORMAT_VERSIONS = (3, 4)
# Format 4 lists the features that a reader has to understand. These are read here, or do not matter.
_FEATURES = (
    *("refreshBeforeUpdate", "views", "hooks", "taint", "replaceWith"),
    *("snippets-prototype", "extensionParameterization", "byteString"),
)
_NOTHING, _NO_INPUTS = pack(None), pack({})  # An export leaves out inputs that are empty.
_BAGS = ("inputs", "outputs")


def read_export(file: IO[bytes], project: str, stack: str, types: GuardedTypes) -> PriorState:
    """`project` and `stack` say whose state it has to be; empty ones accept any."""
    refuse_if_too_large(size := file.seek(0, 2))
    file.seek(0)
    deployment = deployment_in(parse(file.read(size), packed))
    resources: list[Deployed] = []
    only_read = []
    for number, entry in enumerate(entries_of(deployment), 1):
        if project and stack and (owner := stack_of(entry["urn"])) != (project, stack):
            raise StateError(f"it is of the stack {quote('/'.join(owner))}, not {quote(f'{project}/{stack}')}")
        if entry.get("external"):
            only_read.append(entry["urn"])
        else:
            resources += with_its_objects(deployed_from(entry, number, types), types)
    return PriorState(resources, parse_version(Value(deployment)["manifest"]["version"].text), only_read)


def entries_of(deployment: dict[str, Any]) -> list[dict[str, Any]]:
    entries = deployment.get("resources") or []
    if not isinstance(entries, list):
        raise StateError("its resources are not a list")
    for number, entry in enumerate(entries, 1):
        if not is_resource(entry):
            raise StateError(f"its resource number {number} has no URN or no type")
    return entries


def is_resource(entry: Any) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("urn"), str) and isinstance(entry.get("type"), str)


def with_its_objects(resource: Deployed, types: GuardedTypes) -> list[Deployed]:
    """Return the resource, the objects that it has installed, and an entry for the contents of each holder."""
    found = (
        [resource, *list_installed_objects(resource, types)] if resource.kind.family.installs_objects else [resource]
    )
    holders = [one for one in found if one.kind in (NAMESPACE, DEFINITION)] if types.with_contents else []
    return [*found, *(_contents_of(holder) for holder in holders if _is_looked_into(holder, types))]


def _is_looked_into(holder: Deployed, types: GuardedTypes) -> bool:
    """Leave out a Release's definitions of unknown types, or its every upgrade would have to be rendered."""
    group = (holder.inputs["metadata"]["name"].text or "").partition(".")[2]
    return not (holder.release and holder.kind is DEFINITION) or types.may_guard_in(group)


def _contents_of(holder: Deployed) -> Deployed:
    """Make the entry that stands for what is in the holder. Its id is the uid that the state records for that."""
    uid = holder.outputs["metadata"]["uid"].text or ""
    return Deployed(f"{holder.urn} {holder.id} contents", CONTENTS, uid, holder=holder)


def packed(node: dict[str, Any]) -> dict[str, Any]:
    """Packs each resource's properties as it is parsed, so that they are never all in memory at once."""
    if "urn" in node and "type" in node:
        for bag in _BAGS:
            if isinstance(node.get(bag), dict):
                node[bag] = pack(node[bag])
    return node


def deployment_in(document: Any) -> dict[str, Any]:
    if isinstance(document, dict) and isinstance(document.get("checkpoint"), dict):  # A self-managed backend's file.
        checkpoint = document["checkpoint"]
        document = document | {
            "deployment": checkpoint.get("latest", checkpoint.get("Latest"))
        }  # `stack import` capitalises it.
    if not isinstance(document, dict) or "deployment" not in document:
        raise StateError('it has no "deployment", so it is not the output of `pulumi stack export`')
    if document.get("version") not in FORMAT_VERSIONS:
        version = Value(document)["version"].show()
        raise StateError(f"its format version is {version}, and this pack reads versions 3 and 4")
    for feature in Value(document)["features"].elements():
        if feature.text not in _FEATURES:
            raise StateError(f"it uses the feature {feature.show()}, which is newer than this pack")
    deployment = document["deployment"]
    if deployment is not None and not isinstance(deployment, dict):
        raise StateError('its "deployment" is not an object')
    return deployment or {}


def deployed_from(entry: dict[str, Any], number: int, types: GuardedTypes) -> Deployed:
    for key, shape in (("inputs", bytes), ("outputs", bytes), ("propertyDependencies", dict)):
        if entry.get(key) is not None and not isinstance(entry[key], shape):
            raise StateError(f"the {key} of its resource number {number} are not an object")
    deployed = Deployed(
        urn=entry["urn"],
        kind=kind_of(entry["type"]),
        type=sys.intern(entry["type"]),
        is_listed=entry.get("custom") is not False and types.lists(entry["type"]),
        id=text_in(entry.get("id")),
        packed_inputs=entry.get("inputs") or _NO_INPUTS,
        packed_outputs=entry.get("outputs") or _NOTHING,
        provider=sys.intern(text_in(entry.get("provider")).rpartition("::")[0]),
        parent=sys.intern(text_in(entry.get("parent"))),
        uses={field: texts_in(urns) for field, urns in (entry.get("propertyDependencies") or {}).items() if urns},
        is_component=entry.get("custom") is False,
        is_leftover=bool(entry.get("delete")),
        is_gone=bool(entry.get("pendingReplacement")),
        failed_to_start=bool(entry.get("initErrors")),
        protect=entry.get("protect") is True,
        retain_on_delete=entry.get("retainOnDelete") is True,
        tainted=bool(entry.get("taint")),
        has_replacement_trigger=entry.get("replacementTrigger") is not None,
        deleted_with=text_in(entry.get("deletedWith")),
        replace_with=texts_in(entry.get("replaceWith")),
        replace_on_changes=texts_in(entry.get("replaceOnChanges")),
        ignore_changes=texts_in(entry.get("ignoreChanges")),
    )
    deployed.never_started = has_never_started(deployed, entry)
    if (store := deployed.kind.store) and types.guards_as_data(deployed.type):
        deployed.is_data = all(deployed.inputs[field].empty for field in store.holds_nothing_with)
    return deployed


def text_in(value: Any) -> str:
    return value if isinstance(value, str) else ""


def texts_in(value: Any) -> tuple[str, ...]:
    return tuple(item for item in value if isinstance(item, str)) if isinstance(value, list) else ()
