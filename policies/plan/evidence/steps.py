"""The witness that a saved preview has: the engine's own steps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...facts.kinds import WARN_IF_UNRENDERED
from ...model.advice import Explanation
from ...model.approvable import Approvable
from ...model.change import Change
from ...model.change_set import Answer
from ...model.doubt import Doubt, DoubtCause
from ...model.loss import Loss, LossKind
from ...model.path import Path
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.steps import EnginePlan, EngineStep
from ...model.urn import name_of, type_in
from ..context import PlanContext
from ..diff.edits import find_edits
from ..merge import ALL_FIELDS, Evidence, Fields, evidence_of_a_doubt
from ..reach.effects import Effect, Fate
from .prediction import list_approvables_of_the_preview
from .replacement import PROVIDER
from .step_chains import ReplacementStep, link_replacements
from .step_reasons import find_trigger_behind
from .unknown_blocks import find_blocks_left_for_the_update
from .witness import StackWitness, find_fields_known_in_a_preview


class StepsWitness(StackWitness):
    """The witness that reads the engine's steps from a saved preview.

    It testifies in the preview's own context, and then in that of the update which follows.
    """

    def __init__(self, context: PlanContext, plan: EnginePlan) -> None:
        super().__init__(context, plan.stack)
        self._plan, self.sees_everything = plan, plan.shows_unchanged and plan.is_whole
        self._changed = {step.urn for step in plan.steps}
        self._updated = {step.urn: step for step in plan.steps if step.op == "update"}
        self._blocks = {step.urn: blocks for step in plan.steps if (blocks := _find_blocks_behind(context, step))}
        self._undecided = {step.old for step in plan.steps if step.op == "replace" and step.urn in self._blocks}
        steps = [step for step in plan.steps if step.old not in self._undecided]
        self._replaced = {step.urn for step in steps if step.op == "replace"}
        self._describe_chains = dict(_describe_chains(context, steps))
        # A chain can delete a resource that has also left the program. Its account covers that.
        following = (effect.resource for chain in self._describe_chains.values() for effect in chain.effects[1:])
        self._renewed = {*following, *(step.old for step in steps if step.op == "replace")}
        self._deleted = {step.old for step in steps if step.op in ("delete", "delete-replaced")} - self._renewed

    def testify(self, context: PlanContext, old: Deployed, new: Resource) -> Sequence[Evidence]:
        """Return what the steps show of the resource: Lost if they replace it, or Safe for the fields that they knew.

        A replacement that is planned only on an unknown block gives no evidence in the preview's context, and a doubt
        in the update's. A resource that the preview did not see gives none either, except that a default provider is
        Safe. Only in the preview's context does Lost carry the loss, and only for the resource that starts a chain.
        Safe also says whether a step updates the resource, and which fields it leaves untouched.
        """
        if blocks := self._blocks.get(new.urn):
            # The prediction is not enough to call it safe, as it cannot see an option such as replaceOnChanges.
            doubt = Doubt(old, new.urn, DoubtCause.PLANNED_ON_AN_UNKNOWN, blocks)
            evidence = evidence_of_a_doubt(doubt, [Effect(old, Fate.DELETED, certain=False)])._replace(rests_on=blocks)
            return [] if context is self.context else [evidence]
        if new.urn in self._replaced:
            if context is not self.context:  # The preview has given its account.
                return [Evidence(Answer.LOST, knew=ALL_FIELDS)]
            # One that follows another is in that one's account.
            return [self._describe_chains.get(old, Evidence(Answer.LOST))._replace(knew=ALL_FIELDS, is_left_alone=True)]
        if (seen := self._plan.program.get(new.urn)) is None:
            # A default provider has no step. Had it moved, the steps of what is on it would have shown that.
            return [Evidence(Answer.SAFE, knew=ALL_FIELDS)] if new.is_provider and new.is_default_provider else []
        knew, step = self._find_fields_still_known(context, old, seen, new), self._updated.get(new.urn)
        touched: tuple[Path, ...] = ()
        if step:
            touched = step.changed_paths or ((),)  # The empty path stands for the whole resource.
        evidence = Evidence(
            Answer.SAFE,
            knew=knew,
            untouched=knew._replace(but_not=(*knew.but_not, *touched)),
            is_updated=step is not None,
            is_left_alone=step is None and knew == ALL_FIELDS,
        )
        return [evidence]

    def knew_all_of(self, context: PlanContext, old: Deployed, new: Resource) -> bool:
        """Say whether the preview planned this resource with the values that the update has for it.

        True also if the preview replaces it for more than an unknown block, whatever its values, or if it is a default
        provider that the preview did not list.
        """
        return any(one.knew == ALL_FIELDS for one in self.testify(context, old, new))

    def lacked_values_of(self, new: Resource) -> bool:
        """Say whether the preview had an unknown value for this resource, or did not have the resource at all.

        Unknown settings of its provider count too. A default provider that the preview did not list gives False.
        """
        if (seen := self._plan.program.get(new.urn)) is None:
            return not (new.is_provider and new.is_default_provider)
        return find_fields_known_in_a_preview(seen) != ALL_FIELDS

    def _find_fields_still_known(self, context: PlanContext, old: Deployed, seen: Resource, now: Resource) -> Fields:
        """Return the fields that the preview knew, and that still have the values that it saw.

        `seen` is the resource in the preview, and `now` is the same in this run. Also left out are a changed provider,
        a hidden field that has changed since and that the step does not change, and, for an updated type with a table,
        a hidden value that a changing resource feeds.
        """
        gaps = [edit.path for edit in find_edits(seen.inputs, now.inputs) if edit.certain]
        # A preview prints no secret. One that varies from run to run counts as seen only if the step changes it.
        changed = self._updated[seen.urn].changed if seen.urn in self._updated else ()
        for field in context.progress.changed_since_the_preview.get(old, ()):
            if field not in changed and not seen.inputs[field].fully_known:
                gaps.append((field,))
        if seen.provider and now.provider and seen.provider.urn != now.provider.urn:
            gaps.append(PROVIDER)
        if seen.kind.table and (step := self._updated.get(seen.urn)):
            # A secret is printed alike whether or not it is known. It may not be, if its source changes.
            fed = (seen.inputs[field] for field, urns in step.uses.items() if not self._changed.isdisjoint(urns))
            gaps += (value.path for inputs in fed for value in inputs.walk() if value.unknown)
        known = find_fields_known_in_a_preview(seen)
        return known._replace(but_not=(*known.but_not, *gaps))

    def is_kept(self, old: Deployed) -> bool | None:
        """Say whether the steps keep the resource (True) or create it anew (False).

        Return None if they delete it, or plan its replacement only on an unknown block. A Release's object is kept,
        created anew or deleted with its Release.
        """
        if old.owner in self._deleted or old in self._undecided:
            return None
        return old.owner not in self._renewed

    def has_left(self, old: Deployed) -> bool:
        """Say whether a step deletes the resource, and neither a replacement nor a chain accounts for that."""
        return old in self._deleted

    def rendered(self, chart: str) -> bool | None:
        """Say whether the preview rendered the chart with this URN, going by its warnings.

        Return None for a type of chart that gives no warning when it cannot be rendered.
        """
        resource_type = type_in(chart)
        if (resource_type, name_of(chart)) in self._plan.unrendered:
            return False
        return True if resource_type in WARN_IF_UNRENDERED else None

    def find_further_evidence(self) -> Sequence[Evidence]:
        """Return a doubt for each unguarded holder that goes, if the preview left out the unchanged resources.

        Without --show-sames, the steps do not show what is in a Namespace that goes. A holder goes if it is deleted or
        replaced, even if only on an unknown block. A data store or a retained holder gets no such doubt.
        """
        if self._plan.shows_unchanged:
            return []
        return [
            evidence_of_a_doubt(Doubt(old, old.owner.urn, DoubtCause.UNCHANGED_NOT_SHOWN))
            for old in self.context.prior.entries
            if old.kind.holds_others and not (old.kind.guarded or old.kind.store or old.retained or self.is_kept(old))
        ]


def _find_blocks_behind(context: PlanContext, step: EngineStep) -> tuple[Path, ...]:
    """Return the unknown blocks that are the provider's only reason for this replacement step.

    Return nothing for any other step. That includes a chain's victim, which has no reason.
    """
    if step.op != "replace" or not (step.old and step.new):
        return ()
    blocks = find_blocks_left_for_the_update(context, step.old, step.new)
    reasons = {*step.reasons, *(str(path[0]) for path in step.replacing_paths)}
    return blocks if reasons and reasons <= {block[0] for block in blocks} else ()


def _describe_chains(context: PlanContext, steps: Sequence[EngineStep]) -> Iterator[tuple[Deployed, Evidence]]:
    """Yield each resource that starts a chain of replacements, with one piece of evidence for the whole chain.

    The evidence has the first resource's loss, and an effect for each resource in the chain. A lone replacement is a
    chain of one. Another approval may cover the loss: that of the nearest guarded victim, if there is just one and the
    first resource is unguarded, or else that of the known changes, if only some are known.
    """
    guarded, by_urn = context.graph.guarded, {step.urn: step for step in steps}
    effects: dict[Deployed, Effect] = {}
    root_of: dict[Deployed, Deployed] = {}
    chains: dict[Deployed, list[ReplacementStep]] = defaultdict(list)
    for link in link_replacements(context, steps):
        root_of[link.old] = root_of[link.follows] if link.follows else link.old
        after = effects[link.follows] if link.follows else None
        effects[link.old] = (
            after.then(link.old, Fate.DELETED, True, guarded) if after else Effect(link.old, Fate.DELETED)
        )
        chains[root_of[link.old]].append(link)
    for root, *rest in chains.values():
        # The pack reports a replacement that follows from an unknown value on the victim, so it is approved there.
        nearest = [link for link in rest if link.old in guarded and effects[link.old].is_nearest]
        victims = tuple(Approvable(link.step.urn, tuple(change.path for change in link.changes)) for link in nearest)
        if len(victims) == 1 and root.old not in guarded:
            follows_from: tuple[Approvable, ...] = victims
        else:
            follows_from = list_approvables_of_the_preview(root.step.urn, root.changes, _is_unknown)
        loss = Loss(
            root.old,
            root.step.urn,
            LossKind.DELETED_FIRST if root.is_deleted_first else LossKind.REPLACED,
            changes=tuple(root.changes),
            triggers=() if root.changes else (find_trigger_behind(root.step, root.old),),
            declared=root.step.new,
            follows_from=follows_from,
            explanation=Explanation(root.step.is_import, fed_by=tuple(_find_sources_of_unknowns(root, by_urn))),
            is_from_steps=True,
        )
        yield root.old, Evidence(Answer.LOST, loss, tuple(effects[link.old] for link in (root, *rest)))


def _is_unknown(change: Change) -> bool:
    """Say whether the change's new value is not fully known, for another reason than being a secret."""
    return not change.new.fully_known and not change.new.secret


def _find_sources_of_unknowns(root: ReplacementStep, steps: dict[str, EngineStep]) -> Iterator[Approvable]:
    """Yield each changing resource that feeds the unknown values that replace `root`, with its changed fields.

    A source counts if it has one of `steps`, which are by URN, and feeds the top-level property of such a value. A
    secret does not count as unknown.
    """
    fields = {str(change.path[0]) for change in root.changes if _is_unknown(change)}
    for urn in sorted({urn for field in fields for urn in root.step.uses.get(field, ())}):
        if urn in steps:
            yield Approvable(urn, tuple((field,) for field in steps[urn].changed))
