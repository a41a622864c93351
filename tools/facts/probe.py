"""Asks the real planner what one field does, and writes the answer as a record of the tables."""

import copy
from typing import Any

from sandbox.terraform.provider import GoogleProvider, Plan
from sandbox.terraform.schema import Field, dotted
from sandbox.wire import Json

Chain = tuple[Field, ...]

BASE_INPUTS: dict[str, Json] = {
    "Cluster": {"name": "prod", "location": "us-central1"},
    "NodePool": {"name": "workers", "cluster": "prod", "location": "us-central1"},
    "Network": {"name": "vpc"},
    "Subnetwork": {"name": "nodes", "network": "vpc", "ipCidrRange": "10.0.0.0/20", "region": "us-central1"},
    "Address": {"name": "ingress", "region": "us-central1"},
    "GlobalAddress": {"name": "ingress"},
    "Account": {"accountId": "gke-nodes"},
    "KeyRing": {"name": "gke", "location": "us-central1"},
    "CryptoKey": {"name": "disks", "keyRing": "projects/acme/locations/us-central1/keyRings/gke"},
    "Project": {"name": "Shop", "projectId": "shop-prod"},
    "SqlInstance": {
        "name": "orders",
        "region": "us-central1",
        "databaseVersion": "POSTGRES_15",
        "settings": {"tier": "db-f1-micro", "diskAutoresize": False},  # Autoresize hides a disk that shrinks.
    },
    "SqlDatabase": {"name": "shop", "instance": "orders"},
    "AlloyDbCluster": {"clusterId": "orders", "location": "us-central1", "initialUser": {"password": "aa"}},
    "SpannerInstance": {"name": "orders", "config": "regional-us-central1", "displayName": "Orders"},
    "SpannerDatabase": {"name": "shop", "instance": "orders"},
    "BigtableInstance": {"name": "events", "clusters": [{"clusterId": "events-a", "zone": "us-central1-a"}]},
    "BigtableTable": {"name": "clicks", "instanceName": "events"},
    "BigQueryDataset": {"datasetId": "sales"},
    "BigQueryTable": {"datasetId": "sales", "tableId": "orders"},
    "FirestoreDatabase": {"name": "shop", "locationId": "nam5", "type": "FIRESTORE_NATIVE"},
    "Bucket": {"name": "uploads", "location": "US"},
    "Disk": {"name": "ledger", "zone": "us-central1-a"},
    "RegionDisk": {"name": "ledger", "region": "us-central1", "replicaZones": ["us-central1-a", "us-central1-b"]},
    "FilestoreInstance": {
        "name": "shared",
        "tier": "BASIC_HDD",
        "fileShares": {"name": "home", "capacityGb": 1024},
        "networks": [{"network": "vpc", "modes": ["MODE_IPV4"]}],
    },
    "MemorystoreInstance": {"instanceId": "cache", "location": "us-central1", "shardCount": 1},
    "RedisInstance": {"name": "cache", "memorySizeGb": 1},
    "RedisCluster": {"name": "cache", "region": "us-central1", "shardCount": 1},
    "Secret": {"secretId": "login", "replication": {}},
    "RegionalSecret": {"secretId": "login", "location": "us-central1"},
    "Repository": {"repositoryId": "images", "location": "us", "format": "DOCKER"},
    "BackupPlan": {"name": "daily", "cluster": "prod", "location": "us-central1"},
}

# Pairs for the fields whose values the planner interprets. It takes any text for the rest.
_PAIRS: dict[str, tuple[Any, Any]] = {
    "ipCidrRange": ("10.0.0.0/20", "10.0.0.0/16"),
    "stackType": ("IPV4_ONLY", "IPV4_IPV6"),
    "rotationPeriod": ("100000s", "200000s"),
    "strategy": ("SURGE", "BLUE_GREEN"),
    "nodeVersion": ("1.30.1-gke.1", "1.31.1-gke.1"),
    "minMasterVersion": ("1.30.1-gke.1", "1.31.1-gke.1"),
    "redisVersion": ("REDIS_5_0", "REDIS_7_0"),
    "rowKeySchema": ("intsum", "intmax"),  # Bigtable's planner crashes on a type that it does not know.
    "type": ("intsum", "intmax"),
    "schema": ('[{"name":"aa","type":"STRING"}]', '[{"name":"bb","type":"STRING"}]'),
}
_BY_TYPE: dict[str, tuple[Any, Any]] = {"string": ("aa", "bb"), "number": (1, 2), "bool": (True, False)}

# name -> (what GKE returned, what the program says)
_SPELLINGS = {
    "link": ("projects/acme/global/networks/aa", "aa"),
    "relative": (
        "https://www.googleapis.com/compute/v1/projects/acme/global/networks/aa",
        "projects/acme/global/networks/aa",
    ),
    "netmask": ("10.4.0.0/14", "/14"),
    "case": ("AA", "aa"),
    "name": ("projects/acme/global/networks/aa", "projects/other/global/networks/aa"),
    "ending": ("projects/acme/global/networks/aa", "networks/aa"),
}
# A spelling that the provider accepts, and those that it then accepts as a matter of course.
_IMPLIED = {"name": ("ending",), "ending": ("link", "netmask"), "link": ("relative",)}
# The planner takes an unset list of these for one that GCP has yet to fill in.
_READ_BACK: dict[str, Json] = {"Disk": {"licenses": []}, "RegionDisk": {"licenses": []}}


