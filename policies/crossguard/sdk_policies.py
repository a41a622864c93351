"""The rules as ordinary SDK policies, for anyone's own `PolicyPack`."""

import threading
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pulumi_policy import (
    EnforcementLevel,
    Policy,
    PolicyConfigSchema,
    PolicyProviderResource,
    PolicyResource,
    PolicyResourceOptions,
    ReportViolation,
    ResourceValidationArgs,
    ResourceValidationPolicy,
    Severity,
    StackValidationArgs,
    StackValidationPolicy,
)

from ..inputs.configuration.keys import read_settings, schema
from ..inputs.engine.process import invocation_from_environment
from ..inputs.state.source import LiveSource
from ..model.decision import Decision
from ..model.ignore import IgnoreChanges
from ..model.resource import Options, Resource
from ..model.rule import ResourceRule, Rule
from ..model.settings import Settings
from ..model.stack import Member, StackSnapshot
from ..model.value import Value
from ..report.fixes import on_a_page
from ..report.text import Messages, ignored_entry
from ..session import Session
from .metadata import is_of_the_stack_alone
from .sdk_servicer import (
    PolicyOfBothPasses,
    calling_packs_configuration,
    keep_advisory,
    make_the_last_advisory,
    unproxied,
)
from .stripped_keys import StrippedKeys


class SdkAdapter:
    """The SDK calls each policy by itself. The first call about a resource, or the stack, evaluates it for all."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._invocation = invocation_from_environment()
        self._settings = {rule.name: _at_unknown_level(rule, {}) for rule in rules}
        self._configured: set[str] = set()
        self._session: Session | None = None
        self._decided: dict[str | None, tuple[str, Decision]] = {}
        """a resource's URN, or None for the stack pass -> the URN of the call, and its decision"""
        self._stripped = StrippedKeys()
        self._messages = Messages()
        self._lock = threading.Lock()

    def policies(self) -> list[Policy]:
        return [self._policy(rule) for rule in self._rules]

    def _policy(self, rule: Rule) -> Policy:
        validate = partial(self._validate, rule)
        if is_of_the_stack_alone(rule):
            return StackValidationPolicy(**_described(rule), validate=validate)
        if not isinstance(rule, ResourceRule):
            return PolicyOfBothPasses(validate, self._stripped, **_described(rule))
        remediate: Any = partial(self._remediate, rule) if rule.remediates else None
        return ResourceValidationPolicy(**_described(rule), validate=validate, remediate=remediate)

    def _started(self, rule: Rule, args: ResourceValidationArgs | StackValidationArgs) -> Session:
        with self._lock:
            if self._session is None and (pack := calling_packs_configuration()) is not None:
                for each in self._rules:
                    self._settings[each.name] = read_settings(each, *pack.get(each.name, ("disabled", {})))
                self._configured.update(pack)
                keep_advisory(name for name, settings in self._settings.items() if settings.level == "advisory")
            if rule.name not in self._configured:  # The call is not a PolicyPack's own, or is on another thread.
                self._settings[rule.name] = _at_unknown_level(rule, args.get_config())
                self._configured.add(rule.name)
                if self._session:
                    self._session.configure(self._settings)
            if self._session is None:
                invocation = self._invocation._replace(tags=args.stack_tags)
                self._session = Session(self._rules, self._settings, invocation, LiveSource(self._settings, invocation))
                self._session.start()
            return self._session

    def _validate(
        self, rule: Rule, args: ResourceValidationArgs | StackValidationArgs, report: ReportViolation
    ) -> None:
        session = self._started(rule, args)
        if (settings := self._settings[rule.name]).mistakes:
            self._settings[rule.name] = settings._replace(mistakes=())
            for mistake in settings.mistakes:
                report(ignored_entry(mistake), None)
        urn, decision = self._decision(session, args)
        if not settings.knows_level:  # Its waivers may have arrived since.
            decision = session.decide_again(decision)
        for violation in self._messages.of([entry for entry in decision.entries if entry.rule is rule], urn):
            report(violation.message, violation.urn)
            if not violation.blocks and settings.blocks:
                make_the_last_advisory(report)

    def _decision(self, session: Session, args: ResourceValidationArgs | StackValidationArgs) -> tuple[str, Decision]:
        if isinstance(args, ResourceValidationArgs):
            if args.urn not in self._decided:
                self._decided[args.urn] = args.urn, session.resource(_resource(args, self._stripped))
            return self._decided[args.urn]
        if None not in self._decided:
            snapshot = StackSnapshot(_SdkMember(resource, self._stripped) for resource in args.resources)
            self._decided[None] = snapshot.urn, session.finish(snapshot)
        return self._decided[None]

    def _remediate(self, rule: ResourceRule, args: ResourceValidationArgs) -> Mapping[str, Any] | None:
        edits = self._started(rule, args).edits(rule, _resource(args, self._stripped))
        for path, value in edits:
            holder: Any = args.props  # The SDK's proxy keeps a secret secret through a write.
            for key in path[:-1]:
                holder = holder[key]
            holder[path[-1]] = value
        return args.props if edits else None


def _described(rule: Rule) -> dict[str, Any]:
    """The arguments that both kinds of SDK policy take."""
    return {
        "name": rule.name,
        "description": rule.description,
        "enforcement_level": EnforcementLevel.ADVISORY,
        "config_schema": PolicyConfigSchema(schema(rule)),
        "severity": Severity(rule.severity),
        "tags": list(rule.tags),
        "remediation_steps": on_a_page(rule.fixes),
    }


def _at_unknown_level(rule: Rule, properties: Mapping[str, Any]) -> Settings:
    return read_settings(rule, "advisory", properties)._replace(knows_level=False, permits_stack_waivers=False)


def _resource(args: ResourceValidationArgs | PolicyProviderResource, stripped: StrippedKeys) -> Resource:
    read_inputs = partial(_value, stripped, args.urn, args.props)
    if isinstance(args, PolicyProviderResource):
        return Resource(args.resource_type, args.urn, read_inputs, Options())
    provider = _resource(args.provider, stripped) if args.provider else None
    return Resource(args.resource_type, args.urn, read_inputs, _options(args.opts), provider)


def _options(opts: PolicyResourceOptions) -> Options:
    return Options(opts.protect, IgnoreChanges(opts.ignore_changes), opts.delete_before_replace, tuple(opts.aliases))


class _SdkMember(Member):
    def __init__(self, resource: PolicyResource, stripped: StrippedKeys) -> None:
        self._resource, self._stripped, self.type, self.urn = resource, stripped, resource.resource_type, resource.urn

    @property
    def parent(self) -> str:
        return self._resource.parent.urn if self._resource.parent else ""

    @property
    def aliases(self) -> list[str]:
        return self._resource.opts.aliases

    def uses(self, field: str) -> tuple[str, ...]:
        return tuple(used.urn for used in self._resource.property_dependencies.get(field, ()))

    def outputs(self) -> Value:
        return _value(self._stripped, self.urn, self._resource.props)


def _value(stripped: StrippedKeys, urn: str, props: Mapping[str, Any]) -> Value:
    """The SDK has removed the secret marks, so any value may be a secret."""
    return Value(stripped.restored(urn, unproxied(props)), secret=True)
