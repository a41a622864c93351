"""Levels and waivers, and the configurations that are refused."""

import re
from datetime import datetime, timedelta, timezone

import pytest

from policies.inputs.configuration_keys import ConfigurationError

from .builders import (
    cluster,
    scoped_autopilot,
    waived,
)
from .replay import GUARDS, replay, started, through_policies

RULE, (REPLACEMENT, DELETION) = "autopilot-node-config", GUARDS
TODAY = datetime.now(timezone.utc).date()


@pytest.mark.parametrize(
    ("level", "shown"),
    [("advisory", ["advisory"]), ("mandatory", ["mandatory"]), ("remediate", ["mandatory"]), ("disabled", [])],
)
def test_levels(level, shown):
    outcome = replay(scoped_autopilot(), config={RULE: {"enforcementLevel": level}})
    assert [one.level for one in outcome.findings] == shown


@pytest.mark.parametrize(
    "pattern", ["legacy-eu", "legacy-*", "*-eu", "l*y-eu", "[lm]egacy-eu", "urn:pulumi:dev::demo::*::legacy-??"]
)
def test_a_waiver_covers_only_what_it_names(pattern):
    outcome = replay(scoped_autopilot("legacy-eu"), scoped_autopilot(), config=waived(RULE, pattern))
    assert outcome.names(RULE) == ["prod"]


def test_a_waiver_holds_through_its_last_day():
    assert not replay(scoped_autopilot(), config=waived(RULE, "prod", expires=str(TODAY + timedelta(1)))).findings
    on_the_day = replay(scoped_autopilot(), config=waived(RULE, "prod", expires=str(TODAY))).findings
    assert not on_the_day or datetime.now(timezone.utc).date() > TODAY
    yesterday = TODAY - timedelta(1)
    assert (
        f"waiver expired on {yesterday}"
        in replay(scoped_autopilot(), config=waived(RULE, "prod", expires=str(yesterday))).text()
    )


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ({RULE: {"waivers": [{"resource": "a"}]}}, f'{RULE}: waivers[0] (resource "a"): reason is required'),
        (waived(RULE, "a", reason=" \t"), "reason must be text that is not blank"),
        (waived(RULE, ""), "resource must be text"),
        (waived(RULE, "a", expires="2027-02-30"), "expires must be a date"),
        (waived(RULE, "a", expires="20270101"), "expires must be a date"),
        (waived(RULE, "a", expire="2027-01-01"), 'unknown key "expire"; did you mean "expires"?'),
        ({RULE: {"stackWaivers": "yes"}}, f"{RULE}: stackWaivers must be true or false"),
        *(
            ({RULE: {"maxWaiverDays": days}}, "maxWaiverDays must be a whole number")
            for days in (-1, 1.5, "9", True, 1e9)
        ),
        ({RULE: {"waivers": ["prod"]}}, "waivers[0] must be an object"),
        ({RULE: {"waivers": {}}}, "waivers must be a list"),
        ({RULE: {"waviers": []}}, f'{RULE}: unknown key "waviers"; did you mean "waivers"?'),
        ({RULE: {"priorState": "auto"}}, 'unknown key "priorState"'),
        ({"autopilot-node-confg": {}}, f'there is no rule "autopilot-node-confg"; did you mean "{RULE}"?'),
        ({"all": {"waivers": []}}, "all: only enforcementLevel"),
        ({REPLACEMENT: {"waivers": [{"resource": "a", "reason": "b"}]}}, "expires is required"),
        (waived(REPLACEMENT, "a", paths=[".name"]), "does not parse"),
        (waived(REPLACEMENT, "a", paths=[]), "one or more"),
        ({DELETION: {"guardedTypes": ["DatabaseInstance"]}}, f"{DELETION}: guardedTypes[0] must be a type or a glob"),
        ({DELETION: {"guardedTypes": "gcp:*"}}, "guardedTypes must be a list"),
        ({DELETION: {"priorState": ""}}, f"{DELETION}: priorState must be text"),
    ],
)
def test_a_bad_configuration_is_refused(config, says):
    with pytest.raises(ConfigurationError, match=re.escape(says)):
        started(config=config)


def test_policies_refuses_a_bad_configuration_too():
    with pytest.raises(ConfigurationError, match="waviers"):
        replay(cluster(), config={RULE: {"waviers": []}}, adapter=through_policies)
