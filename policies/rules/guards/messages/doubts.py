"""A doubt as a finding, whichever rule reports it."""

from ....facts.kinds import DEFINITION, KUBERNETES_PROVIDER, NAMESPACE
from ....model.change_set import ChangeSet
from ....model.doubt import NO_PREVIEW, Doubt, DoubtCause, SettledBy
from ....model.finding import Finding
from ....model.fix import Fix
from ....model.text import MAX_LISTED, listing
from .changes import MAX_NAMED, describe_fields, label_beside, label_cause
from .doubt_causes import CHECK_THE_ANNOTATION, DOUBTS
from .safe_ways import advise_plain_name

_READ_THE_PLAN = Fix(
    "read the plan. If it replaces or deletes nothing that you need, accept this finding.", when="In a preview"
)
_PREVIEW = Fix(
    "set previewFirst to true in the policy configuration, or run a plain `pulumi up`, which previews.",
    when="In an update with no preview",
)
_PREVIEW_BY_HAND = Fix(
    "run `pulumi preview`. If its plan replaces or deletes nothing that you need, accept this finding."
)
_UNLINK = Fix(
    "to need no preview, undo any edit, {plain_name:give what uses the object its name as plain text, not as an output}"
    ", and deploy that by itself with `pulumi up`.",
    when="For a ConfigMap or a Secret",
)
_IDENTIFY = Fix(
    "to need no preview, give the provider a clusterIdentifier that is not a secret.", when="For a Kubernetes provider"
)
_LOOK_INSIDE = Fix(
    "look at what is in it, and accept this finding if nothing is lost.",
    when="For a Namespace, a definition, or a store that holds others",
)
_TELL_CLUSTERS_APART = Fix(
    "if the two are on different clusters, undo the change, deploy a clusterIdentifier on each provider, and then "
    "make the change again. The default provider takes it from the configuration key kubernetes:clusterIdentifier."
)
_SPELL_OUT = Fix("the pack cannot match names that are secret.")
_SAVE_CHECKPOINTS = Fix("unset that variable, and run this command again.", when="For PULUMI_SKIP_CHECKPOINTS")
_SETTLED_MIDWAY = (
    DoubtCause.STILL_UNRENDERED,
    DoubtCause.PLANNED_ON_AN_UNKNOWN,
    DoubtCause.ENCRYPTED,
    DoubtCause.UNLISTED_TYPE,
    DoubtCause.UNLISTED_FIELD,
    DoubtCause.HIDDEN_TRIGGER,
    DoubtCause.KUBECONFIG_FILE,
)
"""An update stands in these doubts only where its previews lacked a value that it has since deployed."""
WAYS_OUT_OF_A_DOUBT = (
    *(_READ_THE_PLAN, _PREVIEW, _UNLINK, _IDENTIFY, _LOOK_INSIDE, _SAVE_CHECKPOINTS),
    *dict.fromkeys(way for _, way in DOUBTS.values() if way),
)


def word_doubt(run: ChangeSet, doubt: Doubt) -> Finding:
    """Return the finding for a doubt: what is at risk, what hides the answer, and how to get it.

    At the end of the run, a doubt whose cause has left the program is reported on the stack.
    """
    problem, _ = DOUBTS[doubt.why]
    most = MAX_LISTED if NO_PREVIEW in doubt.paths else MAX_NAMED
    at_risk = listing((label_beside(resource, doubt.cause) for resource in doubt.at_risk or (doubt.cause,)), most)
    fields = describe_fields(doubt, is_the_subject=doubt.at_risk == (doubt.cause,) and not doubt.cause.release)
    fix = _find_fix_for_cause(doubt) or _advise_a_preview(run, doubt)
    if run.engine.skips_checkpoints and run.engine.previews_first and doubt.why in _SETTLED_MIDWAY:
        problem += " With PULUMI_SKIP_CHECKPOINTS, a preview cannot see what this update has deployed so far."
        fix = _SAVE_CHECKPOINTS
    return Finding(
        run.stack_urn if run.stack_urn and doubt.has_left else doubt.urn,
        problem.format(at_risk=at_risk, cause=label_cause(doubt), fields=fields, detail=doubt.detail),
        fix,
        doubt=doubt,
        fields=doubt.paths,
        departed=doubt.urn if doubt.has_left else "",
        is_about_the_run=NO_PREVIEW in doubt.paths,
        is_the_programs_error=doubt.why is DoubtCause.PROGRAM_FAILED,
    )


def _find_fix_for_cause(doubt: Doubt) -> Fix | None:
    """Return the fix for this cause of doubt, or None where the advice is to preview."""
    kind = doubt.cause.kind
    if doubt.why is DoubtCause.UNCERTAIN_CHAIN and kind in (NAMESPACE, DEFINITION):  # No plan shows what is in one.
        is_on_another = any(old.provider != doubt.cause.provider for old in doubt.at_risk)
        return _LOOK_INSIDE.then(_TELL_CLUSTERS_APART if is_on_another else _SPELL_OUT)
    if doubt.why is DoubtCause.UNCERTAIN_CHAIN and kind.store and kind.holds_others:
        return _LOOK_INSIDE.then(_SPELL_OUT)
    if doubt.why is DoubtCause.UNCERTAIN_CHAIN and kind.family.installs_objects:
        return CHECK_THE_ANNOTATION
    _, fix = DOUBTS[doubt.why]
    return fix


def _advise_a_preview(run: ChangeSet, doubt: Doubt) -> Fix:
    """Return the fix for a doubt that has none of its own: read this preview's plan, or in an update run a preview.

    In an update, it adds how to need no preview, where a clusterIdentifier or a name in plain text would do that.
    """
    if run.engine.preview:
        return _READ_THE_PLAN
    preview = _PREVIEW if doubt.settled_by is SettledBy.PREVIEW else _PREVIEW_BY_HAND
    if doubt.cause.kind is KUBERNETES_PROVIDER or ("provider",) in doubt.paths:
        return preview.then(_IDENTIFY)
    advice = advise_plain_name(doubt.cause, doubt.at_risk)
    return preview.then(_UNLINK.about(plain_name=advice)) if advice else preview
