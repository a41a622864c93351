"""Operators' objects, their definitions, google-native, and the types that a configuration lists."""

from sandbox.wire import UNKNOWN

from ..builders import core, declare, kubeconfig, kubernetes_provider, release, stateful_set, uid
from ..replay import BLIND_UPDATE
from .case import fires, leaves, safe_edit, silent

CNPG = "kubernetes:postgresql.cnpg.io/v1:Cluster"
DEFINITIONS = "CustomResourceDefinition.apiextensions.k8s.io/apiextensions.k8s.io/v1"
CNPG_DATABASE = "kubernetes:postgresql.cnpg.io/v1:Database"
K8SSANDRA = "kubernetes:k8ssandra.io/v1alpha1:K8ssandraCluster"
# As each operator's own definition spells its group and kind.
DATA_TYPES = [
    CNPG,
    "kubernetes:acid.zalan.do/v1:postgresql",
    "kubernetes:postgres-operator.crunchydata.com/v1beta1:PostgresCluster",
    "kubernetes:pxc.percona.com/v1:PerconaXtraDBCluster",
    "kubernetes:psmdb.percona.com/v1:PerconaServerMongoDB",
    "kubernetes:pgv2.percona.com/v2:PerconaPGCluster",
    "kubernetes:kafka.strimzi.io/v1beta2:Kafka",
    "kubernetes:kafka.strimzi.io/v1:KafkaNodePool",
    "kubernetes:elasticsearch.k8s.elastic.co/v1:Elasticsearch",
    "kubernetes:rabbitmq.com/v1beta1:RabbitmqCluster",
    "kubernetes:monitoring.coreos.com/v1:Prometheus",
    "kubernetes:monitoring.coreos.com/v1:Alertmanager",
    K8SSANDRA,
]
POOLS = {"dataPools": [{"name": "replicated"}]}
# (type, the specs under which its operator deletes the data with it, those under which it does not)
RECLAIMED = [
    (
        CNPG_DATABASE,
        [{"databaseReclaimPolicy": "delete"}],
        [{}, {"databaseReclaimPolicy": "retain"}, {"databaseReclaimPolicy": "delete", "ensure": "absent"}],
    ),
    ("kubernetes:k8s.mariadb.com/v1alpha1:Database", [{}, {"cleanupPolicy": "Delete"}], [{"cleanupPolicy": "Skip"}]),
    (
        "kubernetes:rabbitmq.com/v1beta1:Queue",
        [{}, {"deletionPolicy": "delete", "deleteIfUnused": True}],
        [{"deletionPolicy": "retain"}, {"deleteIfEmpty": True}],
    ),
    *(
        (
            f"kubernetes:redis.redis.opstreelabs.in/v1beta2:{kind}",
            [{}, {"storage": {"keepAfterDelete": False}}],
            [{"storage": {"keepAfterDelete": True}}],
        )
        for kind in ("Redis", "RedisCluster", "RedisReplication")
    ),
    (
        "kubernetes:ceph.rook.io/v1:CephFilesystem",
        [POOLS, POOLS | {"preserveFilesystemOnDelete": False}],
        [POOLS | {"preserveFilesystemOnDelete": True}, POOLS | {"preservePoolsOnDelete": True}, {}],
    ),
]
SUBSCRIPTION = "gcp:pubsub/subscription:Subscription"


def custom(resource_type=CNPG, name="orders", /, **fields):
    return declare(resource_type, name, {"metadata": {"name": name, "namespace": "shop"}}, **fields)


def database(**spec):
    return custom(CNPG_DATABASE, spec={"name": "orders", "cluster": {"name": "main"}, **spec}, live={})


def clickhouse(**layouts):
    clusters = [{"name": name, "layout": layout} for name, layout in layouts.items()]
    token = "kubernetes:clickhouse.altinity.com/v1:ClickHouseInstallation"
    return custom(token, spec={"configuration": {"clusters": clusters}}, live={})


def k8ssandra(*names, size=3):
    datacenters = [{"metadata": {"name": name}, "size": size} for name in names]
    return custom(K8SSANDRA, spec={"cassandra": {"datacenters": datacenters}}, live={})


def jbod(*ids, **settings):
    return {"type": "jbod", "volumes": [{"id": number, "type": "persistent-claim", **settings} for number in ids]}


def kafka_pool(*ids, **settings):
    return custom("kubernetes:kafka.strimzi.io/v1:KafkaNodePool", spec={"storage": jbod(*ids, **settings)}, live={})


