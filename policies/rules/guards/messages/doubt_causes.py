"""What hides the answer from the pack, for each kind of doubt, and how to get it."""

from ....model.doubt import DoubtCause
from ....model.fix import Fix

_MAY_LOSE = "This run may lose {at_risk}. "
_NOT_PREVIEWED = _MAY_LOSE + "Only a preview shows what an update deletes, and "
_NOT_READ = _MAY_LOSE + "The pack could not read the cluster, as {detail}."
_OR_LOOK = "Or look for yourself with `kubectl get`, and accept this finding if nothing is lost."
_MAY_FAIL = "The upgrade of {cause} may fail halfway. "
_COMPARE = "compare `helm get manifest` with what the upgrade renders, and accept this finding if nothing is lost."
_TARGET = Fix(
    "deploy the resource that the unknown value comes from, with --target, and preview again.",
    when="For an unknown value",
)
_PREVIEW_INLINE = Fix(
    "call preview() and then up() from one process, with the same policy packs, refresh, targets and replacements.",
    when="For an inline program",
)
_BY_HAND = Fix(_COMPARE, when="For a chart that uses lookup, or a post-renderer")
_RESTORE = Fix(
    "put the old chart back until every stack has been upgraded. `pulumi stack export` shows its path and version. "
    f"If you cannot, {_COMPARE}",
    when="For an old chart that is gone",
)
_IN_PLAIN_TEXT = Fix(f"give that value as plain text. Or {_COMPARE}", when="For one secret or unknown value")
CHECK_THE_ANNOTATION = Fix(
    "look for the annotation helm.sh/resource-policy: keep with `kubectl get -o yaml`. If the object has it, accept "
    "this finding. If not, undo the change, and first deploy the annotation by raising the chart's version: an edit "
    "to a template alone deploys nothing.",
    when="For an object that a local chart says to keep",
)
_STOP_REUSING = Fix(
    f"write the values into the program, and remove reuseValues. Or {_COMPARE}",
    when="For reuseValues, with a new chart or after a null",
)

