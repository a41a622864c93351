"""The one module that touches the SDK's private parts, for which its version is pinned."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from pulumi_policy import EnforcementLevel, Policy, ReportViolation, ResourceValidationPolicy, StackValidationPolicy
from pulumi_policy.policy import _PolicyAnalyzerServicer
from pulumi_policy.proxy import UnknownValueError

from ..model.settings import Level
from ..model.value import UNKNOWN
from .metadata import PACK_DESCRIPTION, PACK_NAME, PLACEHOLDER_VERSION
from .stripped_keys import StrippedKeys


class PolicyOfBothPasses(ResourceValidationPolicy, StackValidationPolicy):
    """A resource policy that the SDK calls for the stack as well, where a preview's outputs settle its doubts."""

    def __init__(
        self, validate: Callable[[Any, ReportViolation], None], stripped: StrippedKeys, **description: Any
    ) -> None:
        Policy.__init__(self, **description)
        self._validate, self.stripped = validate, stripped

    def validate(self, args: Any, report_violation: ReportViolation) -> None:
        self._validate(args, report_violation)

    def has_validation(self) -> bool:
        return True

    def has_remediation(self) -> bool:
        return False


_remediate = _PolicyAnalyzerServicer.Remediate


def _remediate_and_note(servicer: Any, request: Any, context: Any) -> Any:
    """The SDK shows this request only to a policy at the remediate level, and the guards need its `__` keys."""
    policies = servicer._PolicyAnalyzerServicer__policies
    for stripped in {policy.stripped for policy in policies if isinstance(policy, PolicyOfBothPasses)}:
        stripped.note(request.urn, request.properties.SerializeToString())
    return _remediate(servicer, request, context)  # type: ignore[no-untyped-call]


_PolicyAnalyzerServicer.Remediate = _remediate_and_note  # type: ignore[method-assign]


def sdk_servicer(policies: list[Policy]) -> Any:
    if not all(isinstance(policy, Policy) for policy in policies):
        raise TypeError("extra_policies must hold ResourceValidationPolicy or StackValidationPolicy objects")
    level = EnforcementLevel.ADVISORY
    return _PolicyAnalyzerServicer(PACK_NAME, PLACEHOLDER_VERSION, policies, level, description=PACK_DESCRIPTION)


def calling_packs_configuration() -> dict[str, tuple[Level, dict[str, Any]]] | None:
    """The level and the properties of each policy in the `PolicyPack` that is calling. None if no pack is.

    The SDK tells a policy neither its level nor the others' configuration, and each guard depends on both.
    """
    if (servicer := _calling_servicer()) is None:
        return None
    return {
        policy.name: (servicer._get_enforcement_level(policy).value, servicer._get_policy_config(policy.name) or {})
        for policy in servicer._PolicyAnalyzerServicer__policies
    }


def keep_advisory(names: Iterable[str]) -> None:
    """The SDK gives a finding its policy's level, and a rule that never blocks may have been made mandatory."""
    levels = _calling_servicer()._PolicyAnalyzerServicer__policy_pack_config_enforcement_level
    levels.update(dict.fromkeys(names, EnforcementLevel.ADVISORY))


def make_the_last_advisory(report: ReportViolation) -> None:
    """Likewise for one finding. Where a wrapper hides the SDK's own callback, the finding keeps its rule's level."""
    if inspect.isfunction(report) and (response := inspect.getclosurevars(report).nonlocals.get("response")):
        response.diagnostics[-1].enforcementLevel = "ADVISORY"


def _calling_servicer() -> Any:
    frame = inspect.currentframe()
    while frame and not isinstance(frame.f_locals.get("self"), _PolicyAnalyzerServicer):
        frame = frame.f_back
    return frame.f_locals["self"] if frame else None


def unproxied(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _item(value, key) for key in value if key != "__target"}  # The proxy answers that with itself.
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_item(value, index) for index in range(len(value))]
    return value if isinstance(value, str | float | int | None) else UNKNOWN


def _item(holder: Any, key: str | int) -> Any:
    try:
        return unproxied(holder[key])
    except UnknownValueError:
        return UNKNOWN
