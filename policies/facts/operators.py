"""The operators' objects that stand for data. Each is read in its operator's own definition, docs or source."""

from typing import NamedTuple

from .traits import Erasure, Protection


class Operated(NamedTuple):
    noun: str
    group: str
    kind: str
    source: str
    """The operator's repository on GitHub."""
    takes: str = ""
    """What the operator deletes with it by default. Empty where the claims stay, or that is not confirmed."""
    erasures: tuple[Erasure, ...] = ()
    kept_by: tuple[Protection, ...] = ()
    """Under any of these, deleting the object leaves its data."""


_CLAIMS = "its claims"
_JBOD = Erasure(
    "spec.storage.volumes",
    "loses an item",
    "every node's claim for the volume that goes",
    "id",
    only_if=("deleteClaim", True),
)
_LAYOUT, _SHARDS = "spec.configuration.clusters.*.layout", "the shards that go, with their claims"

OPERATED = (
    Operated("CloudNativePG cluster", "postgresql.cnpg.io", "Cluster", "cloudnative-pg/cloudnative-pg", _CLAIMS),
    Operated(
        "CloudNativePG database",
        "postgresql.cnpg.io",
        "Database",
        "cloudnative-pg/cloudnative-pg",
        # Not a schema's `ensure`: DROP SCHEMA is run without CASCADE, so it fails unless the schema is empty.
        erasures=(Erasure("spec.ensure", "becomes", "the database", "absent"),),
        kept_by=(
            Protection("spec.databaseReclaimPolicy", on=None),
            Protection("spec.databaseReclaimPolicy", on="retain"),
            Protection("spec.ensure", on="absent"),  # It is dropped already.
        ),
    ),
    Operated("Zalando Postgres cluster", "acid.zalan.do", "postgresql", "zalando/postgres-operator", _CLAIMS),
    Operated(
        "Crunchy Postgres cluster",
        "postgres-operator.crunchydata.com",
        "PostgresCluster",
        "CrunchyData/postgres-operator",
        _CLAIMS,
    ),
    Operated("Percona Postgres cluster", "pgv2.percona.com", "PerconaPGCluster", "percona/percona-postgresql-operator"),
    Operated(
        "Percona XtraDB cluster", "pxc.percona.com", "PerconaXtraDBCluster", "percona/percona-xtradb-cluster-operator"
    ),
    Operated("Percona MySQL server", "ps.percona.com", "PerconaServerMySQL", "percona/percona-server-mysql-operator"),
    Operated(
        "Percona MongoDB server", "psmdb.percona.com", "PerconaServerMongoDB", "percona/percona-server-mongodb-operator"
    ),
    Operated("MongoDB replica set", "mongodbcommunity.mongodb.com", "MongoDBCommunity", "mongodb/mongodb-kubernetes"),
    Operated("MariaDB server", "k8s.mariadb.com", "MariaDB", "mariadb-operator/mariadb-operator"),
    Operated(
        "MariaDB database",
        "k8s.mariadb.com",
        "Database",
        "mariadb-operator/mariadb-operator",
        "its tables",
        kept_by=(Protection("spec.cleanupPolicy", on="Skip"),),
    ),
    Operated("MySQL InnoDB cluster", "mysql.oracle.com", "InnoDBCluster", "mysql/mysql-operator"),
    Operated(
        "Kafka cluster",
        "kafka.strimzi.io",
        "Kafka",
        "strimzi/strimzi-kafka-operator",
        # Beside node pools that field is ignored.
        erasures=(_JBOD._replace(path="spec.kafka.storage.volumes", doubtful_with=("strimzi.io/node-pools",)),),
    ),
    Operated(
        "Kafka node pool",
        "kafka.strimzi.io",
        "KafkaNodePool",
        "strimzi/strimzi-kafka-operator",
        erasures=(_JBOD,),
    ),
    Operated("Kafka topic", "kafka.strimzi.io", "KafkaTopic", "strimzi/strimzi-kafka-operator", "its messages"),
    Operated("RabbitMQ cluster", "rabbitmq.com", "RabbitmqCluster", "rabbitmq/cluster-operator", _CLAIMS),
    Operated(
        "RabbitMQ queue",
        "rabbitmq.com",
        "Queue",
        "rabbitmq/messaging-topology-operator",
        "its messages",
        kept_by=(Protection("spec.deletionPolicy", on="retain"), Protection("spec.deleteIfEmpty")),
    ),
    *(
        Operated(
            noun,
            "redis.redis.opstreelabs.in",
            kind,
            "OT-CONTAINER-KIT/redis-operator",
            _CLAIMS,
            kept_by=(Protection("spec.storage.keepAfterDelete"),),
        )
        for noun, kind in (
            ("Redis server", "Redis"),
            ("Redis cluster", "RedisCluster"),
            ("Redis replication group", "RedisReplication"),
        )
    ),
    Operated("Elasticsearch cluster", "elasticsearch.k8s.elastic.co", "Elasticsearch", "elastic/cloud-on-k8s", _CLAIMS),
    *(
        Operated("OpenSearch cluster", group, "OpenSearchCluster", "opensearch-project/opensearch-k8s-operator")
        for group in ("opensearch.org", "opensearch.opster.io")
    ),
    Operated(
        "ClickHouse installation",
        "clickhouse.altinity.com",
        "ClickHouseInstallation",
        "Altinity/clickhouse-operator",
        _CLAIMS,
        erasures=(
            Erasure(
                "spec.configuration.clusters",
                "loses an item",
                "the shards of the cluster that goes, with their claims",
                "name",
                doubtful_with=("Retain",),
            ),
            # A layout has as many shards as the largest of `shardsCount`, `shards` and its replicas' own counts says.
            Erasure(f"{_LAYOUT}.shardsCount", "shrinks", _SHARDS, doubtful_with=("Retain", "shards", "replicas")),
            Erasure(f"{_LAYOUT}.shards", "shrinks", _SHARDS, doubtful_with=("Retain", "shardsCount", "replicas")),
        ),
    ),
    Operated(
        "Cassandra datacenter", "cassandra.datastax.com", "CassandraDatacenter", "k8ssandra/cass-operator", _CLAIMS
    ),
    Operated(
        "K8ssandra cluster",
        "k8ssandra.io",
        "K8ssandraCluster",
        "k8ssandra/k8ssandra-operator",
        _CLAIMS,
        erasures=(
            Erasure(
                "spec.cassandra.datacenters",
                "loses an item",
                "the datacenter that goes and by default its claims, once no user keyspace replicates to it",
                "metadata.name",
            ),
        ),
    ),
    Operated("Prometheus server", "monitoring.coreos.com", "Prometheus", "prometheus-operator/prometheus-operator"),
    Operated("Alertmanager", "monitoring.coreos.com", "Alertmanager", "prometheus-operator/prometheus-operator"),
    Operated("VictoriaMetrics cluster", "operator.victoriametrics.com", "VMCluster", "VictoriaMetrics/operator"),
    Operated("VictoriaMetrics server", "operator.victoriametrics.com", "VMSingle", "VictoriaMetrics/operator"),
    Operated("Ceph cluster", "ceph.rook.io", "CephCluster", "rook/rook", _CLAIMS),
    Operated(
        "Ceph filesystem",
        "ceph.rook.io",
        "CephFilesystem",
        "rook/rook",
        "its pools",
        kept_by=(
            Protection("spec.preserveFilesystemOnDelete"),
            Protection("spec.preservePoolsOnDelete"),
            Protection("spec.dataPools", on=None),  # Rook removes only a filesystem that it made.
        ),
    ),
    Operated("MinIO tenant", "minio.min.io", "Tenant", "minio/operator"),
)