# With no fix of its own, a doubt gets the advice to preview.
DOUBTS: dict[DoubtCause, tuple[str, Fix | None]] = {
    DoubtCause.ENCRYPTED: (
        _MAY_LOSE + "The pack cannot see an edit to {fields}, which is encrypted in the state.",
        None,
    ),
    DoubtCause.UNKNOWN_VALUE: (
        _MAY_LOSE + "The value for {fields} is not known yet, and a new one forces a replacement.",
        _TARGET,
    ),
    DoubtCause.PLANNED_ON_AN_UNKNOWN: (
        _MAY_LOSE + "The preview planned to replace it while it did not know {fields}, and no later preview has shown "
        "that it stays.",
        Fix(
            "preview again. The value that it waited for is deployed now, so the plan shows what the update will do.",
            when="For a block that was not known",
        ),
    ),
    DoubtCause.UNKNOWN_SWITCH: (
        _MAY_LOSE + "The program changes {fields}. Whether that is a replacement depends on a setting that is not "
        "known yet.",
        None,
    ),
    DoubtCause.MAY_ERASE: (
        "This run may lose data. An edit to {fields} can delete {detail}, and the pack cannot tell whether this run "
        "does.",
        Fix(
            "check the new value against the deployed one, and accept this finding if nothing is lost.",
            when="For an edit in place",
        ),
    ),
    DoubtCause.KUBECONFIG_FILE: (
        _MAY_LOSE + "The program changes {fields}, which may now point at another cluster. The pack does not read a "
        "kubeconfig file.",
        None,
    ),
    DoubtCause.UNLISTED_TYPE: (
        _MAY_LOSE + "The program changes {fields}, and the pack does not know which fields replace that type.",
        None,
    ),
    DoubtCause.UNLISTED_FIELD: (
        _MAY_LOSE + "The program changes {fields}, and the pack's tables do not say whether that is a replacement.",
        None,
    ),
    DoubtCause.UNCERTAIN_CHAIN: (
        _MAY_LOSE + "Pulumi deletes {cause}, and the pack cannot tell what goes with it.",
        None,
    ),
    DoubtCause.HIDDEN_TRIGGER: (_MAY_LOSE + "A policy cannot see whether {fields} forces a replacement.", None),
    DoubtCause.NO_UID: (
        _MAY_LOSE + "It is edited, and has no uid in the preview. Either it is replaced, for replaceOnChanges or "
        "for drift, or these credentials are read-only.",
        Fix(
            "check that the plan says update. An update under a mandatory guard reads the plan by itself.",
            when="For an object with no uid",
        ),
    ),
    DoubtCause.UNRENDERED: (
        _MAY_LOSE + "The preview could not render {cause}, so it does not show which objects stay.",
        _TARGET,
    ),
    DoubtCause.STILL_UNRENDERED: (
        _MAY_LOSE + "The preview could not render {cause}. Its values are known now, but the pack could not preview it "
        "again, and so cannot see which objects stay.",
        Fix(
            "preview and update again. The values that it waited for are deployed now, so a preview can render it.",
            when="For a chart that could not be previewed again",
        ),
    ),
    DoubtCause.MOVED: (
        _MAY_LOSE + "It has left the program, and the new {cause} has its id. If that is an import, Pulumi deletes "
        "what it has just imported.",
        Fix(
            "check that the plan deletes nothing, as after a state migration. Otherwise move it with an alias.",
            when="For an id under a new URN, after CLI 3.260",
        ),
    ),
    DoubtCause.UNCHANGED_NOT_SHOWN: (
        "This run may lose data. It deletes {cause} and everything in it. The preview leaves out unchanged resources, "
        "so it does not show what that is.",
        Fix("run the preview again with --show-sames, and review that.", when="In a review, for a Namespace"),
    ),
    DoubtCause.NO_KUBECTL: (_NOT_READ, Fix(f"put `kubectl` on PATH. {_OR_LOOK}", when="With no `kubectl`")),
    DoubtCause.NO_KUBECONFIG: (
        _NOT_READ,
        Fix(
            "give your kubeconfig a context for that cluster, as `gcloud container clusters get-credentials` does. "
            + _OR_LOOK,
            when="With no context for the cluster",
        ),
    ),
    DoubtCause.NO_ROUTE: (
        _NOT_READ,
        Fix(
            f"run this where `kubectl get namespaces` works on that cluster, or try again. {_OR_LOOK}",
            when="For a cluster that does not answer",
        ),
    ),
    DoubtCause.NO_PERMISSION: (
        _NOT_READ,
        Fix(
            f"sign in again, or bind the read-only role from the pack's docs/rollout.md to that account. {_OR_LOOK}",
            when="Without permission to read the cluster",
        ),
    ),
    DoubtCause.PROVIDER_GONE: (
        _MAY_LOSE + "The pack could not read the cluster, as the provider of {cause} leaves, moves or comes too late "
        "in this run, and a kubeconfig in the state is never used.",
        Fix(
            f"keep that provider as it is deployed, and remove it or change it in a later update. {_OR_LOOK}",
            when="For a provider that goes in the same run",
        ),
    ),
    DoubtCause.PROVIDER_AWAITED: (
        _MAY_LOSE + "The settings of its provider are not known yet, so this preview cannot read the cluster.",
        _TARGET,
    ),
    DoubtCause.LOOKS_ITSELF_UP: (
        _MAY_LOSE + "The chart of {cause} uses lookup, and leaves that object out once it finds it in the cluster. "
        "Helm then deletes it.",
        Fix(
            "have the chart render the object whatever lookup finds. Or first give the live object the annotation "
            "helm.sh/resource-policy: keep, and accept this finding.",
            when="For a chart that creates an object only if it is missing",
        ),
    ),
    DoubtCause.INLINE_PROGRAM: (
        _NOT_PREVIEWED + "the pack does not start one, as the program is inline. This process has not just run one "
        "that passed, either.",
        _PREVIEW_INLINE,
    ),
    DoubtCause.STALE_PREVIEW: (
        _NOT_PREVIEWED + "the last preview of this inline program no longer counts: {detail}.",
        _PREVIEW_INLINE,
    ),
    DoubtCause.OTHER_COMMAND: (
        _NOT_PREVIEWED + "the pack cannot run one for `pulumi {detail}`.",
        Fix("deploy this stack with `pulumi up`.", when="For `pulumi watch` or `pulumi do`"),
    ),
    DoubtCause.READ_ONCE: (
        _NOT_PREVIEWED + "the pack could not run one, as {detail} names a pipe, which can be read only once.",
        Fix("save what the pipe gives to a file, and name that file.", when="For a flag that names a pipe"),
    ),
    DoubtCause.SECRETS_PROVIDER: (
        _NOT_PREVIEWED + "the pack could not run one, as it has no way to decrypt the stack's secrets.",
        Fix(
            "if you typed a passphrase, set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE.",
            when="For a passphrase",
        ),
    ),
    DoubtCause.NO_PROCESS: (
        _NOT_PREVIEWED + "the pack could not run one, as it cannot see the `pulumi` process that started it.",
        Fix(
            "run the pack as the same user as `pulumi`, on the same machine and in the same container, and keep "
            "`pulumi` at the start of the executable's name.",
            when="When the pack cannot see the `pulumi` process",
        ),
    ),
    DoubtCause.PREVIEW_FAILED: (
        _NOT_PREVIEWED + "the one that the pack ran did not finish: {detail}.",
        Fix(
            "run `pulumi preview` on this stack to see the error, and mend that. To deploy something else meanwhile, "
            "name it with --target. --continue-on-error does not help, as a preview ends at its first error.",
            when="For a preview that fails",
        ),
    ),
    DoubtCause.PROGRAM_FAILED: (
        "The program failed in the preview that the pack ran before this update. Its error is in this run's log.",
        Fix(
            "mend that error, and run this command again. To deploy something else meanwhile, name it with --target. "
            "--continue-on-error does not help, as a preview ends at its first error.",
            when="For a program that fails",
        ),
    ),
    DoubtCause.RENDER_FAILED: (
        _MAY_LOSE + "The pack could not render the upgrade of {cause}, as {detail}.",
        Fix(
            "make `helm template` work for this chart on this machine. Run it to see the whole error.",
            when="With no `helm`, or for a chart that cannot be fetched, does not render or exceeds a limit",
        ),
    ),
    DoubtCause.HIDDEN_INPUTS: (
        _MAY_LOSE + "The pack cannot render {cause} while its chart, its version or the whole of its values is "
        "secret or not known yet.",
        Fix(f"mark only single values as secret. Or {_COMPARE}", when="For a Release with secret inputs"),
    ),
    DoubtCause.HIDDEN_VALUE: (
        _MAY_LOSE + "In {cause}, a name may come from a value that is secret or not known yet.",
        _IN_PLAIN_TEXT,
    ),
    DoubtCause.PLACEHOLDERS_REFUSED: (
        _MAY_LOSE + "The pack renders {cause} with placeholders for secret and unknown values, and the chart refuses "
        "them. One secret in a list makes the whole list secret.",
        Fix(
            f"put the secret in a Kubernetes Secret, and give the chart that Secret's name. Or {_COMPARE}",
            when="For a chart that refuses placeholders",
        ),
    ),
    DoubtCause.HIDDEN_FIELD: (
        _MAY_FAIL + "An unchangeable field of {at_risk} comes from a value that is secret or not known yet.",
        _IN_PLAIN_TEXT,
    ),
    DoubtCause.OLD_CHART_MISSING: (
        _MAY_FAIL + "The old chart is gone, so the pack cannot compare the fields of {at_risk}.",
        _RESTORE,
    ),
    DoubtCause.MAY_BE_KEPT: (
        _MAY_LOSE + "The upgrade of {cause} drops it. The chart or its values may tell Helm to keep it, but the "
        "pack cannot tell whether that annotation has been deployed.",
        CHECK_THE_ANNOTATION,
    ),
    DoubtCause.REUSED_DEFAULTS: (
        _MAY_LOSE + "With reuseValues, the new chart of {cause} gets the old chart's defaults, and the pack cannot "
        "render that.",
        _STOP_REUSING,
    ),
    DoubtCause.REUSED_NULL: (
        _MAY_LOSE + "The last upgrade of {cause} had reuseValues and a null, so Helm may hold a value that the state "
        "does not show.",
        _STOP_REUSING,
    ),
    DoubtCause.NOT_REPRODUCED: (
        _MAY_LOSE + "The deployed inputs of {cause} do not render the objects that it has, which are secret or "
        "depend on what its chart finds in the cluster.",
        _BY_HAND,
    ),
    DoubtCause.POST_RENDERED: (
        _MAY_LOSE + "The objects of {cause} pass through a post-renderer, which the pack never runs.",
        _BY_HAND,
    ),
    DoubtCause.LEFT_TO_THE_CLUSTER: (
        _MAY_FAIL + "It sets the class or the volume of {at_risk}, which the cluster has already chosen.",
        Fix(
            "check with `kubectl get pvc` that the claim has that value, or have the chart leave the key out.",
            when="For a claim's class or volume, even a null one",
        ),
    ),
    DoubtCause.FORCED_CLAIM: (
        _MAY_FAIL + "With forceUpdate it overwrites {at_risk}, and may leave out a volume or a class that the "
        "cluster has filled in.",
        Fix("remove forceUpdate. Helm then sends only what has changed.", when="For forceUpdate"),
    ),
}
"""For each cause, the template of its problem and its fix. `word_doubt` fills the template in."""
