"""Decides which of a rule's findings are waived today."""

from collections.abc import Mapping
from datetime import datetime, timezone

from ..model.finding import Finding
from .report import Verdict
from .settings import Settings
from .waivers import Waiver, covering, parse_approval_tag


class Verdicts:
    def __init__(self, settings: Settings, guards: list[Settings], tags: Mapping[str, str]) -> None:
        self._settings, self._guards, self._tags = settings, guards, tags
        self._today = datetime.now(timezone.utc).date()
        self._waivers = self._all_waivers(settings)

    def on(self, finding: Finding) -> Verdict:
        if waiver := self._waiver(finding):
            return Verdict(self._today, waiver)
        lapsed_on = None
        if covering(finding, self._waivers):
            subjects = (finding.loss.urn, *finding.loss.approvable_by) if finding.loss else (finding.urn,)
            lapsed = (one for one in self._waivers if not one.holds(self._today) and any(map(one.names, subjects)))
            lapsed_on = max(one.expires for one in lapsed if one.expires)
        return Verdict(
            self._today, None, lapsed_on, self._settings.approval_tag, self._tag_waivers(self._settings) is None
        )

    def _waiver(self, finding: Finding) -> Waiver | None:
        # Blocking a pool whose cluster was approved to go, under either guard, would leave the new cluster empty.
        of_clusters = (
            waiver
            for cluster in (finding.loss.leaves if finding.loss else ())
            for guard in self._guards
            for waiver in self._all_waivers(guard)
            if waiver.holds(self._today) and waiver.names(cluster)
        )
        return covering(finding, [one for one in self._waivers if one.holds(self._today)]) or next(of_clusters, None)

    def _tag_waivers(self, settings: Settings) -> list[Waiver] | None:
        return parse_approval_tag(self._tags.get(settings.approval_tag, "")) if settings.approval_tag else []

    def _all_waivers(self, settings: Settings) -> list[Waiver]:
        return [*settings.waivers, *(self._tag_waivers(settings) or ())]
