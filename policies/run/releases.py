"""Feeds the plan with the renders of a Helm Release, and renders only when the answer depends on it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from ..facts.kinds import RELEASE
from ..inputs.chart_source import local_chart
from ..model.chart import ChartInputs, Manifest, RenderError
from ..model.loss import DoubtCause
from ..model.prior import Deployed
from ..model.release import address_of
from ..model.resource import Resource
from ..model.value import Value
from ..plan.causes.outputs import Outputs
from ..plan.causes.predicted import plan_resource
from ..plan.helm.installed import at_stake, doubted, has_keep_policy, installed, no_longer_listed, plan_upgrade
from ..plan.helm.upgrade import Upgrade, deployed_chart, upgrade_of
from ..plan.situation import ResourceOutcome, Situation


class Releases:
    def __init__(self, situation: Situation, program: Path | None) -> None:
        self._situation, self._program = situation, program
        self._tried: set[Deployed] = set()

    def plan(self, release: Resource, is_confirmed: bool) -> ResourceOutcome | None:
        """`is_confirmed`: a preview's outputs show that the Release is not left alone."""
        situation, engine = self._situation, self._situation.engine
        step = plan_resource(situation, release)
        if step is None or step.old in situation.progress.gone or engine.skips(release.urn):
            return step
        if step.loss:
            if step.plan.losses:
                self._learn_what_is_kept(step.old)
            return plan_resource(situation, release)
        objects = at_stake(situation, step.old)
        if not objects or (upgrade := upgrade_of(step.old, release)) is None:
            return step
        if not (upgrade.is_certain or is_confirmed):
            if engine.preview:
                return step._replace(awaits_outputs=True)
            if engine.had_preview or upgrade.obstacle is not DoubtCause.HIDDEN_INPUTS:
                return step
        try:
            if why := upgrade.obstacle or self._changed_on_disk(upgrade, release):
                return doubted(situation, step, objects, why)
            before, after = self._render(step.old, upgrade.before, upgrade.after)
        except RenderError as error:
            return doubted(situation, step, objects, DoubtCause.RENDER_FAILED, str(error))
        return plan_upgrade(situation, step, upgrade, before, after)

    def prepare_stack_pass(self, outputs: Outputs) -> None:
        """Helm leaves some objects behind, so learn which, of each Release that has lost any."""
        situation = self._situation
        for release in (one for one in situation.prior.entries if one.kind is RELEASE and not one.retained):
            if (release.is_leftover or not outputs.successor(release.urn)) and not situation.engine.skips(release.urn):
                self._learn_what_is_kept(release)
        for release, _ in () if situation.engine.preview else no_longer_listed(situation, outputs):
            self._learn_what_is_kept(release)

    def _changed_on_disk(self, upgrade: Upgrade, release: Resource) -> DoubtCause | None:
        """The provider resolves the version from the chart itself, but only once every input is known."""
        before, after = upgrade.before, upgrade.after
        is_bumped = before.version != after.version and release.inputs.fully_known and not release.unchecked
        path = local_chart(after, self._program) if is_bumped else None
        return DoubtCause.LOCAL_CHART_CHANGED if path and path == local_chart(before, self._program) else None

    def _learn_what_is_kept(self, release: Deployed) -> None:
        """Without a render, nothing is taken to be kept."""
        provider = self._situation.prior.resources.get(release.provider)
        if release not in self._tried and installed(self._situation, release):
            with suppress(RenderError):
                self._render(release, deployed_chart(release, provider.inputs if provider else Value()))

    def _render(self, release: Deployed, deployed: ChartInputs, *others: ChartInputs) -> list[Manifest]:
        from ..inputs.helm import render  # Only a changed Release pays for the YAML parser.

        self._tried.add(release)
        objects = installed(self._situation, release)
        kinds = {address_of(one).kind for one in objects}
        with ThreadPoolExecutor() as threads:
            first, *rest = [threads.submit(render, side, self._program, kinds) for side in (deployed, *others)]
        for one in objects:
            one.is_kept_by_helm = has_keep_policy(first.result(), one)
        return [future.result() for future in (first, *rest)]
