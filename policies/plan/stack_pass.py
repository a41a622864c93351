"""What the whole stack shows: the guarded resources that have left it, and those that a preview creates anew."""

from collections import Counter

from ..facts.kinds import CLUSTER, FOREIGN, RANDOM, kind_of
from ..model.loss import How, Loss, Plan, Unchecked
from ..model.prior import Deployed, StateError
from ..model.stack import Member, StackSnapshot
from ..model.urn import lineage
from .fallout import lost_with
from .situation import Situation


def plan_stack(situation: Situation, stack: StackSnapshot) -> Plan:
    comparison = _Comparison(situation, stack)
    accounted_for, losses = set(situation.lost_by), []
    for old in sorted(situation.prior.resources.values(), key=lambda one: one.kind is not CLUSTER):
        if not old.guarded or old.urn in accounted_for:
            continue
        if comparison.is_gone(old):
            how, urn = How.DELETED, old.urn
        elif comparison.is_created_anew(old):
            how, urn = How.CREATED_ANEW, comparison.successors[old.urn].urn
        else:
            continue
        lost = lost_with(situation.prior, old, deleted_first=False)
        accounted_for.update(lost)
        losses.append(Loss(old, how, urn, tuple(one for one in lost.values() if one.guarded)))
    return Plan(tuple(losses), preview=situation.preview, stack_urn=stack.urn)


def stack_without_state(stack: StackSnapshot, error: StateError) -> Plan:
    kinds = {urn: kind_of(member.type) for urn, member in stack.members.items()}
    urns = sorted(urn for urn, kind in kinds.items() if kind.guarded)
    if not urns and any(kind not in (FOREIGN, RANDOM) for kind in kinds.values()):
        urns = [stack.urn]
    return Plan(unchecked=tuple(Unchecked(urn, error) for urn in urns), stack_urn=stack.urn)


class _Comparison:
    def __init__(self, situation: Situation, stack: StackSnapshot) -> None:
        self._situation, self._prior = situation, situation.prior
        members = stack.members.values()
        self.successors: dict[str, Member] = {alias: one for one in members for alias in one.aliases} | stack.members
        self._parents = {one.parent for one in members}
        self._children = Counter(one.parent for one in self._prior.resources.values())

    def is_gone(self, old: Deployed) -> bool:
        return old.urn not in self.successors and not old.retained and not self._is_unrendered(old)

    def is_created_anew(self, old: Deployed) -> bool:
        if not self._situation.preview or old.kind.family != "gcp" or old.urn not in self.successors:
            return False
        identifier = self.successors[old.urn].output("id")
        return identifier.unknown or identifier.text == ""

    def _is_unrendered(self, old: Deployed) -> bool:
        """A chart whose provider or values are unknown has no children in a preview."""
        if not self._situation.preview or not any(kind.family == "renderer" for kind in lineage(old.urn)[:-1]):
            return False
        chart = old.parent
        for _ in lineage(old.urn):  # A group of manifests holds files, which hold the objects.
            above = self._prior.resources.get(chart)
            chart = above.parent if above and above.parent in self._prior.resources else chart
        if chart in self._prior.resources and chart not in self.successors:
            return False
        provider = self.successors.get(old.provider)
        declared = self._situation.declared.get(provider.urn) if provider else None
        emptied = chart in self.successors and self.successors[chart].urn not in self._parents
        return bool(declared and declared.unchecked) or (emptied and self._children[old.parent] > 1)
