"""Edits to data stores that one pair of values does not show. The planner supplies each answer.

A row is (table, what GCP returned, what the program says), each on top of the table's least inputs.
"""

import itertools
import json

COMPUTE = "https://www.googleapis.com/compute/v1/projects"
KEY = "projects/acme/locations/us/keyRings/ring/cryptoKeys/"
NETWORK = "projects/acme/global/networks/vpc"


def every_move(kind, values):
    return [(kind, old, new) for old, new in itertools.product(values, repeat=2)]


def settings(**fields):
    return {"settings": {"tier": "db-f1-micro", **fields}}


def switchover(engine, names, **replica):
    primary = {"databaseVersion": engine, "instanceType": "CLOUD_SQL_INSTANCE", "replicaNames": ["standby"]}
    demoted = {"instanceType": "READ_REPLICA_INSTANCE", "replicaNames": names, "masterInstanceName": "standby"}
    return "SqlInstance", primary, primary | demoted | ({"replicaConfiguration": replica} if replica else {})


CLOUD_SQL = [
    *(
        ("SqlInstance", settings(diskSize=80, diskAutoresize=was), settings(diskSize=size, diskAutoresize=now))
        for was, now, size in itertools.product((True, False), (True, False, None), (50, 80, 100, None))
    ),
    *every_move("SqlInstance", [{"databaseVersion": name} for name in ("POSTGRES_14", "POSTGRES_16", "MYSQL_8_0")]),
    *(("SqlInstance", settings(diskType="PD_SSD"), settings(diskType=name)) for name in ("pd-ssd", "pd_hdd", None)),
    *every_move(
        "SqlInstance",
        [settings(ipConfiguration={"privateNetwork": network}) for network in (NETWORK, f"{NETWORK}-2", "", None)],
    ),
    ("SqlInstance", settings(ipConfiguration={"privateNetwork": NETWORK}), settings()),
    ("SqlInstance", settings(ipConfiguration={"privateNetwork": NETWORK}, collation="a"), {"settings": None}),
    (
        "SqlInstance",
        {"instanceType": "READ_REPLICA_INSTANCE", "masterInstanceName": "a", "replicaConfiguration": {"username": "a"}},
        {"instanceType": "CLOUD_SQL_INSTANCE"},
    ),
    *(
        switchover(engine, names, **replica)
        for engine in ("POSTGRES_15", "SQLSERVER_2019_STANDARD")
        for names in ([], ["standby"], None)
        for replica in ({}, {"cascadableReplica": True}, {"cascadableReplica": False})
    ),
]

