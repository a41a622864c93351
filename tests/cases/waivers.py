"""The two rules about waivers."""

from sandbox.wire import UNKNOWN

from ..builders import autopilot, cluster, pool, scoped_autopilot, stateful_set, waived
from .case import fires, silent

RULE, REPLACEMENT, DELETION = "autopilot-node-config", "unapproved-replacement", "unapproved-deletion"
KNOWN = {"rule": RULE, "resource": "prod", "reason": "Moving in the spring"}
REBUILD = {"rule": REPLACEMENT, "resource": "prod", "reason": "A planned rebuild", "expires": "2099-01-01"}
OPEN = {guard: {"stackWaivers": True} for guard in (REPLACEMENT, DELETION)}
PROD, EDITED, BROKEN = cluster(live={}), cluster(description="a"), scoped_autopilot()


def flawed(title, entry, says, resource=BROKEN, **how):
    return fires(title, resource, on="demo-dev", waivers=[entry], says=("gke-drift-guard:waivers[0]", says), **how)


CASES = {
    "approved-loss": [
        fires(
            "by the stack",
            EDITED,
            before=[PROD],
            config=OPEN,
            waivers=[KNOWN | {"resource": "other"}, REBUILD],
            says=('replaces cluster "prod"', '"A planned rebuild"', "gke-drift-guard:waivers[1] in the stack's"),
        ),
        fires(
            "by the policy",
            before=[PROD, pool(on=PROD)],
            config=waived(DELETION, "prod"),
            on="demo-dev",
            says=('node pool "workers"', '"Planned"', "unapproved-deletion.waivers[0] in the policy's"),
        ),
        fires(
            "though the stack waives the record",
            EDITED,
            before=[PROD],
            config=OPEN,
            waivers=[REBUILD, KNOWN | {"rule": "approved-loss"}],
        ),
        silent("a loss that is not approved", EDITED, before=[PROD]),
        silent("an approval with no loss", PROD, before=[PROD], config=waived(REPLACEMENT, "prod")),
        silent("another rule's waiver", BROKEN, waivers=[KNOWN]),
    ],
    "ineffective-waiver": [
        flawed("a misspelt rule", KNOWN | {"rule": "autopilot-nodeconfig"}, f'did you mean "{RULE}"?'),
        flawed("no rule", {"resource": "prod", "reason": "a"}, "rule must be text"),
        flawed("a misspelt key", KNOWN | {"expire": "2099-01-01"}, 'did you mean "expires"?'),
        flawed("no reason", {"rule": RULE, "resource": "prod"}, "reason is required"),
        flawed("a time of day", KNOWN | {"expires": "2099-01-01 09:00:00 +0000 UTC"}, "must be a date"),
        flawed("a path that does not parse", KNOWN | {"paths": ["a["]}, "does not parse"),
        flawed("no object", None, "must be an object"),
        flawed("an approval with no date", KNOWN | {"rule": REPLACEMENT}, "expires is required", before=[]),
        flawed("a rule that blocks", KNOWN, "stackWaivers", config={RULE: {"enforcementLevel": "mandatory"}}),
        flawed("a rule that is closed", KNOWN, "stackWaivers", config={RULE: {"stackWaivers": False}}),
        flawed("no date under a limit", KNOWN, "within 30 days", config={RULE: {"maxWaiverDays": 30}}),
        flawed("expired", KNOWN | {"expires": "2020-01-01"}, "it has expired"),
        flawed("the finding is fixed", KNOWN, "no finding needs it", autopilot()),
        flawed("another field", KNOWN | {"paths": ["network"]}, "no finding needs it"),
        flawed("an approval that is used up", REBUILD, "is spent", PROD, before=[PROD], config=OPEN),
        flawed("live-drift after an update", KNOWN | {"rule": "live-drift"}, "no finding", PROD, preview=False),
        fires(
            "a deletion that may not be approved",
            before=[PROD],
            waivers=[REBUILD | {"rule": DELETION}],
            on="demo-dev",
            says="stackWaivers",
        ),
        *(fires(f"no list: {one}", on="demo-dev", waivers=one, says="must be a list") for one in ("prod", "{", KNOWN)),
        silent("one that is used", BROKEN, waivers=[KNOWN]),
        silent("two for one finding", BROKEN, waivers=[KNOWN, KNOWN | {"resource": "p*"}]),
        silent("an empty list", waivers=[]),
        silent("an empty value", waivers="null"),
        silent("a disabled rule", autopilot(), waivers=[KNOWN], config={RULE: {"enforcementLevel": "disabled"}}),
        silent("another stack's resource", cluster("other"), waivers=[KNOWN]),
        silent("a value that is not known yet", autopilot(nodeConfig=UNKNOWN), waivers=[KNOWN]),
        silent("live-drift in a preview", PROD, waivers=[KNOWN | {"rule": "live-drift"}]),
        silent("a doubt of another kind of run", PROD, before=[PROD], waivers=[KNOWN | {"rule": "unchecked-change"}]),
        silent("outside --target", PROD, before=[PROD], config=OPEN, waivers=[REBUILD], command="preview -t other"),
        silent(
            "a rule that the guard stands in for",
            stateful_set(),
            before=[stateful_set()],
            waivers=[KNOWN | {"rule": "statefulset-claim-templates", "resource": "redis"}],
        ),
    ],
}
