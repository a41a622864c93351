"""A guard that is mandatory, and has no other key, passes only what it has shown to be safe."""

from unittest import mock

import pytest

from sandbox.engine import ROOT_STACK, Declared
from sandbox.wire import UNKNOWN

from .builders import (
    ENCRYPTED,
    chart,
    cluster,
    core,
    declare,
    kubeconfig,
    kubernetes_provider,
    pool,
    release,
    secret,
    waived,
)
from .cases import CASES
from .command import saved
from .previews import document, replace, same, step
from .replay import GUARDS, VERDICTS, offered, replay, through_policies, through_serve
from .runner import UP

REPLACEMENT, DELETION, UNCHECKED = VERDICTS
DATA_LOSS, RECORD = "unapproved-data-loss", "approved-loss"
OFF, ADVISORY, MANDATORY = ({"enforcementLevel": level} for level in ("disabled", "advisory", "mandatory"))
EVERY_GUARD = dict.fromkeys((*GUARDS, DATA_LOSS), MANDATORY)
SEALED = core("Namespace", "shop", metadata={"name": ENCRYPTED}, in_state={"id": "no-name"})
CLAIM = core("PersistentVolumeClaim", "disk", metadata={"name": "disk", "namespace": "shop"}, live={})
PROD, LEDGER = cluster(live={}), declare("gcp:compute/disk:Disk", "ledger", {"size": 10}, live={})
BLOCKED, WARNED, RECORDED = [(DELETION, "mandatory")], [(UNCHECKED, "advisory")], [(RECORD, "advisory")]
each_adapter = pytest.mark.parametrize("adapter", [through_serve, through_policies])


def said(outcome):
    assert "hush" not in outcome.text()
    return [(one.rule, one.level) for one in outcome.of(*VERDICTS, DATA_LOSS, RECORD)]


def sealed_namespace_leaves(**how):
    return replay(CLAIM, before=[SEALED, CLAIM], **how)


@each_adapter
@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, BLOCKED),
        ({UNCHECKED: OFF}, BLOCKED),
        ({UNCHECKED: MANDATORY}, BLOCKED),
        (waived(UNCHECKED, "*"), BLOCKED),
        ({REPLACEMENT: {"allowUnchecked": True}}, BLOCKED),
        ({DELETION: {"allowUnchecked": True}}, WARNED),
        ({DELETION: ADVISORY}, WARNED),
        ({DELETION: {"allowUnchecked": True}, UNCHECKED: MANDATORY}, [(UNCHECKED, "mandatory")]),
        (waived(DELETION, "shop"), RECORDED),
        (waived(DELETION, "disk"), RECORDED),
        (waived(REPLACEMENT, "shop"), RECORDED),
        (waived(DELETION, "other"), BLOCKED),
        (waived(DELETION, "shop", reason="say why"), BLOCKED),
        (waived(DATA_LOSS, "shop"), BLOCKED),
    ],
)
def test_who_reports_a_doubt(adapter, config, expected):
    assert said(sealed_namespace_leaves(config=config, adapter=adapter)) == expected


@pytest.mark.parametrize("rule", [UNCHECKED, REPLACEMENT, DELETION])
def test_a_stack_cannot_waive_it(rule):
    waiver = {"rule": rule, "resource": "*", "reason": "In a hurry", "expires": "2099-01-01"}
    assert said(sealed_namespace_leaves(waivers=[waiver], config={REPLACEMENT: ADVISORY})) == BLOCKED


