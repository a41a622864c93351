"""`endless-diff` in `review`, on stand-in previews in both of the real shapes."""

import json

import pytest

from .builders import ENCRYPTED, account, cluster, gcp_provider, pool, secret, stateful_set
from .previews import document, events, step


def update(old, new, *paths, **marks):
    """As both providers answer: each path in the detailed diff, and its top-level key among the reasons."""
    reasons = sorted({path.partition(".")[0] for path in paths})
    detailed = {path: {"kind": "update"} for path in paths if "." in path}
    return step("update", old, new, **marks) | {"diffReasons": reasons, "detailedDiff": detailed or None}


def as_events(*steps):
    told = [json.loads(line) for line in events(*steps).splitlines()]
    for event, planned in zip(told, steps, strict=False):
        diff = {"diffs": planned["diffReasons"], "detailedDiff": planned.get("detailedDiff")}
        event["resourcePreEvent"]["metadata"] |= diff
    return "\n".join(map(json.dumps, told))


@pytest.fixture(params=["document", "events"])
def problems_in(request, review):
    def problems(*steps):
        ran = review(as_events(*steps) if request.param == "events" else document(*steps))
        assert "hush" not in ran.out
        return [finding["problem"] for finding in ran.of("endless-diff")]

    return problems


def labelled(written, deployed, **fields):
    return pool(nodeConfig={"labels": written}, live={"nodeConfig": {"labels": deployed}}, **fields)


DRIFTED = labelled({"team": "data"}, {"team": "web"})
TAGGED = pool(nodeConfig={"tags": ["b", "a"]}, live={"nodeConfig": {"tags": ["a", "b"], "diskSizeGb": 100}})
SCALED = stateful_set(spec={"replicas": 3}, live={"spec": {"replicas": 5}})
TEAM = 'nodeConfig.labels.team as "web" where the program has "data"'
TAGS = 'nodeConfig.tags as ["a", "b"] where the program has ["b", "a"]'


@pytest.mark.parametrize(
    ("resource", "paths", "says"),
    [
        (DRIFTED, ["nodeConfig.labels.team"], TEAM),
        (TAGGED, ["nodeConfig.tags[0]", "nodeConfig.tags[1]"], TAGS),
        (TAGGED, ["nodeConfig"], TAGS),
        (SCALED, ["spec.replicas"], "spec.replicas as 5 where the program has 3"),
        (cluster(live={"enableTpu": True}), ["enableTpu"], "enableTpu as true where the program has unset"),
        (
            labelled({"team": "data"}, secret({"hush": "hush"})),
            ["nodeConfig.labels.hush"],
            "nodeConfig.labels as [hidden] where the program has [hidden]",
        ),
    ],
)
def test_an_update_that_nobody_asked_for(problems_in, resource, paths, says):
    (problem,) = problems_in(update(resource, resource, *paths))
    assert f"deployed with {says}. That is either drift or a diff that will not end." in problem


def pool_of(team, size=1):
    return pool(nodeCount=size, nodeConfig={"labels": {"team": team}}, ignore=["nodeCount"])


@pytest.mark.parametrize(
    ("last", "refreshed", "written", "fires"),
    [
        (pool_of("data"), pool_of("web"), pool_of("data"), True),
        (pool_of("data"), pool_of("web", size=7), pool_of("data", size=7), True),
        (pool_of("web"), pool_of("web"), pool_of("data"), False),
        (pool_of("old"), pool_of("web"), pool_of("data"), False),
    ],
    ids=["drift", "drift beside an ignored field", "an edit", "an edit to what has drifted"],
)
def test_a_refresh_overwrites_the_old_inputs(problems_in, last, refreshed, written, fires):
    problems = problems_in(step("refresh", last, last), update(refreshed, written, "nodeConfig.labels.team"))
    assert [TEAM in problem for problem in problems] == ([True] if fires else [])


HIDDEN = labelled({"team": ENCRYPTED}, {"team": ENCRYPTED})
AUTOSCALED = pool(nodeCount=2, autoscaling={"maxNodeCount": 9}, live={"nodeCount": 7})
NAMED = account(displayName="a", live={"displayName": "b"})
GOOGLE = gcp_provider()
ON_GOOGLE = labelled({"team": "data"}, {"team": "web"}, provider=GOOGLE)
OTHER_CAUSES = {
    "an edit": [update(DRIFTED, labelled({"team": "new"}, {}), "nodeConfig.labels.team")],
    "a secret that may be new": [update(HIDDEN, HIDDEN, "nodeConfig.labels.team")],
    "a second try": [update(SCALED, SCALED, "spec.replicas", initErrors=["timed out"])],
    "an upgrade": [update(labelled({"team": "data"}, {"team": "web"}, sdk="9.24.0"), DRIFTED, "nodeConfig")],
    "an edited provider": [update(GOOGLE, gcp_provider(zone="a"), "zone"), update(ON_GOOGLE, ON_GOOGLE, "nodeConfig")],
    "default labels": [update(cluster(), cluster(), "effectiveLabels.team", "pulumiLabels.team")],
    "what another rule names": [update(AUTOSCALED, AUTOSCALED, "nodeCount")],
    "another type": [update(NAMED, NAMED, "displayName")],
    "no update": [step("same", TAGGED, TAGGED)],
}


@pytest.mark.parametrize("cause", OTHER_CAUSES)
def test_silent_on(problems_in, cause):
    assert problems_in(*OTHER_CAUSES[cause]) == []
