"""Holds one run's findings to the steps that the engine took in it."""

import copy
import json
import re
from collections import Counter
from math import inf

from .twists import second_provider, secret_namespace

GUARDS = ("unapproved-replacement", "unapproved-deletion")
UNCHECKED = "unchecked-change"
GUARDED_NAME = re.compile(r'(?:cluster|pool|Set|Claim|Volume) "(c\d+-\d+)n?"')


def name_of(urn):
    return urn.rpartition("::")[2]


def cases_in(text):
    return set(re.findall(r"\bc\d+-", text))


class Run:
    """Each step and finding has its place in the engine's log of events."""

    def __init__(self, event_log, is_preview, previews_first=False):
        self.is_preview, self.is_review, self.previews_first = is_preview, False, previews_first
        self.first_change = inf
        self.steps, self.told, self.doubted, self.failures = {}, {}, {}, []
        self._created = set()
        self.deleted_first = set()
        for place, event in enumerate(map(json.loads, event_log.splitlines())):
            if step := event.get("resourcePreEvent", {}).get("metadata"):
                if step["op"] != "same" and step["type"] != "pulumi:pulumi:Stack":
                    self.first_change = min(self.first_change, place)
                if step["op"] == "create-replacement":
                    self._created.add(name_of(step["old"]["urn"]))
                elif step["op"] == "delete-replaced" and name_of(step["old"]["urn"]) not in self._created:
                    self.deleted_first.add(name_of(step["old"]["urn"]))
                if step["op"] in ("delete", "delete-replaced"):
                    self.steps.setdefault(name_of(step["old"]["urn"]), (place, step["op"]))
            elif finding := event.get("policyEvent"):
                self._read(place, finding)

    def as_reviewed(self, findings):
        """The same steps, with the findings of `gke-drift-guard review` in the place of the pack's."""
        reviewed = copy.copy(self)
        reviewed.told, reviewed.doubted, reviewed.failures, reviewed.is_review = {}, {}, [], True
        for finding in findings:
            reviewed._read(0, {"policyName": finding["rule"], "message": finding["problem"]})
        return reviewed

    def held_to(self, truth):
        """The findings of a run that was stopped, with the steps that it would have taken."""
        held = copy.copy(self)
        held.steps = truth.steps
        return held

    def _read(self, place, finding):
        rule, problem = finding["policyName"], finding["message"].splitlines()[0]
        if re.search("This rule failed|cannot be ruled out|could not preview|hush", finding["message"]):
            self.failures.append(f"{rule}: {problem}")
        if rule in GUARDS:
            for name in GUARDED_NAME.findall(problem.partition(", by way")[0]):
                self.told.setdefault(name, (place, problem))
        elif rule == UNCHECKED and "This run may lose" in problem:
            at_risk, _, cause = problem.partition(". ")
            for name in GUARDED_NAME.findall(at_risk):
                # Cases share a stack, and a doubt in one must not excuse a miss in another.
                if cases_in(cause) <= cases_in(name):
                    self.doubted.setdefault(name, (place, problem))

    def _step(self, name):
        return self.steps.get(name) or self.steps.get(f"{name}n")  # An alias moves the old resource too.

    def _loss(self, nodes, node):
        """The first step that destroys the node: its own, or that of what it is in."""
        steps = [None if node.options.get("retain_on_delete") or not is_thing(node) else self._step(node.name)]
        provider = node.options.get("provider")
        steps += [self._loss(nodes, nodes[holder]) for holder in (*node.inside, provider) if holder]
        return min(filter(None, steps), default=None)

    def judge(self, case):
        """The counts for one case, and what went wrong in it."""
        counts, faults, nodes = Counter(), [], {node.name: node for node in case.before}
        # `review` and previewFirst read the engine's own steps, so all that they can doubt is what a Namespace holds.
        may_doubt = not (self.is_review or self.previews_first) or hides_a_namespace(case)
        for name, node in nodes.items():
            if not node.shape.guarded:
                continue
            loss = self._loss(nodes, node)
            told, doubted = (found.get(name, (inf, ""))[0] for found in (self.told, self.doubted))
            # Only a preview can tell of a deletion before it happens.
            deadline = inf if loss is None or self.is_preview or loss[1] == "delete" else loss[0]
            if self.previews_first:
                deadline = self.first_change
            counts["guarded"] += 1
            if loss is None:
                counts["kept, unchecked"] += doubted < inf
                if told < inf and not self._step(name):  # A retained resource's replacement is told too.
                    faults.append(f"false alarm on {name}: {self.told[name][1]}")
            elif told < deadline or (may_doubt and doubted < deadline):
                counts["lost, reported" if told < deadline else "lost, unchecked"] += 1
            else:
                is_late = told < inf or (may_doubt and doubted < inf)
                faults.append(f"{'told too late of' if is_late else 'missed'} {name}")
        return counts, faults


def hides_a_namespace(case):
    """No step says what goes with a Namespace, so no preview can settle such a case."""
    return case.twist in (secret_namespace, second_provider)


def is_thing(node):
    """Deleting a provider destroys nothing."""
    return not node.shape.type.startswith("pulumi:providers:")
