"""Each page's "this" draws one finding of its rule, and its "use instead" draws nothing and replaces nothing."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
import yaml

from policies.rules import RULES
from sandbox import toolchain
from sandbox.chart_repository import helm_environment
from sandbox.engine import Declared, export

from . import command
from .builders import ENCRYPTED, pool, template
from .replay import BLIND_UPDATE, GUARDS, replay

LEGACY_OFF = {"disable-legacy-endpoints": "true"}
# What the examples say in words: what the cloud has returned, and how the engine is run.
RETURNED = {
    "node-metadata-drift": {"nodeConfig": {"metadata": LEGACY_OFF}},
    "protect-deadlock": {"nodeConfig": {"metadata": LEGACY_OFF}},
    "live-drift": {"maxPodsPerNode": 256},
    "endless-diff": {"nodeConfig": {"tags": ["ssh", "web"]}},
    "statefulset-immutable-drift": {"spec": {"volumeClaimTemplates": [template(apiVersion="v1")]}},
    "release-upgrade-refused": {"resourceNames": {"StatefulSet.apps/apps/v1": ["orders"]}},
}
WITHOUT_A_PREVIEW = ("endless-diff", "live-drift", "unchecked-change")
ON_A_STORED_STATE = "unfinished-replacement"
each_rule = pytest.mark.parametrize("rule", [rule.name for rule in RULES if rule.name != ON_A_STORED_STATE])


@pytest.fixture(scope="module")
def pages():
    return json.loads(subprocess.check_output([sys.executable, "-m", "tests.page_examples"], cwd=toolchain.ROOT))


@pytest.fixture(autouse=True)
def helm_on_path(rule, installed, monkeypatch):
    if rule == "release-upgrade-refused":
        with helm_environment(installed(toolchain.helm)) as environment:
            for name, value in environment.items():
                monkeypatch.setenv(name, value)
            yield
    else:
        yield


def declared(requests, live=None):
    def name_in(reference):
        return reference.split("::")[3]

    resources = {}
    for request in requests:
        inputs, is_provider = request.get("object", {}), request["type"].startswith("pulumi:providers:")
        uses = {key: used["urns"] for key, used in request.get("propertyDependencies", {}).items() if used}
        resources[request["name"]] = Declared(
            request["type"],
            request["name"],
            inputs | {"version": request["version"]} if is_provider else inputs,
            provider=resources[name_in(request["provider"])] if "provider" in request else None,
            uses={key: [resources[name_in(urn)] for urn in urns] for key, urns in uses.items()},
            protect=request.get("protect", False),
            ignore=request.get("ignoreChanges", []),
            delete_first=request.get("deleteBeforeReplace", False) if "deleteBeforeReplaceDefined" in request else None,
            was=next((alias["spec"]["name"] for alias in request.get("aliases", ()) if "name" in alias["spec"]), None),
            live=live,
        )
    return list(resources.values())


def as_stored(resource):
    is_secret = resource.type.endswith(":Secret")
    return replace(resource, inputs=resource.inputs | {"stringData": ENCRYPTED}) if is_secret else resource


def continue_from(before, resource):
    old = next((one for one in before if one.name in (resource.name, resource.was) and one.type == resource.type), None)
    resource.live = old and old.live
    if old and "name" in old.inputs and "name" not in resource.inputs:  # The GCP provider keeps the name.
        resource.inputs |= {"name": old.inputs["name"], "__defaults": ["name"]}


def run(rule, page, title, is_deployed):
    live = RETURNED.get(rule, {})
    # A doubt about a chain lasts until the way out of it has been deployed.
    deployed = page[title] if rule == "unchecked-change" else page.get("deployed") or page["this"]
    before = [as_stored(one) for one in declared(deployed, live)]
    now = declared(page.get(title) or page["deployed"], RETURNED.get(rule))
    how = {"preview": rule not in WITHOUT_A_PREVIEW}
    if waivers := page.get(f"{title} waivers"):
        how["waivers"] = json.dumps(yaml.safe_load(waivers)["config"]["gke-drift-guard:waivers"], default=str)
    if is_deployed:
        how |= {"before": before, "config": {guard: {"stackWaivers": True} for guard in GUARDS}}
        how |= {} if how["preview"] else BLIND_UPDATE
        how["command"] = "preview" if how["preview"] else "up --skip-preview"
        for resource in now:
            continue_from(before, resource)
    return replay(*now, **how)


@each_rule
def test_this_draws_one_finding(rule, pages):
    outcome = run(rule, pages[rule], "this", is_deployed="deployed" in pages[rule] or rule == "unchecked-change")
    assert len(outcome.of(rule)) == 1


@each_rule
def test_use_instead_is_silent_on_the_deployed_stack(rule, pages):
    assert run(rule, pages[rule], "instead", is_deployed=True).findings == []
    if "deployed" not in pages[rule]:
        assert not run(rule, pages[rule], "instead", is_deployed=False).of(rule)


@pytest.mark.parametrize("rule", [ON_A_STORED_STATE])
def test_the_examples_that_are_a_stored_state(rule, pages, tmp_path):
    def audited(title):
        state = export([pool(in_state=json.loads(pages[rule][f"{title} state"]))])
        return command.run("audit", command.saved(tmp_path / "state.json", state), "--format=json").of(rule)

    assert len(audited("this")) == 1
    assert not audited("instead")
