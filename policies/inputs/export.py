"""Reads the output of `pulumi stack export`."""

import json
from typing import IO, Any

from ..facts.kinds import AUTOSCALER, FOREIGN, OTHER_GCP, OTHER_KUBERNETES, RANDOM, kind_of
from ..facts.version import parse_version
from ..model.prior import Deployed, PriorState, StateError
from ..model.text import quote
from ..model.urn import stack_of
from ..model.value import Value

MAX_EXPORT_BYTES = 512 * 1024 * 1024
FORMAT_VERSIONS = (3, 4)
# Format 4 lists the features that a reader has to understand. None of these changes what is read here.
_FEATURES = (
    *("refreshBeforeUpdate", "views", "hooks", "taint", "replaceWith"),
    *("snippets-prototype", "extensionParameterization", "byteString"),
)
_UNREAD_KINDS = (FOREIGN, OTHER_GCP, OTHER_KUBERNETES, RANDOM, AUTOSCALER)


def read_export(file: IO[bytes], project: str, stack: str) -> PriorState:
    """`project` and `stack` say whose state it has to be; empty ones accept any."""
    size = file.seek(0, 2)
    if size > MAX_EXPORT_BYTES:
        raise StateError(f"it is larger than the limit of {MAX_EXPORT_BYTES // 2**20} MB")
    file.seek(0)
    try:
        document = json.loads(file.read(size))  # From bytes, json tells UTF-8, a BOM and UTF-16 apart.
    except json.JSONDecodeError as error:
        raise StateError(f"it is not valid JSON (line {error.lineno}, column {error.colno})") from None
    except (ValueError, RecursionError):
        raise StateError("it is not valid JSON text") from None

    deployment = _deployment(document)
    entries = deployment.get("resources") or []
    if not isinstance(entries, list):
        raise StateError("its resources are not a list")
    resources = []
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict) or not all(isinstance(entry.get(key), str) for key in ("urn", "type")):
            raise StateError(f"its resource number {number} has no URN or no type")
        if project and stack and (owner := stack_of(entry["urn"])) != (project, stack):
            raise StateError(f"it is of the stack {quote('/'.join(owner))}, not {quote(f'{project}/{stack}')}")
        if kind_of(entry["type"]) not in _UNREAD_KINDS and _is_live(entry):
            resources.append(_deployed(entry, number))
    return PriorState(resources, parse_version(Value(deployment)["manifest"]["version"].text))


def _deployment(document: Any) -> dict[str, Any]:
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


def _is_live(entry: dict[str, Any]) -> bool:
    """Not waiting to be deleted, not already deleted ahead of its replacement, and not merely read."""
    return not (entry.get("delete") or entry.get("pendingReplacement") or entry.get("external"))


def _deployed(entry: dict[str, Any], number: int) -> Deployed:
    for key in ("inputs", "outputs", "propertyDependencies"):
        if not isinstance(entry.get(key), dict | None):
            raise StateError(f"the {key} of its resource number {number} are not an object")
    fields = Value(entry)
    return Deployed(
        urn=entry["urn"],
        kind=kind_of(entry["type"]),
        id=fields["id"].text or "",
        inputs=Value(entry.get("inputs")),
        outputs=Value(entry.get("outputs")),
        provider=(fields["provider"].text or "").rpartition("::")[0],
        parent=fields["parent"].text or "",
        uses={
            field: tuple(urn.text for urn in urns.elements() if urn.text)
            for field, urns in fields["propertyDependencies"].items()
        },
        retained=fields["retainOnDelete"].flag is True,
    )
