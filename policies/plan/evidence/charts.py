"""Tells the objects that a chart has dropped from those that a preview could not render."""

from collections import Counter
from functools import cached_property

from ...model.change_set import ChangeSet
from ...model.doubt import DoubtCause
from ...model.prior import Deployed
from ...model.receipt import UnrenderedCharts
from ...model.urn import lineage
from .witness import StackWitness


class Charts:
    def __init__(self, observer: StackWitness) -> None:
        self._observer, self._context = observer, observer.context

    def find_unrendered_parent(self, old: Deployed) -> str | None:
        """The URN of the missing object's chart, if its provider's settings or its values are not known yet."""
        deployed = self._context.prior.resources
        if not self._context.engine.preview or not is_rendered(old.urn):
            return None
        chart = old.parent
        for _ in lineage(old.urn):  # A group of manifests holds files, which hold the objects.
            if chart in deployed and is_rendered(chart):
                chart = deployed[chart].parent
        successor = self._observer.successor(chart)
        if chart in deployed and successor is None:
            return None
        urn = successor.urn if successor else chart
        provider = self._context.progress.declared.get(deployed[old.provider]) if old.provider in deployed else None
        if (rendered := self._observer.rendered(urn)) is None:  # One that has lost all its objects probably was not.
            rendered = successor is None or urn in self._parents or self._children[old.parent] == 1
        return urn if not rendered or (provider and provider.inputs.pending_paths) else None

    @cached_property
    def _parents(self) -> set[str]:
        return {member.parent for member in self._observer.stack.members.values()}

    @cached_property
    def _children(self) -> Counter[str]:
        return Counter(old.parent for old in self._context.prior.resources.values())


def list_unrendered_charts(preview: ChangeSet) -> UnrenderedCharts:
    doubts = (doubt for doubt in preview.doubts if doubt.why is DoubtCause.UNRENDERED)
    at_risk = {doubt.urn: [old.urn for old in doubt.at_risk] for doubt in doubts}
    return UnrenderedCharts(at_risk, frozenset(filter(is_rendered, preview.after if at_risk else ())))


def is_rendered(urn: str) -> bool:
    """Whether the resource comes from a chart or a manifest."""
    return any(kind.family.renders_objects for kind in lineage(urn)[:-1])
