"""Recognises a resource whose creation has just failed, so that a rollback or a corrected retry may remove it."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from typing import Any

from ...facts.kinds import CLAIM, STATEFUL_SET, VOLUME
from ...model.prior import Deployed

MAX_AGE = timedelta(days=1)
"""What timed out may have come up later. After this long, someone may be using it."""


def has_never_started(resource: Deployed, entry: Mapping[str, Any]) -> bool:
    """Say whether the state's entry is still as a failed create left it. Any later update moves its `modified`."""
    if not resource.failed_to_start or entry.get("created") != entry.get("modified") or _may_hold_older_data(resource):
        return False
    # To create a Kubernetes object can be to take over one that is there already.
    born = resource.outputs["metadata"]["creationTimestamp"].text or entry.get("created")
    return _is_recent(entry.get("created")) and _is_recent(born)


def _may_hold_older_data(resource: Deployed) -> bool:
    spec = resource.inputs["spec"]
    if resource.kind is STATEFUL_SET:  # It finds the claims of an earlier one by their names.
        when_deleted = spec["persistentVolumeClaimRetentionPolicy"]["whenDeleted"]
        return when_deleted.unknown or when_deleted.text == "Delete"
    if resource.kind is CLAIM:
        return not (spec["volumeName"].empty and spec["selector"].empty)
    return resource.kind is VOLUME or not resource.inputs["takeOwnership"].off


def _is_recent(timestamp: object) -> bool:
    """Compare as text, which orders times in UTC. The engine and Kubernetes write no other."""
    earliest = (datetime.now(timezone.utc) - MAX_AGE).strftime("%Y-%m-%dT%H:%M:%S")
    return isinstance(timestamp, str) and bool(re.fullmatch(r"\d{4}-.*Z", timestamp)) and timestamp > earliest
