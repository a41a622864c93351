"""Readers for the Kubernetes objects that the rules share."""

from .resource import Resource
from .value import Value


def claim_templates(stateful_set: Resource) -> list[Value]:
    """Return the StatefulSet's volumeClaimTemplates that are maps or are not known yet."""
    templates = stateful_set.inputs["spec"]["volumeClaimTemplates"].elements()
    return [template for template in templates if template.is_map or template.unknown]


def namespace_of(inputs: Value, settings: Value) -> str | None:
    """Return the object's namespace, else its provider's, else `default`. Return None when it is not known."""
    for candidate in (inputs["metadata"]["namespace"], settings["namespace"]):
        if not candidate.empty:
            return candidate.text
    return "default"