IMAGES = {
    "debian-cloud/debian-12-bookworm-v20240110": (
        "debian-12",
        "debian-11",
        "debian/debian-12",
        "debian-cloud/debian-12",
        "other/debian-12",
        "family/debian-12",
        "global/images/family/debian-12",
        "global/images/debian-12",
        "projects/debian-cloud/global/images/family/debian-12",
        "projects/debian-cloud/global/images/debian-12-bookworm-v20240110",
        f"{COMPUTE}/debian-cloud/global/images/debian-12-bookworm-v20240110",
        f"{COMPUTE}/debian-cloud/global/images/debian-12-bookworm-v20250101",
        "debian-12-arm64",
        None,
    ),
    "debian-cloud/debian-12-bookworm-arm64-v20240110": ("debian-12", "debian-12-arm64"),
    "ubuntu-os-cloud/ubuntu-2204-jammy-v20240110": ("ubuntu-os-cloud/ubuntu-2204-lts", "ubuntu-2004-lts"),
    "ubuntu-os-cloud/ubuntu-2404-noble-amd64-v20240110": ("ubuntu/ubuntu-2404-lts-amd64", "ubuntu-2404-lts"),
    "ubuntu-os-cloud/ubuntu-minimal-2204-jammy-arm64-v20240110": ("ubuntu-minimal-2204-lts-arm64", "ubuntu-2204-lts"),
    "cos-cloud/cos-109-17800-66-78": ("cos-cloud/cos-109-lts", "cos-cloud/cos-stable"),
    "windows-cloud/windows-server-2022-dc-v20240110": ("windows-cloud/windows-2022", "windows-2019"),
    "suse-cloud/sles-15-sp5-v20240110-x86-64": ("suse-cloud/sles-15", "sles/sles-15", "sles-12"),
    "acme/build-20240110": ("golden", "acme/build"),
}
DISKS = [
    *(
        (kind, {"image": f"{COMPUTE}/{image.replace('/', '/global/images/')}"}, {"image": name})
        for kind in ("Disk", "RegionDisk")
        for image, names in IMAGES.items()
        for name in names
    ),
    *(
        (kind, {"type": disk, "provisionedIops": 3000}, {"type": disk, "provisionedIops": 4000})
        for kind in ("Disk", "RegionDisk")
        for disk in ("hyperdisk-balanced", "pd-extreme")
    ),
    *(
        (kind, {field: f"{COMPUTE}/acme/{path}"}, {field: spelt})
        for kind in ("Disk", "RegionDisk")
        for field, path in (("snapshot", "global/snapshots/aa"), ("sourceDisk", "zones/us-central1-a/disks/aa"))
        for spelt in ("aa", "bb", path, f"projects/acme/{path}", f"projects/other/{path}", f"{COMPUTE}/acme/{path}")
    ),
    ("Disk", {"type": "pd-ssd"}, {"type": "projects/acme/zones/us-central1-a/diskTypes/pd-ssd"}),
    *(
        (
            "RegionDisk",
            {"replicaZones": [f"{COMPUTE}/acme/zones/{zone}" for zone in "ab"]},
            {"replicaZones": list(zones)},
        )
        for zones in ("ab", "ba", "ac")
    ),
    *every_move("Disk", [{"guestOsFeatures": [{"type": name} for name in names]} for names in ("ab", "ba", "a", "")]),
    *every_move("FilestoreInstance", [{"fileShares": {"name": "home", "capacityGb": size}} for size in (1024, 2048)]),
]


def column(name, kind="STRING", **more):
    return {"name": name, "type": kind, **more}


ID, NOTE = column("id", "INTEGER"), column("note")
SCHEMAS = [
    json.dumps(columns)
    for columns in (
        [],
        [ID],
        [ID, NOTE],
        [NOTE, ID],
        [ID, column("remark")],
        [column("id", "int64", mode="NULLABLE", description="Its number"), NOTE],
        [column("id"), NOTE],
        [ID, column("note", mode="REQUIRED")],
        [ID, column("note", mode="REPEATED")],
        [ID, column("note", "RECORD", fields=[ID])],
        [ID, column("note", "RECORD", fields=[ID, NOTE])],
    )
]
EXTERNAL = {"autodetect": False, "sourceUris": ["gs://uploads/*"]}
LAKE = {"fileFormat": "PARQUET", "tableFormat": "ICEBERG", "storageUri": "gs://uploads/"}
BIGQUERY = [
    *every_move("BigQueryTable", [{"schema": schema} for schema in SCHEMAS]),
    *(("BigQueryTable", {"schema": old}, {"schema": SCHEMAS[1]}) for old in ("null", "")),
    *every_move(
        "BigQueryTable", [{"schema": schema, "externalDataConfiguration": EXTERNAL} for schema in SCHEMAS[1:3]]
    ),
    *every_move("BigQueryTable", [{"schema": schema, "ignoreAutoGeneratedSchema": True} for schema in SCHEMAS[1:5]]),
    *every_move(
        "BigQueryTable",
        [{"externalDataConfiguration": EXTERNAL | {"schema": schema}} for schema in (*SCHEMAS[1:4], f" {SCHEMAS[1]}")],
    ),
    *(
        (
            "BigQueryTable",
            {"biglakeConfiguration": LAKE | {"connectionId": "acme.us.lake"}},
            {"biglakeConfiguration": LAKE | {"connectionId": f"projects/acme/locations/US/connections/{name}"}},
        )
        for name in ("lake", "pond")
    ),
    *(("BigQueryDataset", {"location": old}, {"location": new}) for old in ("US", "EU") for new in ("us", "eu", None)),
]


