"""Short ways to declare resources. Each is healthy unless a test changes it."""

import json

from policies.model.value import SECRET, SIGNATURE
from sandbox.engine import Declared

CLOUD_PLATFORM = "https://www.googleapis.com/auth/cloud-platform"
_OPTIONS = set(Declared.__dataclass_fields__) - {"type", "name", "inputs", "version"}


ENCRYPTED = {SIGNATURE: SECRET, "ciphertext": "v1:hush"}


def secret(value):
    return {SIGNATURE: SECRET, "value": value}


def declare(resource_type, name, defaults, /, sdk=None, **fields):
    """Keywords are resource options where they name one, and inputs otherwise. None removes a default."""
    options = {key: fields.pop(key) for key in _OPTIONS & fields.keys()}
    inputs = {key: value for key, value in (defaults | fields).items() if value is not None}
    return Declared(resource_type, name, inputs, version=sdk, **options)


def cluster(name="prod", /, **fields):
    defaults = {"location": "us-central1", "initialNodeCount": 1, "removeDefaultNodePool": True}
    return declare("gcp:container/cluster:Cluster", name, defaults, **fields)


def bare_cluster(name="prod", /, **fields):
    return cluster(name, **{"initialNodeCount": None, "removeDefaultNodePool": None, **fields})


def autopilot(name="prod", /, **fields):
    return bare_cluster(name, **{"enableAutopilot": True, **fields})


def scoped_autopilot(name="prod", /, **fields):
    return autopilot(name, **{"nodeConfig": {"oauthScopes": [CLOUD_PLATFORM]}, **fields})


def pool(name="workers", /, on=None, **fields):
    uses = fields.pop("uses", {}) | ({"cluster": [on]} if on else {})
    defaults = {"cluster": on.checked().get("name") if on else "elsewhere"}
    return declare("gcp:container/nodePool:NodePool", name, defaults, uses=uses, **fields)


def template(size="1Gi", labels=None, **fields):
    metadata = {"name": "data", **({"labels": labels} if labels else {})}
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    return {"metadata": metadata, "spec": spec, **fields}


def stateful_set(name="redis", /, spec=None, **fields):
    base = {"serviceName": "redis", "selector": {"matchLabels": {"app": "redis"}}, "volumeClaimTemplates": [template()]}
    defaults = {"metadata": {"name": "redis"}, "spec": base | (spec or {})}
    return declare("kubernetes:apps/v1:StatefulSet", name, defaults, **fields)


def core(kind, name, /, **fields):
    group = "storage.k8s.io" if kind == "StorageClass" else "core"
    return declare(f"kubernetes:{group}/v1:{kind}", name, {"metadata": {"name": name}}, **fields)


def release(name="postgres", /, **fields):
    return declare("kubernetes:helm.sh/v3:Release", name, {"chart": "postgresql"}, **fields)


def chart(name="chart", /):
    return declare("kubernetes:helm.sh/v4:Chart", name, {})


def kubeconfig(server="https://192.0.2.1", **user):
    return json.dumps(
        {
            "current-context": "a",
            "contexts": [{"name": one, "context": {"cluster": one, "user": one}} for one in "ab"],
            "clusters": [{"name": "a", "cluster": {"server": server}}, {"name": "b", "cluster": {"server": "other"}}],
            "users": [{"name": "a", "user": user}, {"name": "b", "user": {"token": "ya29.unused"}}],
        }
    )


def kubernetes_provider(name="gke", /, sdk="4.34.2", **fields):
    return declare("pulumi:providers:kubernetes", name, {"version": sdk, "kubeconfig": kubeconfig()}, **fields)


def gcp_provider(name="google", /, **fields):
    return declare("pulumi:providers:gcp", name, {"version": "10.2.0", "project": "acme"}, **fields)


def random_id(keepers, **fields):
    return declare("random:index/randomId:RandomId", "suffix", {"byteLength": 2}, keepers=keepers, **fields)


def account(name="nodes", /, **fields):
    return declare("gcp:serviceaccount/account:Account", name, {"accountId": "nodes-one"}, **fields)


def token(name="token", /, **fields):
    """A resource of a type that the pack has no table for."""
    return declare("acme:index:Token", name, {"length": 8}, **fields)


def uid(value="one"):
    return {"metadata": {"uid": value}}


def waived(rule, resource, **fields):
    return {rule: {"waivers": [{"resource": resource, "reason": "Planned", "expires": "2099-01-01", **fields}]}}
