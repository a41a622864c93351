"""The one module that touches the SDK's private servicer, for which its version is pinned."""

import inspect
from collections.abc import Iterable
from typing import Any

from pulumi_policy import EnforcementLevel, Policy
from pulumi_policy.policy import _PolicyAnalyzerServicer

from ..model.settings import Level
from .metadata import PACK_DESCRIPTION, PACK_NAME, PLACEHOLDER_VERSION


def sdk_servicer(policies: list[Policy]) -> Any:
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


def _calling_servicer() -> Any:
    frame = inspect.currentframe()
    while frame and not isinstance(frame.f_locals.get("self"), _PolicyAnalyzerServicer):
        frame = frame.f_back
    return frame.f_locals["self"] if frame else None
