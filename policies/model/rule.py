"""What a rule is. The docstring of a rule's module is its manual page."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

from ..facts.kinds import Kind
from .change_set import ChangeSet
from .finding import Finding
from .fix import Fix
from .prior import PriorState
from .resource import Resource
from .stack import Stack
from .waiver import WaiverOutcomes

T = TypeVar("T")


@dataclass(eq=False, repr=False, kw_only=True)
class Rule:
    """What every kind of rule has."""

    name: str
    description: str
    """The rule in one line. Pulumi prints it above every finding."""
    severity: Literal["critical", "high", "medium", "low"]
    tags: tuple[str, ...]
    fixes: tuple[Fix, ...] = ()
    """The fixes that the rule's manual page lists."""
    kinds: Collection[Kind]
    """The kinds that a resource rule is called on. For a stack rule, the kinds whose inputs are kept for it."""
    auditable: bool = True
    """`pulumi policy analyze` can feed the rule. That command gives no stack name and no `deleteBeforeReplace`."""
    is_stack_policy: bool = False
    """The rule reports only at the end of a run."""
    finds_replacements: bool = False
    """Some of its findings are replacements that need no edit."""
    foresees_a_loss: bool = False
    """It warns of a replacement, and so is left out where a guard reports that one."""
    speaks_in: Literal["every run", "updates", "some runs"] = "every run"
    """The runs in which the rule can report. A waiver is called unused only in a run in which its rule would have."""


@dataclass(eq=False, repr=False, kw_only=True)
class ResourceRule(Rule):
    """Checks one resource's inputs, before its step."""

    check: Callable[[Resource], Iterable[Finding]]
    needs_one_of: tuple[str, ...] = ()
    """The top-level inputs without any of which the rule could find nothing, and is not run. That only saves time."""
    adds_from_the_state: Callable[[PriorState, Resource, list[Finding]], Iterable[Finding]] | None = None
    """Rewrites its findings with what is deployed, in a run that reads the prior state."""
    remediates: bool = False
    """Its findings carry edits."""
    superseded_by: str | None = None
    """The rule is silent where this guard blocks, or is on and finds the resource deployed."""


@dataclass(eq=False, repr=False, kw_only=True)
class StackRule(Rule):
    """Checks the resources together, at the end of a run."""

    check: Callable[[Stack], Iterable[Finding]]
    is_stack_policy: bool = True
    reads_replacements: bool = False
    """It builds on the rules that find replacements, and so runs after them."""


@dataclass(eq=False, repr=False, kw_only=True)
class PlanRule(Rule):
    """Reads the ChangeSet, at each resource and at the end. It is not run while every guard is off."""

    check: Callable[[ChangeSet], Iterable[Finding]]
    kinds: Collection[Kind] = ()
    auditable: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class Guard(PlanRule):
    """A plan rule that reports losses. Its waivers are approvals."""

    shares_approvals: bool = True
    """The guard shares its approvals with the other guard that has this set. These two also have the keys that say
    which state and types are guarded.
    """


@dataclass(eq=False, repr=False, kw_only=True)
class WaiverRule(Rule):
    """Tells what became of the waivers, after the other rules."""

    check: Callable[[WaiverOutcomes], Iterable[Finding]]
    kinds: Collection[Kind] = ()
    auditable: bool = False
    is_record: bool = False
    """The rule only keeps a record: it never blocks, and a stack cannot waive it unless the policy says so."""


def run_rule(check: Callable[[T], Iterable[Finding]], subject: T, urn: str, is_guard: bool = False) -> list[Finding]:
    """Return a rule's findings. If it raises, that becomes one more finding, on `urn`."""
    found: list[Finding] = []
    try:
        found += check(subject)  # What it has yielded by then is kept.
    except Exception as error:
        found.append(report_rule_failure(urn, type(error).__name__, is_guard))
    return found


def report_rule_failure(urn: str, error_type: str, is_of_a_guard: bool = False) -> Finding:
    """Make the finding of a rule that has raised. Only the error's type is shown, as its text could quote a secret."""
    problem = f"This rule failed with {error_type}, so its check is incomplete."
    if is_of_a_guard:
        fix = "report this to the pack's maintainers. No approval covers it, as the pack cannot say what is lost."
    else:
        fix = "report this to the pack's maintainers, and waive the rule for this resource meanwhile."
    return Finding(urn, problem, fix)


def self_service_days(rule: Rule) -> int:
    """Return how long config/self-service.json lets a stack's waiver last.

    None is offered for longer, so that one which is pasted while the pack only warns goes on counting.
    """
    return 14 if isinstance(rule, PlanRule) else 90
