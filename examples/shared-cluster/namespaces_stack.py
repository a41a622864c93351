"""The second stack: a Namespace for each team in the setting `teams`."""

import pulumi
import pulumi_kubernetes as k8s

config = pulumi.Config()
gke = k8s.Provider("gke", kubeconfig=config.require_secret("kubeconfig"))

for team in config.get("teams", "shop,sandbox").split(","):
    k8s.core.v1.Namespace(team, metadata={"name": team}, opts=pulumi.ResourceOptions(provider=gke))