def test_the_approval_that_it_offers_is_for_the_doubt_and_not_for_a_loss(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    old = release("store", name="store", live={"resourceNames": {"PersistentVolumeClaim/v1": ["data"]}})
    upgraded = release("store", name="store", values={"image": "b"})
    blocked = replay(upgraded, before=[old])
    assert (said(blocked), "no `helm` on PATH" in blocked.text()) == ([(REPLACEMENT, "mandatory")], True)
    how = {
        "before": [old],
        "config": {guard: {"waivers": offered(blocked.text())} for guard in GUARDS},
    }
    assert said(replay(upgraded, **how)) == RECORDED
    assert said(replay(**how)) == BLOCKED
    assert said(replay(release("store", name="other"), **how)) == [(REPLACEMENT, "mandatory")]


BLOCKING = [case for rule, case in CASES if rule == UNCHECKED and case.on and case.how.get("allow_unchecked")]


@pytest.mark.parametrize("case", BLOCKING, ids=[case.title for case in BLOCKING])
def test_a_doubt_whose_case_allows_it_blocks_as_shipped(case):
    """The other cases of unchecked-change run as shipped, and so show the doubts that only warn."""
    outcome = replay(*case.resources, **case.how | {"allow_unchecked": False})
    assert (case.on, "mandatory") in [(one.resource, one.level) for one in outcome.findings if one.verdict == UNCHECKED]


def instance(settings):
    return declare("gcp:sql/databaseInstance:DatabaseInstance", "orders", {"settings": settings}, live={})


@pytest.mark.parametrize(("collation", "expected"), [("en", []), ("C", [(DATA_LOSS, "mandatory")])])
def test_a_value_that_a_preview_lacks_is_left_for_the_update(runner, collation, expected):
    old, unknown = instance({"collation": "en"}), instance(UNKNOWN)
    assert said(replay(unknown, before=[old])) == WARNED
    how = {"before": [old], "previewed": [unknown], "steps": [step("update", old, unknown, "settings")], "flags": "up"}
    how["previews"] = [document(*how["steps"]), document(same(old))]
    assert said(runner.update(instance({"collation": collation}), **how)) == [*WARNED, *expected]


@pytest.mark.parametrize(
    ("config", "is_run"),
    [
        ({}, True),
        ({REPLACEMENT: OFF, DELETION: OFF, DATA_LOSS: MANDATORY}, True),
        (dict.fromkeys((*GUARDS, DATA_LOSS, "stranded-workload"), ADVISORY), False),
        ({DATA_LOSS: {"previewFirst": False}}, False),
        ({REPLACEMENT: {"previewFirst": False}, DATA_LOSS: {"previewFirst": True}}, True),
    ],
)
def test_when_the_pack_previews(runner, config, is_run):
    assert said(runner.update(PROD, before=[PROD], steps=[same(PROD)], config=config)) == []
    assert len(runner.calls) == is_run


@each_adapter
@pytest.mark.parametrize(
    ("how", "cause", "way_on"),
    [
        ({"flags": f"{UP} --refresh", "script": "echo hush"}, "could not be read", "`pulumi preview`"),
        ({"flags": "watch"}, "cannot run one for `pulumi watch`", "`pulumi up`"),
        ({"flags": f"{UP} --client=127.0.0.1:1"}, "the program is inline", "call preview() and then up()"),
        ({"flags": ""}, "cannot see the `pulumi` process", "as the same user"),
    ],
)
def test_an_update_that_cannot_be_previewed_is_refused_once_before_its_first_step(runner, adapter, how, cause, way_on):
    outcome = runner.update(PROD, LEDGER, before=[PROD, LEDGER], config=EVERY_GUARD, adapter=adapter, **how)
    (refusal,) = outcome.of(*VERDICTS, DATA_LOSS)
    assert (refusal.rule, refusal.level, refusal.resource) == (DELETION, "mandatory", "demo-dev")
    assert refusal.message.count('This run may lose disk "ledger" and cluster "prod"') == 1
    assert (cause in refusal.message, way_on in refusal.message) == (True, True)


def test_unless_it_has_nothing_to_lose_or_doubts_are_allowed(runner):
    how = {"flags": "watch"}
    assert said(runner.update(before=[core("ConfigMap", "notes")], **how)) == []
    allowed = {guard: {"allowUnchecked": True} for guard in GUARDS}
    assert said(runner.update(PROD, before=[PROD], config=allowed, **how)) == WARNED


def test_one_guards_approval_of_that_does_not_open_the_data_guard(runner):
    how = {"before": [PROD, LEDGER], "flags": "watch"}
    (approval,) = offered(runner.update(PROD, LEDGER, config=EVERY_GUARD, **how).text(DELETION))
    outcome = runner.update(PROD, LEDGER, config=EVERY_GUARD | {DELETION: {"waivers": [approval]}}, **how)
    assert said(outcome) == [(DATA_LOSS, "mandatory"), *RECORDED]


@pytest.mark.parametrize("flag", ["--output json", "--output=json"])
def test_the_updates_output_format_is_not_passed_on(runner, flag):
    assert said(runner.update(PROD, before=[PROD], steps=[same(PROD)], flags=f"{UP} {flag}")) == []
    assert runner.calls[0].startswith("preview --stack=dev --json ")


@pytest.mark.parametrize(("op", "expected"), [("same", []), ("update", [(DATA_LOSS, "mandatory")])])
def test_a_plain_up_asks_the_engine_before_it_blocks_on_an_encrypted_value(runner, op, expected):
    def bucket(rules):
        return declare("gcp:storage/bucket:Bucket", "logs", {"lifecycleRules": rules}, live={})

    new = bucket(secret([{"action": {"type": "Delete"}, "condition": {"matchesPrefixes": ["hush"]}}]))
    steps = [step(op, bucket("[secret]"), bucket("[secret]"))]
    outcome = runner.update(new, before=[bucket(ENCRYPTED)], steps=steps, flags="up", config=EVERY_GUARD)
    assert (said(outcome), len(runner.calls)) == (expected, 1)


def test_but_does_not_let_a_later_preview_settle_a_replacement_in_silence(runner):
    old, new = pool(), pool(fieldOfTomorrow=1)
    how = {"steps": [step("replace", old, new, "fieldOfTomorrow")], "flags": "up"}
    assert (REPLACEMENT, "mandatory") in said(runner.update(new, previewed=[pool(live={})], before=[old], **how))


@pytest.mark.parametrize("parent", [chart(), Declared("kubernetes:helm.sh/v3:Chart", "chart", {})], ids=["v4", "v3"])
@pytest.mark.parametrize("flags", [UP, "up"])
@pytest.mark.parametrize("later", ["keeps it", "drops it", "fails"])
def test_an_unrendered_chart_is_previewed_again_once_it_renders(runner, parent, flags, later):
    notes, data = (
        core(kind, name, parent=parent, live={})
        for kind, name in (("ConfigMap", "notes"), ("PersistentVolumeClaim", "data"))
    )
    warning = {"severity": "warning", "urn": parent.urn, "message": "Preview is incomplete."}
    first = document(same(parent), step("delete", notes), step("delete", data), diagnostics=[warning])
    second = document(same(parent), same(notes), same(data) if later == "keeps it" else step("delete", data))
    outcome = runner.update(
        parent,
        notes,
        *[data] * (later != "drops it"),
        before=[parent, notes, data],
        previewed=[parent],
        previews=[first, "cut short" if later == "fails" else second],
        flags=f"{flags} --replace=urn:a",
    )
    blocking = [(one.resource, one.message) for one in outcome.of(*VERDICTS) if one.level == "mandatory"]
    says = {"keeps it": [], "drops it": ['"data", so it is deleted'], "fails": ["could not preview it again"]}[later]
    assert [text in message for text, (_, message) in zip(says, blocking, strict=True)] == [True] * len(says)
    assert all(resource != "demo-dev" for resource, _ in blocking)  # The end of the run would be too late.
    assert (len(runner.calls), "--replace" in runner.calls[-1]) == (2, False)


@pytest.mark.parametrize("flags", [UP, "up"])
@pytest.mark.parametrize("has_drifted", [True, False])
def test_under_refresh_a_value_that_the_preview_lacked_is_previewed_again(runner, flags, has_drifted):
    old, unknown, new = (instance(settings) for settings in ({"collation": "en"}, UNKNOWN, {"collation": "C"}))
    first = document(step("update", old, unknown, "settings"))
    second = document(same(new) if has_drifted else replace(old, new, "settings"))
    how = {"before": [old], "previewed": [unknown], "config": EVERY_GUARD}
    outcome = runner.update(new, previews=[first, second], flags=f"{flags} --refresh", **how)
    assert outcome.names(DATA_LOSS) == ["orders"] * (not has_drifted)


@pytest.mark.parametrize("has_moved", [True, False])
def test_an_encrypted_provider_whose_objects_have_an_unknown_is_left_for_the_update(runner, has_moved):
    def stack(config, label):
        provider = kubernetes_provider(kubeconfig=config)
        return [provider, core("PersistentVolumeClaim", "disk", spec={"volumeMode": label}, provider=provider)]

    before, previewed, after = (
        stack(ENCRYPTED, "a"),
        stack(secret(kubeconfig()), UNKNOWN),
        stack(secret(kubeconfig()), "a"),
    )
    assert said(replay(*previewed, before=before)) == WARNED
    steps = [
        replace(old, new, "kubeconfig") if has_moved else same(new) for old, new in zip(before, after, strict=True)
    ]
    outcome = runner.update(*after, before=before, previewed=previewed, steps=steps, flags="up")
    assert said(outcome) == [(REPLACEMENT, "mandatory")] * has_moved


@each_adapter
@pytest.mark.parametrize("preview", [True, False])
def test_a_destroy_that_loads_the_pack_deletes_everything(adapter, preview):
    stack = [PROD, pool(on=PROD, live={}), LEDGER]
    how = {"before": stack, "preview": preview, "adapter": adapter}
    outcome = replay(*stack, command="destroy --run-program", config=EVERY_GUARD, **how)
    assert said(outcome) == [(DELETION, "mandatory"), (DATA_LOSS, "mandatory")]
    assert 'This destroy deletes cluster "prod". It takes with it node pool "workers"' in outcome.text(DELETION)
    assert "put it back" not in outcome.text()
    assert preview or outcome.names(DELETION) == ["demo-dev"]
    spared = replay(*stack, command=f"destroy --run-program --target {LEDGER.urn}", config=EVERY_GUARD, **how)
    assert said(spared) == [(DATA_LOSS, "mandatory")]


def test_a_review_of_a_destroy_is_a_gate(review, tmp_path):
    destroy = {"steps": [step("delete", one) for one in (pool(on=PROD), PROD, ROOT_STACK)], "changeSummary": {}}
    blocked = review(destroy, "--format=text")
    assert (blocked.status, blocked.err, "put it back" in blocked.out) == (1, "", False)
    (approval,) = offered(blocked.out)
    config = saved(tmp_path / "config.json", {approval.pop("rule"): {"waivers": [approval]}})
    assert review(destroy, "--config", config).status == 0
    assert review(destroy, "--config", config, "--fail-on-approved").status == 3


@pytest.mark.parametrize(
    ("config", "status"),
    [
        ({}, 1),
        (EVERY_GUARD, 1),
        (waived(DELETION, "shop"), 0),
        (waived(UNCHECKED, "shop"), 0),
        ({DELETION: {"allowUnchecked": True}}, 0),
    ],
)
def test_a_review_fails_on_a_doubt_that_nothing_settles(review, tmp_path, config, status):
    sealed = core("Namespace", "shop", metadata={"name": "[secret]"}, in_state={"id": "no-name"})
    ran = review(document(same(CLAIM), step("delete", sealed)), "--config", saved(tmp_path / "config.json", config))
    assert ran.status == status


def approved_everywhere(resource, **fields):
    return {guard: waived(guard, resource, **fields)[guard] for guard in EVERY_GUARD}


@pytest.mark.parametrize("resource", ["prod", "demo-dev", "demo-*", "*", ROOT_STACK.urn])
def test_no_approval_covers_a_state_that_cannot_be_read(resource):
    outcome = replay(PROD, before={"version": 9}, config=approved_everywhere(resource))
    assert "mandatory" in [one.level for one in outcome.findings if "could not be read" in one.message]


@pytest.mark.parametrize("resource", ["demo-dev", "*", ROOT_STACK.urn])
@pytest.mark.parametrize("part", ["session.tracker.plan_stack", "rules.guards.selection._list_guards_of_a_loss"])
def test_nor_a_crash_which_advises_no_waiver(resource, part):
    with mock.patch(f"policies.{part}", side_effect=KeyError("hush")):
        outcome = replay(before=[PROD], config=approved_everywhere(resource))
    assert "mandatory" in [one.level for one in outcome.findings if "failed with KeyError" in one.message]
    assert "waive" not in outcome.text()


@pytest.mark.parametrize(
    ("resource", "paths", "passes"),
    [
        ("prod", None, False),
        ("demo-*", None, False),
        ("*", ["unchecked.previewFirst"], False),
        ("demo-dev", None, False),  # A cluster may well have the stack's name.
        ("demo-dev", ["unchecked.previewFirst"], True),
        (ROOT_STACK.urn, None, True),
    ],
)
def test_only_an_approval_written_for_the_stack_covers_an_update_with_no_preview(runner, resource, paths, passes):
    config = approved_everywhere(resource, **{"paths": paths} if paths else {})
    outcome = runner.update(PROD, before=[PROD], flags="watch", config=config)
    assert said(outcome) == (RECORDED if passes else BLOCKED)


def test_so_does_one_with_no_configuration_on_a_namespace_whose_contents_it_cannot_see(review):
    assert review(document(step("delete", core("Namespace", "shop")), hidden=3)).status == 1


def test_but_not_on_a_value_that_the_update_will_check(review):
    ran = review(document(step("update", instance({"collation": "en"}), instance(UNKNOWN))))
    assert (ran.status, len(ran.of(UNCHECKED))) == (0, 1)