def kafka(**settings):
    return custom(
        "kubernetes:kafka.strimzi.io/v1beta2:Kafka", spec={"kafka": {"version": "3.9.0", **settings}}, live={}
    )


def definition(plural="clusters", kind="Cluster", group="postgresql.cnpg.io", **fields):
    inputs = {"metadata": {"name": f"{plural}.{group}"}, "spec": {"group": group, "names": {"kind": kind}}}
    return declare("kubernetes:apiextensions.k8s.io/v1:CustomResourceDefinition", "definition", inputs, **fields)


def holding(name, objects):
    return release(name, namespace="shop", live={"resourceNames": objects})


def native(kind="Cluster", name="prod", /, **fields):
    return declare(f"google-native:container/v1:{kind}", name, {"location": "us-central1"}, **fields)


def listing(*globs, guard="unapproved-deletion"):
    return {guard: {"guardedTypes": list(globs)}}


ORDERS, SHOP, LEDGER = custom(), core("Namespace", "shop"), custom("kubernetes:acme.example/v1:Ledger", "ledger")
OPERATOR = holding("operator", {DEFINITIONS: ["clusters.postgresql.cnpg.io"]})
DATABASE = holding("database", {"Cluster.postgresql.cnpg.io/postgresql.cnpg.io/v1": ["orders"]})
ELSEWHERE = kubernetes_provider("other", kubeconfig=kubeconfig("https://192.0.2.9"))
NATIVE = native()
NATIVE_POOL = native("NodePool", "workers", clusterId="prod", uses={"clusterId": [NATIVE]})
ON_NATIVE = kubernetes_provider(uses={"kubeconfig": [NATIVE]})
TWO_SHARDS, THREE_SHARDS = {"shardsCount": 2}, {"shardsCount": 3}
ON_STACK = {"on": "demo-dev"}

