"""Whether the engine replaces one resource, why, and in which order."""

import re
from collections.abc import Iterable

from ...facts.engine import ASKS_BEFORE_MOVING_PROVIDER
from ...facts.kinds import JOB, KUBERNETES_PROVIDER
from ...model.change import Change
from ...model.change_set import Answer
from ...model.doubt import Doubt, DoubtCause
from ...model.kubeconfig import CONNECTION_SETTINGS
from ...model.loss import Loss, LossKind, Trigger
from ...model.path import Path, covers, valid_paths
from ...model.prior import Deployed
from ...model.resource import Resource, is_default_provider, was_defaulted
from ...model.urn import name_of
from ...model.value import Value
from ..context import PlanContext
from ..diff import choose_diff, find_possible_replacements
from ..diff.edits import find_edits
from ..merge import ALL_FIELDS, Evidence, Fields
from ..reach.effects import Effect, Fate, fate_of_unmoved_provider

PROVIDER: Path = ("provider",)
"""The path under which a move to another provider is reported, as if it were an edit to a field."""
_ADDRESS = (("metadata", "name"), ("metadata", "namespace"))
_NAME_LIKE = r"name|.+(Name|Id|Identifier)"


def predict_replacement(
    context: PlanContext, old: Deployed, resource: Resource
) -> tuple[Evidence | None, Evidence | None]:
    """Return the evidence of a certain replacement, and of one that the pack can neither confirm nor rule out.

    Either is None if there is no such replacement. The causes are the resource's own edits, replaceOnChanges, a move to
    another provider, and triggers such as a taint. A component is never replaced.
    """
    if old.is_component:
        return None, None
    inputs = old.inputs
    found = find_possible_replacements(resource, inputs, old.outputs)
    own = [change for change in found if change.certain]
    watched = _find_watched_edits(old, inputs, resource)
    moved = _find_provider_move(context, old, resource)
    triggers = _list_triggers(context, old, resource)
    if not (found or watched or moved or triggers):
        return None, _find_possible_replacement(context, old, resource, [])

    # The engine asks the resource's own provider, which may want it deleted first, only if nothing else replaces it.
    provider_is_asked = not triggers and not any(change.certain for change in moved)
    changes = {change.path: change for change in (*moved, *own) if change.certain}
    if by_option := {change.path: change for change in watched if change.certain and not changes}:
        changes, triggers = by_option, (*triggers, Trigger.REPLACE_ON_CHANGES)
    replacement = None
    if changes or triggers:
        fate = _choose_fate(context, resource, provider_is_asked and _provider_deletes_first(resource, own), bool(own))
        how = LossKind.DELETED_FIRST if fate.is_at_once else LossKind.REPLACED
        loss = Loss(old, resource.urn, how, changes=tuple(changes.values()), triggers=triggers, declared=resource)
        # Otherwise a change that is in doubt may yet make the provider delete it first.
        knew = ALL_FIELDS if own or not provider_is_asked else Fields(loss.paths)
        replacement = Evidence(Answer.LOST, loss, (Effect(old, fate),), rests_on=loss.paths, knew=knew)
    unsure = [change for change in (*moved, *found, *watched) if not change.certain]
    return replacement, _find_possible_replacement(context, old, resource, unsure)


def _choose_fate(context: PlanContext, resource: Resource, asks_to_delete_first: bool, config_moves: bool) -> Fate:
    """Return how the resource is replaced: deleted first, replaced as usual, or renewed if it is an unmoved provider.

    The deleteBeforeReplace option, if set, overrides `asks_to_delete_first`, which is the provider's wish.
    `config_moves` says whether a provider's new settings may reach another place. On an old CLI, an unmoved provider is
    replaced as usual too.
    """
    option = resource.options.delete_before_replace
    if asks_to_delete_first if option is None else option:
        return Fate.DELETED_FIRST
    if resource.is_provider and not config_moves:
        return fate_of_unmoved_provider(context.graph)
    return Fate.REPLACED


def _provider_deletes_first(resource: Resource, changes: list[Change]) -> bool:
    """Say whether the provider asks to delete the resource before replacing it for these changes.

    pulumi-kubernetes asks for that only if the successor would collide, so not if the name or the namespace is certain
    to change. False if there are no changes, or if the resource is not one that its provider deletes first.
    """
    if not changes or not resource.provider_deletes_first:
        return False
    return not any(change.certain and change.path in _ADDRESS for change in changes)


def _list_triggers(context: PlanContext, old: Deployed, resource: Resource) -> tuple[Trigger, ...]:
    """Return what replaces the resource whatever its inputs are: a taint, --replace, or another replacement.

    Another replacement counts only if it is certain to replace this resource too, without deleting it first.
    """
    triggers: tuple[Trigger, ...] = ()
    if old.tainted:
        triggers += (Trigger.TAINT,)
    if context.engine.replaces and resource.urn in context.engine.replaces:
        triggers += (Trigger.REPLACE_FLAG,)
    if old in context.progress.lost_by and context.progress.is_due_to_be_replaced(old):
        triggers += (Trigger.ANOTHER_REPLACEMENT,)
    return triggers


def _find_watched_edits(old: Deployed, inputs: Value, resource: Resource) -> list[Change]:
    """Return the edits that the deployed replaceOnChanges covers, and the uncertain edits that may hide such a field.

    The program's own option cannot be seen. If the provider has not checked the inputs, the covered edits are uncertain
    too.
    """
    if not old.replace_on_changes:
        return []
    watched, found = valid_paths(old.replace_on_changes), []
    for edit in find_edits(inputs, resource.inputs):
        if any(covers(path, edit.path) for path in watched):
            # An unconfigured provider has filled in no defaults, which then look like edits.
            found.append(edit._replace(certain=False) if resource.unchecked else edit)
        elif not edit.certain and any(covers(path[: len(edit.path)], edit.path) for path in watched):
            found.append(edit)
    return found


