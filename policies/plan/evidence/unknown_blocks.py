"""A replacement that a preview plans only because it cannot see into a block, such as a pool's nodeConfig.

Most edits to a block are made in place, so an update that the pack guards can wait for the real value. An unknown name
or other single value is different: it has nearly always changed, and its source is best stopped before it is replaced.
"""

from ...model.path import Path
from ...model.prior import Deployed
from ...model.resource import Resource
from ..context import PlanContext
from ..diff import find_possible_replacements


def find_blocks_left_for_the_update(context: PlanContext, old: Deployed, new: Resource) -> tuple[Path, ...]:
    """Return the paths of the resource's unknown blocks, if only they may replace it and the update can decide that.

    Return nothing if the update will not be previewed again, if no table covers the type, if another field may replace
    the resource, or if its replacement could reach another resource that is guarded. A block is an unknown input whose
    deployed value is a map. The result is also empty if no block may replace the resource.
    """
    if not (context.engine.is_previewed_again and old.kind.table) or context.graph.below.get(old):
        return ()
    blocks = tuple(path for path in new.inputs.pending_paths if old.inputs.at(path).is_map)
    changes = find_possible_replacements(new, old.inputs, old.outputs) if blocks else []
    are_inside = (any(change.path[: len(block)] == block for block in blocks) for change in changes)
    return blocks if changes and all(are_inside) else ()
