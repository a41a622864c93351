"""`gke-drift-guard baseline`: the stack waivers that accept a stored stack's findings, and no others."""

from collections.abc import Iterator
from datetime import date

from ..inputs.invocation import Invocation
from ..model.waiver import STACK_WAIVERS_KEY
from ..report.offers import as_line, narrowest_waiver
from ..rules.guards import unfinished_replacement
from .audit import read_program
from .configuration import read_configuration
from .stored_run import evaluate


def baseline(file: str, reason: str, expires: date | None) -> Iterator[str]:
    """YAML. The rules about deleteBeforeReplace run too, on a guess, as a preview has to come out silent."""
    found = evaluate(read_program(file), read_configuration(None), Invocation())
    # That is a stack to repair, and a waiver would hide the next one.
    found = [entry for entry in found if entry.rule is not unfinished_replacement.RULE]
    waivers = {as_line(waiver): waiver for waiver in (narrowest_waiver(entry, reason, expires) for entry in found)}
    yield "config:"
    yield f"  {STACK_WAIVERS_KEY}:{'' if waivers else ' []'}"
    for _, waiver in sorted(waivers.items()):
        for index, (key, value) in enumerate(waiver.items()):
            yield f"    {' ' if index else '-'} {key}: {value if key == 'rule' else as_line(value)}"
