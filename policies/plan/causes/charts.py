"""Tells the objects that a chart has dropped from those that a preview could not render."""

from collections import Counter
from functools import cached_property

from ...model.prior import Deployed
from ...model.stack import StackSnapshot
from ...model.urn import lineage
from ..situation import Situation
from .outputs import Outputs


class Charts:
    def __init__(self, situation: Situation, stack: StackSnapshot, outputs: Outputs) -> None:
        self._situation, self._stack, self._outputs = situation, stack, outputs

    def unrendered_parent(self, old: Deployed) -> str | None:
        """The URN of the missing object's chart, if its provider's settings or its values are not known yet."""
        deployed = self._situation.prior.resources
        if not self._situation.engine.preview or not _is_rendered(old.urn):
            return None
        chart = old.parent
        for _ in lineage(old.urn):  # A group of manifests holds files, which hold the objects.
            if chart in deployed and _is_rendered(chart):
                chart = deployed[chart].parent
        successor = self._outputs.successor(chart)
        if chart in deployed and successor is None:
            return None
        provider = self._situation.progress.declared.get(deployed[old.provider]) if old.provider in deployed else None
        is_emptied = successor is not None and successor.urn not in self._parents
        if (provider and provider.unchecked) or (is_emptied and self._children[old.parent] > 1):
            return successor.urn if successor else chart
        return None

    @cached_property
    def _parents(self) -> set[str]:
        return {member.parent for member in self._stack.members.values()}

    @cached_property
    def _children(self) -> Counter[str]:
        return Counter(old.parent for old in self._situation.prior.resources.values())


def _is_rendered(urn: str) -> bool:
    return any(kind.family.renders_objects for kind in lineage(urn)[:-1])
