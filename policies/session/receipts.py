"""Which runs leave a receipt or look for one, and what the two have to share."""

from collections.abc import Mapping

from ..inputs.configuration.stack_file import stack_files
from ..inputs.engine.flags import MIDWAY, CommandLine
from ..inputs.engine.process import EngineProcess
from ..inputs.engine.receipts import digest
from ..model.engine import Phase
from ..model.invocation import Invocation
from ..model.settings import GUARDS, Settings
from ..plan.situation import Situation


def has_a_receipt(process: EngineProcess, situation: Situation) -> bool:
    """Whether this is half of a plain `pulumi up`, or a call of an inline program, with anything to lose."""
    line, engine = CommandLine(process.arguments), situation.engine
    is_half_of_an_up = line.is_up and engine.phase is not Phase.UPDATE_WITHOUT_PREVIEW
    is_inline = bool(line.inline_program) and MIDWAY not in line.given
    return bool(situation.graph.guarded) and not engine.destroys and (is_half_of_an_up or is_inline)


def conditions_of(
    process: EngineProcess, situation: Situation, invocation: Invocation, settings: Mapping[str, Settings]
) -> dict[str, str]:
    """Each is named for how an update may differ. The halves of one `pulumi up` share them all."""
    line = CommandLine(process.arguments)
    if not line.inline_program:
        return {}
    state = (
        digest([old.urn, old.id, old.is_leftover, old.is_gone, old.tainted, old.inputs.plain(), old.outputs.plain()])
        for old in situation.prior.entries
    )
    return {
        "another state": digest(sorted(state)),
        "other options": digest([situation.engine.refreshes, line.scope]),
        "another stack configuration": digest([file.read_bytes() for file in stack_files(process, invocation.stack)]),
        "another policy configuration": digest([settings.get(guard) for guard in GUARDS]),
    }
