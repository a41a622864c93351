from policies.facts.gcp_spellings import GKE_DEFAULT_SCOPES
from policies.model.value import UNKNOWN

from ..builders import CLOUD_PLATFORM, autopilot, bare_cluster, cluster, pool, scoped_autopilot, secret
from .case import fires, silent

RESTATED = {"reservationAffinity": {"consumeReservationType": "NO_RESERVATION"}, "spot": False}
INLINE = bare_cluster(name="main", nodePools=[{"name": "a"}])
DUAL_STACK = {"ipAllocationPolicy": {"stackType": "IPV4_IPV6"}}
GLOBAL = {"masterGlobalAccessConfig": {"enabled": True}}


def dns_only(sdk=None, enabled=False, masterAuthorizedNetworksConfig=None, **private):
    return cluster(
        sdk=sdk,
        controlPlaneEndpointsConfig={"ipEndpointsConfig": {"enabled": enabled}},
        masterAuthorizedNetworksConfig=masterAuthorizedNetworksConfig,
        privateClusterConfig=private or None,
    )


def window(start, **fields):
    return cluster(maintenancePolicy={"recurringWindow": {"startTime": start}}, **fields)


CASES = {
    "autopilot-node-config": [
        fires("scopes", scoped_autopilot(), says=("oauthScopes", "autoProvisioningDefaults", "two clusters")),
        fires("a fixed name", scoped_autopilot(name="prod"), says="deletionProtection makes the update fail."),
        fires("protected", scoped_autopilot(protect=True), says="will fail, because it would replace"),
        fires("an empty block", autopilot(nodeConfig={}), says="reservationAffinity"),
        fires("a secret block", autopilot(nodeConfig=secret({"oauthScopes": ["hush"]})), says="oauthScopes"),
        fires("an unknown beside it", autopilot(nodeConfig={"serviceAccount": UNKNOWN})),
        fires("unknown scopes", autopilot(nodeConfig={"oauthScopes": UNKNOWN}), says="oauthScopes"),
        fires("only the scopes ignored", scoped_autopilot(ignore=["nodeConfig.oauthScopes"]), says="reservation"),
        fires("a wildcard", scoped_autopilot(ignore=["nodeConfig.*"]), says="wildcards"),
        fires("a quoted key", scoped_autopilot(ignore=['["nodeConfig"]'])),
        fires("an updatable field", autopilot(nodeConfig=RESTATED | {"tags": ["a"]}), says="never takes effect"),
        silent("the block ignored", scoped_autopilot(ignore=["nodeConfig"])),
        silent("both ignored", scoped_autopilot(ignore=["nodeConfig.oauthScopes", "nodeConfig.reservationAffinity"])),
        silent("restated", autopilot(nodeConfig=RESTATED | {"oauthScopes": sorted(GKE_DEFAULT_SCOPES)})),
        silent("the right place", autopilot(clusterAutoscaling={"autoProvisioningDefaults": {"oauthScopes": ["a"]}})),
        silent("unknown mode", scoped_autopilot(enableAutopilot=UNKNOWN)),
        silent("a standard cluster", bare_cluster(nodeConfig={"oauthScopes": [CLOUD_PLATFORM]})),
    ],
    "autopilot-overridden-field": [
        fires("unspecified", autopilot(datapathProvider="DATAPATH_PROVIDER_UNSPECIFIED"), says="ADVANCED_DATAPATH"),
        fires("routes", autopilot(networkingMode=secret("hush")), says="remove networkingMode"),
        silent("its own values", autopilot(datapathProvider="ADVANCED_DATAPATH", networkingMode="VPC_NATIVE")),
        silent("unknown", autopilot(datapathProvider=UNKNOWN)),
        silent("ignored", autopilot(datapathProvider="LEGACY_DATAPATH", ignore=["datapathProvider"])),
        silent("a standard cluster", cluster(datapathProvider="LEGACY_DATAPATH")),
    ],
    "dns-only-endpoint-drift": [
        fires("networks", dns_only(masterAuthorizedNetworksConfig={}), says="masterAuthorizedNetworksConfig"),
        fires("private nodes alone", dns_only("9.35.0", enablePrivateNodes=True), says="enablePrivateEndpoint to true"),
        fires("global access", dns_only("8.24.0", enablePrivateEndpoint=True, **GLOBAL), says="enabled to false"),
        silent("GKE's own answer", dns_only("9.35.0", enablePrivateEndpoint=True)),
        silent("a provider that suppresses it", dns_only("10.2.0", enablePrivateEndpoint=False, **GLOBAL)),
        silent("nothing that needs an address", dns_only()),
        silent("an unknown switch", dns_only(enabled=UNKNOWN, masterAuthorizedNetworksConfig={})),
        silent("an IP endpoint", dns_only(enabled=True, masterAuthorizedNetworksConfig={})),
        silent("the default endpoints", cluster(masterAuthorizedNetworksConfig={})),
    ],
    "removed-default-pool-node-config": [
        fires("a service account", cluster(nodeConfig={"serviceAccount": UNKNOWN}), says="ignoreChanges"),
        *(
            fires(f"the name {name}", cluster(name=name, nodeConfig={}), says=f"has deleted any NodePools{end}")
            for name, end in (("prod", "."), (None, ", and leaves two clusters."))
        ),
        fires("one field ignored", cluster(nodeConfig={"spot": True}, ignore=["nodeConfig.spot"])),
        silent("ignored", cluster(nodeConfig={"spot": True}, ignore=["nodeConfig"])),
        silent("the pool kept", cluster(nodeConfig={"spot": True}, removeDefaultNodePool=False)),
        silent("only in the outputs", cluster(live={"nodeConfig": {"spot": True}})),
    ],
    "inline-node-pools": [
        fires("one pool", INLINE, says=("if it is new", "If it is deployed", "cluster=cluster.name")),
        fires("only one field ignored", bare_cluster(nodePools=[{}], ignore=["nodePools[*].nodeCount"])),
        silent("an empty list", bare_cluster(nodePools=[])),
        silent("ignored", bare_cluster(nodePools=[{}], ignore=["nodePools"])),
    ],
    "mixed-node-pools": [
        fires("by dependency", INLINE, pool(on=INLINE, cluster=UNKNOWN), on="prod", says="workers"),
        fires("by name", INLINE, pool(cluster="main"), on="prod"),
        fires("by id", INLINE, pool(cluster="projects/acme/locations/us-central1/clusters/main"), on="prod"),
        silent("the same name elsewhere", INLINE, pool(cluster="main", location="europe-west1")),
        silent("an id elsewhere", INLINE, pool(cluster="projects/acme/locations/asia-east1/clusters/main")),
        silent("another cluster's pool", INLINE, other := cluster("other"), pool(on=other)),
        silent("only in the outputs", deployed := cluster(live={"nodePools": [{"name": "a"}]}), pool(on=deployed)),
    ],
    "inline-node-pools-conflict": [
        fires("a removed default pool", cluster(nodePools=[{"name": "default-pool"}]), says="default-pool"),
        fires("auto-provisioning", bare_cluster(nodePools=[{}], clusterAutoscaling={"enabled": True})),
        silent("a kept default pool", bare_cluster(nodePools=[{"name": "default-pool"}])),
        silent("a profile", bare_cluster(nodePools=[{}], clusterAutoscaling={"autoscalingProfile": "BALANCED"})),
        silent("no inline pools", cluster(clusterAutoscaling={"enabled": True})),
    ],
    "l4-subsetting-drift": [
        fires("off", cluster(enableL4IlbSubsetting=False, **DUAL_STACK)),
        fires("unset before 9.7", cluster(sdk="9.6.0", **DUAL_STACK)),
        silent("unset from 9.7", cluster(sdk="9.7.0", **DUAL_STACK)),
        silent("on", cluster(enableL4IlbSubsetting=True, **DUAL_STACK)),
        silent("IPv4", cluster(enableL4IlbSubsetting=False)),
    ],
    "maintenance-time-drift": [
        fires("an offset", window("2026-01-01T01:00:00+02:00"), says="2025-12-31T23:00:00Z"),
        fires("a zero offset", window("2026-01-01T01:00:00.500+00:00"), says="2026-01-01T01:00:00.5Z"),
        fires("a secret", window(secret("2026-01-01T01:00:00+02:00")), says="the same instant"),
        fires(
            "an exclusion",
            cluster(maintenancePolicy={"maintenanceExclusions": [{}, {"endTime": "2026-03-01T00:00:00-05:00"}]}),
            says="maintenanceExclusions[1].endTime",
        ),
        silent("UTC", window("2026-01-01T01:00:00Z")),
        silent("no such time", window("0001-01-01T00:00:00+02:00")),
        silent("ignored", window("2026-01-01T01:00:00+02:00", ignore=["maintenancePolicy"])),
        silent("a daily window", cluster(maintenancePolicy={"dailyMaintenanceWindow": {"startTime": "03:00"}})),
    ],
}