def _find_provider_move(context: PlanContext, old: Deployed, resource: Resource) -> list[Change]:
    """Return the changes by which a move to another provider replaces the resource, or may. Empty if none does.

    On an old CLI any move replaces it, except one between default providers. Otherwise only a Kubernetes provider that
    reaches another place does. A provider that is only renamed with an alias is no move. A certain move is one change,
    between the providers' names, and a possible one is an uncertain change for each setting that may differ. The result
    is also empty if either provider is not known.
    """
    now = resource.provider
    was = context.prior.resources.get(old.provider)
    if was is None or now is None or was.urn == now.urn:
        return []
    successor = context.progress.declared.get(was)
    if successor and successor.urn == now.urn:
        return []
    move = Change(Value(name_of(was.urn), PROVIDER), Value(now.name, PROVIDER))
    both_default = now.is_default_provider and is_default_provider(was.urn)
    if context.engine.version < ASKS_BEFORE_MOVING_PROVIDER and not both_default:
        return [move]
    if now.kind is KUBERNETES_PROVIDER:
        differences = find_possible_replacements(now, was.inputs, was.outputs)
        if any(change.certain for change in differences):
            return [move]
        return [
            Change(Value(change.old.plain(), PROVIDER), Value(change.new.plain(), PROVIDER), False)
            for change in differences
        ]
    return []


def _find_possible_replacement(
    context: PlanContext, old: Deployed, resource: Resource, unsure: list[Change]
) -> Evidence | None:
    """Return a doubt if something that the pack cannot judge may replace the resource, or else None.

    The doubt is about the first of these that applies: the `unsure` changes, edits that no table covers, a Job's
    replaceUnready annotation, or a replacementTrigger.
    """

    def doubt(
        why: DoubtCause, paths: Iterable[Path], deletes_first: bool = False, config_moves: bool = True
    ) -> Evidence:
        """Return the evidence of a doubt that rests on these fields, with the replacement as an uncertain effect.

        `deletes_first` is the provider's wish to delete first, and `config_moves` says whether a provider's new
        settings may reach another place. They decide the effect's fate.
        """
        starts = (Effect(old, _choose_fate(context, resource, deletes_first, config_moves), certain=False),)
        fields = tuple(dict.fromkeys(paths))
        return Evidence(Answer.UNKNOWN, Doubt(old, resource.urn, why, fields), starts, rests_on=fields)

    if unsure:
        deletes_first = _provider_deletes_first(resource, [change for change in unsure if change.path != PROVIDER])
        return doubt(_choose_doubt_cause(resource, unsure), (change.public_path for change in unsure), deletes_first)
    if edited := list(choose_diff(resource.kind).unjudged_edits(resource, inputs := old.inputs)):
        if resource.kind.table:
            why = DoubtCause.ENCRYPTED if all(edit.old.unknown for edit in edited) else DoubtCause.UNLISTED_FIELD
            return doubt(why, (edit.public_path for edit in edited), resource.provider_deletes_first)
        is_named = not resource.is_provider and _may_have_fixed_name(inputs, resource.inputs)
        why = DoubtCause.ENCRYPTED if all(edit.old.unknown for edit in edited) else DoubtCause.UNLISTED_TYPE
        return doubt(why, (edit.path[:1] for edit in edited), is_named)
    if resource.kind is JOB and resource.inputs["metadata"]["annotations"]["pulumi.com/replaceUnready"].flag:
        return doubt(DoubtCause.HIDDEN_TRIGGER, [("replaceUnready",)], resource.provider_deletes_first)
    if old.has_replacement_trigger:
        return doubt(DoubtCause.HIDDEN_TRIGGER, [("replacementTrigger",)], config_moves=False)
    return None


def _choose_doubt_cause(resource: Resource, changes: list[Change]) -> DoubtCause:
    """Return why the pack cannot tell whether these changes replace the resource.

    In order: an old value is encrypted, a new one is unknown, the table does not list the field, a connection setting
    may reach another cluster, or a deciding switch is unknown. A table is blamed whenever the type has one and the
    inputs were checked, and a change of provider counts as a connection setting.
    """
    if not all(change.old.fully_known for change in changes):
        return DoubtCause.ENCRYPTED
    if not all(change.new.fully_known for change in changes):
        return DoubtCause.UNKNOWN_VALUE
    if resource.kind.table and not resource.unchecked:
        return DoubtCause.UNLISTED_FIELD
    is_connection = any(change.path[0] in (*CONNECTION_SETTINGS, *PROVIDER) for change in changes)
    return DoubtCause.KUBECONFIG_FILE if is_connection else DoubtCause.UNKNOWN_SWITCH


def _may_have_fixed_name(old: Value, new: Value) -> bool:
    """Say whether the program may name the resource itself, going by its old and new inputs.

    Providers ask to delete such a resource first. True for any bridged or dynamic resource, and for one with a
    top-level input that is `name` or ends in Name, Id or Identifier. Always False if it keeps a generated `name`.
    """
    if was_defaulted(old, "name") and old["name"].plain() == new["name"].plain():
        return False
    is_bridged_or_dynamic = any(key in old.raw_map for key in ("__defaults", "__provider"))
    return is_bridged_or_dynamic or any(re.fullmatch(_NAME_LIKE, key) for key, _ in new.items())
