"""Decides which of a rule's findings are waived today, and what to add to the others."""

from collections.abc import Mapping
from datetime import datetime, timezone

from ..model.finding import Finding
from ..model.text import quote
from .messages import offer_approval
from .settings import Settings
from .waivers import Waiver, is_waived, parse_approval_tag


class Verdicts:
    def __init__(self, settings: Settings, guards: list[Settings], tags: Mapping[str, str]) -> None:
        self._settings, self._guards, self._tags = settings, guards, tags
        self._today = datetime.now(timezone.utc).date()
        self._waivers = self._all_waivers(settings)

    def waives(self, finding: Finding) -> bool:
        if is_waived(finding, (waiver for waiver in self._waivers if waiver.holds(self._today))):
            return True
        # Blocking a pool whose cluster was approved to go, under either guard, would leave the new cluster empty.
        return any(
            waiver.holds(self._today) and waiver.names(cluster)
            for cluster in (finding.loss.leaves if finding.loss else ())
            for guard in self._guards
            for waiver in self._all_waivers(guard)
        )

    def notes(self, finding: Finding) -> list[str]:
        """The lines that follow the fix of a finding that is not waived."""
        notes = []
        if is_waived(finding, self._waivers):
            subjects = (finding.loss.urn, *finding.loss.approvable_by) if finding.loss else (finding.urn,)
            lapsed = (one for one in self._waivers if not one.holds(self._today) and any(map(one.names, subjects)))
            notes.append(f"Its waiver expired on {max(one.expires for one in lapsed if one.expires)}.")
        tag = self._settings.approval_tag
        if tag and self._tag_waivers(self._settings) is None:
            notes.append(f"The stack tag {quote(tag)} approves nothing: write it NAME@YYYY-MM-DD, with commas between.")
        if finding.loss:
            notes.append(offer_approval(finding.loss, tag, self._today))
        return notes

    def _tag_waivers(self, settings: Settings) -> list[Waiver] | None:
        return parse_approval_tag(self._tags.get(settings.approval_tag, "")) if settings.approval_tag else []

    def _all_waivers(self, settings: Settings) -> list[Waiver]:
        return [*settings.waivers, *(self._tag_waivers(settings) or ())]
