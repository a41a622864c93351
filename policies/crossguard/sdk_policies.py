"""The rules as ordinary SDK policies, for anyone's own `PolicyPack`."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pulumi_policy import (
    Policy,
    PolicyProviderResource,
    PolicyResource,
    PolicyResourceOptions,
    ReportViolation,
    ResourceValidationArgs,
    ResourceValidationPolicy,
    StackValidationArgs,
    StackValidationPolicy,
)
from pulumi_policy.proxy import UnknownValueError

from ..model.finding import Recorded
from ..model.ignore import IgnoreChanges
from ..model.resource import Options, Resource
from ..model.rule import ResourceGuard, ResourceRule, Rule
from ..model.stack import Member, StackSnapshot
from ..model.value import UNKNOWN, Value
from ..report.text import violations
from ..rules import RULES
from ..run.evaluator import Run
from ..run.invocation import from_environment
from ..run.settings import read_settings
from .metadata import describe


def policies() -> list[Policy]:
    """Every rule, as a `ResourceValidationPolicy` or a `StackValidationPolicy`. Those of one call share one run."""
    return SdkAdapter(RULES).policies()


class SdkAdapter:
    """The SDK calls each policy by itself. The first call about a resource evaluates it for all of them."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._run = Run(rules, from_environment())
        self._configured: set[str] = set()
        self._found: dict[str, list[Recorded]] = {}

    def policies(self) -> list[Policy]:
        return [self._policy(rule) for rule in self._run.rules.values()]

    def _policy(self, rule: Rule) -> Policy:
        if not isinstance(rule, ResourceRule | ResourceGuard):
            return StackValidationPolicy(**describe(rule), validate=partial(self._validate_stack, rule))
        remediate: Any = partial(self._remediate, rule) if isinstance(rule, ResourceRule) and rule.remediates else None
        return ResourceValidationPolicy(**describe(rule), validate=partial(self._validate, rule), remediate=remediate)

    def _configure(self, rule: Rule, args: ResourceValidationArgs | StackValidationArgs) -> None:
        """The SDK calls only the policies that are on, and applies their levels itself."""
        if rule.name not in self._configured:
            self._run.settings[rule.name] = read_settings(rule, "advisory", args.get_config())
            self._run.invocation = self._run.invocation._replace(tags=args.stack_tags)
            self._configured.add(rule.name)

    def _validate(self, rule: Rule, args: ResourceValidationArgs, report: ReportViolation) -> None:
        self._configure(rule, args)
        self._run.before_step()
        if args.urn not in self._found:
            self._found[args.urn] = self._run.check_resource(_resource(args))
        self._report(rule, self._found[args.urn], args.urn, report)

    def _validate_stack(self, rule: Rule, args: StackValidationArgs, report: ReportViolation) -> None:
        self._configure(rule, args)
        snapshot = StackSnapshot(map(_Member, args.resources))
        self._report(rule, self._run.check_stack(snapshot), snapshot.urn, report)

    def _report(self, rule: Rule, found: list[Recorded], urn: str, report: ReportViolation) -> None:
        for violation in violations(self._run.report(rule, found), urn) if found else ():
            report(violation.message, violation.urn)

    def _remediate(self, rule: ResourceRule, args: ResourceValidationArgs) -> Mapping[str, Any] | None:
        self._configure(rule, args)
        edits = self._run.edits(rule, _resource(args))
        for path, value in edits:
            holder: Any = args.props  # The SDK's proxy keeps a secret secret through a write.
            for key in path[:-1]:
                holder = holder[key]
            holder[path[-1]] = value
        return args.props if edits else None


def _resource(args: ResourceValidationArgs | PolicyProviderResource) -> Resource:
    read_inputs = partial(_value, args.props)
    if isinstance(args, PolicyProviderResource):
        return Resource(args.resource_type, args.urn, read_inputs, Options())
    provider = _resource(args.provider) if args.provider else None
    return Resource(args.resource_type, args.urn, read_inputs, _options(args.opts), provider)


def _options(opts: PolicyResourceOptions) -> Options:
    return Options(opts.protect, IgnoreChanges(opts.ignore_changes), opts.delete_before_replace, tuple(opts.aliases))


class _Member(Member):
    def __init__(self, resource: PolicyResource) -> None:
        self._resource, self.type, self.urn = resource, resource.resource_type, resource.urn

    @property
    def parent(self) -> str:
        return self._resource.parent.urn if self._resource.parent else ""

    @property
    def aliases(self) -> list[str]:
        return self._resource.opts.aliases

    def uses(self, field: str) -> tuple[str, ...]:
        return tuple(one.urn for one in self._resource.property_dependencies.get(field, ()))

    def outputs(self) -> Value:
        return _value(self._resource.props)


def _value(props: Mapping[str, Any]) -> Value:
    """The SDK has removed the secret marks, so any value may be a secret."""
    return Value(_plain(props), secret=True)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _item(value, key) for key in value}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_item(value, index) for index in range(len(value))]
    return value if isinstance(value, str | float | int | None) else UNKNOWN


def _item(holder: Any, key: str | int) -> Any:
    try:
        return _plain(holder[key]) if key != "__target" else None  # The proxies answer that key with themselves.
    except UnknownValueError:
        return UNKNOWN
