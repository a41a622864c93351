"""The third stack: a database, in a Namespace of the second stack and on a pool of the first."""

import pulumi
import pulumi_kubernetes as k8s

gke = k8s.Provider("gke", kubeconfig=pulumi.Config().require_secret("kubeconfig"))
storage = {"access_modes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "10Gi"}}}

k8s.apps.v1.StatefulSet(
    "postgres",
    metadata={"name": "postgres", "namespace": "shop"},
    spec={
        "replicas": 2,
        "pod_management_policy": "Parallel",
        "selector": {"match_labels": {"app": "postgres"}},
        "template": {
            "metadata": {"labels": {"app": "postgres"}},
            "spec": {"node_selector": {"role": "db"}, "containers": [{"name": "postgres", "image": "postgres:17"}]},
        },
        "volume_claim_templates": [{"metadata": {"name": "data"}, "spec": storage}],
    },
    opts=pulumi.ResourceOptions(provider=gke),
)
