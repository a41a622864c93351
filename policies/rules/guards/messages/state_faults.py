"""What a guard says when it cannot have the prior state, or trust it."""

from ....model.change_set import ChangeSet, Fault, FaultKind
from ....model.finding import Finding
from ....model.fix import Fix
from ....model.rule import report_rule_failure
from ....model.urn import label

_REFRESH_APART = "run `pulumi refresh` as a step of its own, and then update with --refresh=false."
_PREVIEW_IT = Fix(
    f"set previewFirst to true in the policy configuration. Or {_REFRESH_APART}",
    when="For an update that refreshes and has no preview",
)
_EXPORT_AGAIN = Fix(
    'export this stack to that file before each run, or set priorState to "auto".', when="For a priorState file"
)
_MEND_THE_EXPORT = Fix(
    "run `pulumi stack export` in the project's folder to see the whole error, and mend that.",
    when="For an export that fails",
)
_NAME_THE_BACKEND = Fix("set PULUMI_BACKEND_URL to the stack's backend.", when="For another backend's state")
_IMPORT_FIRST = Fix("if the program imports the resource, run `pulumi import` first.")
_GO_BACK = Fix(
    "point the provider back at the cluster that this stack deployed to. If the cluster is the right one, and someone "
    "has created the object again, run `pulumi refresh` by itself first.",
    when="For a Namespace or a definition on another cluster",
)
STATE_FIXES = (_GO_BACK, _PREVIEW_IT, _EXPORT_AGAIN, _MEND_THE_EXPORT, _NAME_THE_BACKEND)


def word_fault(run: ChangeSet, fault: Fault) -> Finding:
    """Return the finding for a fault: why the guards cannot check the run, and how to mend that.

    Only a refresh has a field for a waiver to name. To waive a bad state would approve any loss of the resource.
    """
    cause = f"{fault.kind.name} {fault.detail}"
    if fault.kind is FaultKind.CRASHED:
        return report_rule_failure(fault.urn, fault.detail, is_of_a_guard=True)._replace(shared_cause=cause)
    if fault.kind is FaultKind.OTHER_CLUSTER:
        problem = (
            f"The live {fault.detail} that this run would delete is not the one that the state records, as its uid "
            "differs. The provider's kubeconfig has probably moved to another cluster."
        )
        return Finding(run.stack_urn or fault.urn, problem, _GO_BACK, fault=fault, shared_cause=cause)
    if fault.kind is FaultKind.REFRESHED:
        problem = "this update refreshes with no preview, and a policy cannot see the drift that it finds"
        fix = Fix(_REFRESH_APART) if run.engine.previews_first else _PREVIEW_IT
    elif fault.kind is FaultKind.CONTRADICTED:
        source = "priorState file" if fault.is_of_a_file else "exported state"
        problem = f"the preview shows that {label(fault.urn)} is deployed, but the {source} does not have it"
        fix = (_EXPORT_AGAIN if fault.is_of_a_file else _NAME_THE_BACKEND).then(_IMPORT_FIRST)
    else:
        problem = f"the prior state could not be read from {fault.detail}"
        fix = _EXPORT_AGAIN if fault.is_of_a_file else _MEND_THE_EXPORT
    return Finding(
        fault.urn,
        f"A loss cannot be ruled out, as {problem}.",
        fix,
        fault=fault,
        fields=(("refresh",),) if fault.kind is FaultKind.REFRESHED else (),
        shared_cause=cause,
        is_about_the_run=fault.kind is FaultKind.REFRESHED,
    )
