"""A Pulumi program that registers the resources in nodes.json. It needs no provider's SDK, and so starts quickly."""

import asyncio
import json
import os
from itertools import groupby
from pathlib import Path

import pulumi

VERSIONS = {"gcp": "10.2.0", "kubernetes": "4.34.2", "random": "4.21.4", "acme": "1.0.0"}
made, chart_values = {}, {}


def resolved(value):
    if isinstance(value, list):
        return [resolved(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "output" in value:
        output = made[value["of"]]
        for index, key in enumerate(value["output"].split(".")):
            output = output[key] if index else getattr(output, key)
        return output.apply(lambda text: value.get("gives") or value.get("within", "@").replace("@", text))
    if "previewed" in value:
        return value["previewed" if pulumi.runtime.is_dry_run() else "updated"]
    if "secret" in value:
        return pulumi.Output.secret(resolved(value["secret"]))
    return {key: resolved(item) for key, item in value.items()}


async def warn_if_unknown(values, chart):
    if not await values.is_known():
        pulumi.log.warn("Input properties have unknown values. Preview is incomplete.", chart)


def declare(node):
    """A stand-in for a chart, which has no children until its values are known. The real one warns of that too."""
    name, parent = node["name"], node["options"].get("parent")
    if node["type"].endswith(":Chart"):
        chart_values[name] = pulumi.Output.from_input(resolved(node["inputs"]["values"]))
        # An update registers the real one only once its values are known.
        waits_for = {} if pulumi.runtime.is_dry_run() else {"values": chart_values[name].apply(lambda _: None)}
        made[name] = pulumi.ComponentResource(node["type"], name, waits_for)
        pulumi.Output.from_input(warn_if_unknown(chart_values[name], made[name]))
    elif parent:
        chart_values[parent].apply(lambda _: register(node))
    else:
        register(node)


def register(node):
    options, package = dict(node["options"]), node["type"].partition(":")[0]
    for name in {"provider", "deleted_with", "parent"} & options.keys():
        options[name] = made[options[name]]
    for name in {"depends_on", "replace_with"} & options.keys():
        options[name] = [made[other] for other in options[name]]
    options["aliases"] = [pulumi.Alias(name=name) for name in options.get("aliases", ())]
    inputs = resolved(node["inputs"])
    if package == "pulumi":
        package = node["type"].rpartition(":")[2]
        options = pulumi.ResourceOptions(version=VERSIONS[package], **options)
        made[node["name"]] = pulumi.ProviderResource(package, node["name"], inputs, options)
    else:
        outputs = dict.fromkeys({(node["output"] or "id").partition(".")[0]} - {"id"})
        options = pulumi.ResourceOptions(version=VERSIONS[package], **options)
        made[node["name"]] = pulumi.CustomResource(node["type"], node["name"], outputs | inputs, options)


async def one_by_one(nodes):
    for node in nodes:
        declare(node)
        if "parent" not in node["options"]:
            await made[node["name"]].urn.future()


async def in_order(shared, *nodes):
    """Each resource waits for the one before it in its case, without depending on it."""
    await one_by_one([shared])
    cases = groupby(nodes, lambda node: node["name"].partition("-")[0])
    await asyncio.gather(*(one_by_one(list(case)) for _, case in cases))


declared = json.loads(Path(__file__).with_name("nodes.json").read_text())
if os.environ.get("REGISTER_IN_ORDER"):
    pulumi.export("registered", in_order(*declared))
else:
    for node in declared:
        declare(node)