def two_values(field: Field) -> tuple[Any, Any]:
    """Two values of a leaf. For a list or a range, the second extends the first."""
    if field.type in ("list", "set"):
        first, second = _BY_TYPE[field.element]
        return [first], [first, second]
    if field.type == "map":
        return {"key": "aa"}, {"key": "bb"}
    return _PAIRS.get(field.name, _BY_TYPE[field.type]) if field.type == "string" else _BY_TYPE[field.type]


def smallest(field: Field) -> Any:
    """A value of the field with nothing in it but what is required."""
    if not field.is_block:
        return two_values(field)[0]
    filled = {name: smallest(child) for name, child in field.children.items() if child.required}
    return filled if field.type == "block" else [filled]


def put(document: Json, chain: Chain, value: Any) -> Json:
    """A copy with the value at the end of the chain, in the first item of each list. Missing blocks are made."""
    document = holder = copy.deepcopy(document)
    for link in chain[:-1]:
        if holder.get(link.name) in (None, []):
            holder[link.name] = smallest(link)
        holder = holder[link.name] if link.type == "block" else holder[link.name][0]
    holder[chain[-1].name] = value
    return document


def get(document: Any, chain: Chain) -> Any:
    for link in chain:
        document = document[0] if isinstance(document, list) and document else document
        document = (document or {}).get(link.name)
    return document


class Prober:
    def __init__(self, provider: GoogleProvider, kind: str) -> None:
        self._provider = provider
        self._kind = kind
        self._settled: dict[str, tuple[Json, Json]] = {}

    def record(self, chain: Chain) -> Json:
        record = self._block(chain) if chain[-1].is_block else self._leaf(chain)
        return {"type": chain[-1].type, **record}

    def settled(self, blocks: Chain) -> tuple[Json, Json]:
        """The least inputs that hold these blocks, and a state in which they replace nothing."""
        key = dotted(blocks)
        if key not in self._settled:
            inputs = BASE_INPUTS[self._kind]
            if blocks and get(inputs, blocks) is None:
                inputs = put(inputs, blocks, smallest(blocks[-1]))
            state = self._plan(None, inputs).state | {"id": "deployed"} | _READ_BACK.get(self._kind, {})
            if "project" in state:  # A key is in its ring's project.
                state["project"] = "acme"
            if blocks and get(state, blocks) in (None, []):  # The planner suppresses some blocks that say nothing.
                state = put(state, blocks, smallest(blocks[-1]))
            if control := self._plan(state, inputs).replaces:
                raise ValueError(f"{self._kind} with an unchanged {key} is replaced through {sorted(control)}")
            self._settled[key] = inputs, state
        return self._settled[key]

    def _plan(self, state: Json | None, inputs: Json) -> Plan:
        return self._provider.plan(self._kind, state, inputs)

    def _block(self, chain: Chain) -> Json:
        inputs, state = self.settled(chain)
        added = self._plan(put(state, chain, None), inputs)
        record = {"change": "replace" if dotted(chain) in added.replaces else "update"}
        if not chain[-1].required:
            dropped = self._plan(state, put(inputs, chain, None))
            if dotted(chain) in dropped.replaces:
                record["drop"] = "replace"
            else:
                kept = not dropped.replaces and get(dropped.state, chain) not in (None, [])
                record["drop"] = "keep" if kept else "update"
        return record

    def _leaf(self, chain: Chain) -> Json:
        field = chain[-1]
        inputs, state = self.settled(chain[:-1])

        def move(old: Any, new: Any) -> Plan:
            return self._plan(put(state, chain, old), put(inputs, chain, new))

        first, second = two_values(field)
        forward, back = bool(move(first, second).replaces), bool(move(second, first).replaces)
        if forward == back:
            record: Json = {"change": "replace" if forward else "update"}
        elif forward == (field.type == "bool"):
            record = {"change": "one-way"}
        else:
            raise ValueError(f"{dotted(chain)} replaces when it is turned on or grows, which the tables cannot say")
        if record["change"] == "update":
            return record

        if not field.required:
            default = None if field.name in BASE_INPUTS[self._kind] and len(chain) == 1 else get(state, chain)
            if default and not field.computed:
                record["default"] = default
            old = second if default == first else first
            dropped = move(old, None)
            kept = get(dropped.state, chain) == old
            record["drop"] = "replace" if dropped.replaces else "keep" if kept else "update"
        is_text = field.type == "string" or (field.type == "list" and field.element == "string")
        if is_text and record["change"] == "replace" and field.name != "schema":
            pairs = {
                name: pair if field.type == "string" else ([pair[0]], [pair[1]]) for name, pair in _SPELLINGS.items()
            }
            same = [name for name, pair in pairs.items() if not move(*pair).replaces]
            implied = {other for name in same for other in _IMPLIED.get(name, ())}
            if same:
                record["same"] = [name for name in same if name not in implied]
        return record