def clusters(*described):
    keys = ("clusterId", "zone", "storageType")
    return {"clusters": [dict(zip(keys, text.split(), strict=False)) for text in described]}


def replicas(*locations):
    return {"replication": {"userManaged": {"replicas": [{"location": location} for location in locations]}}}


BIGTABLE_CLUSTERS = (["a x"], ["a y"], ["b y HDD"], ["a x", "b y"], ["b y", "a x"], ["b y", "a x HDD"], ["c z", "a x"])
REDIS_VERSIONS = ("REDIS_5_0", "REDIS_6_X", "REDIS_7_0", "REDIS_7_2")
OTHERS = [
    *every_move("BigtableInstance", [clusters(*described) for described in BIGTABLE_CLUSTERS]),
    ("BigtableTable", {}, {"instanceName": "projects/acme/instances/events"}),
    *every_move("RedisInstance", [{"redisVersion": version} for version in REDIS_VERSIONS]),
    *(("RedisInstance", {"authorizedNetwork": NETWORK}, {"authorizedNetwork": name}) for name in ("vpc", "other")),
    *every_move("SpannerDatabase", [{"ddls": list(statements)} for statements in ("", "a", "ab", "ba", "ac", "abc")]),
    *(
        (
            "SpannerDatabase",
            {"encryptionConfig": {"kmsKeyName": f"{KEY}a", "kmsKeyNames": [f"{KEY}a"]}},
            {"encryptionConfig": new},
        )
        for new in ({"kmsKeyName": f"{KEY}a"}, {"kmsKeyName": f"{KEY}b"}, {"kmsKeyNames": [f"{KEY}a"]})
    ),
    ("SpannerInstance", {"config": "projects/123456/instanceConfigs/regional-us-central1"}, {}),
    *(
        (
            "AlloyDbCluster",
            {"networkConfig": {"network": NETWORK.replace("acme", "123456")}},
            {"networkConfig": {"network": new}},
        )
        for new in (NETWORK, f"{NETWORK}-2")
    ),
    *(("Bucket", {"location": "US-CENTRAL1"}, {"location": name}) for name in ("us-central1", "us-east1")),
    *(
        (
            "Bucket",
            {"customPlacementConfig": {"dataLocations": ["US-EAST1", "US-WEST1"]}},
            {"customPlacementConfig": {"dataLocations": regions}},
        )
        for regions in (["us-west1", "us-east1"], ["US-WEST1", "US-EAST1"], ["us-east1", "us-east4"])
    ),
    *every_move(
        "Bucket", [{"hierarchicalNamespace": block} for block in (None, {"enabled": False}, {"enabled": True})]
    ),
    # The period became text in pulumi-gcp 9.
    *(("Bucket", {"retentionPolicy": {"retentionPeriod": period, "isLocked": True}}, {}) for period in (60, "60")),
    *every_move(
        "Secret",
        [
            {"replication": {"auto": {}}},
            {"replication": {"auto": {"customerManagedEncryption": {"kmsKeyName": f"{KEY}a"}}}},
            replicas("us-east1"),
            replicas("us-east1", "us-west1"),
            replicas("us-west1", "us-east1"),
        ],
    ),
    *every_move(
        "Repository",
        [
            {"mavenConfig": block}
            for block in (
                None,
                {},
                {"versionPolicy": "VERSION_POLICY_UNSPECIFIED"},
                {"versionPolicy": "RELEASE"},
                {"allowSnapshotOverwrites": True},
            )
        ],
    ),
    ("Repository", {"format": "DOCKER"}, {"format": "docker"}),
    *(
        (kind, {"project": old}, {"project": new})
        for kind in ("Secret", "Bucket", "Disk", "SqlInstance")
        for old, new in (("acme", "123456"), ("123456", "acme"))
    ),
]

STORE_EDITS = {"Cloud SQL": CLOUD_SQL, "disks": DISKS, "BigQuery": BIGQUERY, "others": OTHERS}
