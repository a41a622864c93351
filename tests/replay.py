"""Plays one preview or update against the pack, in this process, through either public adapter."""

import json
import os
import re
import shlex
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import yaml
from google.protobuf import empty_pb2, json_format
from pulumi.runtime.proto import analyzer_pb2 as pb
from pulumi_policy import EnforcementLevel
from pulumi_policy.policy import _PolicyAnalyzerServicer

from policies.crossguard.sdk_policies import SdkAdapter
from policies.crossguard.server import Pack
from policies.inputs.engine.process import EngineProcess
from policies.model.urn import name_of
from policies.rules import RULES
from sandbox import engine

GUARDS = ("unapproved-replacement", "unapproved-deletion")
VERDICTS = (*GUARDS, "unchecked-change")
"""A run is safe only if none of these speaks."""


class Seen(NamedTuple):
    rule: str
    resource: str
    level: str
    message: str


class Outcome(NamedTuple):
    findings: list
    inputs: dict
    """By logical name, after remediation."""

    def of(self, *rules):
        return [one for one in self.findings if one.rule in rules]

    def names(self, *rules):
        return [one.resource for one in self.of(*rules)]

    def text(self, *rules):
        return "\n".join(one.message for one in (self.of(*rules) if rules else self.findings))


def offered(text):
    """The waivers to paste, as a stack's file or a policy's would read them once they have been given a reason."""
    return [
        yaml.safe_load(line.replace("SAY WHY", "Planned")) for line in re.findall(r"^ +(?:- )?(\{.*\})$", text, re.M)
    ]


def through_serve(rules=RULES, extra=()):
    return Pack(rules, list(extra)).calls()


def through_policies(rules=RULES):
    """The stock servicer that `PolicyPack` would start."""
    servicer = _PolicyAnalyzerServicer("stock", "0.0.1", SdkAdapter(rules).policies(), EnforcementLevel.ADVISORY)
    servicer._configure_runtime_settings = lambda: None  # It would leave this process's Pulumi runtime configured.
    types = {"Configure": pb.ConfigureAnalyzerRequest, "AnalyzeStack": pb.AnalyzeStackRequest}
    types |= {"Remediate": pb.AnalyzeRequest, "Analyze": pb.AnalyzeRequest, "GetAnalyzerInfo": empty_pb2.Empty}

    def call(name):
        return lambda data: getattr(servicer, name)(types[name].FromString(data), None).SerializeToString()

    return {name: call(name) for name in types}


def on_another_thread():
    """A pack that wraps each policy, as one that runs them in parallel would."""
    validate = SdkAdapter._validate

    def elsewhere(*arguments):
        with ThreadPoolExecutor(1) as worker:
            worker.submit(validate, *arguments).result()

    with mock.patch.object(SdkAdapter, "_validate", elsewhere):
        return through_policies()


def started(adapter=through_serve, config=None, preview=True, tags=None, stack_config=(), waivers=None):
    """The guards are off unless `config` names them. `waivers` is the stack's own, as data or as text."""
    values = dict.fromkeys(stack_config, "a")
    if waivers is not None:
        values["gke-drift-guard:waivers"] = waivers if isinstance(waivers, str) else json.dumps(waivers)
    identity = {"PULUMI_ORGANIZATION": "organization", "PULUMI_PROJECT": "demo", "PULUMI_STACK": "dev"}
    with mock.patch.dict(
        os.environ,
        identity,
        PULUMI_DRY_RUN=json.dumps(preview),
        PULUMI_CONFIG=json.dumps(values),
    ):
        calls = adapter()
    if tags is not None:
        request = pb.AnalyzerStackConfigureRequest(
            project="demo", stack="dev", dry_run=preview, tags=tags, config=values
        )
        calls["ConfigureStack"](request.SerializeToString())
    guards_off = {guard: {"enforcementLevel": "disabled"} for guard in GUARDS}
    calls["Configure"](engine.configure_request(guards_off | (config or {})))
    return calls


def seen(reply):
    return [
        Seen(one.policyName, name_of(one.urn), pb.EnforcementLevel.Name(one.enforcementLevel).lower(), one.message)
        for one in pb.AnalyzeResponse.FromString(reply).diagnostics
    ]


def replay(*resources, before=None, config=None, command=None, previewed=None, is_strict=False, **how):
    """`before` is the prior state, as resources or as an export, and makes the guards mandatory.

    So that a case shows one thing, they then run no preview and let doubts warn, unless `is_strict`.

    `command` is the arguments of a stand-in for the engine's process. Without it, no process is found. The update of a
    plain `up` is played after its preview, which only warns, and sees the `previewed` resources if those differ.
    With `preview_may_block`, that preview has the update's own levels.
    """
    config, preview_may_block = dict(config or {}), how.pop("preview_may_block", False)
    finding_the_engine = mock.patch("policies.inputs.state.source.find_engine")
    with tempfile.TemporaryDirectory() as folder, finding_the_engine as find_engine:
        process = command and EngineProcess(os.devnull, Path(folder), tuple(shlex.split(command)))
        find_engine.return_value = process or None
        if before is not None:
            state = Path(folder, "state.json")
            state.write_text(json.dumps(before if isinstance(before, dict) else engine.export(before)))
            for guard in GUARDS:
                config[guard] = {"enforcementLevel": "mandatory", "priorState": str(state), **config.get(guard, {})}
                config[guard] = ({} if is_strict else {"previewFirst": False, "allowUnchecked": True}) | config[guard]
        if command and not how.get("preview", True) and re.fullmatch(r"up(?!.* (--skip-preview|-\w*f)).*", command):
            passing = {rule: entry | {"enforcementLevel": "advisory"} for rule, entry in config.items()}
            levels = config if preview_may_block else passing
            _played(previewed or resources, started(config=levels, **how | {"preview": True}))
        return _played(resources, started(config=config, **how))


def _played(resources, calls):
    outcome = Outcome([], {})
    outcome.findings.extend(seen(calls["Analyze"](engine.analyze_request(engine.ROOT_STACK))))
    everything = engine.with_default_providers(resources)
    for resource in everything:
        inputs = resource.checked()
        for remediation in pb.RemediateResponse.FromString(
            calls["Remediate"](engine.remediate_request(resource))
        ).remediations:
            inputs = json_format.MessageToDict(remediation.properties)
        outcome.inputs[resource.name] = inputs
        outcome.findings.extend(seen(calls["Analyze"](engine.analyze_request(resource, inputs))))
    outcome.findings.extend(seen(calls["AnalyzeStack"](engine.stack_request(reversed(everything)))))
    return outcome
