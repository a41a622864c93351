"""Holds one run's findings to the steps that the engine took in it."""

import copy
import json
import re
from collections import Counter
from math import inf

from .twists import (
    chart_with_a_namespace,
    differs_from_its_preview,
    new_replace_on_changes,
    rendered_chart,
    second_provider,
    secret_namespace,
    unknown_block,
)

GUARDS = ("unapproved-replacement", "unapproved-deletion", "unapproved-data-loss")
UNCHECKED = "unchecked-change"
GUARDED_NAME = re.compile(r'(?:cluster|pool|Set|Claim|Volume|instance|disk|bucket|key) "(c\d+-\d+)n?"')
NOT_LOST = re.compile(", by way| The new value comes| The likely cause| This looks like a rename")
OF_THE_WHOLE_RUN = re.compile(
    "refreshes with no preview|Only a preview shows|preview failed or was cut short|The program failed in"
)
UNLESS_REFRESHED = "unless this run's refresh finds"


def name_of(urn):
    return urn.rpartition("::")[2]


def cases_in(text):
    return set(re.findall(r"\bc\d+-", text))


def _claims_of(state):
    return set(state["outputs"].get("resourceNames", {}).get("PersistentVolumeClaim/v1", ()))


class Run:
    """Each step and finding has its place in the engine's log of events."""

    def __init__(self, event_log, is_preview, has_preview=True):
        self.is_preview, self.has_preview = is_preview, has_preview
        self.first_change = inf
        self.steps, self.told, self.doubted, self.failures = {}, {}, {}, []
        self.warnings = []
        """That the run as a whole could not be checked."""
        self.has_failed = False
        self.was_stopped = self.follows_a_preview = False
        self._created, self._started = set(), {}
        self.deleted_first = set()
        events = list(map(json.loads, event_log.splitlines()))
        for place, event in enumerate(events):
            if event.get("resourcePreEvent", {}).get("planning") and not is_preview:
                continue  # A plain `up` that is stopped leaves the log of its preview.
            if step := event.get("resourcePreEvent", {}).get("metadata"):
                self._read_step(place, step)
            elif finding := event.get("policyEvent"):
                self._read(place, finding)
            elif (ended := event.get("resOutputsEvent")) and not (is_preview or ended.get("planning")):
                self._read_upgrade(ended["metadata"])
            self.has_failed |= "resOpFailedEvent" in event

    def _read_step(self, place, step):
        if step["op"] not in ("same", "refresh") and step["type"] != "pulumi:pulumi:Stack":
            self.first_change = min(self.first_change, place)
        self._started[step["urn"]] = place
        if step["op"] == "create-replacement":
            self._created.add(name_of(step["old"]["urn"]))
        elif step["op"] == "delete-replaced" and name_of(step["old"]["urn"]) not in self._created:
            self.deleted_first.add(name_of(step["old"]["urn"]))
        if step["op"] in ("delete", "delete-replaced"):
            self.steps.setdefault(name_of(step["old"]["urn"]), (place, step["op"]))

    def _read_upgrade(self, step):
        """Helm deletes the claims that a Release no longer lists, during the Release's own step."""
        if step["op"] == "update" and step["type"].endswith(":Release"):
            for name in _claims_of(step["old"]) - _claims_of(step["new"]):
                self.steps[name] = (self._started[step["urn"]], "dropped")

    def _without_findings(self):
        bare = copy.copy(self)
        bare.told, bare.doubted, bare.failures, bare.warnings = {}, {}, [], []
        return bare

    def as_reviewed(self, findings):
        """The same steps, with the findings of `gke-drift-guard review` in the place of the pack's."""
        reviewed = self._without_findings()
        for finding in findings:
            reviewed._read(0, {"policyName": finding["rule"], "message": finding["problem"]})
        return reviewed

    def held_to(self, update):
        """The findings of a preview, or of a run that was stopped, with the steps of an update that went through.

        A replacement that the preview itself plans counts too, even if the unknown value behind it stays the same.
        """
        held = copy.copy(self)
        planned = {name: step for name, step in self.steps.items() if step[1] == "delete-replaced"}
        held.steps = planned | update.steps
        held.was_stopped = bool(self.told)
        return held

    def after(self, preview):
        """The update of a plain `pulumi up`, with what its preview reported."""
        whole = copy.copy(self)
        whole.follows_a_preview = True
        for found in ("told", "doubted"):
            earlier = {name: (-1, problem) for name, (_, problem) in getattr(preview, found).items()}
            setattr(whole, found, getattr(self, found) | earlier)
        return whole

    def _read(self, place, finding):
        rule, problem = finding["policyName"], finding["message"].splitlines()[0]
        if OF_THE_WHOLE_RUN.search(problem):
            self.warnings.append(problem)
        elif re.search("This rule failed|cannot be ruled out|hush", finding["message"]):
            self.failures.append(f"{rule}: {problem}")
        elif "This run may lose" in problem:
            at_risk, _, cause = problem.partition(". ")
            for name in GUARDED_NAME.findall(at_risk):
                # Cases share a stack, and a doubt in one must not excuse a miss in another.
                if cases_in(cause) <= cases_in(name):
                    self.doubted.setdefault(name, (place, problem))
        elif rule in GUARDS:
            for name in GUARDED_NAME.findall(NOT_LOST.split(problem)[0]):
                self.told.setdefault(name, (place, problem))

    def _step(self, name):
        return self.steps.get(name) or self.steps.get(f"{name}n")  # An alias moves the old resource too.

    def lost(self, case):
        """The case's guarded resources that these steps destroy."""
        nodes = {node.name: node for node in case.before}
        return [name for name, node in nodes.items() if node.shape.guarded and self._loss(nodes, node)]

    def _loss(self, nodes, node):
        """The first step that destroys the node: its own, or that of what it is in."""
        steps = [None if node.options.get("retain_on_delete") or not is_thing(node) else self._step(node.name)]
        provider = node.options.get("provider")
        steps += [self._loss(nodes, nodes[holder]) for holder in (*node.inside, provider) if holder]
        return min(filter(None, steps), default=None)

    def _deadline(self, case, loss):
        """The place before which a loss has to be reported."""
        if self.is_preview:
            return inf
        if self.has_preview:  # What a preview cannot see is reported in the update, before its own step.
            return loss[0] if case.twist in (unknown_block, differs_from_its_preview) else self.first_change
        return inf if loss[1] == "delete" else loss[0]  # Only a preview can tell of a deletion before it happens.

    def flagged(self, case):
        """The case's guarded resources that were reported or doubted before anything changed.

        A retained one is left out. It is not lost, so whether it is named depends on what else is replaced.
        """
        found = (*self.told.items(), *self.doubted.items())
        names = {name for name, (place, _) in found if self.is_preview or place < self.first_change}
        return names & {
            node.name for node in case.before if node.shape.guarded and not node.options.get("retain_on_delete")
        }

    def judge(self, case, may_doubt, previewed=None):
        """The counts for one case, and what went wrong in it. What `previewed` plans to replace is no false alarm."""
        counts, faults, nodes = Counter(), [], {node.name: node for node in case.before}
        is_unseen = not self.has_preview or case.twist in (unknown_block, differs_from_its_preview)
        for name, node in nodes.items():
            if not node.shape.guarded:
                continue
            loss = self._loss(nodes, node)
            told, doubted = (found.get(name, (inf, ""))[0] for found in (self.told, self.doubted))
            counts["guarded"] += 1
            if loss is None:
                counts["kept, but doubted"] += doubted < inf
                # A retained resource's replacement is told too.
                if told == inf or self._step(name):
                    continue
                if previewed and (previewed._loss(nodes, node) or previewed._step(name)):
                    counts["kept, but the preview planned a replacement"] += 1
                elif case.drift_is_adopted and is_unseen and UNLESS_REFRESHED in self.told[name][1]:
                    counts["kept, but reported as lost unless the refresh finds otherwise"] += 1
                else:
                    faults.append(f"false alarm on {name}: {self.told[name][1]}")
            elif told < (deadline := self._deadline(case, loss)):
                counts["lost, reported"] += 1
            elif may_doubt and doubted < deadline:
                counts["lost, doubted"] += 1
            elif self.warnings and self.is_preview:
                counts["lost, and the preview failed"] += 1
            elif self.warnings and case.drift and not self.has_preview:
                counts["lost to drift, after a warning that a refresh cannot be checked"] += 1
            elif case.twist is differs_from_its_preview and (self.is_preview or self.was_stopped):
                counts["lost to a value that only the update has"] += 1
            elif case.twist is differs_from_its_preview and case.refreshes and self.follows_a_preview:
                counts["lost to such a value after a refresh, which guards that only warn leave to the preview"] += 1
            elif case.twist is new_replace_on_changes and not self.has_preview:
                counts["lost to an option that only a preview shows"] += 1
            elif self.has_failed and not self.has_preview and deadline == inf:
                counts["deleted, and the failed update made no last call to the pack"] += 1
            else:
                is_late = told < inf or (may_doubt and doubted < inf)
                faults.append(f"{'told too late of' if is_late else 'missed'} {name}")
        return counts, faults


def hides_from_the_steps(case):
    """No step says what goes with a Namespace, what is in an unknown block, or what an unrendered chart keeps."""
    return case.twist in (secret_namespace, second_provider, unknown_block, rendered_chart, chart_with_a_namespace)


def is_thing(node):
    """Deleting a provider destroys nothing."""
    return not node.shape.type.startswith("pulumi:providers:")
