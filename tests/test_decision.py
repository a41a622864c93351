"""Levels, approvals and duplicates, on findings that are put together here."""

from datetime import date

import pytest

from policies.decision import decide
from policies.decision.approval_tag import compute_fingerprint, format_tag_entry
from policies.decision.duplicates import drop_reported, list_reported
from policies.decision.history import History
from policies.decision.waiver_index import WaiverIndex
from policies.decision.waiver_policy import WaiverPolicy
from policies.facts.kinds import NODE_POOL
from policies.model.approvable import Approvable
from policies.model.change import Change
from policies.model.change_set import ChangeSet
from policies.model.decision import Entry
from policies.model.doubt import Doubt, DoubtCause
from policies.model.engine import Engine
from policies.model.finding import Finding
from policies.model.invocation import Invocation
from policies.model.loss import Loss, LossKind, Refusal, Trigger, Victim
from policies.model.prior import Deployed
from policies.model.settings import Settings
from policies.model.value import Value
from policies.model.waiver import Flaw, Origin, StackWaivers, Waiver
from policies.rules import RULES

from .builders import cluster, pool
from .replay import GUARDS

REPLACEMENT, DELETION = GUARDS
BY_NAME = {rule.name: rule for rule in RULES}
TODAY, LATER = date(2027, 1, 1), date(2099, 1, 1)
WORKERS, SPOT, PROD = pool().urn, pool("spot").urn, cluster().urn
CONFIG, SCOPES, SIZE = ("nodeConfig",), ("nodeConfig", "oauthScopes"), ("maxPodsPerNode",)


def deployed(urn=WORKERS, identifier="id"):
    return Deployed(urn, NODE_POOL, identifier)


def change(path, drifted=False):
    return Change(Value("a", path), Value("b", path), drifted=drifted)


def loss(how=LossKind.REPLACED, urn=WORKERS, **more):
    return Loss(deployed(), urn, how, **more)


def entry(rule, of=None, **more):
    return Entry(BY_NAME[rule], Finding(WORKERS, "problem", f"the fix of {rule}", loss=of, **more))


def policy(settings=None, of_the_stack=None, **invocation):
    every = dict.fromkeys(BY_NAME, Settings()) | (settings or {})
    return WaiverPolicy(BY_NAME, every, Invocation(preview=True, **invocation), StackWaivers(of_the_stack or {}), TODAY)


def decided(*entries, under=None, history=None, engine=None):
    return decide(entries, under or policy(), history or History(), engine or Engine(), "").entries


def test_deciding_changes_nothing_so_it_can_be_asked_twice():
    history, fault = History(), entry(REPLACEMENT, shared_cause="a")
    first = decided(fault, history=history)
    assert decided(fault, history=history) == first != ()
    history.add(first)
    assert decided(fault, history=history) == ()


def test_of_one_cause_only_a_stricter_finding_follows_an_earlier_one():
    history, strict = History(), policy({DELETION: Settings("mandatory")})
    lax, blocking = (entry(guard, shared_cause="a") for guard in GUARDS)
    assert [one.rule.name for one in decided(lax, blocking, blocking, under=strict)] == [DELETION]
    history.add(decided(lax, under=strict))
    history.add(later := decided(blocking, under=strict, history=history))
    assert [one.blocks for one in later] == [True]
    history.add(decided(lax, under=strict))
    assert decided(lax, blocking, under=strict, history=history) == ()


@pytest.mark.parametrize(
    ("lost", "warned_of", "fix"),
    [
        (loss(changes=(change(SCOPES, drifted=True),)), CONFIG, "autopilot-node-config"),
        (loss(changes=(change(CONFIG, drifted=True),)), SCOPES, "autopilot-node-config"),
        (loss(changes=(change(SCOPES),)), CONFIG, REPLACEMENT),
        (loss(changes=(change(SCOPES, drifted=True), change(SIZE, drifted=True))), CONFIG, REPLACEMENT),
        (loss(changes=(change(SCOPES, drifted=True),), triggers=(Trigger.TAINT,)), CONFIG, REPLACEMENT),
    ],
)
def test_a_warning_gives_the_guard_its_fix_only_if_it_explains_the_whole_loss(lost, warned_of, fix):
    warning = entry("autopilot-node-config", paths=(warned_of,), replaces_by_itself=True)
    (kept,) = decided(entry(REPLACEMENT, lost), warning)
    assert (kept.rule.name, kept.finding.fix) == (REPLACEMENT, f"the fix of {fix}")


