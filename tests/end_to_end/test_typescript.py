"""The pack on a TypeScript program, however it is started."""

import json

import pytest

from sandbox import toolchain
from sandbox.toolchain import ROOT

from . import GUARDED, fired

pytestmark = pytest.mark.sweep

CLAIM = """
import * as k8s from "@pulumi/kubernetes";

async function program() {
    new k8s.core.v1.PersistentVolumeClaim("orders", { metadata: { name: "orders" }, spec: { storageClassName: "%s" } });
}
"""
INLINE = f"""
import {{ LocalWorkspace }} from "@pulumi/pulumi/automation";

LocalWorkspace.selectStack({{ projectName: "demo", stackName: "dev", program }}, {{ workDir: "." }})
    .then((stack) => stack.preview({{ policyPacks: [{json.dumps(str(ROOT))}], onOutput: console.log }}));
"""


def test_a_replacement_is_reported_from_the_cli_and_from_an_inline_program(stack, installed):
    stack.switch_to_typescript(installed(toolchain.node))
    stack.deploy(CLAIM % "fast" + "program();")
    stack.use(CLAIM % "slow" + "program();")
    assert fired(stack.with_pack("preview")) == {"unapproved-replacement"}
    assert fired(stack.run_typescript(CLAIM % "slow" + INLINE)) == {"unapproved-replacement"}


IN_A_CHART = """
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

async function program() {
    const token: any = new pulumi.CustomResource(
        "acme:index:Token", "token", { seed: "%s", value: undefined }, { version: "1.0.0" });
    const parent = new pulumi.ComponentResource("kubernetes:helm.sh/v3:Chart", "chart");
    // A stand-in for a v3 Chart, which also declares its objects once its values are known.
    token.value.apply(() => %s.forEach(
        (name) => new k8s.core.v1.PersistentVolumeClaim(name, { metadata: { name } }, { parent })));
}
"""
PREVIEW_AND_UP = f"""
import {{ LocalWorkspace }} from "@pulumi/pulumi/automation";

const options = {json.dumps({"policyPacks": [str(ROOT)], "policyPackConfigs": [str(GUARDED)]})};
LocalWorkspace.selectStack({{ projectName: "demo", stackName: "dev", program }}, {{ workDir: "." }})
    .then(async (stack) => {{
        await stack.preview(options);
        await stack.up({{ ...options, onOutput: console.log }});
    }})
    .catch((error) => {{ console.error(error); process.exit(1); }});
"""


def test_an_inline_programs_chart_is_settled_by_a_preview_beside_the_update(stack, installed):
    stack.switch_to_typescript(installed(toolchain.node))
    stack.deploy(IN_A_CHART % ("one", ["data", "logs"]) + "program();")
    healthy = stack.run_typescript(IN_A_CHART % ("two", ["data", "logs"]) + PREVIEW_AND_UP)
    assert (healthy.code, fired(healthy, "mandatory")) == (0, set()), healthy.output

    stopped = stack.run_typescript(IN_A_CHART % ("three", ["data"]) + PREVIEW_AND_UP)
    assert (bool(stopped.code), fired(stopped, "mandatory")) == (True, {"unapproved-deletion"}), stopped.output
    assert 'no longer has PersistentVolumeClaim "logs"' in stopped.output
    assert sorted(stack.cloud.journal()) == ["create data", "create logs"]
