"""The steps that change a StatefulSet's immutable fields and keep its pods and claims, such as to grow its volumes."""

import json
import shlex
from collections.abc import Iterator

from ....model.advice import StatefulSetEdit
from ....model.fix import Fix
from ....model.prior import Deployed
from ....model.resource import generated_kubernetes_name
from ....model.text import PASTE, inert
from ....model.value import Value

MAX_CLAIMS, MAX_PODS_LISTED = 30, 7
_STATES = ("create", "condition=Ready")
_TO_GROW = "to grow the volumes with no restart, keep the new size, but do not deploy yet:"
_TO_CHANGE = "undo the change. To keep it instead, and keep the pods and claims too, do this before you deploy:"
_RESIZE = (
    "resize the claims, which a template never does. Their StorageClass needs allowVolumeExpansion."
    "{resize: Use `kubectl patch pvc`.}"
)
_RELABEL = "give the running pods the new selector's labels, with `kubectl label pods`. They restart at the end."
_PIN = "set metadata.name to the generated {name}, or the new StatefulSet will not find the claims."
_ACCEPT = "accept this finding, as the pack cannot see the next step."
_ORPHAN = (
    "delete the StatefulSet alone. Its pods and claims stay."
    "{orphan: Use `kubectl delete statefulset NAME --cascade=orphan`.}"
)
_REFRESH = "tell Pulumi that it is gone.{refresh: Use `pulumi refresh --target URN`.}"
_DEPLOY = "deploy at once, as nothing replaces a failed pod until then. The new StatefulSet adopts the pods."
_RESTART = (
    "delete the pods one at a time, from the lowest number up, and wait for each to be ready again. A running pod "
    "cannot take another claim, so the StatefulSet rolls nothing until then. From the top down, none comes back."
    "{restart: Use `kubectl delete pod`.}"
)
_LEFT_BEHIND = Fix(
    "the claims of the template that goes stay, with their data. Delete them once no pod mounts them and you no "
    "longer need them."
)
_OLD_CLAIMS = Fix("the claims that exist keep their size and class. To change those, copy the data to new claims.")
GROW_IN_A_PROGRAM = Fix((_TO_GROW, _RESIZE, _ORPHAN, _REFRESH, _DEPLOY), when="For a larger claim template")
CHANGE_IN_A_PROGRAM = Fix((_TO_CHANGE, _ORPHAN, _REFRESH, _DEPLOY), when="For another field of a StatefulSet")
ADD_A_TEMPLATE = Fix((_TO_CHANGE, _ORPHAN, _REFRESH, _DEPLOY, _RESTART), when="For another claim template")
GROW_IN_A_RELEASE = Fix((_TO_GROW, _RESIZE, _ACCEPT, _ORPHAN, _DEPLOY), when="For a larger size")
CHANGE_IN_A_RELEASE = Fix((_TO_CHANGE, _ACCEPT, _ORPHAN, _DEPLOY), when="For another field of a StatefulSet")


def advise_stateful_set_steps(old: Deployed, edit: StatefulSetEdit) -> Fix:
    """For one in the program, in a Chart or in a Release. The commands have its real names, unless those are secret."""
    steps = [
        _TO_GROW if edit.growth else _TO_CHANGE,
        *[_RESIZE] * bool(edit.growth),
        *[_RELABEL] * ("selector" in edit.fields),
        *[_PIN] * bool(not old.release and generated_kubernetes_name(old.inputs)),
        *((_ACCEPT, _ORPHAN) if old.release else (_ORPHAN, _REFRESH)),
        _DEPLOY,
        *[_RESTART] * edit.adds_a_template,
    ]
    fix = Fix(tuple(steps)).about(name=edit.name.show(), refresh=_command("pulumi", "refresh", "--target", old.urn))
    if (name := _public(edit.name)) and (namespace := _public(edit.namespace)):
        kubectl = ("kubectl", "--namespace", namespace)
        fix = fix.about(orphan=_command(*kubectl, "delete", "statefulset", name, "--cascade=orphan"))
        if all(_public(size) and 0 < len(claims) <= MAX_CLAIMS for size, claims in edit.growth):
            fix = fix.about(resize="".join(_patches(kubectl, edit)))
        if 0 < len(edit.pods) <= MAX_PODS_LISTED:
            fix = fix.about(restart="".join(_restart(kubectl, pod) for pod in edit.pods))
    if edit.removes_a_template:
        return fix.then(_LEFT_BEHIND)
    is_another_edit = "volumeClaimTemplates" in edit.fields and not (edit.growth or edit.adds_a_template)
    return fix.then(_OLD_CLAIMS) if is_another_edit else fix


def _restart(kubectl: tuple[str, ...], pod: str) -> str:
    waits = (_command(*kubectl, "wait", f"pod/{pod}", f"--for={state}", "--timeout=10m") for state in _STATES)
    return _command(*kubectl, "delete", "pod", pod) + "".join(waits)


def _patches(kubectl: tuple[str, ...], edit: StatefulSetEdit) -> Iterator[str]:
    for size, claims in edit.growth:
        patch = json.dumps({"spec": {"resources": {"requests": {"storage": size.text}}}}, separators=(",", ":"))
        yield _command(*kubectl, "patch", "pvc", *claims, "--patch", patch)


def _command(*words: str) -> str:
    return f"\n{PASTE}{inert(shlex.join(words))}"


def _public(value: Value) -> str | None:
    return None if value.secret else value.text
