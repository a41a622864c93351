from ..builders import bare_cluster, cluster, pool, secret
from .case import fires, silent

WRITTEN, RETURNED = ["POD", "SYSTEM_COMPONENTS"], ["SYSTEM_COMPONENTS", "POD"]
WRITE = "https://www.googleapis.com/auth/monitoring.write"


def monitored(written=WRITTEN, returned=RETURNED, sdk="9.24.0", **fields):
    live = {"monitoringConfig": {"enableComponents": returned}}
    return cluster(monitoringConfig={"enableComponents": written}, live=live, sdk=sdk, **fields)


def tagged(**fields):
    return pool(nodeConfig={"tags": ["web", "ssh"]}, live={"nodeConfig": {"tags": ["ssh", "web"]}}, **fields)


def inline(tags):
    return {"nodePools": [{"name": "main", "nodeConfig": {"tags": tags}}]}


def scopes(*names):
    return {"clusterAutoscaling": {"autoProvisioningDefaults": {"oauthScopes": list(names)}}}


def encrypted(sdk, returned="ALL_OBJECTS_ENCRYPTION_ENABLED"):
    live = {"databaseEncryption": {"state": returned}}
    return cluster(databaseEncryption={"state": "ENCRYPTED"}, live=live, sdk=sdk)


def closed(sdk, returned=True):
    def endpoint(is_open):
        return {"controlPlaneEndpointsConfig": {"dnsEndpointConfig": {"allowExternalTraffic": is_open}}}

    return cluster(**endpoint(False), live=endpoint(returned), sdk=sdk)


HAZARDS = [
    ("components in another order", monitored(), 'enableComponents as ["SYSTEM_COMPONENTS", "POD"] where'),
    ("on the last release known to order them", monitored(sdk="9.35.0"), "in the order that GKE returned"),
    ("a secret list", monitored(secret(["hush", "a"]), ["a", "hush"]), "as [hidden] where the program has [hidden]"),
    ("a wildcard, which the provider does not match", monitored(ignore=["monitoringConfig.*"]), "enableComponents"),
    ("a pool's tags", tagged(), "nodeConfig.tags"),
    ("an inline pool's tags", bare_cluster(**inline(["b", "a"]), live=inline(["a", "b"])), "nodePools[0].nodeConfig"),
    ("the encryption state", encrypted("9.21.0"), "upgrade pulumi-gcp to 9.22"),
    ("the first release that cannot close the DNS endpoint", closed("9.4.0"), "upgrade pulumi-gcp to 9.21"),
    ("the last that cannot", closed("9.20.0"), "allowExternalTraffic as true where the program has false"),
]
TWINS = [
    ("the same order", monitored(RETURNED)),
    ("other elements, which one update may settle", monitored(returned=["SYSTEM_COMPONENTS"])),
    ("components that are a set", monitored(sdk="10.2.0")),
    ("a major version that nobody has read", tagged(sdk="11.0.0")),
    ("an ignored list", monitored(ignore=["monitoringConfig.enableComponents"])),
    ("an ignored block", monitored(ignore=["monitoringConfig"])),
    ("a list that GKE did not return", monitored(returned=None)),
    ("a set", cluster(nodeLocations=["b", "a"], live={"nodeLocations": ["a", "b"]})),
    ("an order that the provider suppresses", cluster(**scopes(WRITE, "a"), live=scopes("a", WRITE))),
    ("what another rule names", cluster(nodeConfig={"tags": ["b", "a"]}, live={"nodeConfig": {"tags": ["a", "b"]}})),
    ("the encryption state, once it is fixed", encrypted("9.22.0")),
    ("the encryption state as it was written", encrypted("9.21.0", "ENCRYPTED")),
    ("the DNS endpoint, before the bug", closed("9.3.0")),
    ("the DNS endpoint, once it is fixed", closed("9.21.0")),
    ("a DNS endpoint that is closed", closed("9.20.0", returned=False)),
]

CASES = {
    "endless-diff": [
        *(fires(title, resource, says=says, preview=False) for title, resource, says in HAZARDS),
        *(silent(title, resource, preview=False) for title, resource in TWINS),
        silent("a preview, whose outputs are not GKE's", monitored()),
    ]
}
