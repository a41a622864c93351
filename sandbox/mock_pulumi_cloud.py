"""A mock of Pulumi Cloud, with one organization, one stack and one policy pack.

It is written from the CLI's client. It shows what the CLI does with these answers, not what the service answers.
"""

import gzip
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import loopback
from .wire import Json
from .workspace import PROJECT, STACK

ORGANIZATION = "acme"
GROUP = "production"
"""The policy group that the stack is in."""

_ORGANIZATION = f"/api/orgs/{ORGANIZATION}"
_STACKS = f"/api/stacks/{ORGANIZATION}/{PROJECT}"
_STACK = f"{_STACKS}/{STACK}"
_RUN = rf"{_STACK}/update/(\d+)"


class MockPulumiCloud:
    def __init__(self) -> None:
        self.address = self.storage_address = ""
        self.calls: list[tuple[str, str]] = []
        """Each method and path, in order."""
        self.pack: Json = {}
        """What the publisher said of it."""
        self.archive = b""
        self.downloads = 0
        self.runs: list[str] = []
        """`preview` or `update`, for each that was started."""
        self.config: Json = {}
        """The policy group's."""
        self.tags: Json = {}
        self._required: list[Json] = []
        self._deployment: Json = {}
        self._updating: int | None = None

    @property
    def environment(self) -> dict[str, str]:
        """Logs the CLI in."""
        return {"PULUMI_BACKEND_URL": f"http://{self.address}", "PULUMI_ACCESS_TOKEN": "not-a-token"}

    def download(self, method: str, path: str, body: bytes) -> tuple[int, bytes]:
        """The storage that holds the pack's archive. The CLI fetches it from wherever the service says."""
        self.downloads += 1
        return 200, self.archive

    def respond(self, method: str, path: str, body: bytes) -> tuple[int, Any]:
        path = path.partition("?")[0]
        self.calls.append((method, path))
        if (method, path) == ("PUT", "/upload"):
            self.archive = body
            return 200, {}
        request = json.loads((gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body) or "{}")
        call = f"{method} {path}"
        if _kind_started(call, request) == "update" and self._updating is not None:  # A preview takes no lock.
            return 409, {"code": 409, "message": "another update is in progress"}
        for answer in (self._on_policies, self._on_the_stack, self._on_a_run):
            if (reply := answer(call, request)) is not None:
                return 200, reply
        return 404, {"code": 404, "message": f"the mock has no {call}"}

    def _on_policies(self, call: str, request: Json) -> Json | None:
        if call == f"POST {_ORGANIZATION}/policypacks":
            self.pack = request
            return {"version": 1, "uploadURI": f"http://{self.address}/upload"}
        if re.fullmatch(rf"POST {_ORGANIZATION}/policypacks/.+/complete", call):
            return {}
        if call == f"PATCH {_ORGANIZATION}/policygroups/{GROUP}":
            stored = {"versionTag": self.pack["versionTag"], "packLocation": f"http://{self.storage_address}/"}
            self._required = [request["addPolicyPack"] | stored]
            self.config = request["addPolicyPack"].get("config", {})
            return {}
        return None

    def _on_the_stack(self, call: str, request: Json) -> Json | None:
        if call == "GET /api/user":
            return {"githubLogin": ORGANIZATION, "organizations": [{"githubLogin": ORGANIZATION}]}
        if call in (f"POST {_STACKS}", f"GET {_STACK}"):
            return {"orgName": ORGANIZATION, "projectName": PROJECT, "stackName": STACK}
        if call == f"PATCH {_STACK}/tags":
            self.tags = request
            return {}
        if call == f"GET {_STACK}/export":
            return {"version": 3, "deployment": self._deployment}
        return None

    def _on_a_run(self, call: str, request: Json) -> Json | None:
        if kind := _kind_started(call, request):
            self.runs.append(kind)
            if kind == "update":
                self._updating = len(self.runs)
            return {"updateID": str(len(self.runs)), "requiredPolicies": self._required}
        if re.fullmatch(rf"POST {_RUN}", call):
            return {"version": len(self.runs), "token": "not-a-lease"}
        if re.fullmatch(rf"PATCH {_RUN}/checkpoint", call):
            self._deployment = request.get("deployment") or self._deployment
            return {}
        if completed := re.fullmatch(rf"POST {_RUN}/complete", call):
            if int(completed[1]) == self._updating:
                self._updating = None
            return {}
        if re.fullmatch(rf"POST {_RUN}/(events/batch|renew_lease)", call):
            return {"token": "not-a-lease"}
        return None


def _kind_started(call: str, request: Json) -> str | None:
    """The preview that `pulumi up` shows first is an update with `dryRun`."""
    if call not in (f"POST {_STACK}/preview", f"POST {_STACK}/update"):
        return None
    return "preview" if request["options"].get("dryRun") else "update"


@contextmanager
def mock_pulumi_cloud() -> Iterator[MockPulumiCloud]:
    service = MockPulumiCloud()
    with (
        loopback.serving(service.respond) as service.address,
        loopback.serving(service.download) as service.storage_address,
    ):
        yield service
