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
    """Finds the chart whose failure to render may explain why a preview lacks a deployed object."""

    def __init__(self, observer: StackWitness) -> None:
        self._observer, self._context = observer, observer.context

    def find_unrendered_parent(self, old: Deployed) -> str | None:
        """Return the URN of a missing object's chart, if the preview may have been unable to render that chart.

        That happens when the chart's values or its provider's settings are not known yet. Return None if the run is no
        preview, if the object comes from no chart or manifest, if the chart has left the program, or if it was rendered
        and the provider's settings are known. If the observer cannot tell, a chart counts as unrendered only if it is
        still in the stack with no child left, and this object's parent had several.
        """
        deployed = self._context.prior.resources
        if not self._context.engine.preview or not comes_from_a_chart(old.urn):
            return None
        chart = old.parent
        for _ in lineage(old.urn):  # A group of manifests holds files, which hold the objects.
            if chart in deployed and comes_from_a_chart(chart):
                chart = deployed[chart].parent
        successor = self._observer.successor(chart)
        if chart in deployed and successor is None:
            return None
        urn = successor.urn if successor else chart
        provider = self._context.progress.declared.get(deployed[old.provider]) if old.provider in deployed else None
        if (rendered := self._observer.rendered(urn)) is None:  # One that has lost all its objects probably was not.
            rendered = successor is None or urn in self._parents or self._child_counts[old.parent] == 1
        return urn if not rendered or (provider and provider.inputs.pending_paths) else None

    @cached_property
    def _parents(self) -> set[str]:
        """The URNs of the resources that have a child after the run."""
        return {member.parent for member in self._observer.stack.members.values()}

    @cached_property
    def _child_counts(self) -> Counter[str]:
        """The number of children that each resource has in the prior state, by URN."""
        return Counter(old.parent for old in self._context.prior.resources.values())


def list_unrendered_charts(preview: ChangeSet) -> UnrenderedCharts:
    """Return the charts that the preview could not render, each with the guarded resources that it may drop.

    If there is such a chart, the result also has the URNs of all the charts' objects that the preview did show.
    """
    doubts = (doubt for doubt in preview.doubts if doubt.why is DoubtCause.UNRENDERED)
    at_risk = {doubt.urn: [old.urn for old in doubt.at_risk] for doubt in doubts}
    return UnrenderedCharts(at_risk, frozenset(filter(comes_from_a_chart, preview.after if at_risk else ())))


def comes_from_a_chart(urn: str) -> bool:
    """Say whether the resource with this URN comes from a chart or a manifest, going by its ancestors' types."""
    return any(kind.family.renders_objects for kind in lineage(urn)[:-1])
