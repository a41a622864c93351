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

OPERATED = (
    Operated("CloudNativePG cluster", "postgresql.cnpg.io", "Cluster", "cloudnative-pg/cloudnative-pg", _CLAIMS),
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
    Operated("MySQL InnoDB cluster", "mysql.oracle.com", "InnoDBCluster", "mysql/mysql-operator"),
    Operated("Kafka cluster", "kafka.strimzi.io", "Kafka", "strimzi/strimzi-kafka-operator"),
    Operated("Kafka node pool", "kafka.strimzi.io", "KafkaNodePool", "strimzi/strimzi-kafka-operator"),
    Operated("Kafka topic", "kafka.strimzi.io", "KafkaTopic", "strimzi/strimzi-kafka-operator", "its messages"),
    Operated("RabbitMQ cluster", "rabbitmq.com", "RabbitmqCluster", "rabbitmq/cluster-operator", _CLAIMS),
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
    ),
    Operated(
        "Cassandra datacenter", "cassandra.datastax.com", "CassandraDatacenter", "k8ssandra/cass-operator", _CLAIMS
    ),
    Operated("Prometheus server", "monitoring.coreos.com", "Prometheus", "prometheus-operator/prometheus-operator"),
    Operated("VictoriaMetrics cluster", "operator.victoriametrics.com", "VMCluster", "VictoriaMetrics/operator"),
    Operated("VictoriaMetrics server", "operator.victoriametrics.com", "VMSingle", "VictoriaMetrics/operator"),
    Operated("Ceph cluster", "ceph.rook.io", "CephCluster", "rook/rook", _CLAIMS),
    Operated("MinIO tenant", "minio.min.io", "Tenant", "minio/operator"),
)
