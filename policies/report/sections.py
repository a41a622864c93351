"""The findings as a person reads them, in a terminal or in Markdown. An audit gives each piece of advice once."""

from collections import defaultdict
from typing import NamedTuple

from ..model.text import inert, shorten
from ..model.urn import label, lineage
from ..model.waiver import describe_approval
from .summary import Row, Summary


class Section(NamedTuple):
    heading: str
    lines: list[str]
    members: list[str]
    """One for each finding, if there are several."""


def sections(summary: Summary) -> list[Section]:
    if summary.is_review:  # Each of its findings has a waiver of its own to paste.
        return [_of_one(row, row.offer) for row in summary.in_reading_order()]
    alike: dict[object, list[Row]] = defaultdict(list)
    for row in summary.in_reading_order():
        alike[row.rule, row.blocks, row.fix].append(row)
    return [_of_several(rows) if len(rows) > 1 else _of_one(rows[0]) for rows in alike.values()]


def _of_one(row: Row, offer: str = "") -> Section:
    advice = [describe_approval(row.waiver)] if row.waiver else [*_fix(row), *offer.splitlines()]
    return Section(f"{_title(row)}: {_place(row)}", [row.problem, *advice], [])


def _of_several(rows: list[Row]) -> Section:
    heading = f"{_title(rows[0])}: {len(rows):,} findings"
    problems = {row.problem.replace(label(row.urn), f"the {lineage(row.urn)[-1].noun}") for row in rows}
    if len(problems) == 1:
        return Section(heading, [*problems, *_fix(rows[0])], list(map(_place, rows)))
    return Section(heading, _fix(rows[0]), [f"{_place(row)}: {row.problem}" for row in rows])


def _title(row: Row) -> str:
    marks = "approved" if row.waiver else f"{row.rule.severity}, blocks" if row.blocks else row.rule.severity
    return f"[{marks}] {row.rule.name}"


def _place(row: Row) -> str:
    source = f" ({inert(shorten(row.source[0]))}:{row.source[1]})" if row.source else ""
    return f"{label(row.urn)} in {inert(shorten(row.stack))}{source}"


def _fix(row: Row) -> list[str]:
    return f"Fix: {row.fix}".splitlines() if row.fix else []
