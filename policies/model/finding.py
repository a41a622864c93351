"""What a rule reports."""

from typing import NamedTuple

from .approvable import Approvable
from .change_set import Fault
from .doubt import Doubt, SettledBy
from .fix import Fix
from .loss import Loss
from .path import Path
from .urn import stack_urn_of


class Finding(NamedTuple):
    """How a rule tells of one problem. What happens is in the Loss, the Doubt or the Fault that it refers to."""

    # The message.
    urn: str
    """The resource to edit."""
    problem: str
    fix: Fix | str
    """What to do about the problem. Text that is put together from a rule's fixes is given as it is."""

    # For a rule about how a program is written: the inputs in question.
    paths: tuple[Path, ...] = ()
    """The inputs in question. The finding is dropped when `ignoreChanges` covers them all, and never if there are none.
    """
    rewritten_by_gke: bool = False
    """The paths differ because of what GKE returns, so a wildcard does not cover them."""
    replaces_by_itself: bool = False
    """The resource is replaced with no edit."""
    edits: tuple[tuple[Path, str], ...] = ()
    """The fix as data, a path and its new value for each edit, where it is safe to apply unasked."""

    # For a rule that reads the plan: what happens.
    loss: Loss | None = None
    doubt: Doubt | None = None
    fault: Fault | None = None

    # What a waiver has to name.
    fields: tuple[Path, ...] = ()
    """The fields that the finding is about, where they are not `paths`, or `paths` hold the key of a secret map."""
    departed: str = ""
    """The URN that the finding is about, if that resource has left the program and so `urn` is the stack's."""
    is_about_the_run: bool = False
    """A waiver of the finding switches a check off for every resource, and so has to name the stack itself."""

    # When it is shown, and when it blocks.
    yields_to: tuple[str, ...] = ()
    """The guards that tell of the same thing. A loss stands only where each of those is less strict, and a doubt only
    where none of them blocks doubts."""
    on_behalf_of: tuple[str, ...] = ()
    """For a doubt that no guard reports: the guards of what is at risk. The finding stands only while one is on."""
    only_if_new: bool = False
    """The finding says that GKE will refuse the resource, which a deployed one disproves."""
    only_warns: bool = False
    """The finding never blocks, whatever its rule's level."""
    shared_cause: str = ""
    """A key for findings that have one cause. Of those with the same key, a run shows the first."""
    sources: tuple[str, ...] = ()
    """For a rule that foresees a loss: the resources whose edit would bring it about, if not the one that it is on."""
    is_the_programs_error: bool = False
    """The finding stops an update that would have failed anyway, before its first step. No approval is offered."""

    @property
    def subject(self) -> str:
        """The URN that a waiver has to name: the stack's if the finding is about the run, else its resource's."""
        if self.is_about_the_run:
            return stack_urn_of(self.urn)
        if self.loss:
            return self.loss.urn
        return self.departed or self.urn

    @property
    def settled_by(self) -> SettledBy:
        """What could yet show that there is nothing to report."""
        account = self.doubt or self.loss or self.fault
        return account.settled_by if account else SettledBy.NOTHING

    @property
    def waivable_paths(self) -> tuple[Path, ...]:
        """The paths that a waiver with paths has to cover. If there are none, only a waiver without paths can match."""
        if self.loss:
            return self.loss.paths
        return self.fields or self.paths

    @property
    def public_paths(self) -> tuple[Path, ...]:
        """The waivable paths as they may be printed: cut off at a secret map or list, and without repeats."""
        public = {change.path: change.public_path for change in self.loss.changes} if self.loss else {}
        return tuple(dict.fromkeys(public.get(path, path) for path in self.waivable_paths))

    @property
    def approvable(self) -> Approvable:
        """What a waiver has to match: the subject, the waivable paths, and the names of what a loss takes."""
        paths, loss = self.waivable_paths, self.loss
        return Approvable(self.subject, paths, loss.name_what_is_lost(paths, loss.destroyed) if loss else ())

    @property
    def public_approvable(self) -> Approvable:
        """What a waiver has to match, as it may be printed.

        It names nothing that is lost if a change is secret: what a secret value erases is as secret as that value.
        """
        is_secret = self.loss and any(change.is_secret for change in self.loss.changes)
        return Approvable(self.subject, self.public_paths, () if is_secret else self.approvable.lost)

    @property
    def switches_a_check_off(self) -> bool:
        """Whether an approval of the finding accepts whatever the pack could not see, and no loss in particular."""
        return self.is_about_the_run or self.doubt is not None


class RuleFinding(NamedTuple):
    """A finding, with the name of the rule that made it."""

    rule: str
    finding: Finding
