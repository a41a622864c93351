"""Before the engine deletes a resource first, it asks each dependant's provider one question, answered here."""

from ...facts.engine import CASCADE_READS_OPTIONS
from ...facts.gcp_fields import replacing_fields
from ...facts.kinds import GCP_PROVIDER, KUBERNETES_PROVIDER, SECRET
from ...facts.version import Version, parse_version
from ...model.kubeconfig import CONNECTION_SETTINGS
from ...model.path import covers, valid_paths
from ...model.prior import Deployed
from ...model.value import Value


def replaced_when_unknown(resource: Deployed, field: str, provider: Deployed | None, cli: Version) -> bool | None:
    """Would it be replaced if this whole top-level property were unknown? None when the pack cannot tell."""
    if resource.is_component:
        return False
    if resource.kind is SECRET and resource.inputs[field].absent:
        return False  # The provider has folded stringData into data, so the engine finds no such input.
    if cli >= CASCADE_READS_OPTIONS and any(covers(path, (field,)) for path in valid_paths(resource.ignore_changes)):
        return False
    replaced = _provider_replaces(resource, field, provider)
    watched = [path for path in valid_paths(resource.replace_on_changes) if covers(path[:1], (field,))]
    if replaced or not watched:
        return replaced
    return True if any(len(path) == 1 for path in watched) else None


def _provider_replaces(resource: Deployed, field: str, provider: Deployed | None) -> bool | None:
    kind = resource.kind
    settings = provider.inputs if provider else Value()
    if kind.table:
        known = replacing_fields(kind, parse_version(settings["version"].text)).get(field)
        if known and known.change == "one-way" and known.type == "bool":
            return resource.stored(field).flag is True
        return known is not None and known.change == "replace"
    if kind.family == "object":
        return _object_is_replaced(resource, field, settings)
    if kind.family == "release":
        return field in ("name", "namespace")
    if kind is KUBERNETES_PROVIDER:
        has_identifier = not resource.inputs["clusterIdentifier"].absent
        return field in (("clusterIdentifier",) if has_identifier else (*CONNECTION_SETTINGS, "renderYamlToDirectory"))
    if kind.family == "native" and (field,) in kind.replaced_by:
        return True
    if kind is GCP_PROVIDER:
        return False
    return True if kind.family == "random" else None


def _object_is_replaced(resource: Deployed, field: str, settings: Value) -> bool:
    """The provider reads an unknown property as the removal of everything that was in it."""
    if field == "metadata":
        return True
    kind, inputs = resource.kind, resource.inputs
    paths = kind.replaced_by
    if kind.data_paths and (settings[kind.mutable_flag].off or inputs["immutable"].flag):
        paths += kind.data_paths
    paths = tuple(path for path in paths if path[0] == field)
    # The API server requires one of these paths of each guarded kind.
    return bool(paths) and (kind.guarded or any(not inputs.at(path[:2]).absent for path in paths))
