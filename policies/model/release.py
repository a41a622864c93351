"""The objects that a Helm Release has installed, as its `resourceNames` lists them."""

from collections.abc import Iterator
from typing import NamedTuple

from ..facts.kinds import kind_of
from .guarded_types import GuardedTypes
from .prior import Deployed, pack
from .value import UNKNOWN, Value

RESOURCE_POLICY = "helm.sh/resource-policy"
"""Helm does not delete an object that has this annotation, set to `keep`."""
HOOK = "helm.sh/hook"
"""An object with this annotation is created at the events that it names, and is no part of the Release."""


class Address(NamedTuple):
    """What Helm tells one object from another by. The version of its API is no part of that."""

    group: str
    kind: str
    namespace: str
    name: str


def type_of(api_version: str, kind: str) -> str:
    """Return Pulumi's type token for a Kubernetes apiVersion and kind, such as `kubernetes:core/v1:Service`."""
    return f"kubernetes:{api_version if '/' in api_version else f'core/{api_version}'}:{kind}"


def address(resource_type: str, namespace: str, name: str) -> Address:
    """Return the Address of an object of this Pulumi type. The namespace is dropped for a cluster-scoped kind."""
    api, _, kind = resource_type.removeprefix("kubernetes:").rpartition(":")
    return Address(api.partition("/")[0], kind, "" if kind_of(resource_type).cluster_scoped else namespace, name)


def address_of(installed: Deployed) -> Address:
    """Return the Address of a deployed object, from its inputs. A name or namespace that cannot be read is empty."""
    metadata = installed.inputs["metadata"]
    return address(installed.type, metadata["namespace"].text or "", metadata["name"].text or "")


def read_listed_apis(resource_names: Value) -> Iterator[tuple[str, str, Value]]:
    """Yield (apiVersion, kind, names) for each key of a Release's `resourceNames`.

    A key is `StatefulSet.apps/apps/v1` or `Service/v1`.
    """
    for key, names in resource_names.items():
        kind_and_group, _, api_version = key.partition("/")
        yield api_version, kind_and_group.partition(".")[0], names


def read_listed_objects(resource_names: Value, own_namespace: str) -> Iterator[tuple[str, Address]]:
    """Yield (Pulumi type, address) for each object in a Release's `resourceNames`.

    A name has a namespace in front only if its manifest gives one. The others are in `own_namespace`.
    """
    for api_version, kind, names in read_listed_apis(resource_names):
        resource_type = type_of(api_version, kind)
        for text in filter(None, (name.text for name in names.elements())):
            namespace, _, name = text.rpartition("/")
            yield resource_type, address(resource_type, namespace or own_namespace, name)


def namespace_of_release(release: Deployed) -> str:
    """Return the deployed Release's namespace: `default` if it has none, and empty if it is encrypted."""
    namespace = release.stored("namespace")
    return "default" if namespace.empty else namespace.text or ""


def has_failed(release: Deployed) -> bool:
    """Say whether the Release's last install or upgrade failed.

    The state then has the inputs and the names of that attempt, of which the cluster may have taken any part.
    """
    return release.failed_to_start or release.outputs["status"]["status"].text not in (None, "deployed")


def list_installed_objects(release: Deployed, types: GuardedTypes) -> Iterator[Deployed]:
    """Yield an entry for each of the Release's objects that is guarded, or that can hold one that is."""
    for resource_type, where in read_listed_objects(release.outputs["resourceNames"], namespace_of_release(release)):
        if types.guards(resource_type) or kind_of(resource_type).holds_others:
            yield make_installed_object(release, resource_type, where, types.lists(resource_type))


def make_installed_object(release: Deployed, resource_type: str, where: Address, is_listed: bool = False) -> Deployed:
    """Make the entry that stands for one of a Release's objects, which the state does not have."""
    return Deployed(
        urn=f"{release.urn} {release.id} {'/'.join(where)}",
        kind=kind_of(resource_type),
        type=resource_type,
        packed_inputs=pack({"metadata": {"name": where.name, "namespace": where.namespace or UNKNOWN}}),
        provider=release.provider,
        retain_on_delete=release.retain_on_delete,
        is_listed=is_listed,
        never_started=release.never_started,
        release=release,
    )
