"""Which runs leave a receipt or look for one, and what the two have to share."""

import os
from collections.abc import Mapping

from ..facts.engine import RUN_INLINE_PROGRAMS_AT_ONCE
from ..inputs.configuration.stack_file import stack_files
from ..inputs.engine.flags import CommandLine
from ..inputs.engine.process import EngineProcess
from ..inputs.engine.receipts import digest
from ..inputs.state.reading import StateReadResult
from ..model.engine import Phase
from ..model.invocation import Invocation
from ..model.settings import GUARDS, Settings
from ..plan.context import PlanContext


def has_a_receipt(process: EngineProcess, context: PlanContext) -> bool:
    """Whether this is half of a plain `pulumi up`, or a call of an inline program, with anything to lose."""
    line, engine = CommandLine(process.arguments), context.engine
    is_half_of_an_up = line.is_up and engine.phase is not Phase.UPDATE_WITHOUT_PREVIEW
    is_paired = is_half_of_an_up or line.is_a_call_of_an_inline_program
    return bool(context.graph.guarded) and not engine.destroys and is_paired


def ends_in_an_update(reading: StateReadResult) -> bool:
    """One that the pack can preview. After `pulumi preview` by itself, the update may well run without the pack."""
    line = CommandLine(reading.process.arguments if reading.process else ())
    if line.inline_program:
        return line.is_a_call_of_an_inline_program and reading.engine.runtime in RUN_INLINE_PROGRAMS_AT_ONCE
    return line.is_up


def conditions_of(
    process: EngineProcess, context: PlanContext, invocation: Invocation, settings: Mapping[str, Settings]
) -> dict[str, str]:
    """Each is named for how an update may differ. The halves of one `pulumi up` share them all."""
    line = CommandLine(process.arguments)
    if not line.inline_program:
        return {}
    state = (
        digest([old.urn, old.id, old.is_leftover, old.is_gone, old.tainted, old.inputs.plain(), old.outputs.plain()])
        for old in context.prior.entries
    )
    return {
        "another state": digest(sorted(state)),
        "other options": digest([context.engine.refreshes, line.scope(context.engine.version, os.environ)]),
        "another stack configuration": digest([file.read_bytes() for file in stack_files(process, invocation.stack)]),
        "another policy configuration": digest([settings.get(guard) for guard in GUARDS]),
    }
