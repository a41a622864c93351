"""A stand-in for pulumi-kubernetes' Helm Release. The real `helm template` says what one of a local chart holds."""

import json
import os
import re
import subprocess
import uuid
from collections import defaultdict
from collections.abc import Sequence

import yaml

from ..wire import UNKNOWN, Json
from .clusters import cluster_for
from .plugin import NEVER_READY, NotReadyError, StandIn, Urn, Verdict

HELM_VARIABLE = "STAND_IN_HELM"
"""The real provider has Helm built in, and so works with none on PATH."""


class Releases(StandIn):
    def __init__(self, settings: Json) -> None:
        super().__init__()
        self.settings = settings

    def delete(self, urn: Urn, identifier: str, state: Json) -> None:
        for key, names in state.get("resourceNames", {}).items():
            for name in names:
                manifest = {"kind": re.split("[./]", key)[0], "apiVersion": key.partition("/")[2]}
                cluster_for(self.settings).delete(manifest, f"{state['namespace']}/{name}")

    def check(self, urn: Urn, old: Json, new: Json, suffix: str) -> Json:
        return {"name": old.get("name", f"{urn.name}-{suffix[:8]}"), "namespace": "default"} | new

    def diff(self, urn: Urn, old: Json, state: Json, new: Json, ignored: Sequence[str]) -> Verdict:
        return Verdict([key for key in ("name", "namespace") if old[key] != new[key]])

    def write(self, urn: Urn, inputs: Json, state: Json | None, preview: bool) -> tuple[str, Json]:
        if preview:
            return "", inputs | {"resourceNames": UNKNOWN, "status": UNKNOWN}
        command = [
            os.environ[HELM_VARIABLE],
            "template",
            "--no-hooks",
            "--values=-",
            "--",
            inputs["name"],
            inputs["chart"],
        ]
        values = json.dumps(inputs.get("values", {}))
        manifest = subprocess.run(command, input=values, capture_output=True, text=True, check=True).stdout
        names = defaultdict(list)
        self.delete(urn, "", state or {})
        for one in filter(None, yaml.safe_load_all(manifest)):
            group = one["apiVersion"].rpartition("/")[0]
            names[f"{one['kind']}{group and '.'}{group}/{one['apiVersion']}"].append(one["metadata"]["name"])
            owner = {"meta.helm.sh/release-name": inputs["name"], "meta.helm.sh/release-namespace": inputs["namespace"]}
            one["metadata"] |= {"namespace": inputs["namespace"], "uid": str(uuid.uuid4()), "annotations": owner}
            cluster_for(self.settings).apply(one, f"{inputs['namespace']}/{one['metadata']['name']}")
        has_failed = NEVER_READY in values
        revision = state["status"]["revision"] + 1 if state else 1
        status = {"status": "failed" if has_failed else "deployed", "revision": revision}
        written = f"{inputs['namespace']}/{inputs['name']}", inputs | {"resourceNames": names, "status": status}
        if has_failed:
            raise NotReadyError(*written)
        return written