def doubt(why=DoubtCause.ENCRYPTED):
    return Doubt(deployed(), WORKERS, why)


def erasure(path):
    return loss(LossKind.ERASED, changes=(change(path),))


@pytest.mark.parametrize(
    ("part", "previewed", "now", "is_new"),
    [
        ("losses", loss(), loss(LossKind.CREATED_ANEW), False),
        ("losses", loss(), loss(urn=SPOT), False),
        ("losses", Loss(deployed(SPOT), SPOT, LossKind.REPLACED), loss(urn=SPOT), False),  # By an alias.
        ("losses", loss(), loss(victims=(Victim(deployed(SPOT)),)), True),
        ("losses", Loss(deployed(identifier="leftover"), WORKERS, LossKind.LEFTOVER_DELETED), loss(), True),
        ("losses", erasure(SIZE), erasure(SIZE), False),
        ("losses", erasure(SIZE), erasure(SCOPES), True),
        ("doubts", doubt(), doubt(), False),
        ("doubts", doubt(), doubt(DoubtCause.UNLISTED_FIELD), True),
        ("refusals", Refusal(PROD, deployed(), ()), Refusal(PROD, deployed(), ()), False),
        ("refusals", Refusal(PROD, deployed(), ()), Refusal(PROD, deployed(SPOT), ()), True),
    ],
)
def test_an_update_reports_only_what_its_preview_did_not(part, previewed, now, is_new):
    left = drop_reported(ChangeSet(**{part: (now,)}), list_reported(ChangeSet(**{part: (previewed,)})))
    assert getattr(left, part) == (now,) * is_new


@pytest.mark.parametrize(("victims", "is_approved"), [((), True), ((Victim(deployed(SPOT)),), False)])
def test_the_other_guards_approval_covers_what_follows_from_a_loss_but_not_its_cause(victims, is_approved):
    lost = loss(victims=victims, follows_from=(Approvable(SPOT),))
    under = policy({DELETION: Settings(waivers=(Waiver("spot", LATER),))})
    assert bool(decided(entry(REPLACEMENT, lost), under=under)[0].verdict.waivers) is is_approved


@pytest.mark.parametrize(("follows_from", "flaws"), [((Approvable(PROD),), []), ((), [Flaw.UNUSED])])
def test_an_approval_is_used_by_what_follows_from_its_resource(follows_from, flaws):
    history, under = History(), policy(of_the_stack={Waiver("prod", LATER, origin=Origin.STACK): REPLACEMENT})
    history.usage.note_resource(under, PROD, lambda rule: True)
    history.usage.note_finding(under, entry(REPLACEMENT, loss(follows_from=follows_from)))
    assert [flawed.flaw for flawed in history.usage.find_flawed(under)] == flaws


@pytest.mark.parametrize(
    ("cli", "invocation", "origin"),
    [
        ((3, 186, 0), {"organization": "acme"}, Origin.TAG),
        ((3, 185, 0), {"organization": "acme"}, Origin.POLICY),
        ((3, 210, 0), {}, Origin.POLICY),
        ((3, 211, 0), {}, Origin.TAG),
        ((3, 125, 0), {"tags": {"team": "data"}}, Origin.TAG),
    ],
)
def test_a_tag_is_offered_only_where_tags_reach_the_pack(cli, invocation, origin):
    under = policy({REPLACEMENT: Settings("mandatory", approval_tag="ok", permits_stack_waivers=False)}, **invocation)
    (one,) = decided(entry(REPLACEMENT, loss()), under=under, engine=Engine(version=cli, was_found=True))
    assert one.verdict.offer.origin is origin


@pytest.mark.parametrize(("origin", "approves"), [(Origin.TAG, True), (Origin.STACK, False)])
def test_only_a_tag_names_a_loss_by_its_fingerprint(origin, approves):
    waiver = Waiver(f"a#{compute_fingerprint(Approvable(WORKERS))}", origin=origin)
    assert WaiverIndex([waiver]).find_approving(Approvable(WORKERS), lambda _: True) == [waiver] * approves


def test_a_tags_entry_has_only_characters_that_a_tag_may_hold():
    assert format_tag_entry(Approvable(pool("a, b@c").urn), TODAY).startswith("a__b_c#")


@pytest.mark.parametrize(("glob", "matches"), [("work*ers", True), ("workers*", True), ("worke*kers", False)])
def test_a_star_may_stand_for_nothing(glob, matches):
    assert bool(WaiverIndex([Waiver(glob)]).find_by_urn(WORKERS)) is matches
