"""A summary as JSON, in format version 1."""

import json
from collections.abc import Iterator

from ..model.waiver import Waiver
from .summary import Row, Summary


def as_json(summary: Summary) -> Iterator[str]:
    """A finding a line, so that a large report is never all in memory."""
    rows = summary.worst_first()
    yield '{"version": 1, "findings": ['
    yield from (
        f"  {json.dumps(_finding(row))}{',' if number < len(rows) else ''}" for number, row in enumerate(rows, 1)
    )
    if not summary.is_review:
        yield "]}"
        return
    yield f'], "alsoDestroyed": {json.dumps([resource._asdict() for resource in summary.also_destroyed])}}}'


def _finding(row: Row) -> dict[str, object]:
    return {
        "rule": row.rule.name,
        "severity": row.rule.severity,
        "stack": row.stack,
        "urn": row.urn,
        "paths": row.paths,
        "problem": row.problem,
        "fix": row.fix,
        "source": row.source and {"file": row.source[0], "line": row.source[1]},
        "waiver": row.waiver and _waiver(row.waiver),
    }


def _waiver(waiver: Waiver) -> dict[str, object]:
    return {"place": waiver.place, "reason": waiver.reason, "expires": waiver.expires and waiver.expires.isoformat()}
