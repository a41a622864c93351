"""A resource as the program declares it."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from ..facts.kinds import Kind, kind_of
from ..facts.traits import Protection
from ..facts.version import NEWEST, Version, parse_version
from .ignore import IgnoreChanges
from .text import quote
from .urn import label, lineage, name_of
from .value import Value

_DEFAULT_PROVIDER = re.compile(r"default(_[0-9].*)?", re.DOTALL)
_GENERATED_GCP_NAME = re.compile(r".+-[0-9a-f]{7}", re.DOTALL)


class Options(NamedTuple):
    """The resource options that the engine shows to a policy."""

    protect: bool = False
    ignore_changes: IgnoreChanges = IgnoreChanges()
    delete_before_replace: bool | None = None
    """The program's deleteBeforeReplace. None leaves the order to the provider."""
    aliases: tuple[str, ...] = ()
    """The URNs under which the resource may have been deployed."""


class Resource:
    """A resource as the program declares it: its type, URN, inputs, options and provider.

    `read_inputs` is called at most once, and only if a rule asks for the inputs.
    """

    def __init__(
        self,
        resource_type: str,
        urn: str,
        read_inputs: Callable[[], Value],
        options: Options,
        provider: "Resource | None" = None,
        name_was_defaulted: bool | None = None,
    ) -> None:
        self.type = resource_type
        self.kind = kind_of(resource_type)
        self.urn = urn
        self._inputs: Value | Callable[[], Value] = read_inputs
        self.options = options
        self.provider = provider
        self.name_was_defaulted = name_was_defaulted
        """Whether a bridged provider filled the name in. None if the pack has not seen that."""

    @cached_property
    def inputs(self) -> Value:
        """The resource's inputs, which are decoded on first use."""
        inputs = self._inputs
        if not isinstance(inputs, Value):
            inputs = self._inputs = inputs()  # That lets go of the request's bytes.
        return inputs

    @property
    def name(self) -> str:
        """The logical name, from the URN."""
        return name_of(self.urn)

    @property
    def quoted(self) -> str:
        """The logical name in quotes, escaped for a message."""
        return quote(self.name)

    @property
    def label(self) -> str:
        """The resource's noun and quoted name, for a message, such as `node pool "workers"`."""
        return label(self.urn)

    @property
    def is_provider(self) -> bool:
        """Whether the resource is itself a provider."""
        return self.type.startswith("pulumi:providers:")

    @property
    def is_default_provider(self) -> bool:
        """Whether the resource has the name that the engine gives to a default provider. Its type is not checked."""
        return is_default_provider(self.urn)

    @property
    def settings(self) -> Value:
        """The configuration of the resource's provider, or its own if it is one. Absent if no provider is known."""
        if self.is_provider:
            return self.inputs
        return self.provider.inputs if self.provider else Value()

    @property
    def provider_version(self) -> Version:
        """The version of the resource's provider, or its own if it is one. NEWEST if that is not known."""
        provider = self if self.is_provider else self.provider
        return provider._own_version if provider else NEWEST

    @cached_property
    def _own_version(self) -> Version:
        """A provider's version: from its `version` input, or else from a default provider's name, or else NEWEST."""
        version = parse_version(self.inputs["version"].text)
        is_in_name = version == NEWEST and self.is_default_provider
        return parse_version(self.name.removeprefix("default_")) if is_in_name else version

    @property
    def unchecked(self) -> bool:
        """Whether the provider has not checked the inputs, as its own settings are not all known.

        The inputs then have no defaults and no generated name.
        """
        return not self.settings.fully_known

    @property
    def renderer(self) -> Kind | None:
        """The kind of the outermost chart or manifest that this resource comes from. None if it comes from neither."""
        return next((kind for kind in lineage(self.urn)[:-1] if kind.family.renders_objects), None)

    @property
    def physical_name(self) -> Value:
        """The input that names the resource in GCP or Kubernetes."""
        return self.inputs.at(self.kind.name_path)

    @property
    def has_generated_name(self) -> bool | None:
        """Whether the program left the name to Pulumi. None when that cannot be told."""
        name = self.physical_name
        if self.inputs.empty:  # An update with --target shows no inputs for a new resource that it skips.
            return None
        if self.kind.family.is_bridged:
            if not self._provider_has_reached(self.kind.naming.generated_since):
                return False
            if self.name_was_defaulted is None:
                return name.absent or bool(_GENERATED_GCP_NAME.fullmatch(name.text or ""))
            return name.absent or self.name_was_defaulted
        return has_generated_kubernetes_name(self.inputs)

    @property
    def protection(self) -> Protection | None:
        """The setting under which the provider will refuse to delete it, once these inputs are deployed, or None."""

        def read_with_default(switch: Protection) -> Value:
            """Return the input for this protection or, if it is unset and on by default, the value for on."""
            given = self.inputs.dotted(switch.path)
            is_default = switch.default_since is not None and self.provider_version >= switch.default_since
            return Value(switch.on) if given.absent and is_default else given

        return protection_of(self.kind, read_with_default)

    @property
    def is_deleted_first(self) -> bool:
        """Whether a replacement deletes before it creates: by deleteBeforeReplace if set, else as the provider asks."""
        option = self.options.delete_before_replace
        return self.provider_deletes_first if option is None else option

    @property
    def provider_deletes_first(self) -> bool:
        """Whether the provider asks that a replacement delete the old resource before it creates the new one.

        It does if the program sets a name that Pulumi could generate, and for some types always.
        """
        naming = self.kind.naming
        if not self.kind.family.deletes_named_first:
            return False
        if self._provider_has_reached(naming.always_deleted_first_since):
            return True
        if naming.also_generated and self._is_chosen_name(self.inputs[naming.also_generated]):
            return True
        return self._provider_has_reached(naming.generated_since) and self.has_generated_name is False

    def _provider_has_reached(self, version: Version | None) -> bool:
        """Say whether the provider is at least at this version. None means never, and an empty one always."""
        return version is not None and (not version or self.provider_version >= version)

    def _is_chosen_name(self, name: Value) -> bool:
        """Say whether the program chose this name, as it is set and does not look generated.

        A generated name is the logical name, or ends in Pulumi's random suffix.
        """
        return not name.absent and name.text != self.name and not _GENERATED_GCP_NAME.fullmatch(name.text or "")


def protection_of(kind: Kind, setting: Callable[[Protection], Value]) -> Protection | None:
    """Return the first of the type's protections against deletion that is on, or None.

    `setting` gives the value that the provider has for a protection.
    """
    switches = (*kind.protections, *kind.family.protections)
    return next((switch for switch in switches if setting(switch).plain() == switch.on), None)


def is_default_provider(urn: str) -> bool:
    """Say whether the URN has the name of a default provider: `default`, with or without a version after it."""
    return bool(_DEFAULT_PROVIDER.fullmatch(name_of(urn)))


def was_defaulted(stored_inputs: Value, field: str) -> bool:
    """Say whether a bridged provider filled this input in, as the `__defaults` of the stored inputs records."""
    return any(key.text == field for key in stored_inputs["__defaults"].elements())


def has_generated_kubernetes_name(inputs: Value) -> bool | None:
    """Say whether a Kubernetes object's name is left to be generated. Return None if its metadata is unknown."""
    metadata = inputs["metadata"]
    if metadata.unknown:
        return None
    return metadata["name"].empty or metadata["annotations"]["pulumi.com/autonamed"].flag is True
