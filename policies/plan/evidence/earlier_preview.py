"""The witness that an update has from its receipt: what its preview settled, in another process."""

from collections.abc import Iterable, Mapping, Sequence

from ...model.loss import Doubt
from ...model.prior import Deployed
from ...model.receipt import Settled
from ...model.resource import Resource
from ..context import PlanContext
from ..merge import Answer, Evidence, Fields
from .outputs import Outputs
from .witness import Witness, known_in_a_preview


class EarlierPreview(Witness):
    def __init__(self, settled: Mapping[str, Settled]) -> None:
        self._settled = settled

    def testify(self, context: PlanContext, old: Deployed, new: Resource) -> Sequence[Evidence]:
        if (settled := self._settled.get(new.urn)) is None:
            return []
        answer = Answer.LOST if settled.is_lost else Answer.SAFE
        return [Evidence(answer, knew=Fields(settled.fields), is_updated=settled.is_updated)]


def settled_by(outputs: Outputs, doubts: Iterable[Doubt]) -> dict[str, Settled]:
    """At the end of a preview, for each resource that had to wait for it. `doubts` are those that it left."""
    progress, doubted = outputs.context.progress, {doubt.cause for doubt in doubts}
    settled = {}
    for old, evidence in progress.waiting.items():
        new = progress.declared[old]
        asked = () if old in doubted else (path for one in evidence for path in one.rests_on)
        is_lost = old in progress.lost_by or outputs.is_kept(old) is False
        settled[new.urn] = Settled(
            is_lost, tuple(filter(known_in_a_preview(new).include, asked)), outputs.is_updated(old)
        )
    return settled
