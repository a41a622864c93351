"""A private regional cluster with autoscaled pools and a StatefulSet. It draws no finding, new or deployed."""

import json

import pulumi
import pulumi_gcp as gcp
import pulumi_kubernetes as k8s

REGION = "us-central1"
PROJECT = pulumi.Config("gcp").require("project")

network = gcp.compute.Network("prod", auto_create_subnetworks=False)
subnet = gcp.compute.Subnetwork(
    "nodes",
    region=REGION,
    network=network.id,
    ip_cidr_range="10.0.0.0/20",
    private_ip_google_access=True,
    secondary_ip_ranges=[
        {"range_name": "pods", "ip_cidr_range": "10.4.0.0/14"},
        {"range_name": "services", "ip_cidr_range": "10.8.0.0/20"},
    ],
)
nodes = gcp.serviceaccount.Account("nodes", account_id="gke-nodes")

cluster = gcp.container.Cluster(
    "prod",
    location=REGION,
    network=network.id,
    subnetwork=subnet.id,
    initial_node_count=1,
    remove_default_node_pool=True,
    datapath_provider="ADVANCED_DATAPATH",
    release_channel={"channel": "REGULAR"},
    ip_allocation_policy={"cluster_secondary_range_name": "pods", "services_secondary_range_name": "services"},
    private_cluster_config={"enable_private_nodes": True, "master_ipv4_cidr_block": "172.16.0.0/28"},
    workload_identity_config={"workload_pool": f"{PROJECT}.svc.id.goog"},
    maintenance_policy={
        "recurring_window": {
            "start_time": "2026-01-03T01:00:00Z",
            "end_time": "2026-01-03T09:00:00Z",
            "recurrence": "FREQ=WEEKLY;BYDAY=SA,SU",
        }
    },
    opts=pulumi.ResourceOptions(protect=True),
)

pools = [
    gcp.container.NodePool(
        name,
        cluster=cluster.id,
        initial_node_count=1,
        autoscaling={"min_node_count": least, "max_node_count": most},
        management={"auto_repair": True, "auto_upgrade": True},
        node_config={
            "machine_type": machine,
            "spot": name == "batch",
            "service_account": nodes.email,
            "oauth_scopes": ["https://www.googleapis.com/auth/cloud-platform"],
            "metadata": {"disable-legacy-endpoints": "true"},
            "labels": {"pool": name},
            "shielded_instance_config": {"enable_secure_boot": True},
            "workload_metadata_config": {"mode": "GKE_METADATA"},
        },
        opts=pulumi.ResourceOptions(ignore_changes=["initialNodeCount"]),
    )
    for name, machine, least, most in [
        ("system", "e2-standard-4", 1, 3),
        ("data", "n2-highmem-8", 1, 6),
        ("batch", "c3-standard-8", 0, 20),
    ]
]


def kubeconfig(endpoint: str, certificate: str) -> str:
    plugin = {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "gke-gcloud-auth-plugin"}
    server = {"server": f"https://{endpoint}", "certificate-authority-data": certificate}
    return json.dumps(
        {
            "current-context": "gke",
            "contexts": [{"name": "gke", "context": {"cluster": "gke", "user": "gke"}}],
            "clusters": [{"name": "gke", "cluster": server}],
            "users": [{"name": "gke", "user": {"exec": plugin}}],
        }
    )


gke = k8s.Provider(
    "gke",
    kubeconfig=pulumi.Output.all(cluster.endpoint, cluster.master_auth.cluster_ca_certificate).apply(
        lambda values: kubeconfig(*values)
    ),
    cluster_identifier=cluster.id,
    opts=pulumi.ResourceOptions(depends_on=pools),
)
on_gke = pulumi.ResourceOptions(provider=gke)

labels = {"app.kubernetes.io/name": "redis"}
namespace = k8s.core.v1.Namespace("cache", metadata={"name": "cache"}, opts=on_gke).metadata.name
# A generated name lets an edit roll the pods in place.
settings = k8s.core.v1.ConfigMap(
    "redis-settings", metadata={"namespace": namespace}, data={"redis.conf": "appendonly yes"}, opts=on_gke
)
service = k8s.core.v1.Service(
    "redis",
    metadata={"name": "redis", "namespace": namespace},
    spec={"cluster_ip": "None", "selector": labels, "ports": [{"port": 6379}]},
    opts=on_gke,
)
mounts = [{"name": "data", "mount_path": "/data"}, {"name": "settings", "mount_path": "/etc/redis"}]
k8s.apps.v1.StatefulSet(
    "redis",
    metadata={"name": "redis", "namespace": namespace},
    spec={
        "replicas": 3,
        "service_name": service.metadata.name,
        "selector": {"match_labels": labels},
        "template": {
            "metadata": {"labels": {**labels, "app.kubernetes.io/version": "7.2.4"}},
            "spec": {
                "node_selector": {"pool": "data"},
                "containers": [{"name": "redis", "image": "redis:7.2.4", "volume_mounts": mounts}],
                "volumes": [{"name": "settings", "config_map": {"name": settings.metadata.name}}],
            },
        },
        "volume_claim_templates": [
            {
                "metadata": {"name": "data"},
                "spec": {"access_modes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "50Gi"}}},
            }
        ],
    },
    opts=on_gke.merge(pulumi.ResourceOptions(protect=True, ignore_changes=["spec.volumeClaimTemplates"])),
)
