"""GKE answers with maintenance times in UTC, and the provider compares them as text. A time written with an offset is a
change on every run, for ever.

At the `remediate` level the pack rewrites the times itself. They stay the same instants, so GKE is sent the same
window.

## Example

This:

```python
times = {"start_time": "2026-01-01T03:00:00+02:00", "end_time": "2026-01-01T09:00:00+02:00"}
gcp.container.Cluster("prod", **basics, maintenance_policy={"recurring_window": {**times, "recurrence": "FREQ=DAILY"}})
```

Use instead:

```python
times = {"start_time": "2026-01-01T01:00:00Z", "end_time": "2026-01-01T07:00:00Z"}
gcp.container.Cluster("prod", **basics, maintenance_policy={"recurring_window": {**times, "recurrence": "FREQ=DAILY"}})
```

## Silent on

- Times that end in `Z`.
- `dailyMaintenanceWindow.startTime`, which has no zone.

## What it rests on

The real planner, against the fake GKE. That GKE answers in UTC is an assumption of the fake, from the provider's docs.
"""

import re
from collections.abc import Iterator
from datetime import datetime, timezone

from ...facts.kinds import CLUSTER
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.resource import Resource
from ...model.rule import ResourceRule
from ...model.text import listing
from ..wording import EVERY_UPDATE

_FIX = Fix("write {times:the same instants in UTC, ending in Z}. The window stays as it is.")

_WITH_OFFSET = r"(?a)(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d{1,9})?([+-]\d\d:\d\d)"


def _in_utc(text: str | None) -> str | None:
    """None unless the text is a valid time with an offset."""
    match = re.fullmatch(_WITH_OFFSET, text or "")
    if match is None:
        return None
    try:
        moment = datetime.fromisoformat(match[1] + match[3]).astimezone(timezone.utc)
    except (ValueError, OverflowError):
        return None
    fraction = (match[2] or "").rstrip("0").rstrip(".")
    return f"{moment.replace(tzinfo=None).isoformat()}{fraction}Z"


def check(cluster: Resource) -> Iterator[Finding]:
    policy = cluster.inputs["maintenancePolicy"]
    ignored = cluster.options.ignore_changes
    windows = [policy["recurringWindow"], *policy["maintenanceExclusions"].elements()]
    times = (window[end] for window in windows for end in ("startTime", "endTime"))
    local = [(time, utc) for time in times if (utc := _in_utc(time.text)) and not ignored.covers_rewrite(time.path)]
    if local:
        spellings = ("the same instant ending in Z" if time.secret else f'"{utc}"' for time, utc in local)
        yield Finding(
            cluster.urn,
            f"{EVERY_UPDATE} will show a change to {cluster.label}. "
            f"GKE returns {listing(time.where for time, _ in local)} in UTC, and the provider compares times as text.",
            _FIX.about(times=listing(spellings)),
            paths=tuple(time.path for time, _ in local),
            rewritten_by_gke=True,
            edits=tuple((time.path, utc) for time, utc in local),
        )


RULE = ResourceRule(
    name="maintenance-time-drift",
    description="Maintenance times should be written in UTC.",
    severity="medium",
    tags=("gke", "cluster"),
    fixes=(_FIX,),
    kinds=(CLUSTER,),
    needs_one_of=("maintenancePolicy",),
    check=check,
    remediates=True,
)
