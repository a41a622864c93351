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
from sandbox.toolchain import ROOT

GUARDS = ("unapproved-replacement", "unapproved-deletion")
DATA_LOSS = "unapproved-data-loss"
VERDICTS = (*GUARDS, "unchecked-change")
"""A run is safe only if none of these speaks."""
SHIPPED = json.loads((ROOT / "config" / "enforce.json").read_text(encoding="utf-8"))

OPT_OUTS = {"preview_first": "previewFirst", "allow_unchecked": "allowUnchecked"}
BLIND_UPDATE = {"preview": False, "preview_first": False}
"""An update that no preview comes before, so that only the pack's predictions speak."""


class Seen(NamedTuple):
    rule: str
    resource: str
    level: str
    message: str

    @property
    def verdict(self):
        """Its rule, or unchecked-change for a doubt that a guard blocks."""
        return "unchecked-change" if self.message.startswith("This run may lose") else self.rule


class Outcome(NamedTuple):
    findings: list
    inputs: dict
    """By logical name, after remediation."""

    def of(self, *rules):
        return [one for one in self.findings if one.rule in rules]

    def names(self, *rules):
        return [one.resource for one in self.of(*rules)]

    def verdicts(self, *rules):
        return [one.verdict for one in self.of(*rules)]

    @property
    def doubts(self):
        """Their text, whichever rule reports them."""
        return "\n".join(one.message for one in self.findings if one.verdict == "unchecked-change")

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


def replay(*resources, before=None, config=None, command=None, previewed=None, **how):
    """Play one run. `before` is the prior state, as resources or as an export.

    With a prior state, the run has the shipped config/enforce.json, and `config` is laid over that. A test opts out
    of it with `preview_first=False` or `allow_unchecked=True`, which set those keys on the guards, or wholly with
    `shipped=False`.

    `command` is the arguments of a stand-in for the engine's process. Without it, no process is found. The update of a
    plain `up` is played after its preview, which sees the `previewed` resources if those differ.
    """
    config = dict(config or {})
    shipped = SHIPPED if how.pop("shipped", True) else {}
    opt_outs = {key: how.pop(name) for name, key in OPT_OUTS.items() if name in how}
    finding_the_engine = mock.patch("policies.inputs.state.source.find_engine")
    with tempfile.TemporaryDirectory() as folder, finding_the_engine as find_engine:
        process = command and EngineProcess(os.devnull, Path(folder), tuple(shlex.split(command)))
        find_engine.return_value = process or None
        if before is not None:
            state = Path(folder, "state.json")
            state.write_text(json.dumps(before if isinstance(before, dict) else engine.export(before)))
            for guard in GUARDS:
                config[guard] = {"priorState": str(state)} | config.get(guard, {})
            for guard in (*GUARDS, DATA_LOSS):
                config[guard] = opt_outs | config.get(guard, {})
            config = {rule: shipped.get(rule, {}) | config.get(rule, {}) for rule in shipped | config}
        if command and not how.get("preview", True) and re.fullmatch(r"up(?!.* (--skip-preview|-\w*f)).*", command):
            _played(previewed or resources, started(config=config, **how | {"preview": True}))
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
