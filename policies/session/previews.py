"""Runs the pack's own previews of an update, and keeps the engine's steps from the latest."""

from collections.abc import Sequence

from ..inputs.preview.document import Preview
from ..inputs.preview.skipped import PreviewError, log_errors, run_skipped_preview
from ..inputs.preview.steps import engine_plan, program_in
from ..inputs.state.reading import StateReadResult
from ..model.change_set import ChangeSet
from ..model.cluster import UnseenTenants
from ..model.doubt import Doubt, DoubtCause, SettledBy
from ..model.engine import Engine
from ..model.guarded_types import GuardedTypes
from ..model.invocation import Invocation
from ..model.prior import Deployed
from ..plan.evidence.steps import StepsWitness
from .clusters import ClusterReader
from .tracker import SavedPreviewTracker


class PreviewRunner:
    def __init__(
        self,
        state: StateReadResult,
        types: GuardedTypes,
        invocation: Invocation,
        needs_the_pack: bool,
        clusters: ClusterReader,
    ) -> None:
        """`needs_the_pack` says that this process may remediate, so that a preview without it would plan otherwise."""
        self._state, self._types, self._invocation, self._needs_the_pack = state, types, invocation, needs_the_pack
        self._clusters = clusters
        self._last: SavedPreviewTracker | None = None
        self.latest: StepsWitness | None = None
        """Those of the last preview that finished."""
        self.failure: tuple[DoubtCause, str] | None = None
        """Why no preview can be had. The pack does not try twice."""

    def run(self, update: Engine, exported: Sequence[Deployed], is_midway: bool) -> ChangeSet:
        """Run a preview, and return what it plans. One that fails still shows the losses that it got as far as."""
        if self.failure:
            return ChangeSet()
        try:
            preview = run_skipped_preview(self._state, self._invocation, is_midway, self._needs_the_pack)
        except PreviewError as error:
            self.failure = error.why, error.detail
            return ChangeSet()
        tracker = self._last = self._track(preview, update, exported, is_midway)
        if preview.is_incomplete:
            log_errors(preview)
            why = DoubtCause.PREVIEW_FAILED if is_midway else DoubtCause.PROGRAM_FAILED
            self.failure = why, "it ended with an error, which is in this run's log"
        else:
            self.latest = tracker.steps
        return _plan_whole(tracker)

    def plan_again(self) -> ChangeSet:
        """Work out the last preview's plan once more, now that a cluster which it had to wait for can be read."""
        return _plan_whole(self._last.start_again()) if self._last else ChangeSet()

    def run_on_a_chart(self, update: Engine, exported: Sequence[Deployed], chart: str) -> ChangeSet | None:
        """Preview one chart midway, with every other resource as it is deployed. Return None if that fails."""
        try:
            preview = run_skipped_preview(self._state, self._invocation, True, self._needs_the_pack, only=chart)
        except PreviewError:
            return None
        return None if preview.is_incomplete else _plan_whole(self._track(preview, update, exported, is_midway=True))

    def _track(
        self, preview: Preview, update: Engine, exported: Sequence[Deployed], is_midway: bool
    ) -> SavedPreviewTracker:
        plan = engine_plan(preview, program_in(preview), self._types, exported)
        engine = Engine(
            preview=True,
            runtime=update.runtime,
            reads_clusters=update.reads_clusters,
            version=update.version,
            previews_first=update.previews_first,
            is_previewed_again=update.is_previewed_again,
            skips_checkpoints=update.skips_checkpoints and is_midway,
        )
        return SavedPreviewTracker(plan, engine, self._state.program_folder, self._clusters)


def _plan_whole(tracker: SavedPreviewTracker) -> ChangeSet:
    changes = tracker.plan_everything()
    doubts = tuple(doubt for doubt in changes.doubts if not _comes_of_a_hidden_secret(doubt, changes))
    strandings = tuple(one for one in changes.strandings if not isinstance(one, UnseenTenants) or not one.is_awaited)
    return changes._replace(doubts=doubts, strandings=strandings, is_of_an_own_preview=True)


def _comes_of_a_hidden_secret(doubt: Doubt, preview: ChangeSet) -> bool:
    """Say whether the doubt is about a secret, which a preview does not print and the update will show."""
    if doubt.why is DoubtCause.PROVIDER_AWAITED:
        return True
    release = preview.after.get(doubt.urn)
    has_secrets = release is not None and release.kind.family.installs_objects and release.inputs.holds_secret
    return has_secrets and (doubt.settled_by is SettledBy.UPDATE or not doubt.risks_a_loss)
