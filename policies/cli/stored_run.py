"""Runs the rules on one stack that comes from a file."""

from collections.abc import Collection, Container, Iterable, Mapping, Sequence

from ..facts.gcp_fields import newest_in_the_tables
from ..facts.version import NEWEST, Version
from ..inputs.state.reading import SavedSource, StateReadResult
from ..inputs.state.source_position import source_of
from ..inputs.state.stored import Program, StoredEntry, StoredMember
from ..model.decision import Entry
from ..model.engine import Engine
from ..model.invocation import Invocation
from ..model.rule import PlanRule
from ..model.settings import Settings
from ..model.stack import StackSnapshot
from ..model.urn import stack_of
from ..report.summary import Row, row_of
from ..rules import RULES
from ..session import Session


def judge_stored_stack(
    program: Program, settings: Mapping[str, Settings], deployed: Collection[str] = ()
) -> Sequence[Entry]:
    """A state alone has no changes, so the guards have nothing to read."""
    rules = [rule for rule in RULES if not isinstance(rule, PlanRule)]
    session = Session(rules, settings, Invocation(), SavedSource(StateReadResult(Engine()), deployed))
    entries = program.entries.values()
    resources = (program.resource(entry) for entry in entries if session.reads(entry["type"]))
    return session.replay(resources, StackSnapshot(map(StoredMember, entries))).entries


def without_what_a_file_lacks(settings: Mapping[str, Settings]) -> dict[str, Settings]:
    """Turn off the rules that depend on deleteBeforeReplace, which no file has, and the reading of clusters."""
    settings = {name: one._replace(read_cluster=False) for name, one in settings.items()}
    unfed = (rule.name for rule in RULES if rule.kinds and not rule.auditable)
    return {**settings, **dict.fromkeys(unfed, Settings("disabled"))}


def rows_of(found: Iterable[Entry], stack: str, entries: Mapping[str, StoredEntry]) -> list[Row]:
    rows = dict.fromkeys(row_of(entry, stack) for entry in found)
    return [row._replace(source=source_of(entries.get(row.urn, {}))) for row in rows]


def stack_name(urns: Iterable[str], file: str, taken: Container[str] = ()) -> str:
    """`project/stack`"""
    name = next(("/".join(stack_of(urn)) for urn in urns), file)
    return f"{name} ({file})" if name in taken else name


def newest_gcp_provider(found: Iterable[Entry]) -> Version:
    """Of the open findings that rest on the tables. A review's losses are the engine's own."""
    judged = (entry.resource for entry in found if not (entry.verdict.waivers or isinstance(entry.rule, PlanRule)))
    versions = (resource.provider_version for resource in judged if resource and resource.kind.table)
    return max((version for version in versions if version != NEWEST), default=())


def notes_on(version: Version) -> list[str]:
    """The tables also draw on the source of the last releases of their newest major version."""
    if not version or version[0] <= newest_in_the_tables()[0]:
        return []
    return [
        f"pulumi-gcp {'.'.join(map(str, version))} is newer than the pack's tables, and is judged as version "
        f"{newest_in_the_tables()[0]}. It may have fixed something that is reported here."
    ]