CASES = {
    "unapproved-deletion": [
        *(fires(f"a {one}", before=[custom(one)], says='"orders"', **ON_STACK) for one in DATA_TYPES),
        *(
            fires(f"a {token} with {spec}", before=[custom(token, spec=spec)], says='"orders"', **ON_STACK)
            for token, deleting, _ in RECLAIMED
            for spec in deleting
        ),
        *(
            silent(f"a {token} with {spec}", before=[custom(token, spec=spec)])
            for token, _, keeping in RECLAIMED
            for spec in keeping
        ),
        silent(
            "an Alertmanager's routes", before=[custom("kubernetes:monitoring.coreos.com/v1alpha1:AlertmanagerConfig")]
        ),
        silent("a K8ssandra cluster that stays", custom(K8SSANDRA, live={}), before=[custom(K8SSANDRA)]),
        silent("a Redis sentinel", before=[custom("kubernetes:redis.redis.opstreelabs.in/v1beta2:RedisSentinel")]),
        fires("what the operator takes", before=[ORDERS], says="takes its claims with it", **ON_STACK),
        fires("a database's Namespace", ORDERS, before=[SHOP, ORDERS], says='"orders"', **ON_STACK),
        fires("a database's definition", ORDERS, before=[definition(), ORDERS], says='"orders"', **ON_STACK),
        fires("a definition in a Release", ORDERS, before=[OPERATOR, ORDERS], says='"orders"', **ON_STACK),
        fires("a database in a Release", before=[DATABASE], says='CloudNativePG cluster "orders"', **ON_STACK),
        fires(
            "the definition of a Release's database",
            DATABASE,
            before=[definition(), DATABASE],
            says='"orders" of Helm Release "database"',
            **ON_STACK,
        ),
        fires(
            "a Namespace in a Release",
            ORDERS,
            before=[holding("base", {"Namespace/v1": ["shop"]}), ORDERS],
            says='by way of Namespace "shop"',
            **ON_STACK,
        ),
        fires(
            "a Release that leaves with its Namespace, and has objects in another",
            before=[SHOP, holding("store", {"StatefulSet.apps/apps/v1": ["another/db"]})],
            says='"db"',
            **ON_STACK,
        ),
        fires("a database created anew", custom(live=uid("two")), before=[custom(live=uid())], says="anew"),
        fires(
            "an update that took a database out of a Release",
            holding("database", {"Service/v1": ["orders"]}),
            before=[DATABASE],
            **BLIND_UPDATE,
            says='no longer has CloudNativePG cluster "orders"',
        ),
        fires("a google-native cluster, once", before=[NATIVE, NATIVE_POOL], says='"workers"', **ON_STACK),
        fires(
            "what runs on a google-native cluster",
            stateful_set(provider=ON_NATIVE),
            before=[NATIVE, stateful_set(provider=ON_NATIVE)],
            says='"redis"',
            **ON_STACK,
        ),
        fires("a google-native pool", NATIVE, before=[NATIVE, NATIVE_POOL], says='"workers"', **ON_STACK),
        fires("a listed type", before=[LEDGER], config=listing("kubernetes:acme.example/*:Ledger"), **ON_STACK),
        fires(
            "a type that the other guard lists",
            before=[declare("aws:rds/instance:Instance", "db", {})],
            config=listing("aws:rds/*", guard="unapproved-replacement"),
            **ON_STACK,
        ),
        fires(
            "a listed type's definition",
            LEDGER,
            before=[definition("books", "Ledger", "acme.example"), LEDGER],
            config=listing("*:Ledger"),
            says='"ledger"',
            **ON_STACK,
        ),
        fires(
            "a listed type in a Release",
            before=[holding("books", {"Ledger.acme.example/acme.example/v1": ["main"]})],
            config=listing("*:Ledger"),
            says='Ledger "main"',
            **ON_STACK,
        ),
        fires(
            "a listed type that is created anew",
            declare(SUBSCRIPTION, "events", {"topic": "b"}),
            before=[declare(SUBSCRIPTION, "events", {"topic": "a"})],
            config=listing(SUBSCRIPTION),
            says="anew",
        ),
        silent(
            "a listed type that is updated",
            declare(SUBSCRIPTION, "events", {"messageRetentionDuration": "900s"}, live={}),
            before=[declare(SUBSCRIPTION, "events", {"messageRetentionDuration": "600s"})],
            config=listing(SUBSCRIPTION),
        ),
        silent("a type that is not listed", before=[LEDGER], config=listing(SUBSCRIPTION)),
        silent("another operator's Cluster", before=[custom("kubernetes:cluster.x-k8s.io/v1beta1:Cluster")]),
        silent("a patch of a database", before=[custom(f"{CNPG}Patch")]),
        silent("a definition with no database", before=[definition(), OPERATOR]),
        silent("another kind's definition", ORDERS, before=[definition("backups", "Backup"), ORDERS]),
        silent(
            "another cluster's definition",
            here := custom(provider=kubernetes_provider()),
            before=[definition(provider=ELSEWHERE), here],
        ),
        silent("a retained definition", ORDERS, before=[definition(in_state={"retainOnDelete": True}), ORDERS]),
        silent(
            "the Namespace of a Release whose objects are in another",
            away := holding("store", {"StatefulSet.apps/apps/v1": ["another/db"]}),
            before=[SHOP, away],
        ),
        silent("an update that left a Release's objects", DATABASE, before=[DATABASE], **BLIND_UPDATE),
    ],
    "unapproved-replacement": [
        fires("a database's name", custom(metadata={"name": "next", "namespace": "shop"}), before=[ORDERS]),
        fires("a database's namespace", custom(metadata={"name": "orders", "namespace": "next"}), before=[ORDERS]),
        fires("a tainted definition", definition(), before=[definition(in_state={"taint": True}), ORDERS]),
        fires("a google-native cluster's location", native(location="us-east1"), before=[NATIVE], says="location"),
        fires("a google-native pool's cluster", native("NodePool", "workers", clusterId="b"), before=[NATIVE_POOL]),
        silent("a database scales", custom(spec={"instances": 3}), before=[custom(spec={"instances": 2})]),
        leaves(
            "a google-native project spelt out",
            native(project="acme"),
            before=[NATIVE],
            to={"unchecked-change": "prod"},
            allow_unchecked=True,
        ),
    ],
    "unapproved-data-loss": [
        fires(
            "a database is to be absent",
            database(ensure="absent"),
            before=[database()],
            says=("spec.ensure", "deletes the database"),
        ),
        fires(
            "a database that is retained is to be absent",
            database(ensure="absent", databaseReclaimPolicy="retain"),
            before=[database(ensure="present", databaseReclaimPolicy="retain")],
        ),
        safe_edit("a database is said to be present", database(ensure="present"), before=[database()]),
        safe_edit(
            "a database stays absent", database(ensure="absent", owner="app"), before=[database(ensure="absent")]
        ),
        safe_edit(
            "a schema is to be absent",
            database(schemas=[{"name": "old", "ensure": "absent"}]),
            before=[database(schemas=[{"name": "old"}])],
        ),
        fires(
            "fewer ClickHouse shards",
            clickhouse(main=TWO_SHARDS),
            before=[clickhouse(main=THREE_SHARDS)],
            says="shardsCount",
        ),
        safe_edit("more ClickHouse shards", clickhouse(main=THREE_SHARDS), before=[clickhouse(main=TWO_SHARDS)]),
        safe_edit(
            "ClickHouse shards are listed, not counted",
            clickhouse(main={"shards": [{"name": "0"}, {"name": "1"}]}),
            before=[clickhouse(main=TWO_SHARDS)],
        ),
        fires(
            "a shorter list of ClickHouse shards",
            clickhouse(main={"shards": [{"name": "0"}]}),
            before=[clickhouse(main={"shards": [{"name": "0"}, {"name": "1"}]})],
        ),
        fires(
            "a ClickHouse cluster goes",
            clickhouse(logs=TWO_SHARDS),
            before=[clickhouse(main=THREE_SHARDS, logs=TWO_SHARDS)],
            says="the shards of the cluster that goes",
        ),
        fires("a ClickHouse cluster is renamed", clickhouse(next=TWO_SHARDS), before=[clickhouse(main=TWO_SHARDS)]),
        safe_edit(
            "ClickHouse clusters change places",
            clickhouse(logs=TWO_SHARDS, main=THREE_SHARDS),
            before=[clickhouse(main=THREE_SHARDS, logs=TWO_SHARDS)],
        ),
        fires(
            "a datacenter goes", k8ssandra("west"), before=[k8ssandra("east", "west")], says="the datacenter that goes"
        ),
        safe_edit("a datacenter is put first", k8ssandra("east", "west"), before=[k8ssandra("west")]),
        safe_edit("a datacenter has fewer nodes", k8ssandra("west"), before=[k8ssandra("west", size=6)]),
        fires(
            "a JBOD volume goes with its claims",
            kafka_pool(1, deleteClaim=True),
            before=[kafka_pool(0, 1, deleteClaim=True)],
            says="spec.storage.volumes",
        ),
        fires(
            "a JBOD volume gets another id", kafka_pool(1, deleteClaim=True), before=[kafka_pool(0, deleteClaim=True)]
        ),
        safe_edit("a JBOD volume goes and leaves its claims", kafka_pool(0), before=[kafka_pool(0, 1)]),
        safe_edit(
            "a JBOD volume is added", kafka_pool(0, 1, deleteClaim=True), before=[kafka_pool(0, deleteClaim=True)]
        ),
        fires(
            "a Kafka's own JBOD volume goes",
            kafka(storage=jbod(0, deleteClaim=True)),
            before=[kafka(storage=jbod(0, 1, deleteClaim=True))],
        ),
    ],
    "unchecked-change": [
        fires(
            "a Kafka's storage may be left to its node pools",
            kafka(),
            before=[kafka(storage=jbod(0, deleteClaim=True))],
            allow_unchecked=True,
        ),
        fires(
            "a counted ClickHouse shard may only lose its own settings",
            clickhouse(main=THREE_SHARDS | {"shards": [{"weight": 2}]}),
            before=[clickhouse(main=THREE_SHARDS | {"shards": [{"weight": 2}, {"weight": 2}]})],
            allow_unchecked=True,
        ),
        fires(
            "ClickHouse may retain the claims",
            clickhouse(main=TWO_SHARDS | {"reclaimPolicy": "Retain"}),
            before=[clickhouse(main=THREE_SHARDS)],
            allow_unchecked=True,
        ),
        fires(
            "an edit to a google-native cluster",
            native(network="b"),
            before=[native(network="a")],
            allow_unchecked=True,
        ),
        fires(
            "an edit to a listed type, with no preview",
            declare(SUBSCRIPTION, "events", {"topic": "b"}, live={}),
            before=[declare(SUBSCRIPTION, "events", {"topic": "a"})],
            config=listing(SUBSCRIPTION),
            **BLIND_UPDATE,
        ),
        fires("a database's name is unknown", custom(metadata={"name": UNKNOWN, "namespace": "shop"}), before=[ORDERS]),
        silent("an unedited google-native cluster", NATIVE, NATIVE_POOL, before=[NATIVE, NATIVE_POOL]),
    ],
}
