"""What a rule is. The docstring of a rule's module is its manual page."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from ..facts.kinds import Kind
from .finding import Finding
from .loss import Plan
from .resource import Resource
from .stack import Stack


@dataclass(eq=False, repr=False, kw_only=True)
class Rule:
    name: str
    description: str
    """One line. Pulumi prints it above every finding."""
    severity: Literal["critical", "high", "medium", "low"]
    tags: tuple[str, ...]
    remediation: str
    kinds: Collection[Kind]
    """What a resource rule is called on. For a stack rule, the kinds whose inputs are kept for it."""
    auditable: bool = True
    """`pulumi policy analyze` can feed it. That gives no stack name and no `deleteBeforeReplace`."""
    finds_replacements: bool = False
    """Some of its findings are replacements that need no edit."""


@dataclass(eq=False, repr=False, kw_only=True)
class ResourceRule(Rule):
    check: Callable[[Resource], Iterable[Finding]]
    remediates: bool = False
    """Its findings carry edits."""
    superseded_by: str | None = None
    """The rule is silent while this other one is on."""


@dataclass(eq=False, repr=False, kw_only=True)
class StackRule(Rule):
    check: Callable[[Stack], Iterable[Finding]]
    reads_replacements: bool = False
    """It builds on the rules that find replacements, and so runs after them."""


@dataclass(eq=False, repr=False, kw_only=True)
class ResourceGuard(Rule):
    """A guard compares with the prior state. It starts disabled, and does no work until it is enabled."""

    check: Callable[[Plan], Iterable[Finding]]


@dataclass(eq=False, repr=False, kw_only=True)
class StackGuard(Rule):
    check: Callable[[Plan], Iterable[Finding]]


def is_guard(rule: Rule) -> bool:
    return isinstance(rule, ResourceGuard | StackGuard)
